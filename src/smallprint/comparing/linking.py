"""Linking the sentences of two revisions (by equal words, then by the aligner) or of two translations."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from statistics import median

from rapidfuzz import fuzz, process

from smallprint.aligning.align import align
from smallprint.aligning.links import Link
from smallprint.comparing.models import ComparisonModels
from smallprint.comparing.results import ComparedLink, Status
from smallprint.comparing.texts import ComparedText, WordKeys, get_content_keys
from smallprint.encoder.types import Embedder
from smallprint.text.diff import find_common_subsequence

_PREFIX_WORDS = 4  # The length of the lookup key for a run of sentences.
_EXACT_SEARCH_RADIUS, _FUZZY_SEARCH_RADIUS = 8, 200  # Unlinked sentences in each direction.
_MIN_WORD_OVERLAP, _CHANCE_WORD_OVERLAP = (
    0.5,
    0.15,
)  # Fractions of a sentence's words that the other side has.
_MAX_RUN_SENTENCES = 60  # A whole list may have been one sentence.


_LENGTH_RATIO_PSEUDOCOUNT = 10  # Assumed links of ratio 1, which regularize short texts.


def link_revisions(a: ComparedText, b: ComparedText, models: ComparisonModels) -> list[ComparedLink]:
    """Return the links of revisions `a` and `b`. A two-sided link is `changed` unless its words are equal."""
    return _RevisionLinker(a, b).find_links(models)


class _RevisionState:
    def __init__(self, text: ComparedText) -> None:
        self.text = text
        self.keys = [tuple(word.key for word in words) for words in text.words]
        self.content_keys = [get_content_keys(words) for words in text.words]
        self.unlinked = dict.fromkeys(range(len(self.keys)))
        self.anchors: list[int] = []

    def count_anchors_before(self, index: int) -> int:
        """Return the number of unchanged sentences before `index`."""
        return bisect_left(self.anchors, index)

    def iter_unlinked_run(self, start: int) -> Iterator[int]:
        for index in range(start, start + _MAX_RUN_SENTENCES):
            if index not in self.unlinked:
                return
            yield index

    def get_prefix(self, start: int) -> WordKeys:
        return tuple(
            islice(
                (key for index in self.iter_unlinked_run(start) for key in self.content_keys[index]),
                _PREFIX_WORDS,
            )
        )

    def join_keys(self, indices: Iterable[int]) -> WordKeys:
        return tuple(key for index in indices for key in self.content_keys[index])

    def list_candidates(self) -> list[int]:
        return [index for index in self.unlinked if self.content_keys[index]]


class _RevisionLinker:
    def __init__(self, a: ComparedText, b: ComparedText) -> None:
        self.a, self.b = _RevisionState(a), _RevisionState(b)
        self.links: list[ComparedLink] = []

    def find_links(self, models: ComparisonModels) -> list[ComparedLink]:
        a, b = self.a, self.b
        for i, j in find_common_subsequence(a.keys, b.keys):
            self._add_link([i], [j], is_same=True)
            a.anchors.append(i)
            b.anchors.append(j)
        self._link_same_words()
        self._link_reworded(models)
        self._link_fuzzy_matches()
        # An added or removed bare number or bullet is not a change of wording.
        self.links += [
            ComparedLink(a=(i,), b=(), status="removed" if a.keys[i] else "same") for i in a.unlinked
        ]
        self.links += [
            ComparedLink(a=(), b=(j,), status="added" if b.keys[j] else "same") for j in b.unlinked
        ]
        return sort_links(self.links)

    def _add_link(
        self,
        a: Sequence[int],
        b: Sequence[int],
        *,
        is_same: bool,
        confidence: float = 1.0,
        moved: bool = False,
    ) -> None:
        moved = moved or self.a.count_anchors_before(a[0]) != self.b.count_anchors_before(b[0])
        self.links.append(
            ComparedLink(
                a=tuple(a),
                b=tuple(b),
                status="changed" if not is_same else "moved" if moved else "same",
                confidence=confidence,
                moved=moved,
            )
        )
        for side, indices in ((self.a, a), (self.b, b)):
            for index in indices:
                del side.unlinked[index]

    def _link_same_words(self) -> None:
        """Link sentences with equal words that were moved, split or joined."""
        a, b = self.a, self.b
        starts: dict[WordKeys, list[int]] = defaultdict(list)
        for j in b.list_candidates():
            for key in {b.content_keys[j], b.get_prefix(j)}:
                starts[key].append(j)
        for i in a.list_candidates():
            if i not in a.unlinked:
                continue
            candidates = (
                j
                for key in (a.content_keys[i], a.get_prefix(i))
                for j in _slice_window(starts.get(key, []), self._estimate_b_index(i))
            )
            for j in sorted(
                set(candidates), key=lambda j: (abs(b.count_anchors_before(j) - a.count_anchors_before(i)), j)
            ):
                if runs := self._find_equal_runs(i, j):
                    one_to_one = len(runs[0]) == len(runs[1]) == 1
                    self._add_link(*runs, is_same=not one_to_one or a.keys[i] == b.keys[j])
                    break

    def _estimate_b_index(self, i: int) -> int:
        """Return the approximate index in B of sentence `i` of A."""
        anchor_count = self.a.count_anchors_before(i)
        return self.b.anchors[anchor_count - 1] + i - self.a.anchors[anchor_count - 1] if anchor_count else i

    def _find_equal_runs(self, i: int, j: int) -> tuple[list[int], list[int]] | None:
        """Return the shortest runs of unlinked sentences from `i` and `j` that have the same words."""
        sides, runs = (self.a, self.b), (self.a.iter_unlinked_run(i), self.b.iter_unlinked_run(j))
        matched: tuple[list[int], list[int]] = ([], [])
        keys: list[WordKeys] = [(), ()]
        while not keys[0] or keys[0] != keys[1]:
            shorter = len(keys[1]) < len(keys[0])
            if (
                keys[not shorter][: len(keys[shorter])] != keys[shorter]
                or (index := next(runs[shorter], None)) is None
            ):
                return None
            matched[shorter].append(index)
            keys[shorter] += sides[shorter].content_keys[index]
        return matched

    def _link_reworded(self, models: ComparisonModels) -> None:
        a, b = self.a, self.b
        if not (a.list_candidates() and b.list_candidates()):
            return
        # The aligner uses the unchanged sentences as anchors, and does not embed identical ones.
        old = {i: b.text.sentences[j] for i, j in zip(a.anchors, b.anchors, strict=True)}
        old |= {i: a.text.sentences[i] for i in a.list_candidates()}
        rows, columns = sorted(old), sorted(b.anchors + b.list_candidates())
        for link in align([old[i] for i in rows], [b.text.sentences[j] for j in columns], models.encoder):
            indices_a = [rows[i] for i in link.a if rows[i] in a.unlinked]
            indices_b = [columns[j] for j in link.b if columns[j] in b.unlinked]
            if indices_a and indices_b:
                indices_a = _trim_unrelated(a, indices_a, b.join_keys(indices_b))
                indices_b = _trim_unrelated(b, indices_b, a.join_keys(indices_a))
                self._add_link(
                    indices_a, indices_b, is_same=False, confidence=link.confidence, moved=link.moved
                )

    def _link_fuzzy_matches(self) -> None:
        """Link remaining sentences that share half their words: a diff is easier to read than
        a replacement.
        """
        new = self.b.list_candidates()
        for i in self.a.list_candidates():
            choices = {
                j: self.b.content_keys[j]
                for j in _slice_window(new, self._estimate_b_index(i), _FUZZY_SEARCH_RADIUS)
                if j in self.b.unlinked
            }
            best = process.extractOne(self.a.content_keys[i], choices, scorer=fuzz.ratio)
            if best and (overlap := round(best[1] / 100, 3)) >= _MIN_WORD_OVERLAP:
                self._add_link([i], [best[2]], is_same=False, confidence=overlap)


def _trim_unrelated(side: _RevisionState, indices: list[int], other_keys: WordKeys) -> list[int]:
    """Return `indices` without added or removed sentences at either end, next to a reworded one."""
    for remaining in (indices[1:], indices[:-1]) if len(indices) > 1 else ():
        all_keys, remaining_keys = side.join_keys(indices), side.join_keys(remaining)
        shared_count = len(find_common_subsequence(remaining_keys, other_keys))
        contributed = len(find_common_subsequence(all_keys, other_keys)) - shared_count
        if shared_count >= _MIN_WORD_OVERLAP * len(other_keys) and contributed <= _CHANCE_WORD_OVERLAP * (
            len(all_keys) - len(remaining_keys)
        ):
            return _trim_unrelated(side, remaining, other_keys)
    return indices


def _slice_window(indices: Sequence[int], index: int, radius: int = _EXACT_SEARCH_RADIUS) -> Sequence[int]:
    position = bisect_left(indices, index)
    return indices[max(position - radius, 0) : position + radius]


def link_translations(a: ComparedText, b: ComparedText, encoder: Embedder) -> list[ComparedLink]:
    """Return the links of the language versions `a` and `b`, in reading order."""
    links = sort_links([_convert_link(link) for link in align(a.sentences, b.sentences, encoder)])
    # An isolated removal followed by an addition is shown and checked as a pair.
    statuses = ["same", *(link.status for link in links), "same", "same"]
    for index in reversed(range(len(links))):
        if statuses[index : index + 4] == ["same", "removed", "added", "same"]:
            links[index : index + 2] = [
                ComparedLink(a=links[index].a, b=links[index + 1].b, status="same", confidence=0.0)
            ]
    return links


def estimate_length_ratio(a: ComparedText, b: ComparedText, links: Sequence[ComparedLink]) -> float:
    """Return the median number of characters in `b` per character in `a`."""
    lengths = [(a.get_length(link.a), b.get_length(link.b)) for link in links]
    return median(
        [length_b / length_a for length_a, length_b in lengths if length_a and length_b]
        + [1.0] * _LENGTH_RATIO_PSEUDOCOUNT
    )


def _convert_link(link: Link) -> ComparedLink:
    status: Status = "added" if not link.a else "removed" if not link.b else "moved" if link.moved else "same"
    return ComparedLink(a=link.a, b=link.b, status=status, confidence=link.confidence, moved=link.moved)


def sort_links(links: Sequence[ComparedLink]) -> list[ComparedLink]:
    """Return `links` in the order of B. A link that only A has follows its predecessor in A."""
    sort_keys = {link: (link.b[0], -1) for link in links if link.b}
    previous_b = -1
    for link in sorted((link for link in links if link.a), key=lambda link: link.a[0]):
        if not link.b:
            sort_keys[link] = (previous_b, link.a[0])
        elif not link.moved:
            previous_b = link.b[-1]
    return sorted(links, key=sort_keys.__getitem__)
