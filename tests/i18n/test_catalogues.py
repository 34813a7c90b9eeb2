import html
import io
import json
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from string import Formatter
from threading import Barrier

import pytest
from babel.messages.pofile import read_po
from click.testing import CliRunner
from jinja2 import Environment

import smallprint
from smallprint.cli import app
from smallprint.i18n import (
    _,
    extraction,
    format_number,
    get_active_language,
    get_machine_translation_note,
    list_report_languages,
    negotiate_language,
    report_language,
    templates,
)
from smallprint.i18n.catalogue import load_catalogue
from smallprint.i18n.scripts import build_prelude
from smallprint.pipeline.topic_filter import filter_by_topics
from smallprint.reports import Format, registry, write
from smallprint.reports import messages as review_messages
from smallprint.reports.failures import translate_read_error
from smallprint.reports.projection import iter_projection_messages

TRANSLATED = list_report_languages()[1:]
# Words that German does not share. Codes, options and the documents below have none of them.
ENGLISH = re.compile(
    r"\b(the|and|of|is|not|no|to|with|by|or|for|only|all|clauses?|sentences?|unfair|unusual|score|page|"
    r"files?|flagged|warning|next|previous|level|category|changed|removed|added|moved|german|english)\b",
    re.IGNORECASE,
)
OLD = """\
# Nutzungsbedingungen

1. Sie können die Ware binnen 14 Tagen zurückgeben.

2. Wir haften für Vorsatz und grobe Fahrlässigkeit unbeschränkt.

3. Der Versand kostet nichts. Die Preise enthalten die Umsatzsteuer.
"""
NEW = f"""{OLD.replace("14", "7")}
4. Wir können diese Bedingungen jederzeit ohne Angabe von Gründen und ohne Mitteilung ändern.

5. Wir dürfen Ihr Konto jederzeit nach eigenem Ermessen ohne Vorankündigung sperren oder löschen.
"""
ITALIAN = "1. Può restituire la merce entro 30 giorni.\n\n3. La spedizione è gratuita. L'IVA è inclusa.\n"


@pytest.fixture(scope="module")
def template():
    return extraction.extract_messages()


def list_forms(text):
    return [text] if isinstance(text, str) else list(text)


def find_placeholders(text):
    return {(name, spec) for _text, name, spec, _conversion in Formatter().parse(text) if name is not None}


def find_markup(text):
    """A message goes into a page as it is, and may stand in an attribute."""
    return sorted(re.findall(r'<[^<>]*>|[<>&"]', text))


def get_visible_text(page):
    """What a person sees or hears of an HTML page."""
    page = re.sub(r"<(style|script)>.*?</\1>", "", page, flags=re.S)
    labels = re.findall(r'(?:aria-label|data-label|data-unprinted|title)="([^"]*)"', page)
    return html.unescape(" ".join([re.sub(r"<[^>]*>", " ", page), *labels]))


def render_report(format, *results):
    stream = io.StringIO()
    if isinstance(results[0], smallprint.Comparison):
        registry.write_report(results[0], Format(format), stream)
    else:
        write(results, Format(format), stream, several=len(results) > 1)
    return stream.getvalue()


@pytest.mark.parametrize("language", TRANSLATED)
def test_every_marked_message_is_translated(language, template):
    assert extraction.list_untranslated(load_catalogue(language), template) == []


@pytest.mark.parametrize("language", ["de", "fr", "it", "pl"])
def test_a_catalogue_says_that_a_model_translated_it(language):
    assert "Model-translated" in load_catalogue(language).header_comment


@pytest.mark.parametrize("language", TRANSLATED)
def test_placeholders_markup_and_plural_forms_agree(language):
    messages = load_catalogue(language)
    for message in (m for m in messages if m.id and any(list_forms(m.string))):
        sources, translations = list_forms(message.id), list_forms(message.string)
        assert len(translations) == (messages.num_plurals if message.pluralizable else 1), message.id
        for index, translation in enumerate(translations):
            # The first form may say "one" in words, as the English may.
            needed = find_placeholders(sources[min(index, len(sources) - 1)])
            assert needed <= find_placeholders(translation) <= find_placeholders(sources[-1]), translation
            assert find_markup(translation) in (
                find_markup(sources[-1]),
                find_markup(sources[-1].replace('"', "")),
            ), translation


@pytest.mark.parametrize(
    ("header", "language"),
    [
        (None, "en"),
        ("de-CH", "de"),
        ("nl-BE,nl;q=0.9,FR;q=0.8,en;q=0.7", "fr"),
        ("en;q=0.2, pl ; q=0.9", "pl"),
        ("it,de", "it"),
        ("de;q=0", "en"),
        ("es,*;q=0.5,de;q=0.1", "en"),
        ("de;q=high,;;,../it", "en"),
    ],
)
def test_the_browsers_language_is_negotiated(header, language):
    assert negotiate_language(header) == language


@pytest.mark.parametrize(
    ("language", "count", "text"),
    [
        ("en", 1, "1 file"),
        ("en", 12000, "12,000 files"),
        ("de", 12000, "12.000 Dateien"),
        ("fr", 0, "0 fichier"),
        ("pl", 1, "1 plik"),
        ("pl", 22, "22 pliki"),
        ("pl", 12, "12 plików"),
        ("pl", 12005, "12\xa0005 plików"),
    ],
)
def test_counts(language, count, text):
    with report_language(language):
        assert review_messages.format_file_count(count) == text


def test_decimals_and_per_cent():
    with report_language("DE_at"):
        assert (format_number(0.5, ".2f"), format_number(0.5, ".0%")) == ("0,50", "50\xa0%")


def test_each_thread_has_its_own_language():
    together = Barrier(len(TRANSLATED))

    def name(language):
        with report_language(language):
            together.wait(timeout=10)
            return review_messages.get_category_name("a")

    with ThreadPoolExecutor(len(TRANSLATED)) as pool:
        names = dict(zip(TRANSLATED, pool.map(name, TRANSLATED), strict=True))
    assert (names["de"], names["pl"], get_active_language()) == ("Schiedsverfahren", "Arbitraż", "en")


def test_english_loads_no_catalogue():
    code = "import sys, smallprint.reports.html as h; h.messages.format_file_count(2); "
    code += "sys.exit('babel' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_value_is_text_and_never_a_placeholder():
    environment = Environment(autoescape=True)
    templates.install_translations(environment)
    page = environment.from_string('{{ _("<b>{a}</b> {b}", a=value, b=1) }}')
    assert page.render(value="<i>{b}") == "<b>&lt;i&gt;{b}</b> 1"
    assert _("{a} {b}", a="{b}", b=1) == "{b} 1"


@pytest.mark.parametrize("format", ["text", "csv", "html"])
def test_a_german_review_holds_no_english(format, shop_review):
    with report_language("de"):
        review = smallprint.review(
            smallprint.read_text(NEW + "\ufffd", source="agb.md"), country="AT", top=2, map=True
        )
        odd = smallprint.Unusual(score=0.9, flagged=True, words=((0, 7),))
        sentences = (replace(s, unusual=odd) if s.level else s for s in review.sentences)
        review = replace(review, sentences=tuple(sentences))
        failure = smallprint.Failure(
            source="leer.pdf", error=str(smallprint.NoTextError("the input is empty."))
        )
        report = render_report(
            format, review, filter_by_topics(review, ("liability", "termination")), failure
        )
        note = get_machine_translation_note()
    assert review.flagged and review.warnings
    assert note in report and "Klauselrichtlinie 93/13/EWG" in report
    if format == "csv":
        columns, report = report.split("\n", 1)
        assert columns == render_report("csv", shop_review).split("\n")[0]
    if format == "html":
        assert '<html lang="de">' in report
        report = get_visible_text(report)
    assert ENGLISH.findall(report) == []


@pytest.mark.parametrize("format", ["text", "html"])
@pytest.mark.parametrize("other", [OLD, NEW, ITALIAN], ids=["unchanged", "dates", "languages"])
def test_a_german_comparison_holds_no_english(format, other):
    with report_language("de"):
        a, b = (smallprint.read_text(text, source="agb.md") for text in (OLD, other))
        report = render_report(format, smallprint.compare(a, b))
        assert get_machine_translation_note() in report
    assert ENGLISH.findall(get_visible_text(report) if format == "html" else report) == []


def test_a_german_projection_holds_no_english(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tagged = re.sub("Wir haften.*", r"<ltd1>\g<0></ltd1>", OLD)
    (tmp_path / "de.xml").write_text(tagged, encoding="utf-8")
    with report_language("de"):
        messages = list(iter_projection_messages(smallprint.project("de.xml", smallprint.read_text(ITALIAN))))
        assert get_machine_translation_note() in messages
    assert ENGLISH.findall(" ".join(messages)) == []


def test_the_option_changes_words_and_no_codes(tmp_path):
    path = tmp_path / "agb.md"
    path.write_text(NEW, encoding="utf-8")

    def run(*options):
        return CliRunner().invoke(app, ["review", str(path), "--format", "json", *options])

    english, polish = (json.loads(run(*options).stdout) for options in ((), ("--report-lang", "PL")))
    assert english != polish
    for review in (english, polish):
        del review["notice"], review["warnings"]
        for sentence in review["sentences"]:
            del sentence["unusual"]["reason"]
            for finding in sentence["unfair"]:
                del finding["reason"], finding["basis"]
    assert english == polish
    refused = run("--report-lang", "xx")
    assert refused.exit_code == 2 and "Choose from: en, de" in refused.stderr


def test_an_error_stays_english_but_for_the_report(tmp_path):
    with report_language("fr"):
        with pytest.raises(smallprint.ReadError, match="There is no such file") as raised:
            smallprint.read(tmp_path / "missing.txt")
        assert translate_read_error(str(raised.value)) == "Ce fichier n’existe pas."
        assert translate_read_error("Disk {full}.") == "Disk {full}."


def test_scripts_translate_and_count(browser):
    call = 'ngettext("{count} unusual", "{count} unusual", n)'
    script = f'[_("{{number}} of {{total}}", {{number: 1, total: 12000}}), ...[1, 5].map((n) => {call})]'
    with report_language("pl"), browser.new_page() as page:
        assert page.evaluate(build_prelude(script) + script) == [
            "1 z 12\xa0000",
            "1 nietypowe",
            "5 nietypowych",
        ]


def test_updating_keeps_translations_and_starts_a_language(tmp_path, monkeypatch):
    shutil.copy(extraction.CATALOGUE_DIRECTORY / "de.po", tmp_path)
    (tmp_path / "a.py").write_text(
        '_("Category"); _(TABLE["key"]); ngettext("a cat", "{count} cats", len(x))'
    )
    (tmp_path / "b.html").write_text('{{ pgettext("verb", "File") }}')
    (tmp_path / "c.js").write_text('show(`${_("Level")}`);')
    monkeypatch.setattr(extraction, "CATALOGUE_DIRECTORY", tmp_path)
    monkeypatch.setattr(extraction, "PACKAGE_DIRECTORY", tmp_path)
    for language in ("de", "cs"):
        extraction.update_catalogue(language, extraction.extract_messages())
    german, czech = (read_po(io.BytesIO((tmp_path / f"{code}.po").read_bytes())) for code in ("de", "cs"))
    assert {m.id: m.string for m in german if m.id} == {
        "Category": "Kategorie",
        ("a cat", "{count} cats"): ("", ""),
        "File": "",
        "Level": "Stufe",
    }
    assert len(czech) == 4 and czech.num_plurals > 2
