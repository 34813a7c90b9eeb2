"""Word comments and the positions of their anchors."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from smallprint.i18n import get_machine_translation_note
from smallprint.ooxml.elements import NOTE_KINDS, Element, W, find_child
from smallprint.reports.word.draft import Draft
from smallprint.reports.word.markup import AUTHOR, build_run, w
from smallprint.text.sanitization import sanitize_text


@dataclass(frozen=True, slots=True)
class Comment:
    title: str
    lines: Sequence[str] = ()
    quotation: str = ""
    """The commented text, included if the comment cannot be anchored to it."""

    def prepend_quotation(self) -> Comment:
        return replace(self, lines=[self.quotation, *self.lines])


class CommentWriter:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._references = {
            (W + NOTE_KINDS[mark.tag], mark.get(W + "id")): mark for mark in draft.document.iter(*NOTE_KINDS)
        }
        self._unanchored: list[Comment] = []

    def add_comments(self, comments: Sequence[Comment], runs: Sequence[Element]) -> None:
        """Anchor `comments` to `runs`, or to the nearest run at which Word displays comments."""
        if anchorable_runs := [run for run in runs if self._find_anchor_run(run) is run]:
            self._insert_comments(
                comments,
                _find_range_boundary(anchorable_runs[0], start=True),
                _find_range_boundary(anchorable_runs[-1], start=False),
            )
        elif runs and (anchor := self._find_anchor_run(runs[0])) is not None:
            self.add_comments([comment.prepend_quotation() for comment in comments], [anchor])
        else:
            self._unanchored += [comment.prepend_quotation() for comment in comments]

    def insert_summary(self, summary: Comment) -> None:
        """Insert `summary` at the start, followed by the unanchored comments. Call this last."""
        texts = self._draft.document.iter(W + "t", W + "delText")
        anchors = (self._find_anchor_run(text.getparent()) for text in texts)
        first = next((anchor for anchor in anchors if anchor is not None and _is_stable_anchor(anchor)), None)
        if first is None:
            self._draft.document.find(W + "body").insert(0, w("p", first := w("r")))
        paragraph = _get_paragraph_child(first).getparent()
        paragraph.insert(int(paragraph[0].tag == W + "pPr"), placeholder := w("r"))
        summary = replace(summary, lines=[*summary.lines, get_machine_translation_note()])
        self._insert_comments([summary, *self._unanchored], placeholder, placeholder)
        paragraph.remove(placeholder)

    def _find_anchor_run(self, run: Element) -> Element | None:
        """Return the body run that anchors a comment on `run`, or None.

        Not all viewers display comments in text boxes and notes. Headers, footers and plain-text content
        controls cannot contain comments.
        """
        outer = list(run.iterancestors())
        if outer.pop() is not self._draft.document:
            mark = self._references.get((outer[-1].tag, outer[-1].get(W + "id")))
            return None if mark is None else self._find_anchor_run(mark.getparent())
        if any(element.tag == W + "txbxContent" for element in outer):
            run = next((element for element in reversed(outer) if element.tag == W + "r"), run)
        paragraph = next(run.iterancestors(W + "p"), None)
        return None if paragraph is None or _is_in_plain_control(paragraph) else run

    def _insert_comments(self, comments: Sequence[Comment], first: Element, last: Element) -> None:
        # Outside a tracked change or a field, a comment survives a rejection or an update.
        after = _get_paragraph_child(last)
        while _ends_field(after.getnext()):
            after = after.getnext()
        for comment in comments:
            comment_id = next(self._draft.ids)
            self._draft.comments.append(_build_comment_element(comment, comment_id))
            first.addprevious(w("commentRangeStart", id=comment_id))
            last.addnext(end := w("commentRangeEnd", id=comment_id))
            if after is last:
                after = end
            after.addnext(reference := w("r", w("commentReference", id=comment_id)))
            last, after = reference if after is end else end, reference


def _build_comment_element(comment: Comment, comment_id: int) -> Element:
    paragraphs = [
        w(
            "p",
            _build_paragraph_properties(),
            w("r", w("annotationRef")),
            build_run(sanitize_text(comment.title), w("b"), w("sz", val=18)),
        )
    ]
    paragraphs += [
        w("p", _build_paragraph_properties(), build_run(sanitize_text(line), w("sz", val=18)))
        for line in comment.lines
        if line
    ]
    return w("comment", *paragraphs, id=comment_id, author=AUTHOR, initials="sp")


def _build_paragraph_properties() -> Element:
    return w("pPr", w("spacing", before=0, after=40, line=240, lineRule="auto"))


def _list_inline_ancestors(element: Element) -> list[Element]:
    """Return `element` and its ancestors below the paragraph."""
    chain = [element]
    while (parent := chain[-1].getparent()).tag != W + "p":
        chain.append(parent)
    return chain


def _get_paragraph_child(element: Element) -> Element:
    return _list_inline_ancestors(element)[-1]


def _find_range_boundary(run: Element, *, start: bool) -> Element:
    """Return the hyperlink, revision or control that `run` starts or ends, or else `run`."""
    *inner, outermost = _list_inline_ancestors(run)
    siblings = (next(element.itersiblings(preceding=start), None) for element in inner)
    at_edge = all(element is None or element.tag.endswith("Pr") for element in siblings)
    return outermost if at_edge or _is_in_plain_control(run) else run


def _is_in_plain_control(element: Element) -> bool:
    controls = element.iterancestors(W + "sdt")
    kinds = ("text", "dataBinding", "comboBox", "dropDownList", "date")
    return any(find_child(control, "sdtPr", kind) is not None for control in controls for kind in kinds)


def _is_stable_anchor(run: Element) -> bool:
    """Return False in a table of contents or cover page, which Word rebuilds, and in a deleted row."""
    return all(
        find_child(outer, "sdtPr", "docPartObj") is None and find_child(outer, "trPr", "del") is None
        for outer in run.iterancestors(W + "sdt", W + "tr")
    )


def _ends_field(run: Element | None) -> bool:
    mark = find_child(run, "fldChar")
    return mark is not None and mark.get(W + "fldCharType") == "end"
