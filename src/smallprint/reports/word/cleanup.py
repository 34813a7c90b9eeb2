"""Removes the comments and highlights of an earlier review from a marked copy."""

from smallprint.ooxml.elements import Element, W, find_child, get_attribute, get_value
from smallprint.reports.word.draft import Draft
from smallprint.reports.word.markup import AUTHOR, HIGHLIGHT_RSID

_COMMENT_MARKS = (W + "commentRangeStart", W + "commentRangeEnd", W + "commentReference")
_HIGHLIGHT_COLORS = ("magenta", "yellow", "cyan")


def remove_previous_review(draft: Draft) -> None:
    """Remove the comments by `AUTHOR` and their highlights. Replies by other authors stay as comments."""
    comments = [comment for comment in draft.comments if comment.get(W + "author") == AUTHOR]
    comment_ids = {comment.get(W + "id") for comment in comments}
    runs = [run for story in draft.stories for run in story.iter(W + "r")]
    highlighted_runs = [run for run in runs if run.get(W + "rsidRPr") == HIGHLIGHT_RSID]
    # Other editors drop revision identifiers when they save; then only the comment ranges identify the runs.
    for run in highlighted_runs or _find_commented_runs(draft.document, comment_ids):
        if get_value(run, "rPr", "highlight") in _HIGHLIGHT_COLORS:
            _remove_element(find_child(run, "rPr", "highlight"))
        run.attrib.pop(W + "rsidRPr", None)
    if not comments:
        return
    for mark in [mark for story in draft.stories for mark in story.iter(*_COMMENT_MARKS)]:
        if mark.get(W + "id") in comment_ids:
            parent = mark.getparent()
            parent.remove(mark)
            if parent.tag == W + "r" and all(element.tag == W + "rPr" for element in parent):
                _remove_element(parent)
    _remove_comment_metadata(draft, comments)
    for comment in comments:
        _remove_element(comment)


def _find_commented_runs(document: Element, comment_ids: set[str]) -> list[Element]:
    runs = []
    open_ids: set[str] = set()
    for element in document.iter(W + "r", W + "commentRangeStart", W + "commentRangeEnd"):
        if element.tag == W + "commentRangeEnd":
            open_ids.discard(element.get(W + "id"))
        elif element.tag == W + "commentRangeStart":
            open_ids |= {element.get(W + "id")} & comment_ids
        elif open_ids:
            runs.append(element)
    return runs


def _remove_comment_metadata(draft: Draft, comments: list[Element]) -> None:
    """Remove the thread and identifier records that Word adds for `comments` when it saves a file."""
    paragraph_ids = {get_attribute(p, "paraId") for comment in comments for p in comment.iter(W + "p")} - {""}
    durable_ids = set()
    for kind in ("commentsExtended", "commentsIds", "commentsExtensible"):
        for entry in list(draft.edit_existing_part(kind)):
            durable_id = get_attribute(entry, "durableId")
            if get_attribute(entry, "paraId") in paragraph_ids or (durable_id and durable_id in durable_ids):
                durable_ids.add(durable_id)
                _remove_element(entry)
            for key, parent_id in entry.items():
                if key.endswith("}paraIdParent") and parent_id in paragraph_ids:
                    del entry.attrib[key]


def _remove_element(element: Element) -> None:
    element.getparent().remove(element)
