"""Table row formatting shared by the Word and HTML readers."""

from collections.abc import Sequence

from smallprint.readers.text_wrapping import has_label, has_terminal_punctuation

MAX_VALUE_LENGTH = 30


def format_leading_cells(empty_cell_count: int, texts: Sequence[str]) -> str:
    """Return a border for each empty cell before `texts`, so that a value keeps its column.

    Return "" unless `texts` are values: empty cells before prose or a clause number are indentation.
    """
    if not texts or has_label(texts[0] + " "):
        return ""
    is_short = all(len(text) <= MAX_VALUE_LENGTH and not has_terminal_punctuation(text) for text in texts)
    is_values = is_short and (len(texts) > 1 or any(map(str.isdigit, texts[0])))
    return "| " * empty_cell_count if is_values else ""
