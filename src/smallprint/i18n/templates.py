"""The gettext functions for Jinja, where a message is HTML and its values are escaped."""

from collections.abc import Callable
from typing import Any

from jinja2 import Environment
from markupsafe import Markup, escape

from smallprint import i18n
from smallprint.i18n.messages import LocaleFormatter, lookup_message, lookup_plural


def install_translations(environment: Environment) -> None:
    """One environment serves every language: each call looks at the active one."""
    finalize: Callable[[Any], Any] = environment.finalize or (lambda value: value)

    class EscapingFormatter(LocaleFormatter):
        def format_field(self, value: Any, format_spec: str) -> str:
            if hasattr(value, "__html__"):
                return escape(value)
            return escape(finalize(super().format_field(value, format_spec)))

    def format_message(message: str, values: dict[str, object]) -> Markup:
        return Markup(EscapingFormatter().vformat(message, (), values))

    def gettext(message: str, /, **values: object) -> Markup:
        return pgettext(None, message, **values)

    def pgettext(context: str | None, message: str, /, **values: object) -> Markup:
        return format_message(lookup_message(message, context), values)

    def ngettext(singular: str, plural: str, count: int, /, **values: object) -> Markup:
        return format_message(lookup_plural(singular, plural, count), {"count": count, **values})

    # Jinja's own filter lowers the other letters, and so the first of each German noun.
    environment.filters["capitalize"] = lambda text: text[:1].upper() + text[1:]
    environment.globals.update(
        _=gettext,
        pgettext=pgettext,
        ngettext=ngettext,
        N_=i18n.N_,
        number=i18n.format_number,
        listed=i18n.format_list,
        language_name=i18n.format_language_name,
        lang=i18n.get_active_language,
        machine_translation_note=i18n.get_machine_translation_note,
    )
