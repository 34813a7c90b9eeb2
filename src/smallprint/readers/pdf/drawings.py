"""The objects that a page draws, with their bounds, and the pixels that they produce."""

import ctypes
import math
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from numpy.typing import NDArray

from smallprint.readers.pdf.layout import Box

MAX_IMAGE_PIXELS = 150_000_000
"""A larger image is never decoded."""
_MAX_RENDERED_SIDE = 2_400
_MAX_SPLIT_SEGMENTS = 400
_MAX_RULE_WIDTH = 4

Color = tuple[int, int, int, int]


@dataclass(slots=True)
class Drawing:
    handle: Any
    box: Box
    index: int
    """In the order of drawing."""
    matrix: pdfium.PdfMatrix | None
    """From the space of the enclosing form XObject to that of the page; None outside a form."""
    is_in_masked_form: bool
    """An enclosing form XObject is clipped, transparent or possibly in a layer."""


@dataclass(slots=True)
class Drawings:
    texts: list[Drawing] = field(default_factory=list)
    images: list[Drawing] = field(default_factory=list)
    shapes: list[Drawing] = field(default_factory=list)


def list_drawings(page: pdfium.PdfPage, may_have_layers: bool) -> Drawings:
    drawings = Drawings()
    edges = [ctypes.c_float() for _ in range(4)]
    left, bottom, right, top = edges
    by_type = {raw.FPDF_PAGEOBJ_TEXT: drawings.texts, raw.FPDF_PAGEOBJ_IMAGE: drawings.images}

    def add_objects(handles: Iterable[Any], matrix: pdfium.PdfMatrix | None, is_masked: bool) -> None:
        for handle in handles:
            object_type = raw.FPDFPageObj_GetType(handle)
            if object_type == raw.FPDF_PAGEOBJ_FORM:  # PDFium limits how deep these nest.
                child_count = raw.FPDFFormObj_CountObjects(handle)
                add_objects(
                    (raw.FPDFFormObj_GetObject(handle, index) for index in range(child_count)),
                    _get_matrix(handle, matrix),
                    is_masked
                    or may_have_layers
                    or is_clipped(handle)
                    or bool(raw.FPDFPageObj_HasTransparency(handle)),
                )
            elif raw.FPDFPageObj_GetBounds(handle, *edges):
                box = (left.value, bottom.value, right.value, top.value)
                box = matrix.on_rect(*box) if matrix else box
                if math.isfinite(sum(box)):
                    index = len(drawings.texts) + len(drawings.images) + len(drawings.shapes)
                    drawing = Drawing(handle, box, index, matrix, is_masked)
                    by_type.get(object_type, drawings.shapes).append(drawing)

    object_count = raw.FPDFPage_CountObjects(page.raw)
    add_objects((raw.FPDFPage_GetObject(page.raw, index) for index in range(object_count)), None, False)
    for image in drawings.images:
        width, height = ctypes.c_uint(), ctypes.c_uint()
        raw.FPDFImageObj_GetImagePixelSize(image.handle, width, height)
        if width.value * height.value > MAX_IMAGE_PIXELS:
            set_active([image], False)
    return drawings


def _get_matrix(handle: Any, outer: pdfium.PdfMatrix | None) -> pdfium.PdfMatrix:
    raw.FPDFPageObj_GetMatrix(handle, raw_matrix := raw.FS_MATRIX())
    matrix = pdfium.PdfMatrix.from_raw(raw_matrix)
    return matrix.multiply(outer) if outer else matrix


def is_clipped(handle: Any) -> bool:
    """PDFium discards a rectangular clip path that contains the whole object."""
    return bool(raw.FPDFClipPath_CountPaths(raw.FPDFPageObj_GetClipPath(handle)) > 0)


def get_color(handle: Any, *, stroke: bool = False) -> Color:
    """Red, green, blue and alpha, from 0 to 255."""
    red, green, blue, alpha = ctypes.c_uint(), ctypes.c_uint(), ctypes.c_uint(), ctypes.c_uint(255)
    getter = raw.FPDFPageObj_GetStrokeColor if stroke else raw.FPDFPageObj_GetFillColor
    getter(handle, red, green, blue, alpha)
    return red.value, green.value, blue.value, alpha.value


def get_contrast(color: Color) -> float:
    """Against white, from 0 to 1."""
    return (1 - min(color[:3]) / 255) * color[3] / 255


def is_filled(shape: Drawing) -> bool:
    fill_mode, is_stroked = ctypes.c_int(1), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(shape.handle, fill_mode, is_stroked)
    return bool(fill_mode.value)


def find_rules(shapes: list[Drawing]) -> list[Box]:
    """The bounds of the thin, dark lines: strike-throughs, underlines and table borders."""
    rules = []
    for shape in shapes:
        boxes = [shape.box]
        if not _is_thin(shape.box):
            segment_count = raw.FPDFPath_CountSegments(shape.handle)
            is_rectangle = segment_count == 5
            if segment_count > _MAX_SPLIT_SEGMENTS or is_rectangle:
                continue
            boxes = [box for box in _list_subpaths(shape, segment_count) if _is_thin(box)]
        if boxes and get_contrast(get_color(shape.handle, stroke=not is_filled(shape))) > 0.3:
            rules += boxes
    return rules


def _is_thin(box: Box) -> bool:
    short_side, long_side = sorted((box[2] - box[0], box[3] - box[1]))
    return short_side <= _MAX_RULE_WIDTH and long_side > 1.5 * short_side


def _list_subpaths(shape: Drawing, segment_count: int) -> list[Box]:
    """The bounds of each subpath, or none if the path has a curve."""
    subpaths: list[list[tuple[float, float]]] = []
    x, y = ctypes.c_float(), ctypes.c_float()
    for index in range(segment_count):
        segment = raw.FPDFPath_GetPathSegment(shape.handle, index)
        segment_type = raw.FPDFPathSegment_GetType(segment)
        if segment_type == raw.FPDF_SEGMENT_BEZIERTO:
            return []
        if segment_type == raw.FPDF_SEGMENT_MOVETO or not subpaths:
            subpaths.append([])
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        subpaths[-1].append((x.value, y.value))
    matrix = _get_matrix(shape.handle, shape.matrix)
    boxes = [matrix.on_rect(*merge_boxes((*point, *point) for point in points)) for points in subpaths]
    return [box for box in boxes if math.isfinite(sum(box))]


def merge_boxes(boxes: Iterable[Box]) -> Box:
    lefts, bottoms, rights, tops = zip(*boxes, strict=True)
    return min(lefts), min(bottoms), max(rights), max(tops)


def intersect_boxes(a: Box, b: Box) -> Box:
    return max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])


def get_area(box: Box) -> float:
    return max(box[2] - box[0], 0) * max(box[3] - box[1], 0)


def set_active(drawings: Iterable[Drawing], is_active: bool) -> None:
    """PDFium neither renders nor extracts an inactive object."""
    for drawing in drawings:
        raw.FPDFPageObj_SetIsActive(drawing.handle, is_active)


def discard_texts(texts: list[Drawing]) -> None:
    """PDFium skips a text object that repeats another in the same position, even an inactive one."""
    set_active(texts, False)
    for text in texts:
        raw.FPDFPageObj_Transform(text.handle, 1, 0, 0, 1, 1e5, 1e5)


@contextmanager
def deactivate_drawings(drawings: list[Drawing]) -> Iterator[None]:
    set_active(drawings, False)
    try:
        yield
    finally:
        set_active(drawings, True)


@dataclass(frozen=True, slots=True)
class Raster:
    pixels: NDArray[np.int16]
    """Indexed by row, column and color channel."""
    left: float
    top: float
    scale: float
    """Pixels per point."""

    def crop_box(self, box: Box) -> NDArray[np.int16]:
        left, right = (max((x - self.left) * self.scale, 0) for x in (box[0], box[2]))
        top, bottom = (max((self.top - y) * self.scale, 0) for y in (box[3], box[1]))
        return self.pixels[int(top) : math.ceil(bottom), int(left) : math.ceil(right)]


def render_region(page: pdfium.PdfPage, region: Box, scale: float) -> Raster:
    """Renders the active objects in `region` on white. The page's rotation must be 0."""
    left, bottom, right, top = bounds = page.get_bbox()
    region = intersect_boxes(region, bounds)
    scale = min(scale, _MAX_RENDERED_SIDE / max(right - left, top - bottom, 1))
    x, y = int((region[0] - left) * scale), int((top - region[3]) * scale)
    width, height = (int(max(region[i + 2] - region[i], 0) * scale) + 2 for i in (0, 1))
    page_size = round((right - left) * scale), round((top - bottom) * scale)
    with closing(pdfium.PdfBitmap.new_native(width, height, raw.FPDFBitmap_BGR)) as bitmap:
        bitmap.fill_rect((255, 255, 255, 255), 0, 0, width, height)
        raw.FPDF_RenderPageBitmap(bitmap, page, -x, -y, *page_size, 0, 0)
        return Raster(bitmap.to_numpy().astype(np.int16), left + x / scale, top - y / scale, scale)
