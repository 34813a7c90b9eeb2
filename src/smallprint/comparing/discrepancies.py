"""Comparing two language versions: differences in quantities, negation, findings and content."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from smallprint.comparing.linking import estimate_length_ratio, link_translations
from smallprint.comparing.models import ComparisonModels, FindingSummary
from smallprint.comparing.omissions import find_missing_passages, find_omission
from smallprint.comparing.quantities import find_swapped_quantities, format_quantities
from smallprint.comparing.results import ComparedLink, Difference, DifferenceKind, Side
from smallprint.comparing.texts import ComparedText
from smallprint.encoder.encoder import CachedEmbedder
from smallprint.encoder.types import Embedder
from smallprint.i18n import _
from smallprint.lang import ENCODER_LANGUAGES
from smallprint.text.diff import Span
from smallprint.text.negation import has_unmatched_negation
from smallprint.text.quantities import Quantity, find_conflicts, find_unmatched

_DIRECTIONS: tuple[tuple[Side, Side], ...] = (("a", "b"), ("b", "a"))
_CROSS_LANGUAGE_MARGIN = 0.65  # Scores vary more between languages than between revisions.
_MIN_TRANSLATION_SIMILARITY = 0.45  # Cosine of the two sides' embeddings.
_MIN_SIMILARITY_WORDS = 6  # Below this word count, the cosine is unreliable.


def compare_languages(
    a: ComparedText, b: ComparedText, models: ComparisonModels, country: str | None
) -> tuple[list[ComparedLink], list[Difference]]:
    """Return the links and differences of translations `a` and `b`, and store their classifications."""
    for text in (a, b):
        if text.document.language in ENCODER_LANGUAGES:
            indices = [index for index, words in enumerate(text.words) if words]
            text.classifications = models.classify_sentences(text.document, indices, country)
    encoder = CachedEmbedder(models.encoder)
    links = link_translations(a, b, encoder)
    checker = _DiscrepancyChecker(a, b, links, encoder)
    differences = list(find_missing_passages(links, a, b))
    for link_index, link in enumerate(links):
        if link.a and link.b:
            link_differences = list(checker.check_link(link_index))
            differences += link_differences
            if any(difference.alarm for difference in link_differences):
                a_marks, b_marks = (
                    tuple(sorted(set(checker.highlights[side].get(link_index, ())))) for side in ("a", "b")
                )
                links[link_index] = replace(link, status="changed", a_marks=a_marks, b_marks=b_marks)
    return links, differences


class _DiscrepancyChecker:
    def __init__(
        self, a: ComparedText, b: ComparedText, links: Sequence[ComparedLink], encoder: Embedder
    ) -> None:
        self.texts: dict[Side, ComparedText] = {"a": a, "b": b}
        self.highlights: dict[Side, dict[int, list[Span]]] = {"a": {}, "b": {}}
        self.indices: dict[Side, list[tuple[int, ...]]] = {
            "a": [link.a for link in links],
            "b": [link.b for link in links],
        }
        self.encoder = encoder
        ratio = estimate_length_ratio(a, b, links)
        self.length_ratios: dict[Side, float] = {"a": 1 / ratio, "b": ratio}
        quantities = [(a.find_quantities(link.a), b.find_quantities(link.b)) for link in links]
        self.unmatched: dict[Side, list[list[Quantity]]] = {
            "a": [find_unmatched(quantities_a, quantities_b) for quantities_a, quantities_b in quantities],
            "b": [find_unmatched(quantities_b, quantities_a) for quantities_a, quantities_b in quantities],
        }

    def check_link(self, link_index: int) -> Iterator[Difference]:
        count_a, count_b = len(self.indices["a"][link_index]), len(self.indices["b"][link_index])
        nonempty_counts = [
            sum(bool(text.words[i]) for i in self.indices[side][link_index])
            for side, text in self.texts.items()
        ]
        if nonempty_counts[0] != nonempty_counts[1]:
            kind: DifferenceKind = "split" if nonempty_counts[0] < nonempty_counts[1] else "merged"
            summary = _("Sentences: {a} in A, {b} in B.", a=count_a, b=count_b)
            yield Difference(kind=kind, summary=summary, links=(link_index,), alarm=False)
        link_differences = [*self._check_quantities(link_index)]
        for side, other in _DIRECTIONS:
            link_differences += [
                *self._check_findings(link_index, side, other),
                *self._check_negation(link_index, side, other),
            ]
            link_differences += self._check_omission(link_index, side, other)
        yield from link_differences or self._check_similarity(link_index)

    def _add_highlights(self, link_index: int, side: Side, spans: Sequence[Span]) -> None:
        self.highlights[side].setdefault(link_index, []).extend(spans)

    def _check_quantities(self, link_index: int) -> Iterator[Difference]:
        def select_unmatched(side: Side, other: Side) -> list[Quantity]:
            # A translator may have moved the quantity into an adjacent sentence.
            adjacent = [
                quantity
                for neighbour in (link_index - 1, link_index + 1)
                if neighbour >= 0
                for group in self.unmatched[other][neighbour : neighbour + 1]
                for quantity in group
            ]
            competing = self.unmatched[other][link_index]
            return (
                self.unmatched[side][link_index]
                if competing
                else find_unmatched(self.unmatched[side][link_index], adjacent)
            )

        quantities_a, quantities_b = find_conflicts(select_unmatched("a", "b"), select_unmatched("b", "a"))
        a, b = self.texts.values()
        if _have_same_digits(a, quantities_a, b, quantities_b):
            quantities_a, quantities_b = [], []
        swapped_a, swapped_b = find_swapped_quantities(
            a, self.indices["a"][link_index], b, self.indices["b"][link_index], self.encoder.embed
        )
        quantities_a, quantities_b = quantities_a + swapped_a, quantities_b + swapped_b
        if quantities_a or quantities_b:
            self._add_highlights(
                link_index, "a", [(quantity.start, quantity.end) for quantity in quantities_a]
            )
            self._add_highlights(
                link_index, "b", [(quantity.start, quantity.end) for quantity in quantities_b]
            )
            yield Difference(
                kind="number",
                summary=_(
                    "A has {a}; B has {b}.",
                    a=format_quantities(a, quantities_a),
                    b=format_quantities(b, quantities_b),
                ),
                links=(link_index,),
            )

    def _check_findings(self, link_index: int, side: Side, other: Side) -> Iterator[Difference]:
        own_findings, other_findings = (
            FindingSummary.from_sentences(self.texts[key], self.indices[key][link_index])
            for key in (side, other)
        )
        # If each side has a finding of its own, the model only names one clause in two ways.
        if (
            other_findings.scores
            and not other_findings.find_worse_than(own_findings)
            and (findings := own_findings.find_worse_than(other_findings, _CROSS_LANGUAGE_MARGIN))
        ):
            summary = _(
                "As worded in {side} it is judged less fair than in {other}.",
                side=side.upper(),
                other=other.upper(),
            )
            yield Difference(
                kind="one_sided", summary=summary, links=(link_index,), findings=findings, side=side
            )

    def _check_negation(self, link_index: int, side: Side, other: Side) -> Iterator[Difference]:
        (text, indices), (other_text, other_indices) = (
            (self.texts[key], self.indices[key][link_index]) for key in (side, other)
        )
        languages = text.document.language, other_text.document.language
        if not has_unmatched_negation(
            text.get_body_text(indices), languages[0], other_text.get_body_text(other_indices), languages[1]
        ):
            return
        # One language says "You must not:" where another begins each item with "not".
        if len(other_text.find_negations(other_text.find_lead_ins(other_indices))) <= len(
            text.find_negations(text.find_lead_ins(indices))
        ):
            self._add_highlights(link_index, side, text.find_negations(indices))
            summary = _("{side} has a negation that {other} lacks.", side=side.upper(), other=other.upper())
            yield Difference(kind="negation", summary=summary, links=(link_index,))

    def _check_omission(self, link_index: int, side: Side, other: Side) -> Iterator[Difference]:
        text, indices = self.texts[other], self.indices[other][link_index]
        expected_length = text.get_length(indices) * self.length_ratios[side]
        other_wording = (
            " ".join(text.sentences[i] for i in indices) if text.translation else text.get_body_text(indices)
        )
        spans = find_omission(
            self.texts[side], self.indices[side][link_index], other_wording, expected_length, self.encoder
        )
        if spans is not None:
            self._add_highlights(link_index, side, spans)
            summary = _(
                "{other} seems to lack a part that {side} has.", side=side.upper(), other=other.upper()
            )
            yield Difference(kind="dropped_part", summary=summary, links=(link_index,))

    def _check_similarity(self, link_index: int) -> Iterator[Difference]:
        sides = [(text, self.indices[side][link_index]) for side, text in self.texts.items()]
        if max(len(text.get_words(indices)) for text, indices in sides) < _MIN_SIMILARITY_WORDS:
            return
        vector_a, vector_b = self.encoder.embed(
            [" ".join(text.sentences[i] for i in indices) for text, indices in sides]
        )
        if vector_a @ vector_b < _MIN_TRANSLATION_SIMILARITY:
            yield Difference(
                kind="unlike",
                summary=_("These stand in the same place, but say different things."),
                links=(link_index,),
            )


def _have_same_digits(
    a: ComparedText, quantities_a: Sequence[Quantity], b: ComparedText, quantities_b: Sequence[Quantity]
) -> bool:
    """Return whether both sides have the same telephone number or code, grouped differently."""

    def join_digits(text: ComparedText, quantities: Sequence[Quantity]) -> str:
        return "".join(
            char
            for quantity in quantities
            for char in text.slice_text((quantity.start, quantity.end))
            if char.isdigit()
        )

    return (
        len(quantities_a) != len(quantities_b)
        and not any(quantity.unit for quantity in (*quantities_a, *quantities_b))
        and join_digits(a, quantities_a) == join_digits(b, quantities_b) != ""
    )
