"""OpenAPI's types in a few words, for the documentation page."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from markupsafe import Markup, escape

Schema = Mapping[str, Any]


def format_type(schema: Schema) -> Markup:
    """As in `Finding[] | null`, with a link for each named type."""
    if "$ref" in schema:
        return Markup('<a href="#{0}">{0}</a>').format(schema["$ref"].rpartition("/")[2])
    if "anyOf" in schema:
        return Markup(" | ").join(map(format_type, schema["anyOf"]))
    if "enum" in schema or "const" in schema:
        return escape(" | ".join(map(json.dumps, schema.get("enum") or [schema["const"]])))
    if "prefixItems" in schema:
        return Markup("[{}]").format(Markup(", ").join(map(format_type, schema["prefixItems"])))
    if "items" in schema:
        return format_type(schema["items"]) + "[]"
    if isinstance(values := schema.get("additionalProperties"), Mapping):
        return Markup("{{string: {}}}").format(format_type(values))
    return escape("file" if schema.get("format") == "binary" else schema.get("type", "any"))


def sort_required_first(schema: Schema) -> list[tuple[str, Schema]]:
    return sorted(
        schema.get("properties", {}).items(), key=lambda item: item[0] not in schema.get("required", ())
    )


def iter_curl_fields(form: Schema) -> Iterator[str]:
    """The shortest call: a file for each required field."""
    return (f"-F {name}=@{name.upper()}" for name in form["required"])
