"""A pair of old and new quotations: its interpretations, and the minimal edits that it makes at a match."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from smallprint.corrigenda.acts.edits import Edit
from smallprint.corrigenda.acts.labels import split_marker
from smallprint.corrigenda.applying.word_index import (
    ELLIPSIS,
    WordIndex,
    WordMatch,
    is_call,
    normalize_token,
    tokenize_text,
)
from smallprint.text.diff import Word, diff_words

type FragmentPair = tuple[str, str]
type Interpretation = tuple[FragmentPair, ...]
"""Old and new fragments that occur in the act in this order, possibly with other text between them."""

_ELLIPSIS = re.compile(ELLIPSIS)
_LEADING_ELLIPSIS = re.compile(rf"\A(?:{ELLIPSIS})\s*")
_TRAILING_ELLIPSIS = re.compile(rf"(?:{ELLIPSIS}) ?[.,;:]?\Z")
_NESTED_QUOTE_MAPS = {"‘": {"“": "‘", "”": "’"}, "«": {"“": "«", "”": "»"}}
_ANY_CALL = "(*)"


def list_interpretations(old: str, new: str) -> list[Interpretation]:
    """Return the interpretations, most literal first: an ellipsis may be the act's own text, as in a form."""
    candidates: list[Interpretation] = []
    if not (_elides_old_words(old, new) or _has_new_outer_ellipsis(old, new)):
        candidates.append(((old, new),))
    old, new = strip_ellipses(old), strip_ellipses(new)
    if not _elides_old_words(old, new):
        candidates.append(((old, new),))
    old_parts, new_parts = ([part.strip() for part in _ELLIPSIS.split(text)] for text in (old, new))
    if len(old_parts) == len(new_parts):
        first, *rest = zip(old_parts, new_parts, strict=True)
        candidates += [(first, *rest), (*_split_shared_prefix(*first), *rest)]
    # Rows of a table may be quoted without those between them.
    if old.count("\n") == new.count("\n") and not _elides_old_words(old, new):
        candidates.append(tuple(zip(old.split("\n"), new.split("\n"), strict=True)))
    candidates = [tuple(pair for pair in interpretation if any(pair)) for interpretation in candidates]
    return [
        candidate for candidate in dict.fromkeys(candidates) if candidate and all(old for old, _ in candidate)
    ]


def strip_ellipses(text: str) -> str:
    return _TRAILING_ELLIPSIS.sub("", _LEADING_ELLIPSIS.sub("", text)).strip()


def has_ellipsis(text: str) -> bool:
    return bool(_ELLIPSIS.search(text))


def _elides_old_words(old: str, new: str) -> bool:
    """Return whether an ellipsis in `new` may replace words that `old` spells out."""
    edits = diff_words(tokenize_text(old), tokenize_text(new)) if has_ellipsis(new) else []
    return any(len(edit.old) > 1 and any(has_ellipsis(word.key) for word in edit.new) for edit in edits)


def _has_new_outer_ellipsis(old: str, new: str) -> bool:
    """Return whether only `new` starts or ends with an ellipsis, and other text differs too."""
    is_new = any(
        pattern.search(new) and not pattern.search(old) for pattern in (_LEADING_ELLIPSIS, _TRAILING_ELLIPSIS)
    )
    return is_new and strip_ellipses(old) != strip_ellipses(new)


def _split_shared_prefix(old: str, new: str) -> Iterator[FragmentPair]:
    """Yield shared headings and a shared label as separate pairs: they often precede a mid-provision
    quotation.
    """
    old_parts, new_parts = old.split("\n"), new.split("\n")
    shared_count = 0
    while (
        shared_count + 1 < min(len(old_parts), len(new_parts))
        and old_parts[shared_count] == new_parts[shared_count]
    ):
        yield old_parts[shared_count], new_parts[shared_count]
        shared_count += 1
    old, new = "\n".join(old_parts[shared_count:]), "\n".join(new_parts[shared_count:])
    (label, old_rest), (new_label, new_rest) = split_marker(old), split_marker(new)
    if label and label == new_label:
        yield label, label
        old, new = old_rest, new_rest
    yield old, new


def compute_match_edits(
    index: WordIndex, old: str, new: str, match: WordMatch, *, published: bool
) -> list[Edit] | None:
    """Return the edits that change `old` to `new` at `match`, or None if a change cannot be positioned.

    Words in both quotations keep the act's form. If the corrigendum is `published`, the Journal has changed
    the quotation marks and footnote numbers that it quotes.
    """
    old_words, new_words = tokenize_text(old), tokenize_text(new)
    pairs = [(quoted, word) for quoted, word in zip(old_words, match, strict=True) if word]
    calls = {quoted for quoted, word in pairs if word.start in index.call_offsets}
    if calls and (published or any(quoted.key != word.key for quoted, word in pairs if quoted in calls)):
        old_words = [replace(word, key=_ANY_CALL) if word in calls else word for word in old_words]
        old_keys = {word.key for word in old_words}
        new_words = [
            replace(word, key=_ANY_CALL) if _may_be_call(word, new, old_keys) else word for word in new_words
        ]
    quote_map = {
        **(get_nested_quote_map(index, pairs[0][1].start) if published else {}),
        **_infer_quote_map(pairs),
    }
    # An unmatched token inside the quotation is merged into an adjacent change.
    first, last = pairs[0][0].start, pairs[-1][0].end
    unmatched_starts = {quoted.start for quoted, word in zip(old_words, match, strict=True) if not word}
    old_words = [
        replace(w, key="") if w.start in unmatched_starts and first < w.start < last else w for w in old_words
    ]
    starts = {quoted.start: word.start for quoted, word in pairs}
    ends = {quoted.end: word.end for quoted, word in pairs}

    def map_to_act(change: Edit) -> Edit | None:
        start = starts.get(change.start, ends.get(change.start))
        end = ends.get(change.end, starts.get(change.end))
        if change.start == change.end:
            start = end = start if change.text[-1].isspace() else end
        return None if start is None or end is None else Edit(start, max(start, end), change.text)

    edits = []
    for difference in _iter_differences(old, new, old_words, new_words):
        change = _trim_shared_spaces(old, difference)
        edit = map_to_act(change)
        if (
            any(change.start <= offset < change.end and old[offset].isalnum() for offset in unmatched_starts)
            and edit is None
        ):
            return None  # The changed word is not in the act.
        if edit is None or not _has_trimmed_spaces(index.act.text, edit, change, difference):
            start, end = (
                ends.get(difference.start, starts.get(difference.start)),
                starts.get(difference.end, ends.get(difference.end)),
            )
            if start is None or end is None or start > end:
                return None
            edit = _trim_shared_spaces(index.act.text, Edit(start, end, difference.text))
        edits.append(replace(edit, text=convert_quotes(edit.text, quote_map)))
    return edits


def compute_text_edits(old: str, new: str, old_words: list[Word], new_words: list[Word]) -> list[Edit]:
    """Return the edits that turn `old` into `new`, including spaces and line breaks."""
    return [
        _trim_shared_spaces(old, difference)
        for difference in _iter_differences(old, new, old_words, new_words)
    ]


def _iter_differences(old: str, new: str, old_words: list[Word], new_words: list[Word]) -> Iterator[Edit]:
    """Yield an edit for each difference between consecutive shared words."""
    edits = diff_words(old_words, new_words)
    removed_words = {word for edit in edits for word in edit.old}
    added_words = {word for edit in edits for word in edit.new}
    shared = zip(
        (w for w in old_words if w not in removed_words),
        (w for w in new_words if w not in added_words),
        strict=True,
    )
    i = j = 0
    for a, b in (*shared, (Word("", len(old), len(old)), Word("", len(new), len(new)))):
        if old[i : a.start] != new[j : b.start]:
            yield Edit(i, a.start, new[j : b.start])
        i, j = a.end, b.end


def _trim_shared_spaces(text: str, edit: Edit) -> Edit:
    """Return `edit` without the unchanged spaces at its ends."""
    old_text, new_text = text[edit.start : edit.end], edit.text
    lead = int(old_text[:1] == new_text[:1] and old_text[:1].isspace())
    tail = int(old_text[lead:][-1:] == new_text[lead:][-1:] and old_text[lead:][-1:].isspace())
    return Edit(edit.start + lead, edit.end - tail, new_text[lead : len(new_text) - tail])


def _has_trimmed_spaces(text: str, edit: Edit, change: Edit, difference: Edit) -> bool:
    """Return whether `text` has, around `edit`, the spaces trimmed from `difference` to give `change`."""
    before, after = text[edit.start - 1 : edit.start], text[edit.end : edit.end + 1]
    return (change.start == difference.start or before.isspace()) and (
        change.end == difference.end or after.isspace()
    )


def get_nested_quote_map(index: WordIndex, offset: int) -> Mapping[str, str]:
    """Return the map that undoes the Journal's nested quotation marks; empty inside the act's
    own quotations.
    """
    act = index.act
    if any(provision.kind == "quotation" for provision in act.root.find_path(offset)):
        return {}
    first = re.search("[‘«“„]", act.text)
    return _NESTED_QUOTE_MAPS.get(first[0], {}) if first else {}


def convert_quotes(text: str, quote_map: Mapping[str, str]) -> str:
    def convert_quote(match: re.Match[str]) -> str:
        offset = match.start()
        opens = (
            not text[max(offset - 1, 0) : offset].strip(" \n([") and text[offset + 1 : offset + 2].isalnum()
        )
        if match[0] in "'\"" and match[0] in quote_map:  # A straight quote maps to either curly quote.
            pair = next((pair for pair in ("‘’", "“”", "«»") if quote_map[match[0]] in pair), match[0] * 2)
            return pair[not opens]
        return quote_map.get(match[0], match[0])

    return re.sub("['\"‘’“”«»]", convert_quote, text) if quote_map else text


def _infer_quote_map(pairs: list[tuple[Word, Word]]) -> dict[str, str]:
    """Map the quotation marks in `pairs` to the act's. A mark that ever matches itself maps to itself."""
    quote_pairs = [(quoted.key, word.key) for quoted, word in pairs if normalize_token(quoted.key) == "'"]
    return dict(quote_pairs) | {quoted: actual for quoted, actual in quote_pairs if quoted == actual}


def _may_be_call(word: Word, text: str, old_keys: set[str]) -> bool:
    is_reference = re.fullmatch(r"[\d)]", text[word.start - 1 : word.start])
    return is_call(word) and word.key not in old_keys and not is_reference
