"""Construction and serialization of Akoma Ntoso elements."""

import re

from lxml import etree

from smallprint.corrigenda.formex import Element

AKN_NAMESPACE = "http://docs.oasis-open.org/legaldocml/ns/akn/3.0"
SMALLPRINT_NAMESPACE = "urn:smallprint:corrigenda"
"""For text in the metadata, where the schema allows only elements of other namespaces."""

_ILLEGAL_XML_CHARACTER = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_MIXED_CONTENT_TAGS = frozenset(
    f"{{{AKN_NAMESPACE}}}{tag}" for tag in ("p", "heading", "subheading", "num", "mod", "quotedText")
)


def create_document(tag: str, name: str) -> Element:
    return add_element(
        etree.Element(
            f"{{{AKN_NAMESPACE}}}akomaNtoso", nsmap={None: AKN_NAMESPACE, "sp": SMALLPRINT_NAMESPACE}
        ),
        tag,
        name=name,
    )


def add_element(parent: Element, tag: str, text: str = "", /, **attributes: str | None) -> Element:
    """Append an element. An attribute that is None is left out."""
    sanitized = {name: _sanitize_xml(value) for name, value in attributes.items() if value is not None}
    element = etree.SubElement(parent, tag if tag.startswith("{") else f"{{{AKN_NAMESPACE}}}{tag}", sanitized)
    element.text = _sanitize_xml(text) or None
    return element


def add_text(parent: Element, text: str) -> None:
    """Append `text` after the last child of `parent`."""
    if (last := next(reversed(parent), None)) is not None:
        last.tail = (last.tail or "") + _sanitize_xml(text)
    else:
        parent.text = (parent.text or "") + _sanitize_xml(text)


def serialize_document(element: Element) -> str:
    root = element.getroottree().getroot()
    _indent_element(root, "\n")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{etree.tostring(root, encoding="unicode")}\n'


def _indent_element(element: Element, margin: str) -> None:
    """Indent `element` recursively, except in mixed content, where whitespace is significant."""
    inner = margin + "  "
    for child in element:
        _indent_element(child, inner)
    if len(element) and element.tag not in _MIXED_CONTENT_TAGS:
        element.text = inner
        for child in element:
            child.tail = inner
        element[-1].tail = margin


def _sanitize_xml(text: str) -> str:
    return _ILLEGAL_XML_CHARACTER.sub("\ufffd", text)
