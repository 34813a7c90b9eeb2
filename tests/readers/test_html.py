import json

import pytest

from smallprint.batch import tasks
from smallprint.batch.inputs import load_input
from smallprint.errors import NoTextError, ReadError
from smallprint.readers import html, markdown, read, read_bytes
from smallprint.readers.isolation import PdfIsolation
from smallprint.readers.text import decode_text
from smallprint.segmentation.blocks import Block, Content

TERMS = "<h1>Terms</h1><p>We may change prices at any time.</p><p>You may cancel within a month.</p>"
READ = ["Terms", "We may change prices at any time.", "You may cancel within a month."]
LINKS = '<ul><li><a href="/">Home</a><li><a href="/shop">Shop</a></ul>'


def read_texts(page: str) -> list[str]:
    return [block.text for block in html.parse_html(page).blocks]


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        (
            "<main><article><p>We log visits.</p></article><article><p>We share them.</p></article>"
            "<section>We never erase them.</section></main>",
            ["We log visits.", "We share them.", "We never erase them."],
        ),
        ("<p>You can:</p><ul><li><span>pay</span><li><span>leave</span></ul>", ["You can:", "pay", "leave"]),
        ("<details><summary>Fees</summary>Fees are final.</details>", ["Fees", "Fees are final."]),
        (
            '<div id="cookies"><button aria-expanded=false>Cookies</button><p hidden>We set them.</p></div>',
            ["Cookies", "We set them."],
        ),
        (TERMS + '<div role="tabpanel" style="display:none">We may end it.</div>', [*READ, "We may end it."]),
        (
            TERMS + '<section id="cookies"><p>We track you.</p><button>Settings</button></section>',
            [*READ, "We track you.", "Settings"],
        ),
        (f"<article>{TERMS}<footer>Irish law applies.</footer></article>", [*READ, "Irish law applies."]),
        (f"<nav>{LINKS}{TERMS}", ["Home", "Shop", *READ]),
        (f"<html><body>{TERMS}</body></html><p>We may end it.</p>", [*READ, "We may end it."]),
        ('<ol start="4"><li>Pay<li value="9">Stay<li>Leave</ol>', ["4. Pay", "9. Stay", "10. Leave"]),
        (
            '<ol type="a"><li>Pay<ol type="I" start="4"><li>Now</ol><li>Go</ol>',
            ["a. Pay", "IV. Now", "b. Go"],
        ),
        ('<ol reversed style="list-style: lower-roman"><li>Pay<li>Go</ol>', ["ii. Pay", "i. Go"]),
        ("<ol><li>2.1 Fees are final.</ol>", ["2.1 Fees are final."]),
        ("<ol><li>Pay<ul><li>now</ul>in full<li>Go</ol>", ["1. Pay", "now", "in full", "2. Go"]),
        ("<table><tr><td>Late fee<td>5 €<tr><td>2.1<td>We may.</table>", ["Late fee | 5 €", "2.1 We may."]),
        ("<p>Fees are final.<br>We are not<br>liable.</p>", ["Fees are final.", "We are not liable."]),
        ("<p>We are un<b>able</b> to re&shy;fund&nbsp;30<sup>1</sup>.</p>", ["We are unable to refund 30¹."]),
        ("<p>We <del>never</del> <ins>may</ins> refund.</p>", ["We may refund."]),
        ("<textarea>Fees are final.\n\nWe may end it.</textarea>", ["Fees are final.", "We may end it."]),
        ("<p>We use JavaScript to track you.</p>", ["We use JavaScript to track you."]),
        ("<h1>Use</h1><p>No robot may activate accounts.</p>", ["Use", "No robot may activate accounts."]),
        ('<html><head><script src="a.js"/></head><p>Fees are final.</p></html>', ["Fees are final."]),
        ("<p>Fees are final.</p><script>count()</script>", ["Fees are final."]),
        ("<div>" * 2000 + "Fees are final.", ["Fees are final."]),
        (
            "<div>We may change these terms whenever we wish and</div><div>we need not tell you that we have "
            "done so, nor</div><div>give a reason.</div>",
            [
                "We may change these terms whenever we wish and we need not tell you that we have done so, "
                "nor give a reason."
            ],
        ),
    ],
    ids=lambda value: str(value)[:40],
)
def test_text_is_read(page: str, expected: list[str]) -> None:
    assert read_texts(page) == expected


@pytest.mark.parametrize(
    "site",
    [
        f"<nav>{LINKS}</nav>",
        f'<div class="mainMenu">{LINKS}</div>',
        f"<footer>{LINKS}<p>Made in Graz. All rights reserved.</p></footer>",
        '<div id="footer"><p>Made in Graz. All rights reserved.</p></div>',
        '<div id="cookie-notice"><p>We like cookies.</p><button>Fine</button></div>',
        '<div role="dialog"><p>Join our newsletter!</p></div>',
        "<script>say('We sell it.')</script><style>p {}</style><noscript>Enable JavaScript.</noscript>",
    ],
)
def test_boilerplate_is_dropped(site: str) -> None:
    assert read_texts(site + TERMS) == read_texts(TERMS + site) == READ


def test_long_terms_in_dialogs_are_read() -> None:
    dialog = f"<dialog>{'<p>We may change prices at any time.</p>' * 60}<button>Close</button></dialog>"
    assert read_texts(dialog * 3).count("We may change prices at any time.") == 180


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        ("<h1>Checking your browser</h1><p>Enable JavaScript.</p>", "JavaScript"),
        ("<h1>Hetkinen</h1><p>Ota JavaScript käyttöön jatkaaksesi.</p>", "JavaScript"),
        ('<h1>Chwileczkę</h1><p>To potrwa moment.</p><div class="g-recaptcha"></div>', "bots"),
        ("<p>Ihr Browser wird geprüft. Das dauert nicht lange.</p><script>go()</script>", "bots"),
        (f'<nav>{LINKS}</nav><div id="x">Lädt...</div><script src="a.js"></script>', "JavaScript"),
        ('<p>Shoes for all.</p><div id="root"></div><script src="a.js"></script>', "JavaScript"),
        ("<title>403 Forbidden</title><p>You may not see this page.</p>", "error"),
        ('<meta http-equiv="Refresh" content="0; url=/b"><p>One moment.</p>', "redirects"),
        ('<form><p>Please sign in.</p><input type="password"></form>', "login"),
        ('<h1>Terms</h1><iframe src="terms.pdf"></iframe>', "embeds"),
        ('<frameset><frame src="a.html"></frameset>', "embeds"),
        (f"<nav>{LINKS}</nav>", "no text"),
    ],
)
def test_error_names_the_cause_of_missing_text(page: str, cause: str) -> None:
    with pytest.raises(NoTextError, match=cause):
        read_texts(page)


@pytest.mark.parametrize(
    ("declared", "saved", "text"),
    [
        ("iso-8859-2", "iso-8859-2", "Opłaty są ostateczne."),
        ("iso-8859-15", "iso-8859-15", "It costs 5 €."),
        ("iso-8859-1", "cp1252", "It’s 5 €."),
        ("iso-8859-1", "utf-8", "Wir ändern die Gebühr."),
        ("utf-8", "cp1252", "Wir ändern die Gebühr."),
        ("utf-8", "utf-16", "Wir ändern die Gebühr."),
    ],
)
def test_charsets(declared: str, saved: str, text: str) -> None:
    data = f'<meta charset="{declared}"><p>{text}</p>'.encode(saved)
    assert html.parse_html(decode_text(data)).blocks == [Block(text)]


def test_kinds_and_depths() -> None:
    assert markdown.parse_markdown("1. ## Fees\n\n   Pay:\n   - now\n\nDone.").blocks == [
        Block("1. Fees", "heading", 2),
        Block("Pay:", depth=1),
        Block("now", "item", 2),
        Block("Done."),
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("3. Pay\n5. Stay\n\nOr:\n\n1) Go\n1) Run", ["3. Pay", "5. Stay", "Or:", "1) Go", "2) Run"]),
        ("---\ntitle: Terms\ntags:\n  - a\n---\n# Terms {#top}\nToday\n{: a='b' }", ["Terms", "Today"]),
        ("---\n\nFees are final.\n\n---\nWe may.", ["Fees are final.", "We may."]),
        ("See [our *fees*](https://example.com/a) ![logo](a.png)<u>now</u>.", ["See our fees now."]),
        ("| Fee | Sum |\n|---|---|\n| Late | 5 € |", ["Fee | Sum", "Late | 5 €"]),
        ("1.1 We may\nend it.\n1.2 You may not.", ["1.1 We may end it.", "1.2 You may not."]),
        ("#\xa0Fees\n-\xa0Pay\xa0now", ["Fees", "Pay now"]),
        ("Pay by\n3. May.", ["Pay by 3. May."]),
        ("Fees are final.\0", ["Fees are final."]),
        ("**Fees**\nFees are final.", ["Fees", "Fees are final."]),
        ("Pay:\n\n    (a) *now*\n\n    (b) later", ["Pay:", "(a) now", "(b) later"]),
        ("Write to <company name> first.", ["Write to <company name> first."]),
        ("Do not post <script> tags.\n\nWe may end it.", ["Do not post <script> tags.", "We may end it."]),
        ("We may end it.[^1]\n\n[^1]: Always.", ["We may end it.[^1]", "[^1]: Always."]),
        ("| Fee |\n|---|\n| Late | 5 € |", ["Fee", "Late | 5 €"]),
    ],
)
def test_markdown(text: str, expected: list[str]) -> None:
    assert [block.text for block in markdown.parse_markdown(text).blocks] == expected


def test_nesting_past_the_limit_is_refused() -> None:
    with pytest.raises(ReadError, match="deep"):
        html.parse_html("<div>" * 100_000)
    with pytest.raises(ReadError, match="deep"):
        markdown.parse_markdown("> " * 200 + "Fees are final.")


CLAUSE = "We may close your account without warning."


@pytest.mark.parametrize(
    "markup",
    [
        'We do <span style="TEXT-DECORATION: red line-through">not</span> refund.',
        "<style>p .old, ::selection {text-decoration-line: line-through}</style>"
        "We do <b class=old>not</b> refund.",
        "<style>@media screen {#a {text-decoration: line-through}} b {text-decoration: none}</style>"
        "We do <b id=a>not</b> refund.",
    ],
)
def test_text_struck_by_css_is_left_out(markup):
    content = html.parse_html(f"<p>{markup}</p>")
    assert content == Content([Block("We do refund.")], ("Struck-through text was left out.",))


@pytest.mark.parametrize(
    "sheet",
    [
        "b {text-decoration: line-through} .a {text-decoration: none}",
        "@media print {b {text-decoration: line-through}}",
        "/* b {text-decoration: line-through} */",
        "b:hover, b::before, b.other, b:not(.a) {text-decoration: line-through}",
    ],
)
def test_rules_that_do_not_apply_strike_nothing(sheet):
    content = html.parse_html(f"<style>{sheet}</style><p>We do <b class=a>not</b> refund.</p>")
    assert content == Content([Block("We do not refund.")])


@pytest.mark.parametrize(
    "markup",
    [
        f'<x-a><template shadowrootmode="open"><p>{CLAUSE}</p><template>Unused.</template></template></x-a>',
        "<x-a><template shadowrootmode=open><p>We may <slot name=a>open</slot> <slot></slot></p></template>"
        "your account without warning.<b slot=a>close</b></x-a>",
        "<x-a><template shadowrootmode=open><style>p {text-decoration: line-through}</style>"
        f"<div>{CLAUSE}</div></template></x-a>",
        f'<iframe srcdoc="&lt;p>{CLAUSE}&lt;/p>"></iframe>',
        f'<div role="dialog"><p>{CLAUSE}</p><button>Close</button></div>',
        f'<dialog id="terms-consent"><p>{CLAUSE}</p><button>Accept</button></dialog>',
        f"<footer>{LINKS}<p>{CLAUSE}</p><p>© 2031 Acme Ltd. All rights reserved.</p></footer>",
    ],
)
def test_clause_is_read_in_any_container(markup):
    content = html.parse_html(TERMS + markup)
    assert ([block.text for block in content.blocks], content.warnings) == ([*READ, CLAUSE], ())


@pytest.mark.parametrize(
    "prompt",
    [
        "<dialog><p>This site uses cookies to count its visitors.</p><button>Fine</button></dialog>",
        "<footer><p>Get our newsletter every single week.</p><input type=email></footer>",
    ],
)
def test_prompts_are_dropped(prompt):
    assert read_texts(TERMS + prompt) == READ


@pytest.mark.parametrize(
    "data",
    [
        {"page": {"html": f"<h2>Fees</h2><p>Fees are final.</p><h2>Closure</h2><p>{CLAUSE}</p><h2>Law</h2>"}},
        {"items": [{"title": "Closure", "body": CLAUSE}, {"title": "Jobs", "body": "Work with us."}]},
    ],
)
def test_an_empty_panel_is_filled_from_embedded_json(data):
    panel = '<h2><button aria-expanded=false aria-controls=a>Closure</button></h2><div id="a" hidden></div>'
    content = html.parse_html(f'{TERMS}{panel}<script type="application/json">{json.dumps(data)}</script>')
    assert ([block.text for block in content.blocks], content.warnings) == ([*READ, "Closure", CLAUSE], ())


@pytest.mark.parametrize(
    ("markup", "cause"),
    [
        (
            "<dl><dt><button aria-expanded=false>Closure</button><dd><dt>Law<dd>Irish law applies.</dl>",
            "Closure",
        ),
        ("<details><summary>Closure</summary><div>Loading…</div></details>", "Closure"),
        (
            "<h2><button aria-expanded=false>Closure</button></h2><h2>Law</h2><p>Irish law applies.</p>",
            "Closure",
        ),
        ('<iframe src="https://videoshop.example/terms"></iframe>', "videoshop.example/terms"),
        ('<h2>More</h2><embed src="part2.pdf">', "part2.pdf"),
        ("<body><div>", "end is missing"),
    ],
)
def test_unread_parts_are_named(markup, cause):
    content = html.parse_html(TERMS + "<p>Fees are final.</p>" + markup)
    assert content.is_incomplete
    assert cause in content.warnings[0]


@pytest.mark.parametrize(
    "markup",
    [
        '<h2>Film</h2><iframe title="Our privacy policy" src="https://youtube.example/embed/1"></iframe>',
        '<iframe src="https://count.example/1" width="1" height="1"></iframe>',
        '<iframe src="https://ads.example/1"></iframe><iframe src="about:blank"></iframe>',
        "<button aria-expanded=false>Share</button>",
        "<nav><details><summary>Menu</summary></details></nav>",
        "<h2><button aria-expanded=false>Law</button></h2><div hidden>Irish law applies.</div>",
    ],
)
def test_widgets_and_filled_panels_give_no_warning(markup):
    assert html.parse_html(TERMS + markup).warnings == ()


@pytest.fixture
def saved_page(tmp_path):
    directory = tmp_path / "saved" / "my page_files"
    directory.mkdir(parents=True)
    (directory / "site.css").write_text(".old {text-decoration: line-through}")
    (directory / "part.html").write_text(
        '<link rel=stylesheet href="site.css"><p>We may <b class=old>never</b> close your account without '
        'warning.</p><iframe src="part.html"></iframe>'
    )
    page = tmp_path / "saved" / "my page.html"
    page.write_text(f'{TERMS}<iframe src="./my%20page_files/part.html?a=1"></iframe>')
    return page


def test_a_saved_frame_is_read_only_from_a_path(saved_page):
    document = read(saved_page)
    assert (document.text.splitlines(), document.is_incomplete) == ([*READ, CLAUSE], False)
    upload = read_bytes(saved_page.read_bytes(), source=str(saved_page))
    assert (upload.text.splitlines(), upload.is_incomplete) == (READ, True)


def test_the_command_and_batches_read_saved_frames(saved_page):
    file = load_input(saved_page)
    assert tasks.read_document(file, None, False, "en") == read(saved_page)
    assert PdfIsolation().read_document(file) == PdfIsolation().read_document(saved_page) == read(saved_page)


@pytest.mark.parametrize(
    "url", ["../other.html", "%2e%2e/other.html", "{path}", "file://{path}", "link.html"]
)
def test_a_frame_outside_the_directory_is_not_read(saved_page, tmp_path, url):
    (other := tmp_path / "other.html").write_text(f"<p>{CLAUSE}</p>")
    (saved_page.parent / "link.html").symlink_to(other)
    saved_page.write_text(f'{TERMS}<iframe src="{url.format(path=other)}"></iframe>')
    document = read(saved_page)
    assert (document.text.splitlines(), document.is_incomplete) == (READ, True)


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        (
            "<style>.a {display: block}</style><p><b class=a>Fees</b><b class=a>Pay now.</b>",
            ["Fees", "Pay now."],
        ),
        ('<p style="display:flex"><span>Late fee</span><span>5 €</span></p>', ["Late fee 5 €"]),
        ('<p>Pay 50<sup><a href="#n">1</a></sup> or 60<sup>2,3</sup> now.', ["Pay 50¹ or 60²,³ now."]),
        ('<p>Pay 50<span style="vertical-align:super">1)</span> now.', ["Pay 50¹) now."]),
        ('<p>Write to <span data-cfemail="016041632f6473">[hidden]</span>.', ["Write to a@b.er."]),
        ('<p><img alt="A beach"></p><p>Refunds: <img alt="none"></p>', ["Refunds: none"]),
        (
            '<table><tr><td>Refund<td><img alt="No"><td><svg aria-label="Yes"></svg>'
            '<td><i class="fa fa-check"></i>',
            ["Refund | No | Yes | ✓"],
        ),
        (
            "<table><tr><td rowspan=2>Bus<td>Day<td rowspan=2>5 €<tr><td>Night",
            ["Bus | Day | 5 €", "Bus | Night | 5 €"],
        ),
        (
            "<table><tr><th>Fee<th>A<th>B<tr><td>Late<td><td>5 €<tr><td>Exit<td colspan=2>9 €",
            ["Fee | A | B", "Late | | 5 €", "Exit | 9 € | 9 €"],
        ),
        ("<table><tr><td>Late<td><p>5 €</p><p>9 € abroad</p>", ["Late | 5 €; 9 € abroad"]),
    ],
    ids=lambda value: str(value)[:40],
)
def test_wording_is_read_as_displayed(page, expected):
    assert read_texts(page) == expected
