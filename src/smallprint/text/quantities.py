"""Parses numbers, periods, amounts and dates into values that compare across languages and notations."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from smallprint.lang.semantics import CURRENCIES, NumberLexicon, load_number_lexicon
from smallprint.text.diff import LEADING_DECIMAL, MINUS_SIGN

type Value = Fraction | str

_TOKEN = re.compile(
    r"""(?P<address>(?:https?://|www\.)\S+)
      | (?P<date>\d{4}-\d\d-\d\d|\d\d?(?P<mark>[./-])\ ?\d\d?(?P=mark)\ ?\d{4}
               | \d\d?/\d\d?/\d\d|\d\d\.\d\d\.\d\d)(?!\.?\d)
      | (?P<time>\d\d?[:h][0-5]\d)(?!\d)
      | (?P<number>[1-9]\d{0,2}(?:[ \u00a0\u202f\u2009'’]\d{3}(?!\d)){1,4}(?:[.,]\d{1,9})?
                 | \d{1,30}(?:[.,]\d{1,9}){0,6} | """
    + LEADING_DECIMAL
    + r""")
      | (?P<word>us\$|[^\W\d_]+|[%€$£])
      | [,;:]""",
    re.VERBOSE | re.IGNORECASE,
)
_MINUS_SIGN = re.compile(MINUS_SIGN)
_DATA_UNIT = re.compile(r"([kmgt])(b|bits?|bps)")
_BASE_UNITS = {
    "minute": ("minute", 1),
    "hour": ("minute", 60),
    "day": ("minute", 1440),
    "week": ("minute", 7 * 1440),
    "fortnight": ("minute", 14 * 1440),
    "year": ("month", 12),
}
_PERIODS = {*_BASE_UNITS, "month", "working day"}
_MAX_NUMBER_WORDS = 5  # Words.
_MAX_FILLER_LENGTH = 3  # Letters of a word that may stand inside a date: "1st of May", "3 de mayo de 2024".
_YEARS = range(1900, 2200)


@dataclass(frozen=True, slots=True, kw_only=True)
class Quantity:
    start: int
    end: int
    values: frozenset[Value]
    """Every possible value: `03/04/2024` has two."""
    unit: str | None = None
    is_ambiguous: bool = False
    """A number word that may be an article or a pronoun, or a period with no number: "per week"."""

    @property
    def dimension(self) -> str | None:
        """The unit, with all units of time treated as one."""
        return "time" if self.unit in _PERIODS else self.unit

    @property
    def normalized_values(self) -> set[tuple[str | None, Value]]:
        unit, factor = _BASE_UNITS.get(self.unit or "", (self.unit, 1))
        return {(unit, value * factor) for value in self.values}


def find_quantities(text: str, language: str, offset: int = 0) -> list[Quantity]:
    parser = _QuantityParser(text, load_number_lexicon(language))
    return [
        replace(quantity, start=quantity.start + offset, end=quantity.end + offset)
        for quantity in parser.iter_quantities()
    ]


def find_unmatched(quantities: Sequence[Quantity], others: Sequence[Quantity]) -> list[Quantity]:
    """Return the `quantities` that `others` lack. A number without a unit matches any unit."""
    normalized_values = {pair for other in others for pair in other.normalized_values}
    values = {value for other in others for value in other.values}
    bare = {value for other in others if not other.unit for value in other.values}
    return [
        q
        for q in quantities
        if not (q.normalized_values & normalized_values or q.values & (bare if q.unit else values))
    ]


def find_conflicts(a: Sequence[Quantity], b: Sequence[Quantity]) -> tuple[list[Quantity], list[Quantity]]:
    """Filter each side's unmatched quantities: an ambiguous one counts only against a competing one."""

    def select_significant(quantities: Sequence[Quantity], others: Sequence[Quantity]) -> list[Quantity]:
        has_unambiguous = any(not other.is_ambiguous for other in others)
        competing_kinds = {bool(other.unit) for other in others if other.unit or other.values != {1}}
        return [
            q
            for q in quantities
            if not q.is_ambiguous
            or (bool(q.unit) in competing_kinds and (has_unambiguous or _is_significant(q)))
        ]

    return select_significant(a, b), select_significant(b, a)


def _is_significant(quantity: Quantity) -> bool:
    return bool(quantity.unit) or quantity.values != {1}


class _QuantityParser:
    def __init__(self, text: str, lexicon: NumberLexicon) -> None:
        self.text, self.lexicon = text, lexicon
        self.tokens = list(_TOKEN.finditer(text))
        self.keys = [token[0].lower() for token in self.tokens]
        self.next_free_index = 0
        """The first token after the last quantity."""

    def iter_quantities(self) -> Iterator[Quantity]:
        index = 0
        while index < len(self.tokens):
            quantity = self._parse_date(index) or self._parse_amount(index) or self._parse_rate(index)
            if quantity:
                yield quantity
            index += 1
            while quantity and index < len(self.tokens) and self.tokens[index].start() < quantity.end:
                index += 1
            self.next_free_index = index if quantity else self.next_free_index

    def _get_key(self, index: int) -> str:
        return self.keys[index] if 0 <= index < len(self.keys) else ""

    def _build_quantity(self, first: int, last: int, values: set[Value], unit: str | None) -> Quantity:
        start, end = self.tokens[first].start(), self.tokens[last].end()
        end += (
            self.text.count("(", start, end) > self.text.count(")", start, end) and self.text[end:][:1] == ")"
        )
        return Quantity(start=start, end=end, values=frozenset(values), unit=unit)

    def _parse_date(self, index: int) -> Quantity | None:
        if self.tokens[index]["date"]:
            x, y, z = map(int, re.findall(r"\d+", self.keys[index]))
            year = z if z in _YEARS else 2000 + z
            readings = [(x, y, z)] if x in _YEARS else [(year, y, x)]
            if "/" in self.keys[index]:  # Americans put the month first.
                readings.append((year, x, y))
            return self._build_quantity(index, index, {f"{y}-{m}-{d}" for y, m, d in readings}, "date")
        parts: dict[str, int] = {}
        last = index
        for position in range(index, min(index + 7, len(self.keys))):
            key = self.keys[position]
            number = int(key) if key.isdecimal() else 0
            month = self.lexicon.months.get(self.tokens[position][0], 0)
            part = "y" if number in _YEARS else "d" if 0 < number <= 31 else "m" if month else None
            if part and part not in parts:
                parts[part], last = number or month, position
            elif not parts or number or len(key) > _MAX_FILLER_LENGTH or position - last > 2:
                break
            elif set(parts) == {"m"} and key not in ("de", "del", "of", "the"):
                break  # "May I be 18" is no date.
        if "m" not in parts or len(parts) < 2:
            return None
        return self._build_quantity(
            index, last, {"-".join(str(parts.get(part, "")) for part in "ymd")}, "date"
        )

    def _parse_amount(self, first: int) -> Quantity | None:
        values, index = self._parse_number(first)
        if not values:
            return None
        is_spelled = bool(self.tokens[first]["word"])
        repeated_values, after = self._parse_number(index)
        if repeated_values & values:  # "thirty (30) days"
            index, is_spelled = after, False
        if self._get_key(index) == "pm" or (self._get_key(index), self._get_key(index + 1)) == ("p", "m"):
            values = {v % 12 + 12 if isinstance(v, Fraction) else v for v in values}
        unit, last = self._parse_unit(index)
        before = self.lexicon.units.get(self._get_key(first - 1))
        is_prefix = before in CURRENCIES and first > self.next_free_index
        is_symbol = not self._get_key(first - 1).isalpha()
        is_negative = bool(self._measure_minus_sign(first)) and not is_spelled
        if is_prefix and not is_spelled and (is_symbol or not unit or unit in _PERIODS):  # "€ 20", "EUR 20"
            unit, first, last = before, first - 1, last if unit == before else index - 1
            is_negative = is_negative or bool(self._measure_minus_sign(first))
        if unit == "year" and any(value in _YEARS for value in values):
            unit = None
        quantity = self._build_quantity(first, last, values, unit)
        if is_negative:
            negated = frozenset(-value if isinstance(value, Fraction) else value for value in values)
            return replace(quantity, start=quantity.start - self._measure_minus_sign(first), values=negated)
        return replace(quantity, is_ambiguous=is_spelled and (not unit or values == {1}))

    def _measure_minus_sign(self, index: int) -> int:
        """The length of the minus sign before the token at `index`, with its space; 0 if there is none."""
        start = self.tokens[index].start()
        return next(
            (n for n in (1, 2) if n <= start and _MINUS_SIGN.fullmatch(self.text, start - n, start)), 0
        )

    def _parse_rate(self, index: int) -> Quantity | None:
        """A period without a number ("per week", "monthly") equals "a week" or "a month"."""
        unit = self.lexicon.rates.get(self.keys[index]) or self.lexicon.units.get(self.keys[index])
        if unit not in _PERIODS:
            return None
        previous = self._get_key(index - 1)
        has_preposition = (
            index > self.next_free_index and previous.isalpha() and len(previous) <= _MAX_FILLER_LENGTH
        )
        first = index - (has_preposition and self.keys[index] not in self.lexicon.rates)
        return replace(self._build_quantity(first, index, {Fraction(1)}, unit), is_ambiguous=True)

    def _get_unit(self, index: int) -> str | None:
        if match := _DATA_UNIT.fullmatch(self._get_key(index)):
            symbol = self.tokens[index][0]
            is_byte = "bit" not in match[2] and (symbol[1] == "B" or symbol == f"{match[1]}b")
            return match[1].upper() + ("B" if is_byte else "bit")
        return self.lexicon.units.get(self._get_key(index))

    def _parse_number(self, index: int) -> tuple[set[Value], int]:
        """Return the possible values of the number at token `index`, and the index after it."""
        if index >= len(self.tokens):
            return set(), index
        token, values, size = self.tokens[index], set[Value](), 1
        if token["time"]:
            hours, minutes = map(int, re.findall(r"\d+", token[0]))
            values = {hours + Fraction(minutes, 100)}
        elif token["number"]:
            is_attached = (
                index > 0 and self.tokens[index - 1].end() == token.start() and self.keys[index - 1].isalpha()
            )
            if not is_attached or self.keys[index - 1] in self.lexicon.units:  # "MP3" is a name.
                values = _parse_digits(token[0], self.lexicon.decimal)
        else:
            for size in range(min(_MAX_NUMBER_WORDS, len(self.keys) - index), 0, -1):
                if number := self.lexicon.numbers.get(tuple(self.keys[index : index + size])):
                    values = {Fraction(number)}
                    break
        index += size
        while (
            values and (scale := self.lexicon.scales.get(self._get_key(index))) and size < _MAX_NUMBER_WORDS
        ):
            values = {value * scale if isinstance(value, Fraction) else value for value in values}
            index, size = index + 1, size + 1
        if token["word"] and any(isinstance(v, Fraction) and v % 100 == 0 for v in values):
            return self._add_remainder(values, index)
        return values, index

    def _add_remainder(self, hundreds: set[Value], index: int) -> tuple[set[Value], int]:
        """Add the "and sixty" of "three hundred and sixty"."""
        start = index + (self._get_key(index) == "and")
        for size in (3, 2, 1):
            rest = self.lexicon.numbers.get(tuple(self._get_key(start + n) for n in range(size)), 0)
            if 1 < rest < 100:
                return {v + rest if isinstance(v, Fraction) else v for v in hundreds}, start + size
        return hundreds, index

    def _parse_unit(self, index: int) -> tuple[str | None, int]:
        """The unit after a number, perhaps behind one word ("30 calendar days"), and its last token."""
        working = self.lexicon.working
        between = self._get_key(index).isalpha() and not self._parse_number(index)[0]
        for position in (index, index + 1)[: 1 + between]:
            if unit := self._get_unit(position):
                if unit == "day" and self._get_key(position + 1) in working:
                    return "working day", position + 1
                if unit == "day" and self._get_key(position - 1) in working:
                    return "working day", position
                # In "3 times a day" or "2 per month" the period is not what is counted.
                if (
                    position == index
                    or unit not in _PERIODS
                    or len(self._get_key(index)) > _MAX_FILLER_LENGTH
                ):
                    return unit, position
        return None, index - 1


def _parse_digits(digits: str, decimal: str) -> set[Value]:
    """Return the possible values of `digits`. Translations often keep the source's separators, so the digit
    grouping takes precedence over `decimal`.
    """
    groups = re.split(r"[.,]", re.sub(r"[^\d.,]", "", digits))
    separators = re.findall(r"[.,]", digits)
    whole, fraction = "".join(groups), Fraction(int("".join(groups)), 10 ** len(groups[-1]))
    if not separators:
        return {Fraction(int(whole))}
    if all(len(group) == 3 for group in groups[1:]) and len(set(separators)) == 1 and int(groups[0] or 0):
        return {Fraction(int(whole)), fraction} if separators == [decimal] else {Fraction(int(whole))}
    return {fraction} if separators.count(separators[-1]) == 1 else {".".join(groups)}
