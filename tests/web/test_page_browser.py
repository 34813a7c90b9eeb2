"""The page's flows, in the Chromium on PATH."""

import json

import pytest

from smallprint.tags import read_tagged

expect = pytest.importorskip("playwright.sync_api").expect

TIMEOUT_MS = 60_000
TERMS = "1. We may close your account at any time, for any reason.\n\n2. Write <name> & <img src=x> on it."


@pytest.fixture(scope="module")
def address(start_server):
    return start_server(max_upload=1)


@pytest.fixture
def open_page(browser, address):
    """Open the page, and fail on a script error, a breach of its policy or a request to elsewhere."""
    pages, problems = [], []

    def open_page(screen="", **options):
        pages.append(page := browser.new_page(**options))
        page.set_default_timeout(TIMEOUT_MS)
        page.on(
            "request", lambda r: r.url.removeprefix("blob:").startswith(address) or problems.append(r.url)
        )
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error))
        page.goto(f"{address}#{screen}")
        page.wait_for_selector("[aria-current]")
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not problems


def press_button(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def get_report_frame(page):
    page.wait_for_selector(".showing iframe:not([inert])")
    return page.frame_locator("iframe:not([inert])")


def download_report(page, format):
    page.click(".menu summary")
    with page.expect_download() as event:
        page.click(f".menu [data-format={format}]:visible")
    return event.value


def fits_viewport(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.parametrize(
    ("screen", "words", "saved"),
    [
        ("review", "Unilateral termination", "terms-review.html"),
        ("compare", "Did it get worse for me?", "gym-2025-comparison.html"),
        ("project", "6 of 17 sentences tagged", "music-de-projection.html"),
        ("corrigenda", "18 corrections", "corrigenda-analysis.html"),
    ],
)
def test_each_example_on_a_phone(open_page, screen, words, saved):
    page = open_page(screen, viewport={"width": 360, "height": 700})
    assert fits_viewport(page)
    press_button(page, "Try an example")
    expect(get_report_frame(page).locator("main")).to_contain_text(words)
    assert fits_viewport(page)
    file = download_report(page, "html")
    assert file.suggested_filename == saved
    assert words in file.path().read_text(encoding="utf-8")
    page.go_back()
    expect(page.locator(f"[data-screen={screen}]")).to_be_visible()


def test_correcting_by_keyboard(open_page, tmp_path):
    page = open_page()
    page.get_by_role("textbox").fill(TERMS)
    press_button(page, "Review the terms")
    view = get_report_frame(page)
    press_button(page, "Correct findings")
    for keys in (
        ["Enter", "ArrowLeft", "Enter"],  # The first sentence: from its level, round to Reject.
        ["ArrowDown", "Enter", "L", "Tab", "Enter", "ArrowLeft", "Enter"],  # The second: add one, at level 3.
    ):
        count = view.locator("[data-corrected]").count()
        for key in keys:
            page.keyboard.press(key)
        expect(view.locator("[data-corrected]")).to_have_count(count + 1, timeout=TIMEOUT_MS)
        expect(page.locator("iframe")).to_have_count(1)
    expect(view.locator(".verdict")).to_have_text("1 of 2 sentences flagged: 1 clearly unfair.")

    file = download_report(page, "tagged")
    file.save_as(path := tmp_path / file.suggested_filename)
    tagged = read_tagged(path)
    assert (path.name, tagged.tags) == ("Pasted text-review.xml", ((), ("ltd3",)))
    assert tagged.get_sentence_texts() == TERMS.split("\n\n")

    page.select_option("#language", "de")  # The review is made again, and keeps its corrections.
    expect(page.locator("html")).to_have_attribute("lang", "de")
    expect(get_report_frame(page).locator("html")).to_have_attribute("lang", "de")
    sentences = json.loads(download_report(page, "json").path().read_text(encoding="utf-8"))["sentences"]
    assert [[finding["level"] for finding in sentence["unfair"]] for sentence in sentences] == [[], [3]]


def test_dropping_two_files(open_page):
    page = open_page("compare")
    page.evaluate(
        """() => {
          const dataTransfer = new DataTransfer();
          for (const n of [14, 30]) dataTransfer.items.add(new File([`Cancel in ${n} days.`], `${n}.txt`));
          document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
        }"""
    )
    expect(page.locator(".chosen output:visible")).to_have_text(["14.txt", "30.txt"])
    press_button(page, "Compare the texts")
    expect(get_report_frame(page).locator("#text .link ins")).to_have_text("30")


def test_errors_are_shown_in_the_page(open_page):
    page = open_page()
    for data, words in [
        (None, "choose a file, or paste the text"),
        (b"x" * 1_000_001, "larger than the limit of 1 MB"),
        (b"\x89PNG", "No legal text found: scan.png: this is an image"),
    ]:
        if data:
            page.set_input_files(
                "#document-file", {"name": "scan.png", "mimeType": "image/png", "buffer": data}
            )
        press_button(page, "Review the terms")
        expect(page.get_by_role("alert")).to_contain_text(words, timeout=TIMEOUT_MS)
        expect(page.get_by_role("dialog")).to_be_hidden()


def test_selected_categories_survive_a_rerun_with_the_likely_country(open_page):
    page = open_page(viewport={"width": 360, "height": 700})
    page.fill("#document-text", f"{TERMS}\n\n3. These terms are governed by the laws of Austria.")
    page.click("[data-screen=review] .options > summary")
    page.click(".categories summary")
    page.get_by_label("Choice of law").check()
    page.get_by_label("Arbitration").check()
    assert fits_viewport(page)
    press_button(page, "Review the terms")
    expect(get_report_frame(page).locator(".narrowed")).to_contain_text("Arbitration, Choice of law.")
    expect(get_report_frame(page).locator(".country-hint")).to_have_count(0)
    expect(page.locator("#country-offer")).to_contain_text("Likely country: Austria.")
    press_button(page, "Review under its law")
    expect(page.locator("#country-offer")).to_be_hidden()
    expect(get_report_frame(page).locator("article > header")).to_contain_text("Consumer's country: AT.")
    expect(get_report_frame(page).locator(".narrowed")).to_contain_text("Arbitration, Choice of law.")
    expect(page.locator("#review-country")).to_have_value("")
