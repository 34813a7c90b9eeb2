"""Message catalogues and locale formats for reports and pages.

Mark whole sentences, written as literals, with named placeholders. Never glue translated fragments
together, and never mark an f-string.

In Python, `from smallprint.i18n import N_, TranslatedMapping, _, ngettext`:

    _("Clause {number} was removed.", number=clause.number)
    ngettext("{count:,} file", "{count:,} files", len(files))     # `count` is filled in for you
    _("Score {score:.2f}, or {share:.0%}", score=0.5, share=0.5)  # numbers take the language's signs
    pgettext("link status", "removed")                            # a word with more than one sense
    NAMES = {"ltd": N_("Limitation of liability")}                # a table: only marks; show `_(NAMES[code])`
    LEVELS = TranslatedMapping({1: N_("clearly fair")})           # a table that translates on each look-up

Do not call `_` while a module is imported, do not cache its result, and do not use `_` for a throwaway
variable in a function that calls it. `format_number` and `format_list` format single values.

In a template rendered by `reports/page.py`, or by any Jinja environment given to `install_translations`, the
same functions are globals. There a message may hold HTML, and its values are escaped:

    {{ _("See <b>{name}</b>.", name=document.name) }}    {{ number(total) }}    <html lang="{{ lang() }}">

In a page's script, `reports/page.py` defines these (elsewhere, put `build_prelude()` first). Placeholders
have no format there: numbers are always formatted for the language.

    _("Copied {name}", {name});   ngettext("{count} row", "{count} rows", rows.length);   N_("in a table")

The language is English unless chosen for a block of code:

    with report_language(negotiate_language(request.headers.get("accept-language"))):
        ...

The choice holds for the current thread or task only. Enter the block in the worker thread or process that
does the work (pass it `get_active_language()`), and consume generators inside it. Warnings and notices
are translated when a result is made, and the rest when it is written, so do both inside the block.
"""

from smallprint.i18n.active import (
    get_active_language,
    list_report_languages,
    negotiate_language,
    report_language,
)
from smallprint.i18n.formats import format_country_name, format_language_name, format_list, format_number
from smallprint.i18n.messages import N_, TranslatedMapping, _, ngettext, pgettext

__all__ = [
    "N_",
    "TranslatedMapping",
    "_",
    "format_country_name",
    "format_language_name",
    "format_list",
    "format_number",
    "get_active_language",
    "get_machine_translation_note",
    "list_report_languages",
    "negotiate_language",
    "ngettext",
    "pgettext",
    "report_language",
]


def get_machine_translation_note() -> str:
    """What every translated report must show. Empty in English."""
    if get_active_language() == "en":
        return ""
    return _(
        "The wording of this report was translated from English by a language model, and has not been "
        "checked by a lawyer or a translator. Quotations from the document are unchanged."
    )
