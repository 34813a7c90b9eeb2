"""The eId scheme, shared by the provisions of an act and the destinations that a corrigendum cites.

A citation must yield a provision's eId without access to the act. So an eId omits what citations may omit,
and does not distinguish what drafters call by several names.
"""

import re
from collections import Counter
from dataclasses import dataclass, replace

from smallprint.corrigenda.acts import Act, ProvisionSpan, locate_place
from smallprint.corrigenda.results import Place, Step

type EidPath = tuple[str, ...]
"""The parts of an eId, from the outside in: `("art_5", "para_2")`."""

_PREFIXES = {
    "annex": "att", "article": "art", "chapter": "chp", "citation": "cit", "definition": "point",
    "paragraph": "para", "recital": "rec", "section": "sec", "subparagraph": "subpara",
    "subsection": "subsec",
    **{kind: kind for kind in ("appendix", "form", "indent", "part", "point", "title")},
}  # fmt: skip
_SINGLETON_EIDS = {"preamble": "preamble", "signature": "conclusions"}
_ITEM_PREFIXES = ("para", "subpara", "point")
_RENUMBERING_PREFIXES = (
    "att",
    "appendix",
    "qstr",
)  # Articles are numbered through the act, but anew in these.
_HEADED_PREFIXES = ("att", "appendix", "form", "part", "title", "chp", "sec", "subsec", "art")
_MAX_NUMBER_LENGTH = 30


def extend_path(outer: EidPath, step: Step) -> EidPath | None:
    """Return `outer` extended by `step`, or None if the scheme has no name for it, as for a sentence or
    column.
    """
    outer_prefix = _get_prefix(outer)
    if step.kind in _SINGLETON_EIDS:
        return (_SINGLETON_EIDS[step.kind],)
    if step.kind == "heading":
        return (*outer, "heading") if outer_prefix in _HEADED_PREFIXES else None if outer else ("longTitle",)
    if step.kind == "introduction":
        return append_part(outer, "intro") if outer_prefix in (*_ITEM_PREFIXES, "art", "indent") else None
    if not (prefix := _PREFIXES.get(step.kind)):
        return None
    if prefix in ("rec", "cit", "att") and not any(part.startswith("qstr") for part in outer):
        outer = ()
    while prefix == "art" and outer and _get_prefix(outer) not in _RENUMBERING_PREFIXES:
        outer = outer[:-1]
    if number := re.sub(r"[^\w.-]|_", "", step.number or "")[:_MAX_NUMBER_LENGTH]:
        return _append_numbered_part(outer, prefix, number)
    if step.position and step.position > 0:
        # The "second paragraph" of an article is not its paragraph 2.
        if prefix in ("para", "subpara"):
            return (*outer, f"subpara_{step.position}")
        return append_part(outer, f"{prefix}_{step.position}")
    return (
        append_part(outer, prefix)
        if prefix in ("att", "appendix") and not (step.name or step.position)
        else None
    )


def append_part(outer: EidPath, part: str) -> EidPath:
    return (*_strip_first_subparagraph(outer), part)


def format_eid(path: EidPath) -> str:
    return "__".join(path)


class EidRegistry:
    """The eIds in use in one document."""

    def __init__(self) -> None:
        self._use_counts: Counter[EidPath] = Counter(
            (name,) for name in (*_SINGLETON_EIDS.values(), "longTitle")
        )

    def reserve_unique(self, path: EidPath) -> EidPath:
        """Reserve `path`. A duplicate label gets the suffix `_2`, which no label can produce."""
        self._use_counts[path] += 1
        return (
            path
            if self._use_counts[path] == 1
            else self.reserve_unique((*path[:-1], f"{path[-1]}_{self._use_counts[path]}"))
        )

    def __contains__(self, path: EidPath) -> bool:
        return path in self._use_counts

    def reserve_next(self, outer: EidPath, prefix: str) -> EidPath:
        """Reserve the next counted path under `outer`, for a provision without a label."""
        self._use_counts[counter := append_part(outer, f"{prefix}_")] += 1
        return self.reserve_unique(append_part(outer, f"{prefix}_{self._use_counts[counter]}"))


def _append_numbered_part(outer: EidPath, prefix: str, number: str) -> EidPath:
    outer, is_numeric = _strip_first_subparagraph(outer), number[0].isdigit()
    if _is_in_annex(outer) and prefix in (*_ITEM_PREFIXES, "part", "sec", "subsec"):
        # An annex prints "A." or "3.", and leaves it to drafters to call that a part, section or point.
        prefix = "part" if number.isupper() or prefix == "part" else "point"
        if _get_prefix(outer) == "subpara" and _get_prefix(outer[:-1]) in _HEADED_PREFIXES:
            outer = outer[:-1]
    elif prefix in _ITEM_PREFIXES:  # "Article 4(3)" and "Article 4, point (3)" are one place.
        prefix = "para" if is_numeric and _get_prefix(outer) in ("art", "qstr") else "point"
    while _get_prefix(outer) in ("point", "para") and number.startswith(f"{outer[-1].partition('_')[2]}."):
        outer = outer[:-1]  # 2.1 says that it is in 2.
    return (*outer, f"{prefix}_{number}")


def _is_in_annex(path: EidPath) -> bool:
    return _get_prefix(path[:1]) in ("att", "appendix") and not any(part.startswith("art_") for part in path)


def _strip_first_subparagraph(path: EidPath) -> EidPath:
    """Drop a trailing `subpara_1`: a citation of a point may omit "first subparagraph"."""
    return path[:-1] if path[-1:] == ("subpara_1",) else path


def _get_prefix(path: EidPath) -> str:
    return path[-1].partition("_")[0] if path else ""


@dataclass(frozen=True, slots=True)
class Destination:
    eid: str = ""
    """Empty for the whole act."""
    up_to: str | None = None
    """The end of a range."""
    incomplete: bool = False
    """Whether the place is narrower than any eId."""


def derive_destination(place: Place) -> Destination:
    """Return the destination of `place` from the citation alone, down to the last step that has an eId."""
    path: EidPath = ()
    for index, step in enumerate(place.steps):
        if step.kind == "act":
            continue
        if (
            step.kind == "paragraph"
            and (step.position or 0) > 0
            and _starts_with_subparagraph(place.steps[index + 1 :])
        ):
            step = replace(step, number=str(step.position))  # Only a numbered paragraph has subparagraphs.
        if not (inner := extend_path(path, step)):
            return Destination(format_eid(path), incomplete=True)
        if step.until:
            last = extend_path(path, _get_range_end(step))
            is_narrower = not last or bool(place.steps[index + 1 :] or place.quoted)
            return Destination(format_eid(inner), format_eid(last) if last else None, is_narrower)
        path = inner
    # A citation does not say which of the amended act's levels an amendment quotes.
    return Destination(format_eid(path), incomplete=bool(place.quoted))


def resolve_destination(place: Place, act: Act, eids: dict[int, str]) -> Destination | None:
    """Return the destination of `place` in `act`, or None if it is missing or ambiguous."""
    spans = [
        span
        for span in locate_place(act, place)
        if not (span.unresolved and span.provision.kind == "footnote")
    ]
    if len(spans) != 1:
        return None
    span = spans[0]
    if span.provision is act.root or span.provision.kind in ("preamble", "signature"):
        return derive_destination(place)
    enclosing = [node for node in act.root.find_path(span.provision.start) if node.end >= span.provision.end]
    if span.provision in enclosing:
        del enclosing[enclosing.index(span.provision) + 1 :]
    if not (with_eids := [node for node in enclosing if id(node) in eids]):
        return derive_destination(place)
    is_whole = _covers_range(act, span, with_eids[-1].start, with_eids[-1].end)
    last = next((node for node in act.root.find_path(span.end - 1) if node.kind == span.provision.kind), None)
    up_to = eids.get(id(last)) if span.end > span.provision.end else None
    return Destination(eids[id(with_eids[-1])], up_to, bool(span.unresolved) or not is_whole)


def _covers_range(act: Act, span: ProvisionSpan, start: int, end: int) -> bool:
    """Return whether `span` covers the range from `start` to `end`, except for a leading label."""
    return span.end >= end and " " not in act.text[start : span.start].strip()


def _starts_with_subparagraph(steps: tuple[Step, ...]) -> bool:
    return bool(steps) and steps[0].kind == "subparagraph"


def _get_range_end(step: Step) -> Step:
    if step.number:
        return replace(step, number=step.until)
    return replace(step, position=int(step.until) if step.until and step.until.isdecimal() else None)
