"""Recall and precision of the HTML reader's extraction of legal text.

    python -m benchmarks.reading DATA

Compares word trigrams with those of each page's cleaned Markdown reference in DATA/documents/html.
"""

import argparse
import re
import time
import unicodedata
from collections.abc import Callable
from html import unescape
from pathlib import Path
from statistics import mean

from markdown_it import MarkdownIt
from resiliparse.extract.html2text import extract_plain_text
from resiliparse.parse.encoding import bytes_to_str, detect_encoding

from smallprint.readers import html
from smallprint.readers.text import decode_text

type Trigrams = set[tuple[str, ...]]


def extract_with_smallprint(data: bytes) -> str:
    return "\n".join(block.text for block in html.parse_html(decode_text(data)).blocks)


def extract_with_resiliparse(data: bytes) -> str:
    page = bytes_to_str(data, detect_encoding(data))
    return extract_plain_text(page, main_content=True, list_bullets=False, alt_texts=False)


def tokenize_text(text: str) -> list[str]:
    return re.findall(r"\w+", unicodedata.normalize("NFKC", text).replace("\xad", "").lower())


def extract_trigrams(text: str) -> Trigrams:
    tokens = tokenize_text(text)
    return set(zip(tokens, tokens[1:], tokens[2:], strict=False))


def strip_tags(markup: str) -> str:
    """Return `markup` without tags. Deliberately independent of the reader under test."""
    markup = re.sub(r"<(script|style)\b.*?</\1>|<!--.*?-->", "", markup, flags=re.S)
    markup = re.sub(r"</?(?:a|b|i|u|em|strong|span|code|sup)\b[^>]*>", "", markup)
    return unescape(re.sub(r"<[^>]*>", " ", markup))


def read_reference_paragraphs(path: Path) -> list[str]:
    rendered = MarkdownIt("commonmark").enable("table").disable("code").render(path.read_text("utf-8"))
    return [strip_tags(part) for part in re.split(r"</(?:p|li|td|h\d)>|<br ?/?>", rendered)]


def score_page(extract: Callable[[bytes], str], page: Path) -> tuple[float, float, float, int, float]:
    """Return recall, recall of paragraphs present in `page`, precision, paragraphs lost and
    CPU milliseconds.
    """
    data = page.read_bytes()
    start = time.process_time()
    text = extract(data)
    seconds = time.process_time() - start
    actual = extract_trigrams(text)
    paragraphs = read_reference_paragraphs(page.with_suffix(".md"))
    expected = extract_trigrams(" ".join(paragraphs))
    whole_page = extract_trigrams(strip_tags(data.decode()))
    present = [part for part in paragraphs if _compute_overlap(extract_trigrams(part), whole_page) >= 0.5]
    lost_count = sum(
        len(tokenize_text(part)) >= 12 and _compute_overlap(extract_trigrams(part), actual) < 0.5
        for part in present
    )
    expected_present = extract_trigrams(" ".join(present))
    return (
        _compute_overlap(expected, actual),
        _compute_overlap(expected_present, actual),
        _compute_overlap(actual, expected),
        lost_count,
        1000 * seconds,
    )


def _compute_overlap(part: Trigrams, whole: Trigrams) -> float:
    return len(part & whole) / len(part) if part else 1.0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    directory = parser.parse_args().data / "documents" / "html"
    pages = [page for page in sorted(directory.glob("*.html")) if page.with_suffix(".md").exists()]
    if not pages:
        parser.error(f"no pages with a Markdown reference in {directory}")
    print("held: recall without the reference paragraphs that the page lacks")
    print("lost: paragraphs of 12 words or more, on the page, of which less than half was read")
    for name, extract in (("smallprint", extract_with_smallprint), ("resiliparse", extract_with_resiliparse)):
        extract(pages[0].read_bytes())  # imports and tables are not timed
        rows = {page.stem: score_page(extract, page) for page in pages}
        recall, present_recall, precision, lost_count, milliseconds = zip(*rows.values(), strict=True)
        rows["mean (lost: total)"] = (
            mean(recall),
            mean(present_recall),
            mean(precision),
            sum(lost_count),
            mean(milliseconds),
        )
        print(f"\n{name:40} recall   held  precision  lost  CPU ms")
        for title, row in rows.items():
            print("{:40} {:6.3f} {:6.3f} {:10.3f} {:5} {:7.0f}".format(title, *row))


if __name__ == "__main__":
    main()
