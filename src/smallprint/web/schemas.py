"""Schemas of the JSON reports, derived from each result type and the keys in which its JSON differs."""

from collections.abc import Collection
from dataclasses import fields
from typing import Any, Literal, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, create_model

from smallprint import (
    Comparison,
    Difference,
    DoubtfulLink,
    Finding,
    ProjectedSentence,
    Projection,
    Review,
    ReviewedSentence,
    Unplaced,
    Unusual,
    Version,
)
from smallprint.corrigenda.analysing.results import Analysis, AnalysisEntry
from smallprint.corrigenda.results import Action


class Error(BaseModel):
    error: str


class Remark(BaseModel):
    source: str
    text: str


def _derive_schema(
    result_type: type, *, name: str = "", exclude: Collection[str] = (), **overrides: Any
) -> Any:
    hints = get_type_hints(result_type)
    types = {
        field.name: hints[field.name] for field in fields(result_type) if field.name not in exclude
    } | overrides
    # By alias, since "schema" and "from" cannot be attributes.
    keys: dict[str, Any] = {f"{key}_": (hint, Field(alias=key.rstrip("_"))) for key, hint in types.items()}
    return create_model(name or result_type.__name__, __config__=ConfigDict(extra="forbid"), **keys)


def _build_list_type(schema: Any) -> Any:
    return list[schema]


_SCHEMA = Literal[1]

_FINDINGS = _build_list_type(_derive_schema(Finding, reason=str, basis=str))
_SENTENCE = _derive_schema(
    ReviewedSentence,
    unfair=_FINDINGS,
    business_only=_FINDINGS,
    unusual=_derive_schema(Unusual, reason=str | None),
)
REVIEW = _derive_schema(Review, schema=_SCHEMA, unusual=list[int], sentences=_build_list_type(_SENTENCE))

_COMPARED_SENTENCE = _derive_schema(
    ReviewedSentence,
    name="ComparedSentence",
    exclude={"unusual", "point"},
    unfair=_FINDINGS,
    business_only=_FINDINGS,
    judged=bool,
)
_VERSION = _derive_schema(Version, exclude={"judged"}, sentences=_build_list_type(_COMPARED_SENTENCE))
COMPARISON = _derive_schema(
    Comparison,
    schema=_SCHEMA,
    summary=str,
    warnings=list[str],
    a=_VERSION,
    b=_VERSION,
    differences=_build_list_type(_derive_schema(Difference, findings=_FINDINGS)),
)

PROJECTION = _derive_schema(
    Projection,
    exclude={"by_line"},
    schema=_SCHEMA,
    sentences=_build_list_type(_derive_schema(ProjectedSentence, exclude={"sources"}, from_=list[int])),
    unplaced=_build_list_type(_derive_schema(Unplaced, exclude={"sentence"}, from_=int)),
    doubtful=_build_list_type(
        _derive_schema(
            DoubtfulLink,
            exclude={"sources", "targets", "source_line", "source_text"},
            from_=list[int],
            to=list[int],
            line=int,
            text=str,
        )
    ),
)

_CORRECTION = _derive_schema(
    AnalysisEntry,
    name="AnalysedCorrection",
    exclude={"corrigendum", "point"},
    **dict.fromkeys(("source", "location", "language"), str),
    **dict.fromkeys(("old", "new", "act", "act_type"), str | None),
    **dict.fromkeys(("year", "act_year"), int | None),
    action=Action,
    classes=list[str],
    x=float,
    y=float,
)
ANALYSIS = _derive_schema(
    Analysis,
    exclude={"corrigenda", "entries"},
    schema=_SCHEMA,
    corrections=_build_list_type(_CORRECTION),
    classes=dict[str, int],
    not_understood=list[Remark],
    warnings=list[Remark],
)
