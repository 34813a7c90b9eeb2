"""An editable Word package. Unmodified parts are copied byte for byte."""

import io
import posixpath
import re
import zipfile
from itertools import count

from lxml import etree

from smallprint.errors import ReadError
from smallprint.ooxml.elements import NOTE_KINDS, Element, W, parse_integer
from smallprint.ooxml.package import STRICT_NAMESPACE, Package, find_margin_parts, get_relationships_path
from smallprint.reports.word import MEDIA_TYPE
from smallprint.reports.word.markup import w

MAX_UNPACKED_BYTES = 500_000_000

_CONTENT_TYPES_NAMESPACE = "{http://schemas.openxmlformats.org/package/2006/content-types}"
_RELATIONSHIPS_NAMESPACE = "{http://schemas.openxmlformats.org/package/2006/relationships}"
_RELATIONSHIP_TYPE_PREFIX = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/"
_STRICT_RELATIONSHIP_TYPE_PREFIX = "http://purl.oclc.org/ooxml/officeDocument/relationships/"
# Matches the relationship type, content type or file name of a part that only a macro-enabled file may have.
_MACRO_PART = re.compile(
    r"[/.](?:vbaProject|(?:word)?vbaData|keyMapCustomizations|attachedToolbars)[^/]*$", re.IGNORECASE
)
_DEFAULT_TYPES = {
    "rels": "application/vnd.openxmlformats-package.relationships+xml",
    "xml": "application/xml",
}


class Draft(Package):
    def __init__(self, data: bytes) -> None:
        super().__init__(data)
        if sum(member.file_size for member in self._archive.infolist()) > MAX_UNPACKED_BYTES:
            raise ReadError(f"The Word file unpacks to more than {MAX_UNPACKED_BYTES // 10**6} MB.")
        self._is_strict = self.document.get(W + "conformance") == "strict" or any(
            relationship.get("Type", "").startswith(_STRICT_RELATIONSHIP_TYPE_PREFIX)
            for relationship in self._get_relationships_root("")
        )
        notes = (self.get_part(kind + "s") for kind in NOTE_KINDS.values())
        self.stories: list[Element] = [self.document, *notes, *find_margin_parts(self)]
        """The roots of the parts that hold text."""
        self._modified_roots: set[Element] = set(self.stories)
        # The input may be a template or have macros, but Word opens a .docx only if it has none.
        self._register_part("", "officeDocument", self._main_path, MEDIA_TYPE + ".main+xml")
        self._removed_names = self._remove_macro_parts()
        self.comments = self.edit_part("comments")
        used_ids = {
            parse_integer(element.get(W + "id"), 0)
            for root in self._modified_roots
            for element in root.iter(W + "*")
        }
        self.ids = (number for number in count(1) if number not in used_ids)
        """Comments, tracked changes and bookmarks share one id sequence."""

    @classmethod
    def create_empty(cls) -> Draft:
        with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
            archive.writestr("word/document.xml", etree.tostring(w("document", w("body"))))
        return cls(file.getvalue())

    def edit_part(self, kind: str) -> Element:
        """Return the root of the part `kind` for editing, and create the part if it is absent."""
        path = self._part_paths.setdefault(kind, f"word/{kind}.xml")
        self._register_part(self._main_path, kind, path, f"{MEDIA_TYPE.removesuffix('document')}{kind}+xml")
        self._modified_roots.add(root := self._get_or_create_root(path, w(kind)))
        return root

    def edit_existing_part(self, kind: str) -> Element:
        """Return the part `kind` for editing. If it is absent, return an empty root that is not saved."""
        self._modified_roots.add(root := self.get_part(kind))
        return root

    def to_bytes(self) -> bytes:
        changed = {name: root for name, root in self._roots.items() if root in self._modified_roots}
        with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
            for name in dict.fromkeys([*sorted(changed), *self._archive.namelist()]):
                if name in self._removed_names:
                    continue
                data = (
                    self._serialize_part(changed[name])
                    if name in changed
                    else self._read_member(self._archive.getinfo(name))
                )
                archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
        return file.getvalue()

    def _remove_macro_parts(self) -> set[str]:
        """Remove the relationships and content types of macro parts, and return their archive names."""
        types = self._get_or_create_root("[Content_Types].xml", _build_default_types())
        overrides = {
            self._resolve_name(entry.get("PartName")): entry for entry in types if entry.get("PartName")
        }
        names = {
            name for name, entry in overrides.items() if _MACRO_PART.search(entry.get("ContentType", ""))
        }
        names |= {name for name in self._member_names if _MACRO_PART.search(name)}
        relationships = [
            (relationship, self._resolve_name(path))
            for source in self._names
            for relationship, path in self._list_relationships(source)
        ]
        names |= {
            name for relationship, name in relationships if _MACRO_PART.search(relationship.get("Type", ""))
        }
        names |= {self._resolve_name(get_relationships_path(name)) for name in names}
        for relationship, name in relationships:
            if name in names:
                self._modified_roots.add(relationships_root := relationship.getparent())
                relationships_root.remove(relationship)
        for entry in list(types):
            if (
                _MACRO_PART.search(entry.get("ContentType", ""))
                or self._resolve_name(entry.get("PartName", "")) in names
            ):
                types.remove(entry)
        return names

    def _serialize_part(self, root: Element) -> bytes:
        xml: bytes = etree.tostring(root, encoding="UTF-8", xml_declaration=True, standalone=True)
        return xml.replace(W[1:-1].encode(), STRICT_NAMESPACE) if self._is_strict else xml

    def _get_or_create_root(self, path: str, default: Element) -> Element:
        if self._load_xml(path) is None:
            self._roots[self._resolve_name(path)] = default
        return self._load_xml(path)

    def _get_relationships_root(self, source: str) -> Element:
        return self._get_or_create_root(
            get_relationships_path(source),
            etree.Element(
                _RELATIONSHIPS_NAMESPACE + "Relationships", nsmap={None: _RELATIONSHIPS_NAMESPACE[1:-1]}
            ),
        )

    def _register_part(self, source: str, kind: str, path: str, media_type: str) -> None:
        """Add the relationship from `source` to `path` and its content type. Word requires both."""
        name = "/" + self._resolve_name(path)
        if kind not in self._get_targets(source):
            self._modified_roots.add(relationships_root := self._get_relationships_root(source))
            used_ids = {relationship.get("Id") for relationship in relationships_root}
            etree.SubElement(
                relationships_root,
                _RELATIONSHIPS_NAMESPACE + "Relationship",
                Id=next(f"rId{number}" for number in count(1) if f"rId{number}" not in used_ids),
                Type=(_STRICT_RELATIONSHIP_TYPE_PREFIX if self._is_strict else _RELATIONSHIP_TYPE_PREFIX)
                + kind,
                Target=posixpath.relpath(name, posixpath.join("/", posixpath.dirname(source))),
            )
        self._modified_roots.add(
            types := self._get_or_create_root("[Content_Types].xml", _build_default_types())
        )
        entry = next((entry for entry in types if entry.get("PartName", "").lower() == name.lower()), None)
        if entry is None:
            entry = etree.SubElement(types, _CONTENT_TYPES_NAMESPACE + "Override", PartName=name)
        entry.set("ContentType", media_type)


def _build_default_types() -> Element:
    types = etree.Element(_CONTENT_TYPES_NAMESPACE + "Types", nsmap={None: _CONTENT_TYPES_NAMESPACE[1:-1]})
    for suffix, media_type in _DEFAULT_TYPES.items():
        etree.SubElement(
            types, _CONTENT_TYPES_NAMESPACE + "Default", Extension=suffix, ContentType=media_type
        )
    return types
