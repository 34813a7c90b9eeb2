"""Extraction of marked messages from the package, and updating of the `.po` catalogues."""

import ast
import tomllib
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import IO, Any

from babel import Locale
from babel.messages import Catalog
from babel.messages.extract import extract_from_file
from babel.messages.pofile import read_po, write_po

from smallprint.i18n.active import CATALOGUE_DIRECTORY
from smallprint.utils.files import write_atomically

PACKAGE_DIRECTORY = Path(__file__).parent.parent

_KEYWORDS: dict[str, Any] = {"_": (1,), "N_": (1,), "ngettext": (1, 2), "pgettext": ((1, "c"), 2)}
_EXTRACTOR_OPTIONS = {"silent": "false", "parse_template_string": True}
_TAXONOMY_MESSAGE_KEYS = frozenset({"name", "citation", "reasons", "specific_reasons", "subtopics"})
_HEADER_COMMENT = """\
# {name} wording of smallprint's reports and pages.
# Model-translated: a language model wrote it, and no lawyer or translator has checked it.
# To correct it, see docs/reports.md."""


def extract_messages() -> Catalog:
    """Return a template of all marked messages. Locations omit line numbers, which every edit changes."""
    extractors: dict[str, Any] = {
        ".py": _extract_python_messages,
        ".html": "jinja2.ext:babel_extract",
        ".js": "javascript",
    }
    template = Catalog()
    for path in sorted(PACKAGE_DIRECTORY.rglob("*")):
        if extractor := extractors.get(path.suffix):
            location = path.relative_to(PACKAGE_DIRECTORY).as_posix()
            for _line, message, _comments, context in extract_from_file(
                extractor, path, _KEYWORDS, options=_EXTRACTOR_OPTIONS
            ):
                template.add(message, locations=[(location, 0)], context=context)
    for path in sorted(PACKAGE_DIRECTORY.glob("taxonomy/**/*.toml")):
        for text in _extract_taxonomy_messages(path):
            template.add(text, locations=[(path.relative_to(PACKAGE_DIRECTORY).as_posix(), 0)])
    return template


def _extract_taxonomy_messages(path: Path) -> Iterator[str]:
    """Yield the strings under `_TAXONOMY_MESSAGE_KEYS` in each table of the TOML file at `path`."""
    for table in tomllib.loads(path.read_text("utf-8")).values():
        for key, value in table.items():
            if key in _TAXONOMY_MESSAGE_KEYS:
                yield from [value] if isinstance(value, str) else value.values()


def update_catalogue(language: str, template: Catalog) -> Catalog:
    """Merge `template` into the catalogue of `language` and save it, creating the file if it is missing.

    New messages are added untranslated; obsolete ones are removed.
    """
    path = CATALOGUE_DIRECTORY / f"{language}.po"
    catalogue = (
        read_po(BytesIO(path.read_bytes()), abort_invalid=True)
        if path.exists()
        else _create_catalogue(language)
    )
    catalogue.update(template, no_fuzzy_matching=True, update_creation_date=False)
    with write_atomically(path) as temporary_path, temporary_path.open("wb") as file:
        write_po(file, catalogue, width=110, ignore_obsolete=True, include_lineno=False)
    return catalogue


def list_untranslated(catalogue: Catalog, template: Catalog) -> list[str]:
    """Return the IDs of the messages in `template` that `catalogue` lacks, leaves empty or marks fuzzy."""

    def is_translated(key: Any, context: str | None) -> bool:
        message = catalogue.get(key, context)
        if message is None or message.fuzzy:
            return False
        return all(message.string) if isinstance(message.string, tuple | list) else bool(message.string)

    return [str(m.id) for m in template if m.id and not is_translated(m.id, m.context)]


def _create_catalogue(language: str) -> Catalog:
    return Catalog(
        locale=language,
        header_comment=_HEADER_COMMENT.format(name=Locale(language).english_name),
        project="smallprint",
        version="1",
        msgid_bugs_address="none",
        last_translator="A language model (model-translated)",
        language_team="none",
        fuzzy=False,
    )


def _extract_python_messages(
    file: IO[bytes], *_arguments: object, **_options: object
) -> Iterator[tuple[int, str, tuple[str | None, ...], list[str]]]:
    """Yield the marked messages in `file`, from its AST.

    Babel's extractor is token-based, and mistakes the key in `_(TABLE["key"])` for a message.
    """
    calls = (node for node in ast.walk(ast.parse(file.read())) if isinstance(node, ast.Call))
    for call in sorted(calls, key=lambda call: (call.lineno, call.col_offset)):
        if isinstance(call.func, ast.Name) and call.func.id in _KEYWORDS:
            arguments = tuple(str(a.value) if isinstance(a, ast.Constant) else None for a in call.args)
            yield call.lineno, call.func.id, arguments, []
