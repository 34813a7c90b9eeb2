"""Numbers, lists and names of languages, as the active language writes them."""

from collections.abc import Iterable

from smallprint.i18n.active import ENGLISH, get_active_language


def format_number(value: float, spec: str = ",") -> str:
    """Like `format(value, spec)`, with the language's signs for thousands, decimals and per cent."""
    text = format(value, spec)
    if get_active_language() == ENGLISH:
        return text
    from babel import numbers

    locale = get_active_language()
    symbols = {
        ",": numbers.get_group_symbol(locale),
        ".": numbers.get_decimal_symbol(locale),
        "%": numbers.format_percent(0, locale=locale).replace("0", ""),
    }
    return "".join(symbols.get(character, character) for character in text)


def format_list(items: Iterable[str]) -> str:
    """`a, b and c`."""
    from babel import lists

    # British English has no comma before "and".
    return lists.format_list(
        list(items), locale="en_GB" if get_active_language() == ENGLISH else get_active_language()
    )


def format_language_name(code: str) -> str:
    """`German` or `tedesco` for `de`; the code itself if it has no name."""
    from babel import Locale

    return str(Locale(get_active_language()).languages.get(code, code))


def format_country_name(code: str) -> str:
    """`Germany` or `Germania` for `DE`; the code itself if it has no name."""
    from babel import Locale

    return str(Locale(get_active_language()).territories.get(code, code))
