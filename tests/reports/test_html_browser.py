"""The HTML report in the Chromium on PATH."""

from dataclasses import replace

import pytest

from smallprint.errors import Failure
from smallprint.pipeline.topic_filter import filter_by_topics
from smallprint.reports import Format, write

expect = pytest.importorskip("playwright.sync_api").expect


@pytest.fixture
def show_report(browser, tmp_path):
    """Open a report, and fail on any request, script error or breach of its policy."""
    path, pages, problems = tmp_path / "report.html", [], []

    def show_report(*results, **options):
        with path.open("w", encoding="utf-8") as stream:
            write(results, Format.html, stream, several=len(results) > 1)
        page = browser.new_page(offline=True, **options)
        pages.append(page)
        page.on("request", lambda request: request.url == path.as_uri() or problems.append(request.url))
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error))
        page.goto(path.as_uri())
        return page

    yield show_report
    for page in pages:
        page.close()
    assert not problems


def test_the_report_is_whole_without_javascript(show_report, sample_review):
    page = show_report(replace(sample_review, language="de"), java_script_enabled=False)
    lines = page.locator(".words[lang=de]").all_inner_texts()
    assert lines == sample_review.text.splitlines()
    expect(page.locator("h3")).to_have_text("1. Changes")
    expect(page.locator(".text li")).to_have_count(2)
    expect(page.locator(".summary tbody tr")).to_have_count(4)
    expect(page.locator(".summary > .remark")).to_contain_text("with nothing found: Arbitration")
    expect(page.locator(".note:visible")).to_have_count(2)
    expect(page.locator("#toolbar")).to_be_hidden()


def test_filters(show_report, sample_review):
    page = show_report(sample_review)
    for category, level, expected in [
        ("", "3", ["ltd3"]),
        ("ter", "23", ["ter2"]),
        ("", "1", ["j1"]),
        ("a", "123", []),
        ("", "23", ["ch2", "ter2", "ltd3"]),
    ]:
        page.select_option("#category", category)
        page.select_option("#level", level)
        expect(page.locator(".finding:visible p:nth-child(2)")).to_have_text(
            [f"Reason for {tag}." for tag in expected]
        )
        assert page.locator("#next").is_enabled() == bool(expected)


@pytest.mark.parametrize("width", [375, 1280])
def test_stepping_shows_each_finding_with_its_reason(show_report, make_review, width):
    filler = [{"lines": [{"text": "Delivery is free. " * 20}]}] * 15
    flagged = [{"lines": [{"text": f"Term {n} {'w' * 90}.", "tags": "ch2"}]} for n in range(3)]
    review = make_review(*filler, flagged[0], *filler, *flagged[1:], source="n" * 90)
    page = show_report(review, viewport={"width": width, "height": 667})
    for key, expected in [("n", 0), ("n", 1), ("n", 2), ("n", 0), ("p", 2)]:
        page.keyboard.press(key)
        expect(page.locator("mark:focus")).to_contain_text(f"Term {expected}")
        expect(page.locator("mark.current")).to_be_in_viewport(ratio=0.99)
        expect(page.locator(".note.current")).to_be_in_viewport(ratio=0.99)
    page.click("#previous")
    expect(page.locator("#position")).to_have_text("2 of 3")
    words, note = page.locator("mark.current").bounding_box(), page.locator(".note.current").bounding_box()
    assert (note["x"] >= words["x"] + words["width"]) == (width > 375)
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_a_printout_names_its_filter(show_report, sample_review):
    page = show_report(sample_review)
    page.select_option("#level", "3")
    page.emulate_media(media="print")
    expect(page.locator("#toolbar")).to_be_hidden()
    expect(page.locator(".text .filtered")).to_be_visible()
    expect(page.locator(".notice")).to_be_visible()


def test_several_results_have_an_index_and_working_links(show_report, sample_review):
    page = show_report(sample_review, Failure(source="scan.pdf", error="Only images."), sample_review)
    expect(page.locator("#index tbody tr")).to_contain_text(["terms.pdf", "Only images.", "terms.pdf"])
    ids = page.eval_on_selector_all("[id]", "all => all.map(element => element.id)")
    links = page.eval_on_selector_all("a", "all => all.map(link => link.hash.slice(1))")
    assert len(ids) == len(set(ids))
    assert set(links) <= set(ids)
    page.locator("#d3 .findings li a").first.click()
    expect(page.locator("#position")).to_have_text("4 of 4")


@pytest.mark.parametrize("width", [375, 1280])
def test_an_unusual_sentence_is_marked_by_more_than_colour(show_report, shop_review, width):
    page = show_report(shop_review, viewport={"width": width, "height": 667})
    assert page.locator(".words").all_inner_texts() == shop_review.text.splitlines()
    expect(page.locator(".words .stands-out")).to_have_text(["a goat", "parcel", "moon"])
    odd = page.locator(".words .odd").first
    expect(odd).to_have_css("border-bottom-style", "double")
    assert "U1" in odd.evaluate("element => getComputedStyle(element, '::before').content")
    expect(page.locator("#position")).to_have_text("3 highlighted")
    page.select_option("#level", "1")
    expect(page.locator(".odd-note:visible")).to_contain_text(["It is odd."] * 2)
    page.locator(".oddities li a").first.click()
    expect(odd).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_the_outline_leads_to_the_clauses_without_javascript(show_report, shop_review):
    page = show_report(shop_review, java_script_enabled=False)
    expect(page.locator(".outline summary b")).to_have_text(["Delivery", "Changes", "Liability"])
    page.locator(".outline summary").first.click()
    expect(page.locator(".subtopic:visible")).to_have_text(["Delivery costs", "Delivery time"])
    page.locator(".outline a:visible").last.click()
    expect(page.locator(":target")).to_have_text("We ship on Mondays.")


def test_the_map_works_by_keyboard_and_by_mouse(show_report, shop_review):
    page = show_report(shop_review)
    page.get_by_text("Skip the map").focus()
    for key, expected in [("Tab", "Post is"), ("Tab", "a goat"), ("ArrowLeft", "statutory")]:
        page.keyboard.press(key)
        expect(page.locator(".pointed")).to_contain_text(expected)
    page.keyboard.press("Enter")
    expect(page.locator(":target")).to_have_text("Your statutory rights remain.")
    page.locator(".map a.unusual rect").last.click()
    expect(page.locator(":target")).to_contain_text("moon")


def test_a_narrowed_report_says_so_in_print_and_has_working_links(show_report, shop_review):
    results = [filter_by_topics(shop_review, (topic,)) for topic in ("liability", "delivery", "age")]
    page = show_report(*results, replace(shop_review, top=3))
    ids = page.eval_on_selector_all("[id]", "all => all.map(element => element.id)")
    links = page.eval_on_selector_all("a", "all => all.map(link => link.getAttribute('href').slice(1))")
    assert len(ids) == len(set(ids))
    assert set(links) <= set(ids)
    page.emulate_media(media="print")
    expect(page.locator(".narrowed:visible")).to_have_count(3)
    expect(page.locator("#d2 .excerpt")).to_have_text(["Clause 1", "Paragraph 5"])
