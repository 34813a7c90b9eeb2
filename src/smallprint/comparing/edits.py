"""Word-level edits of a link, beyond the word diff: changed punctuation, and renumbered references."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from operator import attrgetter

from smallprint.comparing.results import ComparedLink
from smallprint.comparing.texts import ComparedText, get_content_keys
from smallprint.lang.semantics import load_citation_words, load_number_lexicon
from smallprint.lang.structure import load_structure_lexicon
from smallprint.segmentation.labels import parse_labels
from smallprint.text.diff import Edit, Word, diff_words, find_common_subsequence, get_highlight_spans

_STOP = re.compile(r"[.!?;]\S*\s")
_CELL_SEPARATOR = "|"


_LABEL = re.compile(r"\d+(?:\.\d+)*|\(?(?:[a-z]|[ivx]{2,4})\)?")
_MAX_CITATION_WORDS = 12  # Words: "sections 4, 5(a), 7 and 9".
_CITATION_CONNECTORS = frozenset({",", "to", "through", "bis", "à", "a", "al", "tot", "do"})


def _find_punctuation_edits(
    old: Sequence[Word], old_text: str, new: Sequence[Word], new_text: str
) -> Iterator[Edit]:
    """Yield an edit for adjacent words that only one text separates, by a stop or by more table cells.

    An example is "No. Fees apply." against "No fees apply.". The offsets of `old` and `new` refer to
    `old_text` and `new_text`.
    """
    pairs = find_common_subsequence([word.key for word in old], [word.key for word in new])
    for (i, j), following in pairwise(pairs):
        if following != (i + 1, j + 1):
            continue
        # Each gap includes the first character of the following word.
        old_gap = old_text[old[i].end : old[i + 1].start + 1]
        new_gap = new_text[new[j].end : new[j + 1].start + 1]
        if old_gap == new_gap:
            continue
        cell_counts = {gap.count(_CELL_SEPARATOR) for gap in (old_gap, new_gap)}
        is_other_column = len(cell_counts) == 2 and 0 not in cell_counts and "\n" not in old_gap + new_gap
        if is_other_column or _is_stop_removed(old_gap, new_gap) or _is_stop_removed(new_gap, old_gap):
            yield Edit(tuple(old[i : i + 2]), tuple(new[j : j + 2]), i, j)


def _is_stop_removed(gap: str, other_gap: str) -> bool:
    stop = _STOP.search(gap)
    if not stop or "\n" in other_gap or not other_gap[:-1].isspace() or not gap[-1].isalpha():
        return False
    # After the full stop of an abbreviation, the next word has the same case in both texts.
    return stop[0][0] != "." or (gap[-1].isupper() and other_gap[-1].islower())


class Renumbering:
    """The old and new labels of linked clauses, used to ignore updated cross-references."""

    def __init__(self, a: ComparedText, b: ComparedText, links: Iterable[ComparedLink]) -> None:
        language = b.document.language
        self._citation_words = load_citation_words(language)
        self._connectors = load_structure_lexicon(language).conjunctions | _CITATION_CONNECTORS
        self._language = language
        self._label_pairs = {
            pair
            for link in links
            if link.a and link.b
            for old, new in zip(_extract_labels(a, link.a[0]), _extract_labels(b, link.b[0]), strict=True)
            for pair in zip(old, new, strict=False)
        }

    def explains_edit(self, edit: Edit, new_words: Sequence[Word]) -> bool:
        """Return whether `edit` only updates a reference. `new_words` is the whole new side of its link."""
        if len(edit.old) != len(edit.new):
            return False
        pairs = (
            (old_word.key.strip("()"), new_word.key.strip("()"))
            for old_word, new_word in zip(edit.old, edit.new, strict=True)
        )
        if not all(pair in self._label_pairs for pair in pairs):
            return False
        # In "under section 4, 14 days" the second number is a period, whatever became of clause 14.
        end = edit.new_index + len(edit.new)
        if any(word.key in load_number_lexicon(self._language).units for word in new_words[end : end + 1]):
            return False
        for word in reversed(new_words[max(edit.new_index - _MAX_CITATION_WORDS, 0) : edit.new_index]):
            if word.key in self._citation_words:
                return True
            if word.key not in self._connectors and not _LABEL.fullmatch(word.key):
                break
        return False


def _extract_labels(text: ComparedText, index: int) -> tuple[list[str], list[str]]:
    """Return the components of the clause number of sentence `index`, and the sentence's own labels."""
    document = text.document
    sentence = document.sentences[index]
    parts = re.findall(r"\d+(?:\.\d+)*|[^\W\d]+", (document.clauses[sentence.clause].number or "").lower())
    return parts, [label.token.lower() for label in parse_labels(document.get_text(sentence))]


def highlight_edits(
    link: ComparedLink, a: ComparedText, b: ComparedText, renumbering: Renumbering
) -> ComparedLink:
    """Return the two-sided `link` with its final status and the spans of its edited words."""
    old, new = a.get_words(link.a), b.get_words(link.b)
    edits = [edit for edit in diff_words(old, new) if not renumbering.explains_edit(edit, new)]
    is_regrouped = len(link.a) + len(link.b) > 2
    if is_regrouped and not any(get_content_keys(edit.old + edit.new) for edit in edits):
        edits = []
    edits += _find_punctuation_edits(old, a.document.text, new, b.document.text)
    if not edits:
        return replace(link, status="moved" if link.moved else "same")
    by_offset = attrgetter("start")
    return replace(
        link,
        status="changed",
        a_marks=get_highlight_spans(
            sorted({word for edit in edits for word in edit.old}, key=by_offset), a.document.text
        ),
        b_marks=get_highlight_spans(
            sorted({word for edit in edits for word in edit.new}, key=by_offset), b.document.text
        ),
    )
