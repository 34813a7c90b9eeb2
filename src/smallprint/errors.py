"""Exceptions with user-facing messages, and the record of a failed file."""

from dataclasses import dataclass


class SmallprintError(Exception):
    """Base class of errors that the user can fix; the message says how."""


class ReadError(SmallprintError):
    """A file could not be read."""


class NoTextError(ReadError):
    """A file was parsed, but contains no text to review."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause)

    def __str__(self) -> str:
        return f"No legal text found: {self.args[0]}"


class ModelError(SmallprintError):
    """The encoder or a trained model is missing or corrupt."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Failure:
    """A file of a batch, or of a standard, that could not be read."""

    source: str
    error: str
    sha256: str | None = None
    model: str | None = None
    """In a batch, the model version that the other files were reviewed with."""
