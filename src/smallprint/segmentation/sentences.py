"""Sentence splitting: the boundaries of sentencex, corrected for legal text."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

from smallprint.lang.structure import StructureLexicon, load_structure_lexicon
from smallprint.segmentation.labels import Label, parse_label_at, strip_labels
from smallprint.text.normalization import BULLETS

type Splitter = Callable[[str, str], Iterable[int]]
"""(text, language) -> the offsets at which sentences begin."""

_CONTEXT_LENGTH = 40  # Characters that the rules examine on each side of a boundary.
_MAX_ABBREVIATION_LENGTH = 6  # Of those that sentencex may know and the lexicon does not.
_STOP = re.compile(r"""[.!?]["'”“’»«)\]]{0,3}\s+""")
_LAST_WORDS = re.compile(r"""(?:(\w+)\s+)?[(\["„“]?([\w.-]*\w)\.\s*$""")
_UNFINISHED = re.compile(r"[\d,:§A-Za-zÀ-ԯ]\s*$|[^\u0370-\u03ff];\s*$")  # In Greek, ";" asks.
_FIRST_WORD = re.compile(r"""[("'„“‘«»¿¡]*(\w*)""")
_INITIALS = re.compile(r"(?:[^\W\d_]{1,2}\.)*[^\W\d_]")
_MARKER = re.compile(rf"(?<!\S)(?:[{BULLETS}]|\(?\w{{1,4}}\)|\d{{1,2}}\.(?:\d{{1,2}}\.?){{0,3}}(?=\s))")
_ITEM_END = re.compile(r"""[.;,:!?]["”“»)]?(?:\s[\w/]{1,8})?\s+$""")
# "1. 3. 2025", "2025. 03. 01." and the "2014. (II. 26.)" of a Hungarian decree.
_DATE = re.compile(
    r"\b\d{1,2}\.\s?(?:\d{1,2}|[IVX]{1,4})\.\s?\d{4}\b"
    r"|\b\d{4}\.\s\(?(?:\d{1,2}|[IVX]{1,4})\.\s\d{1,2}\b(?:\.\)\s.)?"
)
_ORDINAL = re.compile(r"(?:\d{1,4}|[IVXL]{1,6})\.\s+(\w)")
_CURRENCY = re.compile(r"(?:euros?|eur|usd|gbp|chf|pln|czk|huf|dollars?|kč|ft)\b|[€$£]", re.IGNORECASE)
# A full stop with no space after it, between two words that are no part of a URL or an email address.
_UNSPACED_STOP = re.compile(r"""(?<!\S)[("„“]?[\w'’-]{2,40}[)"”“]?[.!?](?=([^\W\d_]+)[,'’\s])""")
_NOTE_MARK = re.compile(r"[.!?][⁰¹²³⁴-⁹]{1,3}\s+(?=(\w))")  # A footnote mark after a sentence's end.
_TOP_LEVEL_DOMAINS = frozenset({"Com", "Net", "Org", "Info", "Io", "Eu", "Co"})
# The library proposes no boundary between two quotation marks, and takes the marks of "'s-Hertogenbosch"
# and '5" screen' for such. The group is the character that masks the mark.
_FALSE_QUOTE = re.compile(r"""(?<!\w)['‘’](?=(\w)(?:[^'‘’]|\b['’]\b)*?\D\.\s)|(?<=\s(\d))"|(?<=\s\d(\d))\"""")


def propose_sentence_starts(text: str, language: str) -> Iterable[int]:
    import sentencex

    text = _FALSE_QUOTE.sub(r"\1\2\3", text)
    return (boundary["start_index"] for boundary in sentencex.get_sentence_boundaries(language, text))


def split_sentences(
    text: str, language: str, splitter: Splitter = propose_sentence_starts
) -> list[tuple[int, int]]:
    """Return the spans of the sentences of `text`. Only whitespace lies outside them."""
    lexicon = load_structure_lexicon(language)
    if text.islower() and len(text.upper()) == len(text):
        text = text.upper()  # With no capital anywhere, a small letter does not show that a sentence goes on.
    proposed = {_skip_space(text, start) for start in splitter(text, language)}
    stops = {stop.end() for stop in _STOP.finditer(text)}
    unspaced = set(_find_unspaced_starts(text, lexicon))
    within_dates = {offset for date in _DATE.finditer(text) for offset in range(date.start() + 1, date.end())}
    certain = unspaced | {mark.end() for mark in _NOTE_MARK.finditer(text) if mark[1].isupper()}
    starts = [0]
    for start in sorted((proposed | stops | certain) - within_dates):
        if not 0 < start < len(text):
            continue
        before, after = (
            text[max(starts[-1], start - _CONTEXT_LENGTH) : start],
            text[start : start + _CONTEXT_LENGTH],
        )
        if start - starts[-1] <= _CONTEXT_LENGTH and not any(map(str.isalpha, strip_labels(before))):
            continue
        is_boundary = start in certain or _is_boundary(before, after, lexicon)
        if is_boundary or (is_boundary is None and start in proposed):
            starts.append(start)
    spans = []
    for start, end in pairwise([*sorted({*starts, *_find_item_starts(text, starts)}), len(text)]):
        if sentence := text[start:end].rstrip():
            spans.append((_skip_space(text, start), start + len(sentence)))
    return spans


def _find_unspaced_starts(text: str, lexicon: StructureLexicon) -> Iterator[int]:
    """The offsets of the sentences that follow a full stop without a space: "…a month.We may…"."""
    for stop in _UNSPACED_STOP.finditer(text):
        word, start = stop[1], stop.end()
        if not word.istitle() or word in _TOP_LEVEL_DOMAINS:
            continue
        is_boundary = _is_boundary(
            f"{text[max(0, start - _CONTEXT_LENGTH) : start]} ",
            text[start : start + _CONTEXT_LENGTH],
            lexicon,
        )
        if is_boundary or (
            is_boundary is None and len(word) > 1 and len(stop[0]) > 4 and stop[0][1:].islower()
        ):
            yield start


def _skip_space(text: str, offset: int) -> int:
    while offset < len(text) and text[offset].isspace():
        offset += 1
    return offset


def _is_boundary(before: str, after: str, lexicon: StructureLexicon) -> bool | None:
    """Return whether a sentence ends between `before` and `after`, or None to defer to sentencex."""
    if not before[-1].isspace() and before[-1].isascii():
        return False
    if _UNFINISHED.search(before):
        return False  # The library cuts before "(18)" and "(A)".
    first = _FIRST_WORD.match(after)
    word = first[1] if first else ""
    label = parse_label_at(after)
    is_labelled = label is not None and not label.is_ambiguous and label.end < len(after)
    if (word.islower() and not is_labelled) or after[0] in ",;:.)":
        return False
    if not (last := _LAST_WORDS.search(before)):
        return True if word[:1].isupper() and before.rstrip().endswith((").", "”.", '".', "“.")) else None
    previous, token = (last[1] or "").lower(), last[2].lower()
    in_capitals = last[0].isupper() and word.isupper()
    opens_sentence = word.lower() in lexicon.subjects or (word.istitle() and word.lower() in lexicon.openers)
    if token in lexicon.abbreviations or f"{previous}.{token}" in lexicon.abbreviations:
        return False
    if token in lexicon.references and (not word.isalpha() or len(word) < 2 or word.isupper()):
        return False
    if _continues_figure(previous, token, after, is_labelled=is_labelled):
        return False
    if token in lexicon.closers or _INITIALS.fullmatch(token):
        return opens_sentence if lexicon.openers else None
    if token.isdigit() and len(token) < 3 and previous in lexicon.before_ordinals:
        return opens_sentence
    if after[0] == "(" and token.isdigit() and not is_labelled:  # "Section 6. (Your conduct)"
        return False
    # The library takes short words in capitals for abbreviations.
    is_whole_word = word != word.lower() and (
        len(token) > _MAX_ABBREVIATION_LENGTH or (in_capitals and bool(lexicon.abbreviations))
    )
    return True if opens_sentence or is_labelled or is_whole_word else None


def _continues_figure(previous: str, token: str, after: str, *, is_labelled: bool) -> bool:
    """Whether the full stop after `token` is inside a reference or an amount; `previous` precedes `token`."""
    if len(token) > 4:
        return False
    if (ordinal := _ORDINAL.match(after)) and ordinal[1].islower():  # "čl. IV. těchto", "31. 12. každého"
        return True
    if token.isdigit():
        return after[0] == "§" and not is_labelled  # "78. § (1)"
    return previous.isdigit() and bool(_CURRENCY.match(after)) and not _CURRENCY.match(token)  # "2 mln. Euro"


def _find_item_starts(text: str, starts: list[int]) -> list[int]:
    """Return the offsets of inline list items.

    A list that spans several sentences is split at every item, so that each keeps the lead-in. A list inside
    one sentence stays whole.
    """
    series: list[list[tuple[int, Label]]] = []
    for marker in _MARKER.finditer(text):
        offset = marker.start()
        if not (label := parse_label_at(text, offset)) or label.end == len(text) or label.form == "figure":
            continue
        before = text[max(0, offset - _CONTEXT_LENGTH) : offset]
        for items in reversed(series[-3:]):
            if label.is_successor_of(items[-1][1]) and _ITEM_END.search(before):
                items.append((offset, label))
                break
        else:
            is_reference = before.rstrip()[-1:].isdigit() and bool(
                strip_labels(before).strip()
            )  # "in 9.1 (a)"
            is_first = label.is_first and label.form in ("enclosed", "closed") and not is_reference
            if is_first or before.rstrip().endswith(":"):
                series.append([(offset, label)])
    return [
        offset
        for items in series
        if bisect_right(starts, items[0][0]) != bisect_right(starts, items[-1][0])
        for offset, _ in items
        if offset > _CONTEXT_LENGTH or strip_labels(text[:offset]).strip()
    ]
