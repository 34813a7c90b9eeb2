"""Corrections that are positioned by their cited place: replacements, renumberings and insertions."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import dropwhile

from rapidfuzz import fuzz

from smallprint.corrigenda.acts import Provision, ProvisionSpan, locate_place, plain
from smallprint.corrigenda.acts.builder import merge_title_lines, render_tree
from smallprint.corrigenda.acts.edits import Edit
from smallprint.corrigenda.acts.labels import (
    extract_label,
    get_label_style,
    is_closing_formula,
    normalize_number,
    parse_label_number,
)
from smallprint.corrigenda.acts.spans import get_span, has_prose
from smallprint.corrigenda.applying.quotations import (
    compute_text_edits,
    convert_quotes,
    get_nested_quote_map,
    has_ellipsis,
    strip_ellipses,
)
from smallprint.corrigenda.applying.results import UnappliedError
from smallprint.corrigenda.applying.substitution import QuotationSearch, make_already_applied_error
from smallprint.corrigenda.applying.word_index import normalize_token, tokenize_text
from smallprint.corrigenda.results import Correction, Place, Relation, Step
from smallprint.i18n import _

_MAX_EXCERPT_RATIO, _SIMILARITY_THRESHOLD = 0.6, 80
_MIN_ACT_LENGTH_RATIO = 0.2
_EXCERPT_SAMPLE_LENGTH = 2_000  # Characters. The comparison is quadratic in them.
_GENERIC_KINDS = ("sentence", "words", "paragraph", "subparagraph", "point", "indent", "row", "entry", "line")


def affects_whole_act(correction: Correction) -> bool:
    """Return whether `correction` replaces or annuls the whole act."""
    steps = (step for place in correction.target.places for step in place.steps)
    return (
        correction.action != "insertion" and not correction.old and all(step.kind == "act" for step in steps)
    )


def require_spans(search: QuotationSearch, place: Place) -> list[ProvisionSpan]:
    if not (spans := locate_place(search.index.act, place)):
        raise UnappliedError("place_missing", _("The act has no such place."))
    return spans


def require_unique_span(search: QuotationSearch, place: Place) -> ProvisionSpan:
    """Return the single span that `place` denotes, searching for any words that it quotes."""
    spans = require_spans(search, place)
    spans = [span for span in spans if not span.unresolved] or spans
    if (steps := spans[0].unresolved) and (name := steps[-1].name):
        return ProvisionSpan(spans[0].provision, *replace(search, spans=spans).find_unique_span(name))
    if steps:
        raise UnappliedError("ambiguous", _("The act's markup does not show exactly where this place is."))
    if len(spans) > 1:
        raise UnappliedError("ambiguous", _("The act has {count} such places.", count=len(spans)))
    return spans[0]


def compute_replacement(search: QuotationSearch, span: ProvisionSpan, correction: Correction) -> list[Edit]:
    """Return the edits that replace `span`. Labels and headings that the new text omits are kept."""
    act, start = search.index.act, span.start
    if not (new := correction.new):
        raise UnappliedError("unclear", _("It gives no new text."))
    if span.provision is act.root:
        old, new = act.text, _normalize_act_text("\n".join((new, *correction.notes)))
        is_part = len(new) < len(old) * _MIN_ACT_LENGTH_RATIO
    else:
        start = _find_replacement_start(search, span, new)
        old = act.text[start : _extend_over_closing(act.text, span.end, new)]
        new = convert_quotes(new, get_nested_quote_map(search.index, start) if search.published else {})
        is_elided = not has_ellipsis(old) and (strip_ellipses(new) != new or "…" in new)
        is_part = is_elided or (not extract_label(new) and _is_excerpt(new, old))
    if is_part:
        raise UnappliedError("unclear", _("The new text seems to be only a part of the place cited."))
    if not (edits := compute_text_edits(old, new, tokenize_text(old), tokenize_text(new))):
        raise make_already_applied_error()
    return [Edit(start + edit.start, start + edit.end, edit.text) for edit in edits]


def compute_renumbering(search: QuotationSearch, place: Place, number: str) -> list[Edit]:
    act, number = search.index.act, parse_label_number(number) or ""
    steps = place.quoted or place.steps
    if not (steps and number) or steps[-1].until:
        raise UnappliedError("unclear", _("It does not give one new number for each place."))
    renamed = (*steps[:-1], replace(steps[-1], number=number))
    renumbered_place = replace(place, quoted=renamed) if place.quoted else replace(place, steps=renamed)
    if not locate_place(act, place) and locate_place(act, renumbered_place):
        raise make_already_applied_error()
    provision = require_unique_span(search, place).provision
    if provision.number == number:
        raise make_already_applied_error()
    if not provision.number or (offset := provision.label.rfind(provision.number)) < 0:
        raise UnappliedError("unclear", _("The place cited has no number to change."))
    return [Edit(provision.start + offset, provision.start + offset + len(provision.number), number)]


def _extend_over_closing(text: str, end: int, new: str) -> int:
    """`end`, moved past the closing formulas that `new` repeats, so that they are not duplicated."""
    repeated_lines = list(dropwhile(lambda line: not is_closing_formula(line), new.split("\n")[1:]))
    if not repeated_lines or text[end : end + 1] != "\n":
        return end
    following_lines = text[end + 1 :].split("\n", len(repeated_lines))
    if not is_closing_formula(following_lines[0]):
        return end
    for old_line, new_line in zip(following_lines, repeated_lines, strict=False):
        if fuzz.ratio(old_line, new_line) < _SIMILARITY_THRESHOLD:
            break
        end += len(old_line) + 1
    return end


def _normalize_act_text(text: str) -> str:
    return render_tree(merge_title_lines(plain.parse_lines(text.split("\n"))))[0]


def _find_replacement_start(search: QuotationSearch, span: ProvisionSpan, new: str) -> int:
    """Return the offset at which the old text that corresponds to `new` starts."""
    text = search.index.act.text
    line = text.rfind("\n", 0, span.start) + 1
    before = text[line : span.start].strip()
    if label := extract_label(new):
        start = line if before and before == extract_label(before) else span.start
        existing_label = extract_label(text[start : start + 100])
        inner = (node for node in span.provision.walk() if node.label == label and node.start < span.end)
        return (
            start
            if get_label_style(existing_label) == get_label_style(label)
            else next((node.start for node in inner), start)
        )
    texts = [node for node in span.provision.walk() if node.text and span.start <= node.text_start < span.end]
    first = new.partition("\n")[0]
    if (
        len(texts) > 1
        and texts[0].kind == "heading"
        and fuzz.ratio(first, texts[0].text) < _SIMILARITY_THRESHOLD
    ):
        texts = [node for node in texts if node.kind != "heading"] or texts
    starts_with_label = (
        texts and text[span.start : texts[0].text_start].count(" ") and span.start in search.index.boundaries
    )
    return texts[0].text_start if starts_with_label else span.start


def _is_excerpt(new: str, old: str) -> bool:
    is_short = len(new) < _MAX_EXCERPT_RATIO * len(old)
    return is_short and fuzz.partial_ratio(new[:_EXCERPT_SAMPLE_LENGTH], old) > _SIMILARITY_THRESHOLD


def compute_insertion(search: QuotationSearch, place: Place, correction: Correction) -> list[Edit]:
    if not (new := correction.new):
        raise UnappliedError("unclear", _("It gives no new text."))
    act = search.index.act
    steps = place.quoted or place.steps
    last = steps[-1] if steps else Step("act")
    is_unnamed = last.kind in _GENERIC_KINDS and not (last.number or last.position or last.name)
    cites_new_provision = (
        last.number and not place.relation and last.number == parse_label_number(extract_label(new))
    )
    if is_unnamed or cites_new_provision:
        place = replace(place, quoted=steps[:-1]) if place.quoted else replace(place, steps=steps[:-1])
    if correction.old:
        span = ProvisionSpan(
            act.root, *replace(search, spans=require_spans(search, place)).find_unique_span(correction.old)
        )
    else:
        span = require_unique_span(search, place)
    if search.published:
        new = convert_quotes(new, get_nested_quote_map(search.index, span.start))
    relation = place.relation
    if correction.old and relation != "before":
        relation = "after"
    if relation is None and extract_label(new) and parse_label_number(extract_label(new)):
        span, relation = _find_numbered_neighbour(search, span, new)
    elif relation is None and not search.grammar.compile_phrase("added").search(correction.instruction):
        raise UnappliedError("ambiguous", _("It does not say where in the place cited the text goes."))
    continues_sentence = new[0].islower() or new[0] in ",.;:("
    is_beside_provision = relation in ("before", "after") and not correction.old and not last.name
    is_part = bool(search.grammar.compile_phrase("inline").search(correction.instruction)) or (
        continues_sentence and not is_beside_provision
    )
    is_inline = is_part and not extract_label(new)
    text = act.text
    offset = {"before": span.start, "start": _find_prose_start(span)}.get(relation or "", span.end)
    if _get_token_keys(new) in (
        _get_token_keys(text[max(offset - 2 * len(new) - 2, 0) : offset])[-len(_get_token_keys(new)) :],
        _get_following_keys(text, offset, new),
    ):
        raise make_already_applied_error()
    if relation in ("before", "start"):
        starts_line = not text[offset - 1 : offset].strip("\n")
        return [Edit(offset, offset, new + ("\n" if starts_line and not is_inline else " "))]
    ends_line = not text[offset : offset + 1].strip("\n")
    return [
        Edit(offset, offset, ("\n" if ends_line and not is_inline else "" if new[0] in ",.;:" else " ") + new)
    ]


def _find_prose_start(span: ProvisionSpan) -> int:
    prose = filter(has_prose, span.provision.walk())
    return max(span.start, next((node.text_start for node in prose), span.start))


def _find_numbered_neighbour(
    search: QuotationSearch, scope: ProvisionSpan, new: str
) -> tuple[ProvisionSpan, Relation]:
    """Return the provision in `scope` next to which the numbered provision `new` belongs, and the side."""
    label = extract_label(new)
    sort_key = _get_sort_key(label)
    lists = [
        siblings
        for parent in scope.provision.walk()
        if parent.kind != "quotation" and (siblings := _filter_same_style(parent.children, label))
    ]
    if get_label_style(label) == "article":  # One series, across the chapters.
        lists = (
            [sorted((node for siblings in lists for node in siblings), key=lambda node: node.start)]
            if lists
            else []
        )
    lists = [
        siblings
        for siblings in lists
        if not any(other[0].start < siblings[0].start < other[-1].end for other in lists)
    ]
    if len(lists) != 1:
        raise UnappliedError("ambiguous", _("It does not say where in the place cited the text goes."))
    if duplicates := [node for node in lists[0] if _get_sort_key(node.label) == sort_key]:
        if _get_token_keys(new) == _get_following_keys(search.index.act.text, duplicates[0].start, new):
            raise make_already_applied_error()
        raise UnappliedError("ambiguous", _("The act already has another provision with this number."))
    earlier = [node for node in lists[0] if _get_sort_key(node.label) < sort_key]
    neighbour = earlier[-1] if earlier else lists[0][0]
    return get_span(neighbour), "after" if earlier else "before"


def _filter_same_style(provisions: Sequence[Provision], label: str) -> list[Provision]:
    """Return the numbered `provisions` if their first label has the style of `label`; `(i)` may be
    a letter.
    """
    numbered = [node for node in provisions if node.number and node.kind != "footnote"]
    number = parse_label_number(label) or ""
    styles = {get_label_style(label), get_label_style(label, f"({chr(ord(number[0]) - 1)})")}
    return (
        [node for node in numbered if node.kind == numbered[0].kind]
        if numbered and get_label_style(numbered[0].label) in styles
        else []
    )


def _get_sort_key(label: str) -> list[tuple[int, str]]:
    number = parse_label_number(label) or ""
    parts = re.findall(
        r"\d{1,9}|[^\W\d]+", normalize_number(number, roman=len(number) > 1 or number.isupper())
    )
    return [(int(part), "") if part.isdecimal() else (0, part) for part in parts]


def _get_following_keys(text: str, offset: int, new: str) -> list[str]:
    return _get_token_keys(text[offset : offset + 2 * len(new) + 2])[: len(_get_token_keys(new))]


def _get_token_keys(text: str) -> list[str]:
    keys = [normalize_token(word.key) for word in tokenize_text(text)]
    return [key for key in keys if key not in ("|", "-")] or keys  # A quoted row has dashes for borders.
