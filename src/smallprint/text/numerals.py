"""Roman numerals."""

from itertools import pairwise

_VALUES = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_VALUES |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}


def parse_roman(numeral: str) -> int:
    """Return the value of `numeral`, which has only lower-case Roman digits."""
    values = [_VALUES[digit] for digit in numeral]
    return sum(-value if value < following else value for value, following in pairwise([*values, 0]))


def format_roman(number: int) -> str:
    """Return `number`, from 1 to 3999, as a lower-case Roman numeral."""
    numeral = ""
    for digits, value in _VALUES.items():
        count, number = divmod(number, value)
        numeral += digits * count
    return numeral
