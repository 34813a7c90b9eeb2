"""A container format needs only a parser and an entry in `registry.FORMATS`."""

import io
import sys
import zipfile
from hashlib import sha256
from types import ModuleType

import pytest

from smallprint import readers
from smallprint.errors import NoTextError, ReadError
from smallprint.readers import registry
from smallprint.utils.archives import open_archive, read_member

SIGNATURE = b"\x00BUNDLE"
TERMS = "We may close your account at any time."
PRIVACY = "We keep your data for ten years."


def build_container(members):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return SIGNATURE + stream.getvalue()


def parse_container(data):
    archive = open_archive(data.removeprefix(SIGNATURE))
    return [(member.filename, read_member(archive, member)) for member in archive.infolist()]


@pytest.fixture
def write_container(monkeypatch, tmp_path):
    """Register the format, and return a function that writes a file in it."""
    module = ModuleType("bundle_reader")
    module.parse_container = parse_container
    monkeypatch.setitem(sys.modules, module.__name__, module)
    reader = registry.Reader("bundle", "bundle_reader:parse_container", (".bundle",), SIGNATURE)
    monkeypatch.setattr(registry, "FORMATS", [reader, *registry.FORMATS])

    def write_file(members):
        path = tmp_path / "contracts.bundle"
        path.write_bytes(build_container(members))
        return path

    return write_file


def test_read_all_returns_each_document_in_its_own_format(write_container):
    nested = build_container({"privacy.html": f"<html><body><p>{PRIVACY}</p></body></html>"})
    path = write_container({"terms.txt": TERMS, "annexes.bundle": nested})
    documents = readers.read_all(path, lang="en")
    assert [(document.source, document.text) for document in documents] == [
        (f"{path}/terms.txt", TERMS),
        (f"{path}/annexes.bundle/privacy.html", PRIVACY),
    ]
    assert documents[0].sha256 == sha256(TERMS.encode()).hexdigest()


def test_read_rejects_a_container_with_several_documents(write_container):
    path = write_container({"terms.txt": TERMS, "privacy.txt": PRIVACY})
    with pytest.raises(ReadError, match=r"holds 2 documents\. Save each as a file of its own"):
        readers.read(path, lang="en")


def test_read_returns_the_only_document_of_a_container(write_container):
    assert readers.read(write_container({"terms.txt": TERMS}), lang="en").text == TERMS


def test_error_names_the_unreadable_member(write_container):
    path = write_container({"terms.txt": TERMS, "annex.rtf": r"{\rtf1 Annex}"})
    with pytest.raises(ReadError, match=r"annex\.rtf: This is an RTF file"):
        readers.read_all(path, lang="en")


def test_empty_container_has_no_text(write_container):
    with pytest.raises(NoTextError, match="empty"):
        readers.read_all(write_container({}))


def test_member_count_is_limited(write_container, monkeypatch):
    monkeypatch.setattr(readers, "MAX_PARTS", 1)
    with pytest.raises(ReadError, match="more than 1 files"):
        readers.read_all(write_container({"terms.txt": TERMS, "privacy.txt": PRIVACY}), lang="en")
