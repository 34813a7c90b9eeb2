"""Word (.docx) -> blocks: the text as Word would print it with all tracked changes accepted."""

from smallprint.errors import NoTextError
from smallprint.i18n import N_
from smallprint.segmentation.blocks import Content


def parse_docx(data: bytes, *, include_margins: bool = True) -> Content:
    """Read the Word file `data`. If `include_margins` is false, headers and footers are skipped."""
    from smallprint.ooxml.elements import W
    from smallprint.ooxml.package import Package
    from smallprint.readers.word.body import Body  # Loads lxml.

    package = Package(data)
    body = Body(package, include_margins=include_margins)
    omissions = body.omissions
    if blocks := body.get_blocks():
        return Content(blocks, omissions.format_warnings(), is_incomplete=bool(omissions.unread_counts))
    if omissions.unread_counts["document"]:
        raise NoTextError(N_("the Word file only wraps another document. Open it in Word and save it again."))
    if omissions.has_struck_text or omissions.has_hidden_text:
        raise NoTextError(N_("all text in the Word file is hidden or struck through."))
    if next(package.document.iter(W + "drawing", W + "pict", W + "object"), None) is not None:
        raise NoTextError(N_("the Word file holds only pictures. If they are scans, run OCR on them first."))
    raise NoTextError(N_("the Word file is empty."))
