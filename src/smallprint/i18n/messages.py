"""Message lookup and placeholder formatting."""

from collections.abc import Iterator, Mapping
from string import Formatter
from typing import Any

from smallprint.i18n.active import ENGLISH, get_active_language
from smallprint.i18n.formats import format_number


def _(message: str, /, **values: object) -> str:
    return _format_message(lookup_message(message), values)


def pgettext(context: str, message: str, /, **values: object) -> str:
    return _format_message(lookup_message(message, context), values)


def ngettext(singular: str, plural: str, count: int, /, **values: object) -> str:
    return _format_message(lookup_plural(singular, plural, count), {"count": count, **values})


def N_(message: str) -> str:
    """Mark a message for the catalogues, to be passed to `_` when it is shown."""
    return message


class TranslatedMapping[Key](Mapping[Key, str]):
    """A table of marked messages that gives them in the active language."""

    def __init__(self, messages: Mapping[Key, str]) -> None:
        self._messages = messages

    def __getitem__(self, key: Key) -> str:
        return _(self._messages[key])

    def __iter__(self) -> Iterator[Key]:
        return iter(self._messages)

    def __len__(self) -> int:
        return len(self._messages)


def lookup_message(message: str, context: str | None = None) -> str:
    # gettext keeps the catalogue's header under the empty message.
    if get_active_language() == ENGLISH or not message:
        return message
    from smallprint.i18n.catalogue import load_translations

    translator = load_translations(get_active_language())
    return translator.pgettext(context, message) if context else translator.gettext(message)


def lookup_plural(singular: str, plural: str, count: int) -> str:
    if get_active_language() == ENGLISH:
        return singular if count == 1 else plural
    from smallprint.i18n.catalogue import load_translations

    return load_translations(get_active_language()).ngettext(singular, plural, count)


class LocaleFormatter(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        return (
            format_number(value, format_spec)
            if isinstance(value, int | float)
            else format(value, format_spec)
        )


def _format_message(message: str, values: dict[str, object]) -> str:
    return LocaleFormatter().vformat(message, (), values) if values else message
