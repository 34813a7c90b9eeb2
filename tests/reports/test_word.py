import io
import os
import subprocess
import sys
import zipfile
from dataclasses import asdict, replace

import docx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

import smallprint
from smallprint import ComparedLink, Comparison, Difference, Finding, ReviewedSentence, Unusual, Version
from smallprint.ooxml.elements import W
from smallprint.ooxml.package import STRICT_NAMESPACE
from smallprint.reports.word import comparison_docx, draft, review_docx
from smallprint.taxonomy.provisions import find_provision_ids
from smallprint.taxonomy.reasons import Reason

FINDING = Finding(
    category="ltd",
    level=2,
    score=0.8,
    reasons=(Reason.from_text("It excludes liability."),),
    provision_ids=find_provision_ids("ltd"),
)
TITLE = "Limitation of liability: potentially unfair"
NAMESPACES = f'xmlns:w="{W[1:-1]}" xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"'


def build_docx(body, **parts):
    parts["document"] = f"<w:body>{body}</w:body>"
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, xml in parts.items():
            archive.writestr(f"word/{name}.xml", f"<w:{name} {NAMESPACES}>{xml}</w:{name}>")
    return file.getvalue()


def r(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def p(*content):
    return f"<w:p>{''.join(content)}</w:p>"


def parse_part(data, name="document"):
    return etree.fromstring(zipfile.ZipFile(io.BytesIO(data)).read(f"word/{name}.xml"))


def get_text(element):
    return "".join(text.text or "" for text in element.iter(W + "t", W + "delText"))


def get_highlighted_text(root):
    return "".join(get_text(mark.getparent().getparent()) for mark in root.iter(W + "highlight"))


def read_comments(data):
    """Each comment's words and the text that it is on, in the order of the document."""
    words = {c.get(W + "id"): "\n".join(map(get_text, c)) for c in parse_part(data, "comments")}
    ranges, opened, referred = {}, set(), []
    for element in parse_part(data).iter():
        number = element.get(W + "id")
        if element.tag == W + "commentRangeStart":
            opened.add(number)
            ranges[number] = ""
        elif element.tag == W + "commentRangeEnd":
            opened.remove(number)
        elif element.tag == W + "commentReference":
            assert number not in opened and element.getparent().getparent().tag == W + "p"
            referred.append(number)
        elif element.tag in (W + "t", W + "delText"):
            ranges.update({number: ranges[number] + (element.text or "") for number in opened})
    assert sorted(referred) == sorted(words) == sorted(ranges)
    return [(words[number], text) for number, text in ranges.items()]


def build_sentences(document, flagged=()):
    return tuple(
        ReviewedSentence(
            start=s.start,
            end=s.end,
            clause=s.clause,
            is_heading=s.is_heading,
            text=document.get_text(s),
            unfair=(FINDING,) * (index in flagged),
        )
        for index, s in enumerate(document.sentences)
    )


@pytest.fixture(scope="module")
def review_word_file():
    def review(data, *flagged):
        document = smallprint.read_bytes(data, source="terms.docx", lang="en")
        return smallprint.Review(
            source=document.source,
            language="en",
            coverage="measured",
            kind="terms",
            country=None,
            model="test",
            warnings=(),
            notice="Not legal advice.",
            text=document.text,
            clauses=tuple(smallprint.ReviewedClause(**asdict(clause)) for clause in document.clauses),
            sentences=build_sentences(document, flagged),
        )

    return review


def build_field(kind):
    return f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>'


FIRST, SECOND = r("Read this. "), r("We never pay.")
NUMBERING = (
    '<w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0"><w:start w:val="9"/><w:lvlText w:val="%1."/>'
    '</w:lvl></w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
)
SECOND_SENTENCES = {
    "within one run": p(r("Read this. We never pay. Thank you.")),
    "across runs": p(r("Read this. We ne"), r("ver", "<w:b/>"), r(" pay. Thank you.")),
    "repeated": p(r("We never pay. We never pay. We never pay.")),
    "hyperlink": p("<w:hyperlink>", r("Read this. We never"), "</w:hyperlink>", r(" pay.")),
    "field": p(FIRST, build_field("begin"), build_field("separate"), SECOND, build_field("end")),
    "simple field": p(FIRST, '<w:fldSimple w:instr="REF x">', SECOND, "</w:fldSimple>"),
    "table": f"<w:tbl><w:tr><w:tc>{p(FIRST)}</w:tc><w:tc>{p(SECOND)}</w:tc></w:tr></w:tbl>",
    "content control": f"{p(FIRST)}<w:sdt><w:sdtContent>{p(SECOND)}</w:sdtContent></w:sdt>",
    "insertion": p('<w:ins w:id="1">', r("Read this. We never pay. Thank you."), "</w:ins>"),
    "automatic number": p(FIRST) + p('<w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr>', SECOND),
    "line breaks": p("<w:r><w:t>Read this.</w:t><w:br/><w:t>We never pay.</w:t><w:br/><w:t>Bye.</w:t></w:r>"),
    "other forms": p(r("Cafe\u0301  te\xadrms\u200b apply.\xa0 We never pay.  Thank you.")),
    "hidden twin": p(FIRST, r("We never pay. ", "<w:vanish/>"), SECOND),
}


@pytest.mark.parametrize("body", SECOND_SENTENCES.values(), ids=SECOND_SENTENCES)
def test_a_finding_is_on_its_sentence_alone(body, review_word_file):
    original = build_docx(body, numbering=NUMBERING)
    review = review_word_file(original, 1)
    marked = review_docx(review, original)
    _, (words, on) = read_comments(marked)
    assert words.startswith(f"{TITLE}\nIt excludes liability.\nLegal basis: {FINDING.basis}")
    assert on == get_highlighted_text(parse_part(marked)) == "We never pay."
    assert get_text(parse_part(marked)) == get_text(parse_part(original))
    assert review_word_file(marked, 1) == review


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.data())
def test_any_runs_keep_their_text_and_formatting(review_word_file, data):
    words = st.sampled_from(["We pay. ", "Fees", " ", "e\u0301", "\xad", ". ", "한", "• ", "\uf0b7", "No! "])
    runs = st.builds(r, st.lists(words, max_size=4).map("".join), st.sampled_from(["", "<w:b/>", "<w:i/>"]))
    paragraphs = data.draw(st.lists(st.lists(runs, max_size=4), max_size=3))
    original = build_docx(p(FIRST) + "".join(p(*content) for content in paragraphs))
    review = review_word_file(original, *data.draw(st.sets(st.integers(0, 8))))
    marked = review_docx(review, original)

    def letters(file):
        runs = (run for run in parse_part(file).iter(W + "r") if get_text(run))
        return [
            (c, [x.tag for x in run[0] if x.tag != W + "highlight"]) for run in runs for c in get_text(run)
        ]

    assert letters(marked) == letters(original)
    assert len(read_comments(marked)) == 1 + len(review.flagged)
    assert get_highlighted_text(parse_part(marked)).count("Fees") == sum(
        s.text.count("Fees") for s in review.flagged
    )


NOTE = f'<w:footnote w:id="2">{p(SECOND)}</w:footnote>'
PLAIN = "<w:sdt><w:sdtPr><w:text/></w:sdtPr><w:sdtContent>{}</w:sdtContent></w:sdt>"
ELSEWHERE = {
    "footnote": p(FIRST, '<w:r><w:footnoteReference w:id="2"/></w:r>'),
    "text box": p(FIRST, f"<w:r><w:pict><w:txbxContent>{p(SECOND)}</w:txbxContent></w:pict></w:r>"),
    "plain-text control": p(FIRST) + PLAIN.format(p(SECOND)),
    "formula": p(FIRST) + p("<m:oMath><m:r><m:t>We never pay.</m:t></m:r></m:oMath>"),
}


@pytest.mark.parametrize("location", ELSEWHERE)
def test_a_comment_that_cannot_be_on_its_sentence_quotes_it(location, review_word_file):
    original = build_docx(ELSEWHERE[location], footnotes=NOTE)
    marked = review_docx(review_word_file(original, 1), original)
    assert f'{TITLE}\n"We never pay."' in read_comments(marked)[1][0]
    highlighted_text = get_highlighted_text(parse_part(marked)) + get_highlighted_text(
        parse_part(marked, "footnotes")
    )
    assert highlighted_text == ("" if location == "formula" else "We never pay.")


def test_a_deletion_and_a_highlight_of_the_users_stay(review_word_file):
    deleted = '<w:del w:id="1"><w:r><w:delText>always </w:delText></w:r></w:del>'
    original = build_docx(p(r("We ", '<w:highlight w:val="green"/>'), deleted, r("never pay.")))
    root = parse_part(review_docx(review_word_file(original, 0), original))
    assert [mark.get(W + "val") for mark in root.iter(W + "highlight")] == ["green", "yellow"]
    assert (get_highlighted_text(root), get_text(root)) == ("We never pay.", "We always never pay.")


def test_properties_keep_the_schemas_order_and_identifiers_are_unique(review_word_file):
    properties = '<w:b/><w:sz w:val="20"/><w:u w:val="single"/><w:rPrChange w:id="1"><w:rPr/></w:rPrChange>'
    original = build_docx(p(r("Read this. We never pay. Thank you.", properties)))
    root = parse_part(review_docx(review_word_file(original, 1), original))
    order = [element.tag.removeprefix(W) for element in root.find(f".//{W}highlight").getparent()]
    assert order == ["b", "sz", "highlight", "u", "rPrChange"]
    ids = [element.get(W + "id") for element in root.iter(W + "rPrChange", W + "commentReference")]
    assert len(set(ids)) == len(ids) == 5


@pytest.fixture
def commented_docx():
    document = docx.Document()
    document.add_comment(document.add_paragraph("Read this. We never pay.").runs, "Mine.", author="Counsel")
    document.save(file := io.BytesIO())
    return file.getvalue()


def test_the_users_comments_and_other_parts_are_kept(commented_docx, review_word_file):
    marked = review_docx(review_word_file(commented_docx, 1), commented_docx)
    assert ("Mine.", "Read this. We never pay.") in read_comments(marked)
    assert [c.author for c in docx.Document(io.BytesIO(marked)).comments] == ["Counsel", *["smallprint"] * 2]
    before, after = (zipfile.ZipFile(io.BytesIO(data)) for data in (commented_docx, marked))
    changed = {name for name in after.namelist() if before.read(name) != after.read(name)}
    assert changed <= {"word/document.xml", "word/comments.xml", "[Content_Types].xml"}


def test_a_template_becomes_a_document(commented_docx, review_word_file):
    source = zipfile.ZipFile(io.BytesIO(commented_docx))
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name in source.namelist():
            archive.writestr(name, source.read(name).replace(b"document.main+xml", b"template.main+xml"))
    marked = review_docx(review_word_file(file.getvalue(), 1), file.getvalue())
    assert docx.Document(io.BytesIO(marked)).paragraphs[0].text == "Read this. We never pay."


def test_a_strict_file_stays_strict(review_word_file):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        xml = f'<w:document xmlns:w="{STRICT_NAMESPACE.decode()}" w:conformance="strict">'
        xml += f"<w:body>{p(SECOND)}</w:body>"
        archive.writestr("word/document.xml", xml + "</w:document>")
    marked = review_docx(review_word_file(file.getvalue(), 0), file.getvalue())
    assert {etree.QName(parse_part(marked, name)).namespace for name in ("document", "comments")} == {
        STRICT_NAMESPACE.decode()
    }


def test_another_file_or_a_huge_one_is_refused(review_word_file, monkeypatch):
    review = review_word_file(build_docx(p(SECOND)), 0)
    with pytest.raises(smallprint.SmallprintError, match="not the one that was reviewed"):
        review_docx(review, build_docx(p(FIRST)))
    monkeypatch.setattr(draft, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(smallprint.ReadError, match="unpacks to more"):
        review_docx(review, build_docx(p(SECOND)))


@pytest.mark.parametrize("original", [None, b"%PDF-1.7\n"])
def test_other_formats_get_a_new_document(sample_review, original):
    marked = review_docx(replace(sample_review, warnings=("Page 3 is a scan.",)), original)
    assert [paragraph.text for paragraph in docx.Document(io.BytesIO(marked)).paragraphs][:-1] == (
        sample_review.text.splitlines()
    )
    (summary, _), *findings = read_comments(marked)
    for words in ("2 of 7 sentences flagged", "Page 3 is a scan.", sample_review.notice):
        assert words in summary
    assert [on for _, on in findings] == [*["We may change or end the service."] * 2, "(b) our own fraud."]
    assert "Your statutory rights remain." in findings[-1][0]


def test_unusual_sentences_are_marked_and_forbidden_characters_replaced(make_review):
    unusual = Unusual(score=0.9, flagged=True, reasons=(Reason.from_text("Odd\x00\ufffe."),))
    review = make_review({"lines": [{"text": "A\x00 goat\x0b\uffff<&>\tis due."}]})
    sentences = (replace(review.sentences[0], unusual=unusual),)
    marked = review_docx(replace(review, sentences=sentences, source="\udcff\x1b.txt"))
    assert docx.Document(io.BytesIO(marked)).paragraphs[0].text == "A\ufffd goat \ufffd<&>\tis due."
    assert read_comments(marked)[1][0] == "Unusual\nOdd\ufffd\ufffd."
    assert {mark.get(W + "val") for mark in parse_part(marked).iter(W + "highlight")} == {"cyan"}


def build_comparison(a, b, links, differences=(), mode="dates"):
    documents = (smallprint.read_text(text, source="terms.txt", lang="en", lines=True) for text in (a, b))
    old, new = (
        Version(
            source=document.source,
            language="en",
            coverage="measured",
            country=None,
            warnings=(),
            text=document.text,
            clauses=document.clauses,
            sentences=build_sentences(document),
            judged=frozenset(),
        )
        for document in documents
    )
    return Comparison(
        mode=mode,
        verdict="changed",
        a=old,
        b=new,
        links=tuple(links(len(old.sentences), len(new.sentences))),
        differences=tuple(differences),
        correspondence=1.0,
        model=None,
        notice="Not legal advice.",
    )


def resolve_revisions(data, *, without):
    """The text after accepting all changes (without `del`), or rejecting them (without `ins`)."""
    text = ""
    for paragraph in parse_part(data).iter(W + "p"):
        included = (element for element in paragraph if element.tag != W + without)
        text += "".join(e.text or "\t" for k in included for e in k.iter(W + "t", W + "delText", W + "tab"))
        text += "\n" * (paragraph.find(f"{W}pPr/{W}rPr/{W}{without}") is None)
    return text.removesuffix("\n")


def build_diagonal_links(a, b):
    return [ComparedLink(a=(i,), b=(i,), status="changed") for i in range(min(a, b))]


TOKENS = st.sampled_from(["We", "pay", "not", " ", " ", "\t", ",", ".", "'", "’", "14", "\n", "1. ", "PAY"])
TEXTS = st.lists(TOKENS, max_size=25).map("".join).flatmap(lambda t: st.sampled_from([t + "Go", "Go" + t]))


@settings(max_examples=150, deadline=None, derandomize=True)
@given(TEXTS, TEXTS, st.randoms(use_true_random=False))
def test_rejecting_all_gives_a_and_accepting_all_gives_b(a, b, random):
    def links(old, new):
        for j in range(new):
            i = random.choice([min(j, old - 1), random.randrange(old)])
            a_indices = tuple(range(i, min(i + random.randrange(3), old)))
            yield ComparedLink(a=a_indices, b=(j,), status="changed", moved=random.random() < 0.2)

    result = build_comparison(a, b, links, [Difference(kind="number", summary="Changed.", links=(0,))])
    data = comparison_docx(result)
    assert resolve_revisions(data, without="ins") == result.a.text
    assert resolve_revisions(data, without="del") == result.b.text
    assert any("Changed." in words for words, _ in read_comments(data))
    assert all(text.getparent().getparent().tag == W + "del" for text in parse_part(data).iter(W + "delText"))


@pytest.mark.parametrize(
    ("a", "b", "changes"),
    [
        ("Cancel within 14 days.", "Cancel within 30 days.", ["del 14", "ins 30"]),
        ("We will refund you.", "We will not refund you!", ["ins not ", "del .", "ins !"]),
        ("It's our usual fee.", "It’s our usual fee.", ["del It's", "ins It’s"]),
        ("The same.", "The same.", []),
    ],
)
def test_only_what_changed_is_tracked(a, b, changes):
    root = parse_part(comparison_docx(build_comparison(a, b, build_diagonal_links)))
    assert [f"{e.tag.removeprefix(W)} {get_text(e)}" for e in root.iter(W + "del", W + "ins")] == changes


def test_comments_anchor_to_added_removed_and_moved_text():
    links = [
        ComparedLink(a=(0,), b=(), status="removed"),
        ComparedLink(a=(2,), b=(0,), status="same"),
        ComparedLink(a=(), b=(1,), status="added"),
        ComparedLink(a=(1,), b=(2,), status="moved", moved=True),
    ]
    differences = [
        Difference(kind="appeared", summary="New.", links=(2,), findings=(FINDING,), side="b"),
        Difference(kind="safeguard_went", summary="Gone.", links=(0,), side="a"),
    ]
    a, b = "You may sue.\nPost is extra.\nWe ship.", "We ship.\nWe never pay.\nPost is extra."
    (summary, _), *rest = read_comments(
        comparison_docx(build_comparison(a, b, lambda *_: links, differences))
    )
    assert "Not legal advice." in summary
    assert [(words.split("\n")[0], on) for words, on in rest] == [
        ("Fair clause went", "You may sue."),
        ("Unfair clause appeared", "We never pay."),
        ("Moved", "Post is extra."),
    ]


def test_a_move_does_not_hide_a_rewording():
    link = ComparedLink(a=(0,), b=(0,), status="changed", moved=True, a_marks=((7, 9),), b_marks=((7, 9),))
    data = comparison_docx(build_comparison("Within 14 days.", "Within 30 days.", lambda *_: [link]))
    assert read_comments(data)[1][0].endswith("Only in A: 14\nOnly in B: 30")


def test_two_languages_are_laid_out_side_by_side():
    link = ComparedLink(a=(0,), b=(0,), status="changed", a_marks=((7, 9),), b_marks=((7, 9),))
    differs = Difference(kind="number", summary="14 against 30.", links=(0,))
    data = comparison_docx(
        build_comparison("Within 14 days.", "Binnen 30 Tagen.", lambda *_: [link], [differs], "languages")
    )
    row = docx.Document(io.BytesIO(data)).tables[0].rows[1]
    assert [cell.text for cell in row.cells] == ["Within 14 days.", "Binnen 30 Tagen."]
    assert get_highlighted_text(parse_part(data)) == "1430"
    assert read_comments(data)[1] == ("Figure differs\n14 against 30.", "Binnen 30 Tagen.")


def run_command(*arguments, stdout=subprocess.PIPE):
    call = [sys.executable, "-m", "smallprint", *map(str, arguments)]
    return subprocess.run(call, stdout=stdout, stderr=subprocess.PIPE, check=False)


def test_the_command_writes_bytes_to_a_pipe(tmp_path):
    (file := tmp_path / "terms.txt").write_text("We deliver within three days.")
    done = run_command("compare", file, file, "--format", "docx")
    assert resolve_revisions(done.stdout, without="del") == "We deliver within three days."


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="Needs a pseudo-terminal")
@pytest.mark.parametrize("call", [("review", "--example"), ("compare", "a.txt", "b.txt")])
def test_the_command_writes_no_bytes_to_a_terminal(call):
    ends = os.openpty()
    done = run_command(*call, "--format", "docx", stdout=ends[1])
    for end in ends:
        os.close(end)
    assert (done.returncode, b"add -o" in done.stderr) == (2, True)
