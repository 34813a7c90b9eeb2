"""PDF annotations: form fields, text boxes, comments, strike-outs and attached files."""

import ctypes
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from smallprint.readers.files import MAX_BYTES
from smallprint.readers.pdf.drawings import merge_boxes
from smallprint.readers.pdf.layout import CHECKED, UNCHECKED, Box, TextRun, get_dominant_font_size

_IGNORED = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP, raw.FPDF_ANNOT_PRINTERMARK, raw.FPDF_ANNOT_TRAPNET)
_DRAWN = (raw.FPDF_ANNOT_STAMP, raw.FPDF_ANNOT_WATERMARK, raw.FPDF_ANNOT_SQUARE, raw.FPDF_ANNOT_LINE)
_TOGGLES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_BUTTONS = (raw.FPDF_FORMFIELD_PUSHBUTTON, raw.FPDF_FORMFIELD_SIGNATURE)


@dataclass(slots=True)
class Annotations:
    values: list[tuple[Box, str]] = field(default_factory=list)
    """Text that is shown in a rectangle of the page."""
    comments: list[str] = field(default_factory=list)
    strike_outs: list[Box] = field(default_factory=list)
    has_hidden_text: bool = False
    needs_flattening: bool = False
    """Some must become page content to be read. The others are flagged as hidden, which flattening skips."""


@dataclass(slots=True)
class Attachments:
    files: list[tuple[str, bytes]] = field(default_factory=list)
    """The name and content of each. The content is empty if it is damaged or beyond the limit."""
    byte_count: int = 0

    def add_file(self, handle: Any) -> None:
        name = " ".join(_get_string(raw.FPDFAttachment_GetName, handle).split())
        size = ctypes.c_ulong()
        # Many entries may refer to one stream, which `check_streams` counts once.
        if self.byte_count < MAX_BYTES:
            raw.FPDFAttachment_GetFile(handle, None, 0, size)
        if buffer := ctypes.create_string_buffer(size.value):
            raw.FPDFAttachment_GetFile(handle, buffer, size.value, size)
        self.byte_count += size.value
        self.files.append((name, buffer.raw))


def read_annotations(
    page: pdfium.PdfPage, form: Any, seen_fields: set[tuple[str, str]], attachments: Attachments
) -> Annotations:
    """`seen_fields` collects the names and values of long fields, so that a repeated one is read once."""
    annotations = Annotations()
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        if handle := raw.FPDFPage_GetAnnot(page, index):
            try:
                if raw.FPDFAnnot_GetSubtype(handle) == raw.FPDF_ANNOT_FILEATTACHMENT:
                    attachments.add_file(raw.FPDFAnnot_GetFileAttachment(handle))
                else:
                    _add_annotation(annotations, handle, form, seen_fields)
            finally:
                raw.FPDFPage_CloseAnnot(handle)
    return annotations


def _add_annotation(found: Annotations, handle: Any, form: Any, seen_fields: set[tuple[str, str]]) -> None:
    subtype, flags = raw.FPDFAnnot_GetSubtype(handle), raw.FPDFAnnot_GetFlags(handle)
    raw.FPDFAnnot_SetFlags(handle, flags | raw.FPDF_ANNOT_FLAG_HIDDEN)
    if subtype in _IGNORED:
        return
    raw.FPDFAnnot_GetRect(handle, rect := raw.FS_RECTF())
    box = merge_boxes([(rect.left, rect.bottom) * 2, (rect.right, rect.top) * 2])
    is_field = subtype == raw.FPDF_ANNOT_WIDGET
    text = _get_field_value(handle, form) if is_field else _get_entry(handle, b"Contents")
    is_shown = not flags & raw.FPDF_ANNOT_FLAG_NOVIEW or flags & raw.FPDF_ANNOT_FLAG_PRINT
    is_boxed = is_field or subtype == raw.FPDF_ANNOT_FREETEXT
    if (
        flags & raw.FPDF_ANNOT_FLAG_HIDDEN
        or not (is_shown and math.isfinite(sum(box)))
        or (is_boxed and box[0] == box[2])
    ):
        found.has_hidden_text |= " " in text  # Forms keep identifiers in hidden fields.
    elif is_boxed and text:
        key = (_get_string(raw.FPDFAnnot_GetFormFieldName, form, handle) if is_field else "", text)
        if key not in seen_fields:
            found.values.append((box, text))
        if is_field and text.count(" ") > 5:
            seen_fields.add(key)
    elif not is_field:
        if subtype == raw.FPDF_ANNOT_STRIKEOUT:
            found.strike_outs += _list_quadrilaterals(handle) or [box]
        elif is_boxed or subtype in _DRAWN:
            raw.FPDFAnnot_SetFlags(handle, flags)
            found.needs_flattening = True
        found.comments += filter(None, map(str.strip, text.splitlines()))


def _get_field_value(handle: Any, form: Any) -> str:
    field_type = raw.FPDFAnnot_GetFormFieldType(form, handle)
    state = _get_entry(handle, b"AS")
    if field_type in _TOGGLES or (state and field_type < 0):
        state = state or _get_string(raw.FPDFAnnot_GetFormFieldValue, form, handle)
        return UNCHECKED if state in ("", "Off") else CHECKED
    if field_type < 0:  # The document's form does not list this field.
        return _get_entry(handle, b"V")
    is_password = raw.FPDFAnnot_GetFormFieldFlags(form, handle) & raw.FPDF_FORMFLAG_TEXT_PASSWORD
    if field_type in _BUTTONS or is_password:
        return ""
    # The value of a choice is a code; its label is what the page shows.
    labels = [
        _get_string(raw.FPDFAnnot_GetOptionLabel, form, handle, index)
        for index in range(raw.FPDFAnnot_GetOptionCount(form, handle))
        if raw.FPDFAnnot_IsOptionSelected(form, handle, index)
    ]
    return ", ".join(labels) or _get_string(raw.FPDFAnnot_GetFormFieldValue, form, handle)


def _list_quadrilaterals(handle: Any) -> list[Box]:
    boxes = []
    for index in range(raw.FPDFAnnot_CountAttachmentPoints(handle)):
        raw.FPDFAnnot_GetAttachmentPoints(handle, index, quad := raw.FS_QUADPOINTSF())
        corners = (quad.x1, quad.y1), (quad.x2, quad.y2), (quad.x3, quad.y3), (quad.x4, quad.y4)
        boxes.append(merge_boxes(corner * 2 for corner in corners))
    return boxes


def _get_entry(handle: Any, key: bytes) -> str:
    return _get_string(raw.FPDFAnnot_GetStringValue, handle, key)


def _get_string(getter: Callable[..., int], *arguments: Any) -> str:
    byte_count = getter(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (byte_count // 2))()
    getter(*arguments, buffer, byte_count)
    return bytes(buffer).decode("utf-16-le", "replace").replace("\0", "").strip()


def insert_values(words: list[TextRun], values: list[tuple[Box, str]]) -> list[TextRun]:
    """Return `words` with `values` inserted by position. Their boxes are from `transform_box`."""
    size = get_dominant_font_size(words)
    inserted, blanks = [], set()
    for (left, top, right, bottom), value in sorted(values, key=lambda value: value[0][0]):
        level = [word for word in words if top < word.y <= bottom + 0.2 * size]
        inside = [word for word in level if word.left < right and word.right > left]
        if "".join(value.split()) in "".join(word.text for word in inside):  # The content draws it too.
            continue
        blanks |= {id(word) for word in inside if not word.text.strip(f"_.…□{UNCHECKED}")}
        lines = [" ".join(line.split()) for line in value.splitlines()]
        y = top + min(size, 0.8 * (bottom - top))
        if len(lines) == 1 and level and bottom - top < 3 * size:
            y = min(level, key=lambda word: abs(word.y - y) + abs(word.left - left) / 100).y
        preceding = (w for w in words if w.y < y - size / 2 or (w.y < y + size / 2 and w.left < left))
        previous = max(preceding, key=lambda word: (round(word.y), word.left), default=None)
        order = previous.order if previous else -1
        step = min(1.2 * size, (bottom - top) / len(lines))
        inserted += [
            TextRun(
                line, left, min(right, left + 0.5 * size * len(line)), y + index * step, size, False, order
            )
            for index, line in enumerate(lines)
            if line
        ]
    return [word for word in words if id(word) not in blanks] + inserted
