"""The side-by-side report in the Chromium on PATH."""

import pytest

import smallprint
from smallprint.reports import Format
from smallprint.reports.registry import write_report

expect = pytest.importorskip("playwright.sync_api").expect

FILLER = [f"Delivery to zone {zone} is free of charge." for zone in range(20)]
OLD = ["Cancel within 14 days.", *FILLER]
NEW = ["Cancel within 30 days.", *FILLER, f"Type <script>alert(1)</script> or {'w' * 90}."]


@pytest.fixture
def open_report(browser, tmp_path):
    """Compare two lists of sentences and open the report, which must load nothing and log nothing."""
    report, events = tmp_path / "comparison.html", []

    def open_report(a, b, **options):
        texts = (
            smallprint.read_text("\n".join(sentences), source="client/terms.txt", lines=True)
            for sentences in (a, b)
        )
        with report.open("w", encoding="utf-8") as stream:
            write_report(smallprint.compare(*texts), Format.html, stream)
        page = browser.new_page(offline=True, **options)
        for event in ("request", "console", "pageerror"):
            page.on(event, lambda event_data: events.append(getattr(event_data, "url", event_data)))
        page.goto(report.as_uri())
        return page

    yield open_report
    assert events == [report.as_uri()]


def test_both_texts_are_whole_and_fold_without_javascript(open_report):
    page = open_report(OLD, NEW, java_script_enabled=False)
    assert page.locator("#text .words.a").all_text_contents() == OLD
    assert page.locator("#text .words.b").all_text_contents() == NEW
    assert "client" not in page.content()
    expect(page.locator("#l0 del")).to_have_css("text-decoration-line", "line-through")
    expect(page.locator("#l0 ins")).to_have_text("30")
    expect(page.locator("#l10")).to_be_hidden()
    page.locator("summary").press("Enter")
    expect(page.locator("#l10")).to_be_visible()


@pytest.mark.parametrize("width", [375, 1280])
def test_keyboard_and_layout(open_report, width):
    page = open_report(OLD, NEW, viewport={"width": width, "height": 667})
    page.keyboard.press("u")
    expect(page.locator("#l10")).to_be_visible()
    for key, link in [("n", 0), ("n", 21), ("n", 0), ("p", 21)]:
        page.keyboard.press(key)
        expect(page.locator(f"#l{link}")).to_be_focused()
        expect(page.locator(f"#l{link}")).to_be_in_viewport(ratio=0.99)
    page.locator("#findings li a").first.click()
    expect(page.locator("#position")).to_have_text("1 of 2")
    old, new = (page.locator(f"#l0 .{side}").bounding_box() for side in "ab")
    assert (old["y"] == new["y"]) == (width > 375)
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_two_languages_in_print(open_report):
    page = open_report(
        ["You may return the goods within 14 days."], ["Sie können die Ware binnen 7 Tagen zurückgeben."]
    )
    page.emulate_media(media="print")
    expect(page.locator("#toolbar")).to_be_hidden()
    expect(page.locator("#findings mark")).to_have_text(["14 days", "7 Tagen"])
    expect(page.locator("#l0 [lang=de]")).to_be_visible()
    expect(page.locator(".notice")).to_be_visible()
