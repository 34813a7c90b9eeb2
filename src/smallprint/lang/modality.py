"""Words that carry a duty or a limit, such as "shall" and "unless"."""

import tomllib
from functools import cache
from pathlib import Path


@cache
def load_modality_words(language: str) -> dict[str, dict[str, str]]:
    """For "obligation" and "scope", each word and the group of its forms."""
    tables = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return {
        kind: {form.casefold(): group for group in groups.split() for form in group.split("/")}
        for kind, groups in tables.get(language, {}).items()
    }
