"""Detects text drawn as an image or as outlines, unlike logos, photographs and backgrounds."""

from itertools import groupby

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from numpy.typing import NDArray

from smallprint.readers.pdf.drawings import (
    Drawings,
    get_area,
    intersect_boxes,
    merge_boxes,
    render_region,
    set_active,
)

_MARGIN = 0.1
"""The share of the page's height, at the top and at the bottom, that holds letterheads."""
_MIN_WORDS_ON_BACKGROUND = 30
_MIN_WIDTH = 100
_MIN_OUTLINE_SEGMENTS = 400
_MIN_LINE_EDGES, _MIN_TOTAL_EDGES = 40, 90
"""A row of pixels crosses about three edges in each letter."""
_MAX_REGIONS = 20


def has_unread_wording(
    page: pdfium.PdfPage, drawings: Drawings, origins: list[tuple[float, float]], has_ocr_layer: bool
) -> bool:
    """`origins` has the position of each word that was read. Leaves the page's text inactive."""
    left, bottom, right, top = bounds = page.get_bbox()
    page_area = max(get_area(bounds), 1)
    images = [intersect_boxes(image.box, bounds) for image in drawings.images]
    coverage = sum(map(get_area, images)) / page_area
    if not origins and (coverage > 0.15 or len(drawings.shapes) > 500):
        return True

    regions = sorted(images, key=get_area, reverse=True)[:_MAX_REGIONS]
    if len(images) > 1 and coverage > 0.4:  # A scanner may store a page in strips or tiles.
        regions.append(merge_boxes(images))
    image_count = len(regions)
    outlines = [
        (shape.box, segment_count)
        for shape in drawings.shapes
        if (segment_count := raw.FPDFPath_CountSegments(shape.handle)) > 8
    ]
    margin = _MARGIN * (top - bottom) if origins else 0
    body = (left, bottom + margin, right, top - margin)
    outlines = [outline for outline in outlines if get_area(intersect_boxes(outline[0], body))]
    if sum(segment_count for _, segment_count in outlines) > _MIN_OUTLINE_SEGMENTS:
        regions.append(merge_boxes(box for box, _ in outlines))

    for index, region in enumerate(regions):
        box = intersect_boxes(region, body)
        if box[2] - box[0] < _MIN_WIDTH or box[3] - box[1] < 6:
            continue
        is_image = index < image_count
        word_count = sum(box[0] - 2 <= x <= box[2] and box[1] - 2 <= y <= box[3] for x, y in origins)
        is_background = is_image and word_count >= min(
            _MIN_WORDS_ON_BACKGROUND, max(get_area(box) / 2_000, 4)
        )
        if is_background or (has_ocr_layer and word_count > 3):
            continue
        set_active(drawings.texts, False)
        raster = render_region(page, box, 2)
        pixels = raster.crop_box(box)
        if not pixels.size:
            continue
        is_large = is_image and get_area(region) > 0.25 * page_area
        if (is_large and _is_paper(pixels)) or _has_text_lines(pixels[:, :, 1], raster.scale):
            return True
    return False


def _is_paper(pixels: NDArray[np.int16]) -> bool:
    """Return whether `pixels` are mostly light and gray, as even a skewed or faint scan is."""
    sample = pixels[::4, ::4]
    darkest, lightest = sample.min(axis=2), sample.max(axis=2)
    return bool(((darkest > 110) & (lightest - darkest < 40)).mean() > 0.8)


def _has_text_lines(gray: NDArray[np.int16], scale: float) -> bool:
    """Whether low bands of rows with many edges, and enough for a sentence, lie on a plain background."""
    is_ink = abs(gray - int(np.median(gray[::3, ::3]))) > 70
    if is_ink.mean() > 0.35:
        return False
    is_edge = is_ink[:, 1:] != is_ink[:, :-1]
    edge_counts = is_edge.sum(axis=1)
    threshold = max(edge_counts.max() / 5, 12)
    total = start = 0
    for is_busy, group in groupby(edge_counts.tolist(), lambda count: count > threshold):
        counts = list(group)
        band, start = is_edge[start : start + len(counts)], start + len(counts)
        if is_busy and 2 <= len(counts) / scale <= 20 and max(counts) >= _MIN_LINE_EDGES:
            # The rows of a barcode, a grid or a dashed line are all alike.
            total += max(counts) if band.any(axis=0).sum() > 1.5 * max(counts) else 0
    return total >= _MIN_TOTAL_EDGES
