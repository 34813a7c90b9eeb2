import textwrap
from itertools import batched, zip_longest

import pytest

from smallprint.readers import read_text
from smallprint.readers.text import parse_plain_text

CLAUSES = [
    f"{number}. We may change the {subject} of the service whenever our own costs for the {subject} rise, "
    f"and we will then tell you about the new {subject} by email or in the settings of your "
    f"account for {subject}."
    for number, subject in enumerate(
        "price scope name design speed storage support language address limits term rules".split(),  # noqa: SIM905
        1,
    )
]


def wrap_clauses(width):
    return [line for clause in CLAUSES for line in textwrap.wrap(clause, width)]


def parse_paragraphs(text):
    return [block.text for block in parse_plain_text(text).blocks]


@pytest.mark.parametrize("page_break", ["\f", ""])
@pytest.mark.parametrize("footer", ["Acme Ltd | help@example.com", "Page {} of 4", "{}", "Acme terms, p. {}"])
def test_headers_and_footers_are_removed(footer, page_break):
    pages = batched(wrap_clauses(44), 17, strict=False)
    text = "".join(
        "\n".join(["General terms", "", *lines, "", footer.format(number), "", page_break])
        for number, lines in enumerate(pages, 1)
    )
    assert parse_paragraphs(text) == CLAUSES


def test_a_running_sentence_is_kept_once():
    pages = batched(wrap_clauses(44), 17, strict=False)
    text = "".join("\n".join([*lines, "", "All fees are final.", "\f"]) for lines in pages)
    assert parse_paragraphs(text) == [*CLAUSES, "All fees are final."]


def test_headings_at_the_top_of_pages_are_kept():
    paragraphs = [[f"Article {number}", clause] for number, clause in enumerate(CLAUSES[:3], 1)]
    text = "\f".join("\n\n".join(page) for page in paragraphs)
    assert parse_paragraphs(text) == [paragraph for page in paragraphs for paragraph in page]


def test_a_repeated_subheading_is_kept():
    paragraphs = [*CLAUSES, "Not covered"] * 3
    assert parse_paragraphs("\n\n".join(paragraphs)) == paragraphs


def test_columns_are_read_left_to_right():
    lines = wrap_clauses(44)
    rows = zip_longest(lines[:32], lines[32:], fillvalue="")
    assert parse_paragraphs("\n".join(f"{left:48}{right}" for left, right in rows) + "\n\f") == CLAUSES


def test_table_rows_stay_whole():
    rows = [(f"Replacement of card number {n}", f"EUR {n}0 for each request made.") for n in range(1, 7)]
    text = "\n".join(f"{left:40}{right}" for left, right in rows) + "\n\f"
    assert all(" ".join(row) in read_text(text).text for row in rows)


@pytest.mark.parametrize("hyphen", ["-\n", "\xad\n", "-\n\n\f"])
def test_a_hyphenated_word_is_joined(hyphen):
    text = "\n".join(wrap_clauses(44)).replace("\nwhenever", f" when{hyphen}ever", 1)
    assert hyphen in text
    assert parse_paragraphs(f"{text}\n\f") == CLAUSES


def test_a_line_of_a_repeated_passage_is_kept():
    passage = ["We are not liable for the acts of", "Acme Ltd and of the firms that", "it has hired."]
    lines = [*wrap_clauses(44)[:20], *passage] * 3
    assert " ".join(parse_paragraphs("\n".join(lines))) == " ".join(lines)


def test_lines_joined_by_pdftotext_do_not_hide_the_margin():
    clauses = [textwrap.wrap(clause, 44) for clause in CLAUSES]
    lines = [line for first, second, *rest in clauses for line in (f"{first} {second}", *rest)]
    assert parse_paragraphs("\n".join(lines) + "\n\f") == CLAUSES
