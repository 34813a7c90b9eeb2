"""A language's .po file, read on first use. English never imports this."""

from functools import cache
from gettext import GNUTranslations
from io import BytesIO

from babel.messages import Catalog
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po

from smallprint.i18n.active import CATALOGUE_DIRECTORY


@cache
def load_catalogue(language: str) -> Catalog:
    with (CATALOGUE_DIRECTORY / f"{language}.po").open("rb") as file:
        return read_po(file, abort_invalid=True)


@cache
def load_translations(language: str) -> GNUTranslations:
    """Compiled in memory, so that a corrected .po file takes effect at once."""
    compiled = BytesIO()
    write_mo(compiled, load_catalogue(language))
    compiled.seek(0)
    return GNUTranslations(compiled)
