"""Readers that turn an EU act in any format into an `Act`: one text and its tree of provisions."""

import os
from dataclasses import replace
from pathlib import Path

from smallprint import readers
from smallprint.corrigenda.acts import identity, plain, xhtml
from smallprint.corrigenda.acts.builder import (
    append_children,
    check_element_depth,
    check_provision_depth,
    normalize_text,
    render_tree,
)
from smallprint.corrigenda.acts.formex import FormexReader
from smallprint.corrigenda.acts.locator import locate_place
from smallprint.corrigenda.acts.spans import ProvisionSpan
from smallprint.corrigenda.acts.tree import Act, Provision
from smallprint.corrigenda.formex import MAX_MEMBERS, Element, is_formex, read_trees
from smallprint.corrigenda.results import IMAGE
from smallprint.document import Document
from smallprint.errors import NoTextError, ReadError
from smallprint.i18n import _, ngettext
from smallprint.lang import detect_language, normalize_language
from smallprint.readers import word
from smallprint.readers.text import decode_text
from smallprint.readers.text_wrapping import is_wrapped
from smallprint.segmentation.builder import build_document
from smallprint.text.normalization import strip_control_characters

__all__ = ["Act", "Provision", "ProvisionSpan", "locate_place", "read_act", "read_act_bytes", "read_act_text"]

_LANGUAGE_SAMPLE_LENGTH = 20_000  # Characters.


def read_act(path: str | os.PathLike[str], *, lang: str | None = None) -> Act:
    """Read Formex (a file, or a ZIP or directory with the annexes), EUR-Lex XHTML, text, Word or PDF."""
    source = os.fspath(path)
    if not Path(path).is_dir():
        return read_act_bytes(readers.load_bytes(Path(path)), source=source, lang=lang)
    files = readers.find_documents(Path(path), {".xml"})
    if len(files) > MAX_MEMBERS or sum(file.stat().st_size for file in files) > readers.MAX_BYTES:
        raise ReadError("The directory holds too much to be one act.")
    return _read_formex(
        [tree for file in files for tree in read_trees(readers.load_bytes(file))], source, lang
    )


def read_act_bytes(data: bytes, *, source: str = "<bytes>", lang: str | None = None) -> Act:
    if is_formex(data):
        return _read_formex(read_trees(data), source, lang)
    if data and (format := readers.get_declared_format(data, source)) not in ("pdf", "word"):
        text = decode_text(data)
        if xhtml.is_journal(text):
            root, page_header = xhtml.parse_page(text)
            act = _build_act(root, source, lang or page_header.get("hd-lg"))
            return replace(act, identity=identity.identify_from_page_header(act.identity, page_header))
        # Unless a text is hard-wrapped its lines are its provisions, as in what `apply` writes.
        if (
            format in ("text", None)
            and not text.lstrip().startswith("<")
            and not is_wrapped(text.splitlines())
        ):
            return read_act_text(text, source=source, lang=lang)
    if data and format == "word":
        content = word.parse_docx(data, include_margins=False)  # A footer would join the last provision.
        return _read_document(build_document(content, source=source, language=lang, lines=False))
    return _read_document(readers.read_bytes(data, source=source, lang=lang))


def read_act_text(text: str, *, source: str = "<text>", lang: str | None = None) -> Act:
    """Read a `text` that has one line per provision, as `Act.text` has."""
    if len(text) > readers.MAX_CHARACTERS:
        raise ReadError(f"The text is longer than the limit of {readers.MAX_CHARACTERS:,} characters.")
    root = plain.parse_lines(list(map(normalize_text, strip_control_characters(text).splitlines())))
    return _build_act(root, source, lang)


def _read_document(document: Document) -> Act:
    text = "\n".join(map(plain.split_joined_line, document.text.split("\n")))
    act = read_act_text(text, source=document.source, lang=document.language)
    return replace(act, warnings=(*document.warnings, *act.warnings))


def _read_formex(trees: list[Element], source: str, lang: str | None) -> Act:
    acts = [tree for tree in trees if tree.tag in ("ACT", "CONS.ACT", "AGR")]
    if not acts:
        root_tags = ", ".join(sorted({tree.tag for tree in trees}))
        raise ReadError(
            f"This Formex holds no act, only {root_tags}. Give the act, or its whole zip or folder."
        )
    if len(acts) > 1 and [tree.tag for tree in acts].count("ACT") != 1:
        raise ReadError(f"This holds {len(acts)} acts. Give one at a time.")
    for tree in trees:
        check_element_depth(tree)
    main = min(acts, key=lambda tree: tree.tag)
    other_trees = [tree for tree in trees if tree is not main and tree.tag not in ("DOC", "PUBLICATION")]
    included = identity.find_included_files(trees)
    root = FormexReader(included).read_root(
        main.find("CONS.DOC") if main.find("CONS.DOC") is not None else main
    )
    annexes = [
        FormexReader(included).read_root(tree) for tree in other_trees if tree not in included.values()
    ]
    root = append_children(
        root, (replace(annex, kind="annex") if annex.kind == "act" else annex for annex in annexes)
    )
    act = _build_act(root, source, lang or identity.read_language(main))
    warnings = act.warnings
    if identity.lacks_annexes(main, trees, act.text):
        warnings += (
            _("Annexes are separate Formex files, and not all were given. Use the whole zip or folder."),
        )
    metadata = identity.identify_from_formex(act.identity, main, trees)
    return replace(
        act,
        identity=metadata,
        consolidated=identity.read_consolidation_date(main),
        recorded_corrigenda=identity.read_formex_corrigenda(main, act.language),
        warnings=warnings,
    )


def _build_act(root: Provision, source: str, lang: str | None) -> Act:
    check_provision_depth(root)
    text, root = render_tree(root)
    if not any(map(str.isalpha, text)):
        raise NoTextError("the act holds no words.")
    warnings = []
    if image_count := text.count(IMAGE):
        warnings.append(
            ngettext(
                "{count} image is shown as [image].", "{count} images are shown as [image].", image_count
            )
        )
    language = normalize_language(lang) if lang else detect_language(text[:_LANGUAGE_SAMPLE_LENGTH])
    metadata = identity.identify_from_title(root.heading, language)
    first_article = next((node.start for node in root.walk() if node.kind == "article"), len(text))
    return Act(
        source=source,
        language=language,
        identity=metadata,
        text=text,
        root=root,
        recorded_corrigenda=identity.read_listed_corrigenda(text[:first_article], language),
        warnings=tuple(warnings),
    )
