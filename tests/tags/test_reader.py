import io
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smallprint import NoTextError, ReadError
from smallprint.tags import formats as inline
from smallprint.tags import read_tagged
from smallprint.tags.texts import read_untagged


@pytest.fixture
def write_file(tmp_path):
    def write_file(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write_file


def join_tags(tagged):
    return [" ".join(names) for names in tagged.tags]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Hello there. <ch2>We may change.</ch2> You pay.", ["", "ch2", ""]),
        ("<use2><pinc2>You agree.</pinc2></use2>", ["use2 pinc2"]),
        ("<x><y>You agree.</x></y>", ["x y"]),
        ("<x>We sell. <y>You pay.</x> We win.</y> You go.", ["x", "x y", "y", ""]),
        ("<x>We sell. <x>You pay.</x> We win.</x> You go.", ["x", "x", "x", ""]),
        ("<Data_Use>We sell.\r\n\r\nYou pay.</Data_Use>\r\n\r\nYou go.", ["Data_Use", "Data_Use", ""]),
        ("<delivery:costs>You pay.</delivery:costs> <ż1>We win.</ż1>", ["delivery:costs", "ż1"]),
        ("We sell<x> and you pay</x>. You go.", ["x", ""]),
        ('<x>We sell. "</x>You go," we say.', ["x", ""]),
        ("<x>If 1 < 2 & 3 > 2, see <https://example.com/a> or <me@example.com>.</x>", ["x"]),
        ("<x>Use <a> or <br> on <example.com>, and sign <your name>.</x>", ["x"]),
        ("<a>We arbitrate.</a> You go.", ["a", ""]),
    ],
)
def test_inline_tags(write_file, text, expected):
    assert join_tags(read_tagged(write_file("terms.xml", text), lang="en")) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Hello.\n\n<ch2>We change.\n<ch2>Again.</ch2>", "Line 3: <ch2> is never closed"),
        ("Hello.\r\nWe change.</ch2>", "Line 2: </ch2> closes a tag that is not open"),
        ("Hello.\r<ch2>We change.</ch3>", "Line 2: <ch2> is never closed"),
        ("<x>" * 101 + "Deep." + "</x>" * 101, "limit of 100"),
    ],
)
def test_errors_name_file_and_line(write_file, text, message):
    with pytest.raises(ReadError, match=f"terms.xml: .*{message}"):
        read_tagged(write_file("terms.xml", text))


@pytest.mark.parametrize("text", ["<x></x>", ""])
def test_file_without_words_raises(write_file, text):
    with pytest.raises(NoTextError, match=r"terms\.xml"):
        read_tagged(write_file("terms.xml", text))


@pytest.mark.parametrize(
    ("text", "warning"), [("<x></x>", "<x> covers no words"), ("<a>", "<a> is never closed")]
)
def test_ambiguous_tag_gives_warning(write_file, text, warning):
    (actual,) = read_tagged(write_file("terms.xml", f"We sell.\n\n{text}You pay.")).document.warnings
    assert actual.startswith(f"Line 3: {warning}")


def test_a_tag_on_part_of_a_sentence_keeps_its_words(write_file):
    tagged = read_tagged(write_file("terms.xml", "<y>We host your files, and <x>may delete\nthem</x>.</y>"))
    assert tagged.parts == {(0, "x"): "may delete them"}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "See [the **fees**](https://example.com/You/pay).\n\n- <x>You <b>pay</b>.</x>\n- We win.\n"),
        ("a.html", '<html><p class="c">See the fees. <x>You <b>pay</b>.</x></p><p>We win.<br></p></html>'),
        ("a.txt", "<!-- saved -->\n<html><p>See the fees. <x>You pay.</x> We win.</p></html>"),
        ("a.html", "<html><p>See the fees. &lt;x&gt;You pay.&lt;/x&gt; We win.</p></html>"),
    ],
)
def test_tags_among_markup(write_file, name, text):
    assert join_tags(read_tagged(write_file(name, text), lang="en")) == ["", "x", ""]


def test_tags_typed_into_a_word_file(write_file):
    document, saved = pytest.importorskip("docx").Document(), io.BytesIO()
    document.add_paragraph("See the fees. <x>You pay.</x> We win.")
    document.save(saved)
    assert join_tags(read_tagged(write_file("a.docx", saved.getvalue()), lang="en")) == ["", "x", ""]


@pytest.mark.parametrize(
    ("text", "tags", "expected"),
    [
        ("We sell. Really.\nYou pay.\nWe win.\n", "\nch2 ter2 \n\n", ["", "ch2 ter2", ""]),
        ("We sell.\r\nYou pay.", "\ufeffx,y\r\nz", ["x y", "z"]),
        ("We sell.\n\nYou pay.\n", "\n\nx\n", ["", "x"]),
        ("We sell.\n\nYou pay.\n", "\nx\n", ["", "x"]),
        ("We sell. You pay.\n", "\nx\n", ["", "x"]),
        ("We sell.\nYou pay.", "x\n", ["x", ""]),
    ],
)
def test_line_files(write_file, text, tags, expected):
    assert (
        join_tags(read_tagged(write_file("a.txt", text), tags=write_file("a.tags", tags), lang="en"))
        == expected
    )


@pytest.mark.parametrize(
    ("tags", "message"),
    [
        ("", "a.tags: The file is empty"),
        ("x\n", "has 1 lines, but .* has 3"),
        ("x\n\n\n\n", "has 4 lines, but .* has 3"),
        ("\nx\n\n", "Line 2 has tags, but that line of .* is blank"),
        ("\n\n<x>\n", 'Line 3: "<x>" is not a tag'),
    ],
)
def test_mismatched_line_file_raises(write_file, tags, message):
    with pytest.raises(ReadError, match=message):
        read_tagged(
            write_file("a.txt", "We sell.\n\nYou pay.\n"), tags=write_file("a.tags", tags), lines=True
        )


def test_tags_go_outside_emphasis_and_links_but_inside_list_markers(write_file):
    text = read_untagged(
        write_file("a.md", "# Fees\n\n1. **We** sell.\n2. See [fees](https://example.com/a_(b))\n")
    )
    assert inline.insert_tags(text.text, [(*span, ["x"]) for span in text.spans]) == (
        "# <x>Fees</x>\n\n1. <x>**We** sell.</x>\n2. <x>See [fees](https://example.com/a_(b))</x>\n"
    )


WORDS = st.sampled_from([
    "We", "sell", "pay.", "Gebu\u0308hr", "Ver\xadtrag", "opłata!", "1.", "(a)", "-", "<", "&", "&amp;", "😀",
    "**bold**", "[fees](https://example.com/pay)", "<https://example.com>", "#", "Kün-", "条款。", "|",
])  # fmt: skip
WHITESPACE = st.sampled_from(
    [" ", " ", " ", "  ", "\t", "\xa0", "\n", "\r\n", "\r", "\n\n", " \r\n\r\n", "\n\f"]
)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(
    st.sampled_from(["", "\ufeff"]),
    st.lists(st.tuples(WHITESPACE, WORDS), max_size=30),
    st.sampled_from(["a.txt", "a.md"]),
    st.booleans(),
    st.randoms(),
)
def test_tags_round_trip(tmp_path_factory, bom, tokens, name, lines, random):
    original = bom + "Terms für you." + "".join(space + word for space, word in tokens)
    path = tmp_path_factory.getbasetemp() / name
    path.write_bytes(original.encode())
    text = read_untagged(path, lang="en", lines=lines)
    tags = [
        tuple(random.sample(["t1", "t2"], random.randrange(3) * (end > start))) for start, end in text.spans
    ]
    tagged = inline.insert_tags(
        text.text, [(*span, names) for span, names in zip(text.spans, tags, strict=True)]
    )
    assert re.sub(r"</?t\d>", "", tagged) == original
    path.write_bytes(tagged.encode())
    assert list(read_tagged(path, lang="en", lines=lines).tags) == tags
