"""The hierarchy of unit kinds, and the resolution of a location against an enclosing or previous one."""

from dataclasses import replace

from smallprint.corrigenda.results import Location, Place, Step, UnitKind

MAX_PLACES = 200
TOP_LEVEL_KINDS = frozenset(
    {"act", "cover", "contents", "preamble", "citation", "recital", "signature", "annex"}
)
_LEVELS = (
    " ".join(TOP_LEVEL_KINDS) + " protocol",
    "appendix",
    "form part title chapter section subsection",
    "article",
    "paragraph subparagraph point indent definition table row column entry box",
)
_RANKS = {kind: rank for rank, kinds in enumerate(_LEVELS) for kind in kinds.split()}


def get_rank(kind: UnitKind) -> int:
    """Return the nesting level of `kind`, 0 for the outermost. Kinds of equal rank nest in any order."""
    return _RANKS.get(kind, len(_LEVELS))


def _get_shared_ancestors(steps: tuple[Step, ...], step: Step) -> tuple[Step, ...]:
    """Return those of `steps` that also enclose a sibling starting with `step`."""
    sibling_indices = [
        index
        for index, other in enumerate(steps)
        if other.kind == step.kind and _is_numeric_point(other) == _is_numeric_point(step)
    ]
    if sibling_indices:
        return steps[: sibling_indices[-1]]
    if step.kind in ("article", "footnote"):  # Numbered through the whole act.
        return ()
    return tuple(
        other for other in steps if get_rank(other.kind) < get_rank(step.kind) or _can_contain(other, step)
    )


def resolve_nested(location: Location, outer: Location) -> Location:
    """Resolve `location`, which is listed under the heading `outer`."""
    places = [
        _resolve_child(place, parent)
        for parent in outer.places or [Place()]
        for place in location.places or [Place()]
    ]
    return Location(
        tuple(place for place in places if place != Place())[:MAX_PLACES],
        location.pages or outer.pages,
        location.everywhere or outer.everywhere,
        " ".join(filter(None, (outer.unread, location.unread)))[:2000],
    )


def is_restatement(location: Location, outer: Location) -> bool:
    """Whether `location` only repeats `outer`: "point (b)" under "Article 5, point (b)"."""
    if not location.places or len(location.places) != len(outer.places):
        return False
    return (not location.pages or location.pages == outer.pages) and all(
        (path := place.steps + place.quoted) == (other.steps + other.quoted)[-len(path) :]
        and place.relation in (None, other.relation)
        for place, other in zip(location.places, outer.places, strict=True)
    )


def resolve_continuation(location: Location, previous: Location) -> Location:
    """Resolve `location` as a continuation of `previous`: "paragraph 3" after "page 7, Article 5(2)"."""
    previous_place = previous.places[-1] if previous.places else Place()
    places = tuple(resolve_sibling(place, previous_place) for place in location.places)
    return replace(location, places=places, pages=location.pages or previous.pages)


def resolve_sibling(place: Place, previous_place: Place) -> Place:
    if not place.steps or (previous_place.steps and previous_place.steps[0].kind in ("cover", "contents")):
        return place
    if previous_place.quoted and not place.quoted and get_rank(place.steps[0].kind) > get_rank("article"):
        return Place(
            previous_place.steps,
            _get_shared_ancestors(previous_place.quoted, place.steps[0]) + place.steps,
            place.relation,
        )
    return replace(place, steps=_get_shared_ancestors(previous_place.steps, place.steps[0]) + place.steps)


def _resolve_child(place: Place, parent: Place) -> Place:
    relation = place.relation or parent.relation
    if parent.quoted and place.quoted and place.steps == parent.steps:
        return Place(parent.steps, _join_steps(parent.quoted, place.quoted), relation)
    if parent.quoted:
        return Place(parent.steps, _join_steps(parent.quoted, place.steps + place.quoted), relation)
    return Place(_join_steps(parent.steps, place.steps), place.quoted, relation)


def _join_steps(outer: tuple[Step, ...], inner: tuple[Step, ...]) -> tuple[Step, ...]:
    """Concatenate the steps. Where both have a kind, `inner` takes precedence."""
    if outer and inner[: len(outer)] == outer and outer[0].kind != "point":
        return inner
    kinds = {step.kind for step in inner} - {"point"}
    return (*(step for step in outer if step.kind not in kinds | {"act"} or not inner), *inner)


def _can_contain(outer: Step, step: Step) -> bool:
    order = ("paragraph", "subparagraph", "point", "indent", "table", "row", "column", "entry")
    return outer.kind in order and step.kind in order and order.index(outer.kind) <= order.index(step.kind)


def _is_numeric_point(step: Step) -> bool:
    """Point (3) is not a sibling of point (a)."""
    return step.kind == "point" and (step.number or "")[:1].isdigit()
