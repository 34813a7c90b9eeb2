"""Formex XML, or the zip that the Publications Office delivers -> element trees, within limits."""

import re
import zipfile
from collections.abc import Iterable
from typing import Any

from lxml import etree

from smallprint.errors import ReadError
from smallprint.utils.archives import (
    ArchiveError,
    CompressionMethodError,
    EncryptedMemberError,
    open_archive,
    read_member,
)

type Element = Any

MAX_XML_BYTES = 50_000_000
MAX_TAGS = 2_000_000
MAX_MEMBERS = 5_000

_DAMAGED = "The zip file is damaged or incomplete. Download it again."
_EXPONENT = re.compile(r"[-–−+]? ?[0-9]+")
_SUPERSCRIPTS = str.maketrans("0123456789-–−+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁻⁺")
_ROOT = re.compile(r"\s*+(?:(?:<\?.*?\?>|<!--.*?-->|<!DOCTYPE)\s*+)*+<?([A-Z][A-Z.]*)[\s>/\[]", re.S)


def is_formex(data: bytes) -> bool:
    """Whether this is a zip of XML files, or XML whose root is named in capitals, as all of Formex's are."""
    if data.startswith(b"PK"):
        return b"[Content_Types].xml" not in data  # That would be a Word file.
    head = data[:4000].replace(b"\0", b"").decode("ascii", "ignore").lstrip()
    root = _ROOT.match(head) if head.startswith("<") else None
    return root is not None and root[1] not in ("HTML", "HEAD", "BODY", "P", "DIV")


def read_trees(data: bytes) -> list[Element]:
    """The root of each XML file, in the order of their names, which is the order of their pages."""
    return list(read_named_trees(data).values())


def read_named_trees(data: bytes) -> dict[str, Element]:
    """The same by file name, as `INCL.ELEMENT` refers to them. A file on its own has an empty name."""
    files = _extract_archive(data) if data.startswith(b"PK") else {"": data}
    _validate_limits(sum(map(len, files.values())), sum(file.count(b"<") for file in files.values()))
    return {name: read_tree(file) for name, file in files.items()}


def read_tree(xml: bytes) -> Element:
    """Any XML, with no entities resolved and no network. Comments go; processing instructions stay."""
    _validate_limits(len(xml), xml.count(b"<"))
    parser = etree.XMLParser(resolve_entities=False, no_network=True, load_dtd=False, remove_comments=True)
    try:
        root = etree.fromstring(xml.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        if "depth" in str(error):
            raise ReadError("The XML is nested more than 256 levels deep.") from None
        raise ReadError(f"The XML is damaged or incomplete: {error.msg}.") from None
    if (entity := next(root.iter(etree.Entity), None)) is not None:
        raise ReadError(f"The XML uses the entity {entity.text}, and entities are never resolved.")
    preserve_exponents(root.iterfind(".//HT[@TYPE='SUP']"))
    return root


def preserve_exponents(superscripts: Iterable[Element]) -> None:
    """Write each number that is raised after a digit in Unicode superscripts, so that 10³ is not 103."""
    for element in superscripts:
        previous = element.getprevious()
        preceding_text = element.getparent().text if previous is None else previous.tail
        if (preceding_text or "")[-1:].isdecimal() and _EXPONENT.fullmatch(element.text or ""):
            element.text = element.text.replace(" ", "").translate(_SUPERSCRIPTS)


def words_in(element: Element) -> str:
    """Its text, whatever the markup."""
    return str(element.xpath("normalize-space()"))


def _validate_limits(size: int, tags: int = 0) -> None:
    if size > MAX_XML_BYTES:
        raise ReadError(f"There is more XML than the limit of {MAX_XML_BYTES // 10**6} MB.")
    if tags > MAX_TAGS:
        raise ReadError(f"There are more XML tags than the limit of {MAX_TAGS:,}.")


def _extract_archive(data: bytes) -> dict[str, bytes]:
    try:
        with open_archive(data) as archive:
            if len(archive.infolist()) > MAX_MEMBERS:
                raise ReadError(f"The zip file holds more than the limit of {MAX_MEMBERS:,} files.")
            members = sorted(filter(_is_xml, archive.infolist()), key=lambda member: member.filename)
            if not members:
                raise ReadError("The zip file holds no Formex XML.")
            _validate_limits(sum(member.file_size for member in members))
            return {member.filename: read_member(archive, member) for member in members}
    except EncryptedMemberError, CompressionMethodError:
        raise ReadError(
            "The zip file is password-protected or unusually compressed. Unpack it first."
        ) from None
    except ArchiveError:
        raise ReadError(_DAMAGED) from None


def _is_xml(member: zipfile.ZipInfo) -> bool:
    name = member.filename.rpartition("/")[2].lower()
    return name.endswith(".xml") and not name.startswith(".")  # macOS adds hidden companions.
