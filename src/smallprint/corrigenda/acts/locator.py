"""Resolution of a cited `Place` to spans of an act."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial

from smallprint.corrigenda.acts.labels import (
    extract_label,
    get_label_style,
    normalize_number,
    parse_label_number,
)
from smallprint.corrigenda.acts.spans import (
    ProvisionSpan,
    find_sentences,
    find_table_parts,
    get_span,
    has_prose,
    is_quotation,
    iter_paragraph_sequences,
    select_by_position,
)
from smallprint.corrigenda.acts.tree import DIVISIONS, Act, Provision
from smallprint.corrigenda.results import Place, Step

_NUMBERED_KINDS = ("paragraph", "point", "section", "part")
# Drafters do not agree on what to call a numbered item, least of all in an annex.
_EQUIVALENT_KINDS: dict[str, Sequence[str]] = {
    "appendix": ("appendix", "annex"),
    "protocol": ("annex",),
    "form": ("form", "section", "annex"),
    "part": ("part", "section", "point"),
    "chapter": ("chapter", "section"),
    "section": ("section", "part", "point"),
    "subsection": ("subsection", "section", "point"),
    "paragraph": _NUMBERED_KINDS,
    "subparagraph": _NUMBERED_KINDS,
    "point": ("point", "paragraph", "section", "part"),
    "definition": ("point", "paragraph"),
    "indent": ("indent", "point"),
    "note": ("footnote", "point"),
}
_UNRESOLVABLE_KINDS = ("entry", "line", "date", "figure", "formula", "subheading", "words", "box")


def locate_place(act: Act, place: Place) -> list[ProvisionSpan]:
    """Return every span that `place` can denote: none if `act` lacks it, several if it is ambiguous.

    For "after point (c)" this is point (c). With `quoted` steps the span is inside a quotation.
    """
    spans = [get_span(act.root)]
    for step in place.steps:
        spans = _narrow_spans(act, spans, step)
    if place.quoted:
        spans = [get_span(node) for span in spans for node in _find_outermost(span, is_quotation)] or spans
    for index, step in enumerate(place.quoted):
        # An amendment that quotes one paragraph does not quote the number of its article.
        is_outer = step.number and (index + 1 < len(place.quoted) or not _quotes_kind(spans, step))
        spans = _narrow_spans(act, spans, step) or (spans if is_outer else [])
    return spans


def _narrow_spans(act: Act, spans: Sequence[ProvisionSpan], step: Step) -> list[ProvisionSpan]:
    matches = {
        (inner.start, inner.end): replace(inner, unresolved=span.unresolved + inner.unresolved)
        for span in spans
        for inner in _resolve_step(act, span, step)
    }
    return list(matches.values())


def _resolve_step(act: Act, span: ProvisionSpan, step: Step) -> list[ProvisionSpan]:
    provision, kind = span.provision, step.kind
    unresolved_spans = [ProvisionSpan(provision, span.start, span.end, (step,))]
    if kind == "act":
        return [span]
    if (
        span.unresolved and not step.number and kind != "column"
    ):  # A position is undefined in an unresolved span.
        return unresolved_spans
    if kind in ("cover", "contents"):
        return _find_table_of_contents(provision) if kind == "contents" else []
    if kind in ("table", "row", "column") or (kind == "entry" and (step.name or step.number)):
        matches = [get_span(node) for node in find_table_parts(act, provision, step)]
        # Tables may be counted on the printed page.
        return matches + unresolved_spans if not matches or (kind == "table" and step.position) else matches
    if kind == "heading":
        return _find_heading(provision)
    if kind == "introduction":
        return _find_introduction(span)
    if kind == "sentence" and (step.position or (step.number or "").isdecimal()):
        return select_by_position(
            find_sentences(act, span), replace(step, position=step.position or int(step.number or 0))
        )
    if kind in (*_UNRESOLVABLE_KINDS, "sentence", "conclusion"):
        return unresolved_spans
    if kind in ("footnote", "note"):
        return _find_footnotes(act, span, step) or (unresolved_spans if kind == "note" else [])
    if kind == "article" and provision is act.root and step.number in act.articles and not step.until:
        return [get_span(node) for node in act.articles[step.number]]  # Avoids a tree search.
    if step.number:
        return _find_by_number(span, step)
    if step.position and kind in ("paragraph", "subparagraph"):
        return [
            node for units in iter_paragraph_sequences(provision) for node in select_by_position(units, step)
        ]
    kinds = _EQUIVALENT_KINDS.get(kind, (kind,))
    if step.name:
        name = step.name.casefold()
        named = _find_outermost(
            span, lambda node: name in f"{node.label} {node.heading or node.text}".casefold()
        )
        return [get_span(node) for node in named] or unresolved_spans
    for child_kind in kinds[: 1 if kind in DIVISIONS else None]:
        parents = _find_outermost(span, _has_child_of_kind(child_kind), include_self=True)
        lists = [
            [get_span(node) for node in parent.children if node.kind == child_kind] for parent in parents
        ]
        if lists:
            return [
                node
                for items in lists
                for node in (select_by_position(items, step) if step.position else items)
            ]
    return []


def _find_by_number(span: ProvisionSpan, step: Step) -> list[ProvisionSpan]:
    def find_labelled(number: str, kinds: Collection[str]) -> list[Provision]:
        key = partial(normalize_number, roman=step.kind in DIVISIONS)
        # The exact label first: an annex may have both A and (a).
        return _find_outermost(
            span, lambda node: node.kind in kinds and node.number == number
        ) or _find_outermost(span, lambda node: node.kind in kinds and key(node.number or "") == key(number))

    number, kinds = step.number or "", _EQUIVALENT_KINDS.get(step.kind, (step.kind,))
    matches = find_labelled(number, kinds[:1] if step.kind in DIVISIONS else kinds)
    if not matches and not step.until and (text_matches := _find_by_text_label(span, step)):
        return text_matches
    matches = matches or find_labelled(number, kinds)
    if not step.until:
        return [get_span(node) for node in matches]
    range_ends = find_labelled(step.until, kinds)
    ends = [next((last.end for last in range_ends if last.start >= first.start), None) for first in matches]
    return [ProvisionSpan(first, first.start, end) for first, end in zip(matches, ends, strict=True) if end]


def _find_by_text_label(span: ProvisionSpan, step: Step) -> list[ProvisionSpan]:
    """Find labels that are plain lines of text, as in forms. Each span extends to the next label of its
    style.
    """
    descendants = (
        node for node in span.provision.walk() if not node.label and span.start <= node.start < span.end
    )
    lines = [(node.start, label) for node in descendants if (label := extract_label(node.text))]
    matches = []
    for index, (start, label) in enumerate(lines):
        style = get_label_style(label)
        is_same_style = style == step.kind or (
            style not in (*DIVISIONS, "article") and step.kind in _NUMBERED_KINDS
        )
        if is_same_style and parse_label_number(label) == step.number:
            end = next(
                (
                    other - 1
                    for other, later_label in lines[index + 1 :]
                    if get_label_style(later_label) == style
                ),
                span.end,
            )
            matches.append(ProvisionSpan(span.provision, start, end, (step,)))
    return matches


def _find_outermost(
    span: ProvisionSpan, predicate: Callable[[Provision], bool], *, include_self: bool = False
) -> list[Provision]:
    """Return the outermost provisions in `span` that satisfy `predicate`; quoted ones only as a fallback."""
    for include_quoted in (False, True):
        level: Sequence[Provision] = [span.provision] if include_self else span.provision.children
        matches: list[Provision] = []
        while level:
            level = [node for node in level if node.start < span.end and node.end > span.start]
            matches += filter(predicate, level)
            if matches and matches[0].kind not in ("article", *DIVISIONS):
                break
            expandable = (
                node for node in level if (include_quoted or not is_quotation(node)) and not predicate(node)
            )
            level = [child for node in expandable for child in node.children]
        if matches:
            return sorted(matches, key=lambda node: node.start)
    return []


def _find_heading(provision: Provision) -> list[ProvisionSpan]:
    if headings := [node for node in provision.children if node.kind == "heading"]:
        return [ProvisionSpan(headings[0], provision.start, headings[-1].end)]
    if quotations := list(filter(is_quotation, provision.walk())):
        return [span for node in quotations for child in node.children for span in _find_heading(child)]
    title_node = provision if provision.text or not provision.children else provision.children[0]
    return [
        ProvisionSpan(
            provision,
            provision.start,
            title_node.text_start + len(title_node.text) if title_node.text else title_node.end,
        )
    ]


def _find_introduction(span: ProvisionSpan) -> list[ProvisionSpan]:
    texts = [node for node in span.provision.walk() if has_prose(node) and node.start < span.end]
    introductions = [node for node in texts if node.children or node.text.endswith(":")]
    # An amendment has its own introduction, and so has what it quotes.
    quotations = [node for node in span.provision.walk() if is_quotation(node)]
    inner = [node for quotation in quotations for node in _find_introduction(get_span(quotation.children[0]))]
    own_spans = [
        ProvisionSpan(node, node.start, node.text_start + len(node.text))
        for node in (introductions or texts)[:1]
    ]
    return own_spans + inner


def _find_footnotes(act: Act, span: ProvisionSpan, step: Step) -> list[ProvisionSpan]:
    descendants = list(span.provision.walk())
    notes = [node for node in descendants if node.kind == "footnote"]
    if span.provision is not act.root:
        notes += [
            note for node in descendants for call in node.calls if (note := act.find_footnote(node, call))
        ]
    spans = [
        get_span(note) for note in sorted({id(note): note for note in notes}.values(), key=lambda n: n.start)
    ]
    if step.position:
        return select_by_position(spans, step)
    # The Journal used to number its footnotes anew on each page, and EUR-Lex does not.
    numbered = [node for node in spans if node.provision.number == step.number]
    return numbered + [replace(node, unresolved=(step,)) for node in spans if node not in numbered]


def _find_table_of_contents(provision: Provision) -> list[ProvisionSpan]:
    bodies = [node for node in provision.children if node.kind == "body"]
    return [get_span(node) for body in bodies for node in body.children if not node.label]


def _quotes_kind(spans: Sequence[ProvisionSpan], step: Step) -> bool:
    """Return whether `spans` contain labelled provisions of `step.kind`, so that `step.number` must match."""
    return any(child.kind == step.kind and child.label for span in spans for child in span.provision.children)


def _has_child_of_kind(kind: str) -> Callable[[Provision], bool]:
    return lambda provision: any(child.kind == kind for child in provision.children)
