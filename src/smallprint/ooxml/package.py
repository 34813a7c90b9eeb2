"""The XML parts of a .docx archive, opened with limits."""

import posixpath
import zipfile

from lxml import etree

from smallprint.errors import ReadError
from smallprint.i18n import N_
from smallprint.ooxml.elements import Element, W, get_attribute, get_value, is_on
from smallprint.utils.archives import ArchiveError, EncryptedMemberError, open_archive, read_member

MAX_XML_BYTES = 50_000_000
MAX_TAGS = 2_000_000

STRICT_NAMESPACE = b"http://purl.oclc.org/ooxml/wordprocessingml/main"
_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_DAMAGED_MESSAGE = N_("The Word file is damaged or incomplete. Download or save it again.")
_NOT_WORD_MESSAGE = N_("This is not a Word document, whatever its name says.")
_ARCHIVE_MESSAGE = N_("This is a compressed archive; unpack it first.")
_ENCRYPTED_MESSAGE = N_(
    "The Word file is password-protected. Open it with its password and save a copy without."
)


class Package:
    def __init__(self, data: bytes) -> None:
        self._archive = _open_docx(data)
        self._names = {name.lower().replace("\\", "/"): name for name in self._archive.namelist()}
        self._member_names = set(self._names.values())
        self._xml_byte_count = self._tag_count = 0
        self._roots: dict[str, Element] = {}
        self._paths: dict[Element, str] = {}
        self._relationship_targets: dict[Element, dict[str, str]] = {}
        self._main_path = self._get_targets("").get("officeDocument", "word/document.xml")
        self.document: Element = self._load_xml(self._main_path)
        if self.document is None and "[content_types].xml" not in self._names:
            raise ReadError(_ARCHIVE_MESSAGE)
        if self.document is None or self.document.tag != W + "document":
            raise ReadError(_NOT_WORD_MESSAGE)
        self._part_paths = self._get_targets(self._main_path)

    def get_part(self, kind: str) -> Element:
        """Return the root of the part `kind`, such as "styles", or an empty element if it is absent."""
        root = self._load_xml(self._part_paths.get(kind, f"word/{kind}.xml"))
        return etree.Element("none") if root is None else root

    def get_related_part(self, element: Element, relationship_id: str) -> Element | None:
        """Return the root of the XML part that `relationship_id` names in the part containing `element`."""
        root = element.getroottree().getroot()
        if root not in self._relationship_targets:
            self._relationship_targets[root] = {
                relationship.get("Id"): path
                for relationship, path in self._list_relationships(self._paths[root])
            }
        path = self._relationship_targets[root].get(relationship_id)
        return None if path is None else self._load_xml(path)

    def _get_targets(self, source: str) -> dict[str, str]:
        relationships = self._list_relationships(source)
        return {
            posixpath.basename(relationship.get("Type", "")): path for relationship, path in relationships
        }

    def _list_relationships(self, source: str) -> list[tuple[Element, str]]:
        """Return each relationship of the part `source`, with the path of its target."""
        directory, relationships = posixpath.dirname(source), self._load_xml(get_relationships_path(source))
        return [
            (relationship, posixpath.join(directory, relationship.get("Target", "")))
            for relationship in (() if relationships is None else relationships)
        ]

    def _load_xml(self, path: str) -> Element | None:
        name = self._resolve_name(path)
        if name not in self._roots and name in self._member_names:
            self._roots[name] = root = self._parse_xml(self._read_xml_member(self._archive.getinfo(name)))
            self._paths[root] = path
        return self._roots.get(name)

    def _resolve_name(self, path: str) -> str:
        """Return the archive member name for `path`, matched case-insensitively."""
        path = posixpath.normpath(path).lstrip("/")
        return self._names.get(path.lower(), path)

    def _parse_xml(self, xml: bytes) -> Element:
        self._tag_count += xml.count(b"<")
        if self._tag_count > MAX_TAGS:
            raise ReadError(f"The Word file has more than {MAX_TAGS:,} XML tags. Split it into parts.")
        parser = etree.XMLParser(
            resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
        )
        try:
            root = etree.fromstring(xml.replace(STRICT_NAMESPACE, W[1:-1].encode()), parser)
        except etree.XMLSyntaxError as error:
            too_deep = "The Word file is nested more than 256 levels deep."
            raise ReadError(too_deep if "depth" in str(error) else _DAMAGED_MESSAGE) from None
        if root.getroottree().docinfo.doctype:
            raise ReadError(
                N_("The Word file declares an XML document type, which Word never does; it was not read.")
            )
        return root

    def _read_xml_member(self, member: zipfile.ZipInfo) -> bytes:
        self._xml_byte_count += member.file_size
        if self._xml_byte_count > MAX_XML_BYTES:
            raise ReadError(
                f"The Word file unpacks to more than {MAX_XML_BYTES // 10**6} MB of XML. Split it into parts."
            )
        return self._read_member(member)

    def _read_member(self, member: zipfile.ZipInfo) -> bytes:
        try:
            return read_member(self._archive, member)
        except ArchiveError as error:
            raise ReadError(
                _ENCRYPTED_MESSAGE if isinstance(error, EncryptedMemberError) else _DAMAGED_MESSAGE
            ) from None


def get_relationships_path(part: str) -> str:
    """Return the path of the .rels file of `part`."""
    directory, name = posixpath.split(part)
    return posixpath.join(directory, "_rels", name + ".rels")


def _open_docx(data: bytes) -> zipfile.ZipFile:
    if data.startswith(_OLE_SIGNATURE):
        legacy_message = N_("This is an old Word file (.doc). Save it as .docx or PDF.")
        raise ReadError(
            _ENCRYPTED_MESSAGE if "EncryptedPackage".encode("utf-16-le") in data else legacy_message
        )
    try:
        return open_archive(data)
    except ArchiveError:
        raise ReadError(_DAMAGED_MESSAGE if data.startswith(b"PK") else _NOT_WORD_MESSAGE) from None


def find_margin_parts(package: Package) -> list[Element]:
    """Return the root of each header and footer that some section displays."""
    sections = [s for s in package.document.iter(W + "sectPr") if s.getparent().tag != W + "sectPrChange"]
    references: dict[tuple[str, str], str] = {}  # A section inherits those that it does not replace.
    displayed_ids: dict[str, None] = {}
    for section in sections:
        for reference in section.iterchildren(W + "headerReference", W + "footerReference"):
            if (kind := reference.get(W + "type", "default")) in ("default", "first", "even"):
                references[reference.tag, kind] = get_attribute(reference, "id")
        for (_, kind), relationship_id in references.items():
            if kind == "first" and not is_on(get_value(section, "titlePg")):
                continue
            if kind != "even" or is_on(get_value(package.get_part("settings"), "evenAndOddHeaders")):
                displayed_ids[relationship_id] = None
    roots = (package.get_related_part(package.document, identifier) for identifier in displayed_ids)
    return list(dict.fromkeys(root for root in roots if root is not None))
