"""Lossless JSON of a result. The page stores it, so that the server is stateless.

A review has the JSON of its report. The other reports omit fields, so pydantic serializes those results.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, cast

from pydantic import TypeAdapter
from pydantic_core import from_json, to_json

from smallprint.corrigenda.analysing.results import Analysis
from smallprint.corrigenda.results import Corrigendum
from smallprint.pipeline.results import Review
from smallprint.reports.json import from_dict, to_dict
from smallprint.web import schemas

# An entry stores its corrigendum's index; otherwise each would repeat all the corrections.
_SHARED_FIELDS = {"entries": {"__all__": {"corrigendum"}}}
_get_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def serialize_result(result: object) -> bytes:
    if isinstance(result, Review):
        return to_json(to_dict(result))
    fields = _get_adapter(type(result)).dump_python(result, mode="json", exclude=_SHARED_FIELDS)
    if isinstance(result, Analysis):
        indices = {id(corrigendum): index for index, corrigendum in enumerate(result.corrigenda)}
        for entry_fields, entry in zip(fields["entries"], result.entries, strict=True):
            entry_fields["corrigendum"] = indices[id(entry.corrigendum)]
    return to_json(fields)


def deserialize_result[Result](result_type: type[Result], data: bytes) -> Result:
    fields = from_json(data, cache_strings=False)
    if result_type is Review:
        # `from_dict` does not check the types of values.
        validated = schemas.REVIEW.model_validate(fields).model_dump(mode="json", by_alias=True)
        return cast(Result, from_dict(validated))
    if result_type is Analysis:
        fields["corrigenda"] = _get_adapter(list[Corrigendum]).validate_python(fields["corrigenda"])
        for entry in fields["entries"]:
            entry["corrigendum"] = fields["corrigenda"][entry["corrigendum"]]
    result: Result = _get_adapter(result_type).validate_python(fields)
    return result
