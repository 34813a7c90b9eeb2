import io
import random
import re
from dataclasses import replace

import pytest

from smallprint import Failure
from smallprint.reports.sweep import groups, write_sweep
from smallprint.taxonomy.categories import CATEGORIES
from smallprint.utils.database import open_temporary_database

CLOSING = "Acme may close your account at any time, without notice and for any reason."


@pytest.fixture
def terms(make_review):
    def terms(text, tags="ter2", **fields):
        return make_review({"lines": [{"text": text, "tags": tags}]}, **fields)

    return terms


def render_sweep(*results):
    write_sweep(results, stream := io.StringIO())
    return stream.getvalue()


def group_sentences(reviews):
    with open_temporary_database() as database:
        found = groups.SentenceGroups(database)
        for number, review in enumerate(reviews, 1):
            found.add(number, "", review)
        return [[member.number for member in group.members] for group in found]


@pytest.mark.parametrize(
    ("text", "tags", "together"),
    [
        (CLOSING, "ter2", True),
        (f"12.3 {CLOSING.upper()}", "ter3", True),
        (CLOSING.replace("Acme", "Beta Shop GmbH"), "ter2 ch2", True),
        (CLOSING.replace("close", "change"), "ch2", False),
        (CLOSING, "ter1", False),
        ("We can end this contract at any time.", "ter2", False),
    ],
)
def test_near_identical_clauses(text, tags, together, terms):
    assert group_sentences([terms(CLOSING), terms(text, tags)]) == ([[1, 2]] if together else [])


def test_a_clause_is_compared_with_only_a_few_others(terms, monkeypatch):
    compared, common = [], groups.find_common_subsequence
    monkeypatch.setattr(groups, "find_common_subsequence", lambda a, b: compared.append(a) or common(a, b))
    chance = random.Random(0)
    names = ["".join(chance.choices("abcdefgh", k=6)) for _ in range(500)]
    texts = [
        f"We may at any time and without notice {' '.join(chance.sample(names, 10))}." for _ in range(300)
    ]
    found = group_sentences(map(terms, [*texts, *(text.replace("We", "Acme") for text in texts[-50:])]))
    assert found == [[number, number + 50] for number in range(251, 301)]
    assert len(compared) <= 10 * 350


def test_files_of_one_name_are_kept_apart_and_a_copy_is_no_other_company(terms):
    first = terms(CLOSING, source="secret/one/terms.pdf", sha256="1" * 64)
    other = terms(CLOSING.replace("Acme", "Beta"), source="secret/two/terms.pdf", sha256="2" * 64)
    page = render_sweep(first, first, other)
    assert "secret" not in page
    assert "A copy of file 1." in page
    shared = re.search("<details class=.group.*?</details>", page, re.S)[0]
    assert re.findall('href="(.*?)"', shared) == ["#d1-s0", "#d3-s0"]
    assert "<ins>Beta</ins>" in shared


def test_what_was_not_judged_never_shows_a_zero(terms):
    page = render_sweep(
        Failure(source="scan.pdf", error="Only images."), terms("Hello.", "", warnings=("A scan.",))
    )
    assert ">0</td>" not in re.search('<section id="index">.*?</section>', page, re.S)[0]
    assert page.count("Not known: 2 files") == len(CATEGORIES)


def test_the_table_sorts_with_the_unknown_last(browser, terms, sample_review, tmp_path):
    failure, doubtful = Failure(source="a", error="Only images."), replace(terms("Hi.", ""), kind="other")
    (path := tmp_path / "sweep.html").write_text(
        render_sweep(failure, terms(CLOSING), doubtful, sample_review), "utf-8"
    )
    with browser.new_page(offline=True) as page:
        page.goto(path.as_uri())
        for column, order in [("Limitation", "4213"), ("Limitation", "2413"), ("File", "1234")]:
            page.locator("#index").get_by_role("button", name=column).click()
            assert "".join(name[0] for name in page.locator("#index tbody th").all_inner_texts()) == order
