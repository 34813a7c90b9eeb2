"""Finds text that a viewer does not show: text is invisible if drawing it changes no pixel.

Only text that might be invisible is rendered, so most pages need no rendering.
"""

import ctypes
import math
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from numpy.typing import NDArray

from smallprint.readers.pdf.drawings import (
    Color,
    Drawing,
    Drawings,
    Raster,
    deactivate_drawings,
    get_area,
    get_color,
    get_contrast,
    intersect_boxes,
    is_clipped,
    is_filled,
    merge_boxes,
    render_region,
    set_active,
)
from smallprint.readers.pdf.layout import Box

_UNPAINTED_MODES = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)
_MIN_PIXEL_CHANGE = 10
_MIN_FONT_SIZE = 1
_SCALE = 1.5
_LAYER_MARK = "OC\0".encode("utf-16-le")
_MarkName = ctypes.c_ushort * (len(_LAYER_MARK) // 2)
# These keep the time for a page linear in its objects.
_MAX_RENDERINGS = 4
_MAX_BACKGROUNDS = 500
_MAX_COMPARED_TEXTS = 500


@dataclass(slots=True)
class Visibility:
    invisible: list[Drawing] = field(default_factory=list)
    partly_visible: dict[bytes, Raster] = field(default_factory=dict)
    """By the bytes of a text object's handle, the pixels that it changes, if it may be covered or clipped."""
    has_ocr_layer: bool = False
    has_zero_size_text: bool = False
    """PDFium does not extract such text."""


def check_visibility(page: pdfium.PdfPage, drawings: Drawings, may_have_layers: bool) -> Visibility:
    visibility = Visibility()
    bounds = page.get_bbox()
    texts = []
    for text in drawings.texts:
        if _is_microscopic(text):
            visibility.invisible.append(text)
            visibility.has_zero_size_text |= _get_font_size(text) < 0.1
        elif get_area(intersect_boxes(text.box, bounds)):
            texts.append(text)
    if not texts:
        return visibility

    boxes = np.array([text.box for text in texts])
    indexes = np.array([text.index for text in texts])
    colors = [_get_text_color(text) for text in texts]
    channels = np.array(colors)
    is_under_image, is_under_shape, is_camouflaged = np.zeros((3, len(texts)), bool)
    for image in _select_largest(drawings.images):
        is_under_image |= _find_overlaps(boxes, image.box) & (indexes < image.index)
    for shape in _select_largest(drawings.shapes):
        if is_filled(shape) and (overlaps := _find_overlaps(boxes, shape.box)).any():
            is_under_shape |= overlaps & (indexes < shape.index)
            is_camouflaged |= overlaps & (abs(channels - get_color(shape.handle))[:, :3].max(axis=1) < 32)

    # An OCR layer is unpainted or lies under the scan, and is most of the text there.
    may_be_ocr = (channels[:, 3] == 0) | is_under_image
    is_ocr = np.zeros(len(texts), bool)
    if may_be_ocr.any() and sum(get_area(image.box) for image in drawings.images) > 0.4 * get_area(bounds):
        is_on_scan = _find_overlaps(boxes, merge_boxes(image.box for image in drawings.images))
        widths = (boxes[:, 2] - boxes[:, 0]) * is_on_scan
        if widths[may_be_ocr].sum() > widths[~may_be_ocr].sum():
            is_ocr = may_be_ocr & is_on_scan
            visibility.has_ocr_layer = True

    is_faint = {color: get_contrast(color) < 0.1 for color in set(colors)}
    is_obscured = is_under_image | is_under_shape | is_camouflaged
    candidates = [
        index
        for index, text in enumerate(texts)
        if not is_ocr[index]
        and (
            is_obscured[index]
            or is_faint[colors[index]]
            or text.is_in_masked_form
            or is_clipped(text.handle)
            or (may_have_layers and _is_in_layer(text.handle))
        )
    ]
    if not candidates:
        return visibility

    region = merge_boxes(texts[index].box for index in candidates)
    is_visible = np.ones(len(texts), bool)
    with deactivate_drawings([texts[index] for index in candidates]):
        background = render_region(page, region, _SCALE)
        for batch in _separate_overlapping(candidates, boxes):
            set_active((texts[index] for index in batch), True)
            changes = replace(background, pixels=render_region(page, region, _SCALE).pixels)
            np.abs(changes.pixels - background.pixels, out=changes.pixels)
            set_active((texts[index] for index in batch), False)
            for index in batch:
                is_visible[index] = has_changes(changes, texts[index].box)
                if is_visible[index]:
                    visibility.partly_visible[bytes(texts[index].handle)] = changes
    visible_boxes = boxes[is_visible]
    for count, index in enumerate(np.flatnonzero(~is_visible).tolist()):
        box = texts[index].box
        # It may transcribe a small image, or letters that were converted to outlines.
        is_transcript = (
            may_be_ocr[index]
            and _has_strokes(background.crop_box(box))
            and (count > _MAX_COMPARED_TEXTS or not _find_overlaps(visible_boxes, box).any())
        )
        visibility.has_ocr_layer |= bool(is_transcript)
        if not is_transcript:
            visibility.invisible.append(texts[index])
    return visibility


def has_changes(changes: Raster, box: Box) -> bool:
    return bool(changes.crop_box(box).max(initial=0) >= _MIN_PIXEL_CHANGE)


def _is_microscopic(text: Drawing) -> bool:
    left, bottom, right, top = text.box
    if min(right - left, top - bottom) >= 0.9 * _MIN_FONT_SIZE:
        return False
    # A dash is thin in any size. A Type 3 font, which has no base name, carries its size in its glyphs.
    is_type_3 = raw.FPDFFont_GetBaseFontName(raw.FPDFTextObj_GetFont(text.handle), None, 0) <= 1
    return not is_type_3 and _get_font_size(text) < _MIN_FONT_SIZE


def _get_font_size(text: Drawing) -> float:
    raw.FPDFTextObj_GetFontSize(text.handle, size := ctypes.c_float())
    raw.FPDFPageObj_GetMatrix(text.handle, matrix := raw.FS_MATRIX())
    determinant = matrix.a * matrix.d - matrix.b * matrix.c
    if outer := text.matrix:
        determinant *= outer.a * outer.d - outer.b * outer.c
    return abs(size.value) * math.sqrt(abs(determinant))


def _get_text_color(text: Drawing) -> Color:
    mode = raw.FPDFTextObj_GetTextRenderMode(text.handle)
    if mode in _UNPAINTED_MODES:
        return 0, 0, 0, 0
    return get_color(text.handle, stroke=mode == raw.FPDF_TEXTRENDERMODE_STROKE)


def _is_in_layer(handle: Any) -> bool:
    for index in range(raw.FPDFPageObj_CountMarks(handle)):
        name, length = _MarkName(), ctypes.c_ulong()
        raw.FPDFPageObjMark_GetName(raw.FPDFPageObj_GetMark(handle, index), name, len(_LAYER_MARK), length)
        if bytes(name) == _LAYER_MARK:
            return True
    return False


def _select_largest(drawings: list[Drawing]) -> list[Drawing]:
    thick = [
        drawing
        for drawing in drawings
        if min(drawing.box[2] - drawing.box[0], drawing.box[3] - drawing.box[1]) > 4
    ]
    return sorted(thick, key=lambda drawing: -get_area(drawing.box))[:_MAX_BACKGROUNDS]


def _find_overlaps(boxes: NDArray[np.float64], box: Box) -> NDArray[np.bool_]:
    """Which of `boxes` share more than half their shorter side with `box`, in both directions."""
    shared = np.minimum(boxes[:, 2:], box[2:]) - np.maximum(boxes[:, :2], box[:2])
    overlaps: NDArray[np.bool_] = shared.min(axis=1) > (boxes[:, 2:] - boxes[:, :2]).min(axis=1) / 2
    return overlaps


def _separate_overlapping(indexes: list[int], boxes: NDArray[np.float64]) -> list[list[int]]:
    """Batches in which no box overlaps another, so that a changed pixel belongs to one text object."""
    batches: list[list[int]] = [[] for _ in range(_MAX_RENDERINGS)]
    batch_of = np.full(len(boxes), -1)
    for index in indexes:
        window = slice(max(index - _MAX_COMPARED_TEXTS, 0), index)
        taken = batch_of[window][_find_overlaps(boxes[window], boxes[index])].tolist()
        batch_of[index] = number = min(set(range(_MAX_RENDERINGS)).difference(taken), default=0)
        batches[number].append(index)
    return [batch for batch in batches if batch]


def _has_strokes(pixels: NDArray[np.int16]) -> bool:
    """Whether the brightness changes along both axes as often as it does in letters."""
    if min(pixels.shape[:2]) < 2:
        return False
    gray = pixels[:, :, 1]
    return all((abs(np.diff(gray, axis=axis)) > 40).mean() > 0.05 for axis in (0, 1))
