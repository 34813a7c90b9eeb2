"""Comparing two revisions: edits, moves to another context, and changes in fairness."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from smallprint.comparing.edits import Renumbering, highlight_edits
from smallprint.comparing.linking import link_revisions
from smallprint.comparing.models import ComparisonModels, FindingSummary
from smallprint.comparing.quantities import find_swapped_quantities, format_quantities
from smallprint.comparing.results import ComparedLink, Difference, DifferenceKind, Side
from smallprint.comparing.texts import ComparedText, get_content_keys
from smallprint.i18n import _
from smallprint.lang.semantics import CURRENCIES, grants_extra_forum
from smallprint.pipeline.results import Finding
from smallprint.taxonomy.categories import get_rule
from smallprint.text.quantities import find_conflicts, find_unmatched

_MAX_CELL_WORDS = 5
type _ParentIndices = tuple[int | None, int | None]
"""The index of a sentence's parent in A and in B."""


def compare_dates(
    a: ComparedText, b: ComparedText, models: ComparisonModels, country: str | None
) -> tuple[list[ComparedLink], list[Difference]]:
    """Return the links and differences of revisions `a` and `b`, and store their classifications."""
    links = link_revisions(a, b, models)
    renumbering = Renumbering(a, b, links)
    links = [highlight_edits(link, a, b, renumbering) if link.a and link.b else link for link in links]
    affected = _find_affected_links(links, a, b)
    for text, indices in (
        (a, [i for link_index in affected for i in links[link_index].a]),
        (b, [j for link_index in affected for j in links[link_index].b]),
    ):
        text.classifications = models.classify_sentences(
            text.document, [i for i in indices if text.words[i]], country
        )
    differences = [
        difference
        for link_index in affected
        for difference in _find_link_differences(link_index, links[link_index], a, b, models)
    ]
    return links, [*differences, *_find_context_changes(links, a, b)]


def _find_affected_links(links: Sequence[ComparedLink], a: ComparedText, b: ComparedText) -> list[int]:
    """Return the indices of links whose findings may have changed, by their own words or a lead-in's."""
    reworded = {link_index for link_index, link in enumerate(links) if link.status not in ("same", "moved")}
    link_index_by_a = {i: link_index for link_index, link in enumerate(links) for i in link.a}
    link_index_by_b = {j: link_index for link_index, link in enumerate(links) for j in link.b}

    def has_new_lead_in(link_index: int) -> bool:
        old = {link_index_by_a[i] for i in a.find_lead_ins(links[link_index].a)} - {link_index}
        new = {link_index_by_b[j] for j in b.find_lead_ins(links[link_index].b)} - {link_index}
        # A lead-in on one side only, with no word changed, is a formatting difference.
        return bool((old | new) & reworded) or (old != new and (links[link_index].moved or bool(old and new)))

    return [
        link_index
        for link_index in range(len(links))
        if link_index in reworded or has_new_lead_in(link_index)
    ]


def _find_link_differences(
    link_index: int, link: ComparedLink, a: ComparedText, b: ComparedText, models: ComparisonModels
) -> Iterator[Difference]:
    def build_difference(
        kind: DifferenceKind, summary: str, findings: Sequence[Finding], side: Side
    ) -> Difference:
        alarm = kind not in ("eased", "went")
        return Difference(
            kind=kind, summary=summary, links=(link_index,), findings=tuple(findings), side=side, alarm=alarm
        )

    old, new = FindingSummary.from_sentences(a, link.a), FindingSummary.from_sentences(b, link.b)
    if link.status == "changed":
        worsened_summary = _("The wording changed, and it is judged less fair than before.")
        eased_summary = _("The wording changed, and it is judged fairer than before.")
    else:
        worsened_summary = _("The words that introduce it changed, and it is judged less fair than before.")
        eased_summary = _("The words that introduce it changed, and it is judged fairer than before.")
    worse_findings, resolved_findings = new.find_worse_than(old), old.find_worse_than(new)
    if not link.a and grants_extra_forum(b.get_body_text(link.b), b.document.language):
        # The model flags any named court, but an additional one takes no right away.
        worse_findings = tuple(
            finding for finding in worse_findings if get_rule(finding.category) != "court_choice"
        )
    if worse_findings and not link.a:
        yield build_difference("appeared", _("This sentence is new."), worse_findings, "b")
    elif worse_findings:
        yield build_difference("worsened", worsened_summary, worse_findings, "b")
    if resolved_findings and not link.b:
        yield build_difference("went", _("This sentence was removed."), resolved_findings, "a")
    elif resolved_findings:
        yield build_difference("eased", eased_summary, resolved_findings, "a")
    if new.unfair and not (worse_findings or resolved_findings) and link.status == "changed":
        yield build_difference(
            "reworded", _("It is judged much as before, so read what changed."), new.unfair, "b"
        )
    fair_findings = [finding for finding in old.findings.values() if finding.level == 1]
    if fair_findings and not link.b:
        yield build_difference(
            "safeguard_went", _("This sentence was in your favour, and was removed."), fair_findings, "a"
        )
    if not link.a and (
        prices := [quantity for quantity in b.find_quantities(link.b) if quantity.unit in CURRENCIES]
    ):
        summary = _("A new sentence states {amounts}.", amounts=format_quantities(b, prices))
        yield Difference(kind="number", summary=summary, links=(link_index,))
    if link.status != "changed":
        return
    before, after = a.find_quantities(link.a), b.find_quantities(link.b)
    removed, added = find_conflicts(find_unmatched(before, after), find_unmatched(after, before))
    swapped_before, swapped_after = find_swapped_quantities(
        a, link.a, b, link.b, lambda texts: models.encoder.embed(texts)
    )
    removed, added = swapped_before + removed, swapped_after + added
    if removed or added:
        summary = _(
            "Was {old}, now {new}.", old=format_quantities(a, removed), new=format_quantities(b, added)
        )
        yield Difference(kind="number", summary=summary, links=(link_index,))
    if negation_delta := len(b.find_negations(link.b)) - len(a.find_negations(link.a)):
        summary = _("A negation was added.") if negation_delta > 0 else _("A negation was removed.")
        yield Difference(kind="negation", summary=summary, links=(link_index,))


def _find_context_changes(
    links: Sequence[ComparedLink], a: ComparedText, b: ComparedText
) -> Iterator[Difference]:
    """Yield a difference for each run of `links` that moved to another heading, lead-in or table row."""
    if not any(link.moved for link in links):
        return
    finder = _ParentFinder(links, a, b)
    for parents, run in groupby(range(len(links)), lambda index: finder.find_changed_parents(links[index])):
        if parents:
            summary = _(
                "It stood under {old}, and now stands under {new}.",
                old=_quote_parent(a, parents[0]),
                new=_quote_parent(b, parents[1]),
            )
            yield Difference(kind="context", summary=summary, links=tuple(run))


class _ParentFinder:
    def __init__(self, links: Sequence[ComparedLink], a: ComparedText, b: ComparedText) -> None:
        self.a, self.b = a, b
        self.link_of_a = {i: link for link in links for i in link.a}
        self.link_of_b = {j: link for link in links for j in link.b}
        self.headings_a, self.headings_b = _find_headings(a), _find_headings(b)

    def find_changed_parents(self, link: ComparedLink) -> _ParentIndices | None:
        if not (link.a and link.b and self.a.get_words(link.a)):
            return None
        i, j = link.a[0], link.b[0]
        candidates: list[_ParentIndices] = [
            (self.a.document.sentences[i].lead_in, self.b.document.sentences[j].lead_in),
            (self.headings_a[i], self.headings_b[j]),
        ]
        if i and j and self._is_cell(i, j):
            candidates = [(i - 1, j - 1)]
        for old, new in candidates:
            # If two neighbours exchange positions, the linker may report either one as moved.
            is_parent_moved = (old is not None and self.link_of_a[old].moved) or (
                new is not None and self.link_of_b[new].moved
            )
            if not (link.moved or is_parent_moved) or self._are_counterparts(old, new):
                continue
            # A reworded sentence whose old and new parent both lack a counterpart is part of a rewrite.
            has_surviving_parent = (old is not None and self.link_of_a[old].b) or (
                new is not None and self.link_of_b[new].a
            )
            if has_surviving_parent or link.status != "changed":
                return old, new
        return None

    def _are_counterparts(self, i: int | None, j: int | None) -> bool:
        if i is None or j is None:
            return i is j
        if self.link_of_a[i] is self.link_of_b[j]:
            return True
        # Two sections may have the same subheading.
        has_same_words = get_content_keys(self.a.words[i]) == get_content_keys(self.b.words[j])
        return has_same_words and not (self.link_of_a[i].b and self.link_of_b[j].a)

    def _is_cell(self, i: int, j: int) -> bool:
        """Return whether sentences `i` of A and `j` of B are cells of a table read one cell per line."""
        sentence = self.a.document.sentences[i]
        text = self.a.document.get_text(sentence)
        word_count = len(self.a.words[i])
        if word_count > _MAX_CELL_WORDS or text[-1] in ".:;!?" or "|" in text or sentence.lead_in is not None:
            return False
        if any(
            side.get_body_text([index - 1]).endswith((".", "!")) for side, index in ((self.a, i), (self.b, j))
        ):
            return False  # A row label is not a sentence.
        first_quantity = next(iter(self.a.find_quantities([i])), None)
        if first_quantity and first_quantity.start <= self.a.get_body_span(i)[0]:
            return True
        # A one-word heading moves together with the sentence after it.
        following = self.link_of_a.get(i + 1)
        return word_count == 1 and not (following and following is self.link_of_b.get(j + 1))


def _find_headings(text: ComparedText) -> list[int | None]:
    """Return the index of each sentence's nearest heading; for a numbered heading, that of its section."""
    document = text.document
    headings: list[int | None] = []
    by_number: dict[str, int] = {}
    current = None
    for index, sentence in enumerate(document.sentences):
        clause = document.clauses[sentence.clause]
        if sentence.is_heading or (
            clause.heading and text.get_body_text([index]).rstrip(".:") == clause.heading
        ):
            number = clause.number or ""
            headings.append(by_number.get(number.rpartition(".")[0]))
            current = index
            if number:
                by_number.setdefault(number, index)
        else:
            headings.append(current)
    return headings


def _quote_parent(text: ComparedText, index: int | None) -> str:
    if index is None:
        return _("no heading or lead-in")
    return _("“{text}”", text=text.document.get_text(text.document.sentences[index]))
