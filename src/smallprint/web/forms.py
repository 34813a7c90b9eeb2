"""The fields of each request."""

import sys
from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    ValidationError,
    WithJsonSchema,
    create_model,
)
from pydantic_core import from_json
from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException
from starlette.formparsers import FormParser, MultiPartException, MultiPartParser
from starlette.requests import Request

from smallprint.comparing.results import Mode
from smallprint.i18n.active import get_active_language, resolve_report_language
from smallprint.options import REVIEW_OPTIONS, Option
from smallprint.utils.files import MemoryFile, get_file_name
from smallprint.web.corrections import Correction


def _validate_upload(value: object) -> MemoryFile:
    if isinstance(value, str):
        return MemoryFile("<text>", value.encode(errors="replace"))
    if not isinstance(value, MemoryFile):
        raise ValueError("send a file, or text")
    return MemoryFile(get_file_name(value.name) or "<file>", value.data)


def _ensure_list(value: object) -> object:
    return value if isinstance(value, list) else [value]


def _parse_json(value: object) -> object:
    return from_json(value) if isinstance(value, str) else value


Upload = Annotated[
    MemoryFile, PlainValidator(_validate_upload), WithJsonSchema({"type": "string", "format": "binary"})
]
Corrections = Annotated[
    list[Correction],
    BeforeValidator(_parse_json),
    WithJsonSchema({"type": "array", "items": Correction.model_json_schema()}),
]


class Form(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    format: str = "json"
    """What to answer with."""
    report_lang: str | None = None
    """The language of labels and reasons. By default, as Accept-Language says."""


class _DocumentForm(Form):
    document: Upload
    """A text, Markdown, HTML, PDF or Word file, or text."""


def _create_field(option: Option) -> tuple[Any, Any]:
    """Return the annotation and the `Field` of `option`."""
    annotation: Any = Annotated[option.value_type, Field(ge=option.minimum)]
    default: object
    if option.is_repeatable:
        annotation, default = Annotated[list[annotation], BeforeValidator(_ensure_list)], []
    elif option.value_type is bool:
        default = False
    else:
        annotation, default = annotation | None, None
    return annotation, Field(default, description=option.http_description)


_FIELD_NAMES = {
    keyword: option.name or keyword for keyword, option in REVIEW_OPTIONS.items() if option.http_description
}
_OPTION_FIELDS: dict[str, Any] = {
    name: _create_field(REVIEW_OPTIONS[keyword]) for keyword, name in _FIELD_NAMES.items()
}
_OptionsForm: Any = create_model("_OptionsForm", __base__=_DocumentForm, **_OPTION_FIELDS)


class ReviewForm(_OptionsForm):  # type: ignore[misc]
    corrections: Corrections = Field([])
    """Your own verdicts, as JSON: each has sentence (an index), category and level (0 rejects)."""

    def get_review_options(self) -> dict[str, Any]:
        return {keyword: getattr(self, name) for keyword, name in _FIELD_NAMES.items()}


class CompareForm(Form):
    a: Upload
    """The older version, or the original: a file, or text."""
    b: Upload
    """The newer version, or the translation: a file, or text."""
    mode: Mode | None = None
    """By default dates if a and b are in the same language."""
    lang_a: str | None = None
    """The language of a. Detected by default."""
    lang_b: str | None = None
    """The language of b. Detected by default."""
    country: str | None = None
    """The consumer's country, such as DE: a choice of its law or courts is fair."""
    lines: bool = False
    """Each line is one sentence."""
    translation: Upload | None = None
    """Align through this translation of b."""


class ProjectForm(Form):
    source: Upload
    """The tagged text: a file, or text."""
    target: Upload
    """Another language version of it: a file, or text."""
    lines: bool = False
    """Each line is one sentence."""
    tags: Upload | None = None
    """The source's tags, a line per sentence, if they are not inline."""
    translation: Upload | None = None
    """Align through this translation of the target."""


class CorrigendaForm(Form):
    corrigenda: Annotated[list[Upload], BeforeValidator(_ensure_list), Field(min_length=1)]
    """Files or texts, one for each corrigendum."""
    lang: str | None = None
    """Their language, such as fr. Detected by default."""
    clusters: int = Field(25, ge=1, le=200)
    """How many clusters to form."""
    seed: int = Field(0, ge=0, lt=2**32)
    """For the clusters and the map."""


class ExportForm(Form):
    """The server keeps nothing, so the page sends a result back to have it shown or exported."""

    result: Upload
    document: Upload | None = None
    corrections: Corrections = Field([])


def format_validation_errors(errors: list[Any]) -> str:
    """Pydantic's errors in a line, without the input, which may be a whole document."""
    overrides = {"missing": "is required", "extra_forbidden": "is not a field of this request"}
    return " ".join(
        f"{'.'.join(map(str, error['loc']))[:80]}: {overrides.get(error['type'], error['msg'])}."
        for error in errors[:5]
    )


MAX_FILE_COUNT = 5000
_UNLIMITED_SIZE = sys.maxsize  # The middleware limits the whole body.


class _InMemoryParser(MultiPartParser):
    spool_max_size = _UNLIMITED_SIZE  # Starlette would move an upload of over 1 MB to a temporary file.


async def read_form[SomeForm: Form](request: Request, form: type[SomeForm]) -> tuple[SomeForm, str]:
    """The fields of the body and the query, and the language to answer in."""
    try:
        validated = form.model_validate(
            await _collect_fields(request.query_params.multi_items()) | await _parse_body(request)
        )
    except ValidationError as error:
        raise HTTPException(422, format_validation_errors(error.errors())) from None
    return validated, resolve_report_language(validated.report_lang or get_active_language())


async def _parse_body(request: Request) -> dict[str, object]:
    headers, stream = request.headers, request.stream()
    parser: FormParser | MultiPartParser
    match headers.get("content-type", "").partition(";")[0].strip().lower():
        case "application/json":
            return _parse_json_object(await request.body())
        case "multipart/form-data":
            parser = _InMemoryParser(headers, stream, max_files=MAX_FILE_COUNT, max_part_size=_UNLIMITED_SIZE)
        case "application/x-www-form-urlencoded":
            parser = FormParser(headers, stream, max_part_size=_UNLIMITED_SIZE)
        case _:
            raise HTTPException(415, "Send multipart/form-data or application/json. See /docs.")
    try:
        data: FormData = await parser.parse()
    except MultiPartException as error:
        raise HTTPException(400, error.message) from None
    return await _collect_fields(data.multi_items())


def _parse_json_object(body: bytes) -> dict[str, object]:
    try:
        fields = from_json(body.removeprefix(BOM_UTF8), cache_strings=False)
    except ValueError as error:
        raise HTTPException(400, f"The body is not JSON in UTF-8: {error}.") from None
    if not isinstance(fields, dict):
        raise HTTPException(400, "The body must be a JSON object.")
    return fields


async def _collect_fields(items: Iterable[tuple[str, str | UploadFile]]) -> dict[str, object]:
    """A repeated field becomes a list. A blank one is how a form says nothing."""
    values: dict[str, list[object]] = defaultdict(list)
    for name, value in items:
        if isinstance(value, UploadFile):
            values[name].append(MemoryFile(value.filename or "", await value.read()))
            await value.close()
        elif value:
            values[name].append(value)
    return {
        name: field_values if len(field_values) > 1 else field_values[0]
        for name, field_values in values.items()
    }
