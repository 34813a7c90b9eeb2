"""Parse a EUR-Lex page into an element tree."""

from lxml import etree

from smallprint.corrigenda.formex import Element, preserve_exponents
from smallprint.errors import ReadError


def parse_html(html: str) -> Element:
    """Return the root element of `html`. Raise ReadError if any content would be lost."""
    parser = etree.HTMLParser(encoding="utf-8", no_network=True, remove_comments=True, remove_pis=True)
    root = etree.fromstring(html.encode(errors="replace"), parser)
    # The parser would silently drop the remaining content.
    if any(error.level == etree.ErrorLevels.FATAL for error in parser.error_log):
        raise ReadError("The page is nested more than 256 levels deep, or has a piece of more than 10 MB.")
    if html.lstrip().startswith("<?xml") and "</html" not in html[-10_000:].lower():
        raise ReadError("The page is cut short. Download it again.")
    if root is None:
        return etree.Element("html")
    spans = (span for span in root.iter("span") if span.get("class") in ("super", "oj-super"))
    preserve_exponents([*spans, *root.iter("sup")])
    return root
