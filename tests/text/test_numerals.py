import pytest

from smallprint.text.numerals import format_roman, parse_roman


@pytest.mark.parametrize(("number", "numeral"), [(1, "i"), (4, "iv"), (49, "xlix"), (1994, "mcmxciv")])
def test_format_roman(number, numeral):
    assert format_roman(number) == numeral


def test_parse_roman_inverts_format_roman():
    assert all(parse_roman(format_roman(number)) == number for number in range(1, 4000))
