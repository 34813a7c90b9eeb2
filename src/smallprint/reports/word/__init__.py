"""A review or a comparison as the bytes of a Word file. lxml is imported on use."""

from smallprint.comparing.results import Comparison
from smallprint.pipeline.results import Review

__all__ = ["MEDIA_TYPE", "comparison_docx", "review_docx"]

MEDIA_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"


def review_docx(review: Review, original: bytes | None = None) -> bytes:
    """Return a .docx file of the text, with each finding as a highlight and a comment.

    `original` is the reviewed file, in any format. If it is a Word file, the result is an annotated copy.
    """
    from smallprint.reports.word.review import render_review

    return render_review(review, original)


def comparison_docx(comparison: Comparison) -> bytes:
    """Return a commented .docx file: tracked changes from A to B, or two languages side by side."""
    from smallprint.reports.word.comparison import render_comparison

    return render_comparison(comparison)
