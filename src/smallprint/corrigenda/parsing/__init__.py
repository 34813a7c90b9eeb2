"""Parse a corrigendum in any format.

The stages are `readers` (with `formex`, `pdf` and `tables`) -> `metadata` -> `segmentation` -> `passages` ->
`instructions` (with `prose`). `parser` runs them, and `writer` is their inverse.
"""

import os
from pathlib import Path

from smallprint.corrigenda.classifying import ModelSource, classify_corrections
from smallprint.corrigenda.parsing.parser import build_corrigendum
from smallprint.corrigenda.parsing.readers import read_source_bytes, read_source_text
from smallprint.corrigenda.results import Corrigendum
from smallprint.readers import load_bytes


def parse(path: str | os.PathLike[str], *, lang: str | None = None, model: ModelSource = None) -> Corrigendum:
    """Read a corrigendum: Formex XML or its zip, EUR-Lex XHTML, PDF, Word or text.

    `model` is a directory that `train` wrote, to classify with.
    """
    return parse_bytes(load_bytes(Path(path)), source=os.fspath(path), lang=lang, model=model)


def parse_bytes(
    data: bytes, *, source: str = "<bytes>", lang: str | None = None, model: ModelSource = None
) -> Corrigendum:
    """Read a file's bytes. The content decides the format."""
    return classify_corrections(build_corrigendum(read_source_bytes(data, source), source, lang), model)


def parse_text(
    text: str, *, source: str = "<text>", lang: str | None = None, model: ModelSource = None
) -> Corrigendum:
    """Read pasted text, XHTML or Formex."""
    return classify_corrections(build_corrigendum(read_source_text(text), source, lang), model)
