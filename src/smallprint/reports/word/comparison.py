"""Renders a comparison, with a comment on each listed difference."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePath

from smallprint.comparing.results import Comparison, Side
from smallprint.i18n import _
from smallprint.reports.comparison import messages
from smallprint.reports.word.comments import Comment, CommentWriter
from smallprint.reports.word.side_by_side import SideBySideLayout
from smallprint.reports.word.tracked_changes import TrackedChangesLayout


def render_comparison(result: Comparison) -> bytes:
    layout = TrackedChangesLayout(result) if result.mode == "dates" else SideBySideLayout(result)
    comments_by_link: dict[tuple[int, Side], list[Comment]] = defaultdict(list)
    for link_index, side, comment in (*_build_difference_comments(result), *_build_move_comments(result)):
        comments_by_link[link_index, side].append(comment)
    comments = CommentWriter(layout.draft)
    link_sides = sorted(comments_by_link)
    for link_side, runs in zip(link_sides, layout.find_link_runs(link_sides), strict=True):
        comments.add_comments(comments_by_link[link_side], runs)
    comments.insert_summary(_build_summary(result))
    return layout.draft.to_bytes()


def _build_summary(result: Comparison) -> Comment:
    return Comment(
        messages.format_verdict(result),
        [
            *(_("WARNING: {warning}", warning=warning) for warning in messages.format_warnings(result)),
            result.notice,
            *([messages.format_status_counts(result)] if messages.is_comparable(result) else []),
            *(
                f"{messages.format_role(result, side)}: "
                f"{PurePath(messages.get_version(result, side).source).name}. "
                + messages.format_scope(result, side)
                for side in messages.SIDES
            ),
        ],
    )


def _build_difference_comments(result: Comparison) -> Iterator[tuple[int, Side, Comment]]:
    for difference in messages.get_listed_differences(result):
        link = result.links[link_index := difference.links[0]]
        side = difference.side if result.mode == "languages" else None
        side = side if side and getattr(link, side) else "b" if link.b else "a"
        lines = [difference.summary, *map(messages.format_finding, difference.findings)]
        yield (
            link_index,
            side,
            Comment(messages.TITLES[difference.kind], lines, messages.format_citation(result, link, side)),
        )


def _build_move_comments(result: Comparison) -> Iterator[tuple[int, Side, Comment]]:
    """Yield comments on moves, which as a deletion and an insertion look new and hide any rewording."""
    for link_index, link in enumerate(result.links):
        if not (link.moved and link.a and link.b):
            continue
        lines = [messages.format_citation(result, link, "a")]
        if link.status == "changed":
            for side in messages.SIDES:
                if words := [
                    segment.text
                    for segment in messages.split_link_text(result, link, side)
                    if segment.is_highlighted
                ]:
                    lines.append(_("Only in {side}: {words}", side=side.upper(), words=" … ".join(words)))
        elif (
            link_index
            and result.links[link_index - 1].status == "moved"
            and result.links[link_index - 1].a[-1] + 1 == link.a[0]
        ):
            continue  # Consecutive moved sentences share one comment.
        yield link_index, "b", Comment(messages.format_status(result, link), lines)
