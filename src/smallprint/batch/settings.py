"""The settings that all files of a batch share."""

import os
from dataclasses import dataclass, field
from functools import cache
from hashlib import file_digest, sha256
from pathlib import Path
from uuid import uuid4

from smallprint import __version__
from smallprint.i18n import get_active_language
from smallprint.options import ReviewOptions, validate_review_options
from smallprint.pipeline.standard import OwnStandard, resolve_standard
from smallprint.utils.files import MemoryFile


@dataclass(frozen=True, kw_only=True)
class BatchSettings:
    options: ReviewOptions
    """Those that are none of the following."""
    standard: OwnStandard | None
    model: str | tuple[MemoryFile, ...] | None
    """A folder, or for another machine its files."""
    encoder: str | None
    report_language: str
    timeout: float | None
    batch_id: str = field(default_factory=lambda: uuid4().hex)

    @classmethod
    def from_options(cls, options: ReviewOptions, timeout: float | None) -> BatchSettings:
        validate_review_options(options)
        other_options = options.copy()
        standard, model, encoder = (
            other_options.pop("standard", None),
            other_options.pop("model", None),
            other_options.pop("encoder", None),
        )
        return cls(
            options=other_options,
            standard=resolve_standard(standard),
            model=os.fspath(model) if model else None,
            encoder=os.fspath(encoder) if encoder else None,
            report_language=get_active_language(),
            timeout=timeout,
        )

    def compute_fingerprint(self) -> str:
        """Return a hash of all that a result depends on, except the file and the model's version."""
        standard_content = self.standard and (
            [document.text for document in self.standard.documents],
            self.standard.unread,
        )
        options = sorted(self.options.items())
        return sha256(
            ascii((get_release(), options, self.report_language, standard_content)).encode()
        ).hexdigest()


@cache
def get_release() -> str:
    """Return the version of smallprint and a hash of its shipped weights."""
    weights = sha256()
    for path in sorted((Path(__file__).parent.parent / "weights").glob("*.safetensors")):
        with path.open("rb") as file:
            weights.update(file_digest(file, "sha256").digest())
    return f"{__version__} (weights {weights.hexdigest()[:8]})"
