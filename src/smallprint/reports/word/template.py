"""Creates a Word file for input in another format."""

from collections.abc import Iterable

from smallprint.comparing.results import Version
from smallprint.ooxml.elements import Element, W
from smallprint.pipeline.results import Review
from smallprint.reports.word.draft import Draft
from smallprint.reports.word.markup import w

_A4_SIZE, _MARGIN = (11906, 16838), 1304  # In twentieths of a point.
LANDSCAPE_WIDTH = _A4_SIZE[1] - 2 * _MARGIN
_HEADING_STYLE, _ITEM_STYLE = "Heading1", "ListParagraph"


def create_draft(language: str, *, landscape: bool = False) -> Draft:
    draft = Draft.create_empty()
    font = w("rPr", w("rFonts", ascii="Calibri", hAnsi="Calibri"), w("sz", val=22), w("lang", val=language))
    heading = w("pPr", w("keepNext"), w("spacing", before=240), w("outlineLvl", val=0))
    draft.edit_part("styles").extend(
        [
            w("docDefaults", w("rPrDefault", font), w("pPrDefault", w("pPr", w("spacing", after=120)))),
            w("style", w("name", val="Normal"), type="paragraph", default=1, styleId="Normal"),
            _build_style(_HEADING_STYLE, "heading 1", heading, w("rPr", w("b"), w("sz", val=24))),
            _build_style(_ITEM_STYLE, "List Paragraph", w("pPr", w("ind", left=425))),
        ]
    )
    # Otherwise Word opens it in compatibility mode.
    mode = w(
        "compatSetting", name="compatibilityMode", uri="http://schemas.microsoft.com/office/word", val=15
    )
    draft.edit_part("settings").append(w("compat", mode))
    width, height = reversed(_A4_SIZE) if landscape else _A4_SIZE
    size = w("pgSz", w=width, h=height, orient="landscape" if landscape else "portrait")
    margins = dict.fromkeys(("top", "right", "bottom", "left"), _MARGIN)
    draft.document.find(W + "body").append(
        w("sectPr", size, w("pgMar", **margins, header=709, footer=709, gutter=0))
    )
    return draft


def _build_style(identifier: str, name: str, *properties: Element) -> Element:
    return w(
        "style",
        w("name", val=name),
        w("basedOn", val="Normal"),
        *properties,
        type="paragraph",
        styleId=identifier,
    )


def append_content(draft: Draft, content: Iterable[Element]) -> None:
    section = draft.document.find(f"{W}body/{W}sectPr")
    for element in content:
        section.addprevious(element)


def list_line_styles(source: Review | Version) -> list[str]:
    """Return the paragraph style id for each line of `source.text`."""
    sentences_by_start = {sentence.start: sentence for sentence in source.sentences}
    styles, start = [], 0
    for line in source.text.split("\n"):
        first = sentences_by_start.get(start)
        if first and first.is_heading and first.end == start + len(line):
            styles.append(_HEADING_STYLE)
        else:
            styles.append(_ITEM_STYLE if first and first.lead_in is not None else "Normal")
        start += len(line) + 1
    return styles


def build_paragraph(style: str, *content: Element) -> Element:
    return w("p", w("pPr", w("pStyle", val=style)), *content)
