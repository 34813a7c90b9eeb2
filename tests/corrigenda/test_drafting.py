import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st

from smallprint.cli import app
from smallprint.corrigenda import apply, draft, parse_text, read_act
from smallprint.corrigenda.acts import read_act_text
from smallprint.errors import SmallprintError

FIXTURE_DIRECTORY = Path(__file__).parents[1] / "acts"
ACT = read_act(FIXTURE_DIRECTORY)


def build_revised_act(old, new):
    assert ACT.text.count(old) == 1
    return read_act_text(ACT.text.replace(old, new), lang="en")


@pytest.mark.parametrize(
    ("old", "new", "location", "quoted", "grounds"),
    [
        ("in red", "in blue", "On page 4, Article 1(1), second subparagraph", "… red.", []),
        ("Kites fly", "Kites flew", "On page 4, recital 1", "… fly. …", []),
        (
            "reply within 14",
            "reply within 15",
            "On page 4, Article 1(1), first subparagraph",
            "… reply within 14 …",
            ["figure"],
        ),
        ("on kites", "on toys", "On page 4, Title", "… kites", []),
        ("may appeal", "shall appeal", "On page 5, Article 2, first paragraph", "… may …", ["obligation"]),
        ("is not binding", "is binding", "On page 4, recital 2", "… not binding.", ["negation"]),
        ("at most", "at least", "On page 4, Article 1(2), point (d)", "… most …", ["scope"]),
        ("(d)", "(c)", "On page 4, Article 1(2), point (d)", "(d) …", []),
        ("p. 2.", "p. 3.", "On page 4, footnote 2", "… 2.", []),
        (
            "\n— its span;",
            "",
            "On page 4, Article 1(2), point (b), second indent",
            "— its span;",
            ["provision"],
        ),
        ("(d)", "(c) the place;\n(d)", "On page 4, Article 1(2), after point (b)", None, ["provision"]),
        (
            "in red",
            "on the back of each page",
            "On page 4, Article 1(1), second subparagraph",
            "… in red.",
            ["scope"],
        ),
        (
            "in red",
            "printed on its very back",
            "On page 4, Article 1(1), second subparagraph",
            "… in red.",
            ["rewording"],
        ),
    ],
)
def test_shortest_quotation_and_concerns(old, new, location, quoted, grounds):
    (item,) = draft(ACT, build_revised_act(old, new)).items
    assert (item.correction.location, item.correction.old) == (location, quoted)
    assert [concern.ground for concern in item.concerns] == grounds


def test_a_corrected_reference_is_not_substantive():
    versions = (
        f"Article 1\nSee Articles 3 and {n} of Regulation (EU) {no}2030/{n}."
        for n, no in ((4, "No "), (5, ""))
    )
    assert not any(item.concerns for item in draft(*map(read_act_text, versions)).items)


def test_whole_quotes_whole_provisions():
    (item,) = draft(ACT, build_revised_act("the name of the flyer", "a name of a flyer"), whole=True).items
    assert (item.correction.old, item.correction.new) == (
        "(a) the name of the flyer;",
        "(a) a name of a flyer;",
    )


WORDS = st.sampled_from([
    "kite", "the", "14", "days.", "flyer’s", "flyer's", "‘toy’", "“toy”", "’", "(1)", "(a)", "2.", "—", "|",
    ",", "for:", "read:", "Article", "Article 7", "ANNEX", "Kite", "2 000", "é", "<b>", "…",
])  # fmt: skip


@st.composite
def generate_versions(draw):
    lines = [line.split() for line in ACT.text.split("\n")]
    for _ in range(draw(st.integers(1, 5))):
        index = draw(st.integers(0, len(lines) - 1))
        start = draw(st.integers(0, len(lines[index])))
        match draw(st.sampled_from(["reword", "reword", "add", "remove", "copy", "split", "join"])):
            case "reword":
                lines[index][start : start + draw(st.integers(0, 3))] = draw(st.lists(WORDS, max_size=3))
            case "add":
                lines.insert(index + draw(st.booleans()), draw(st.lists(WORDS, max_size=5)))
            case "remove":
                del lines[index : index + draw(st.integers(1, 3))]
            case "copy":
                lines.insert(draw(st.integers(0, len(lines))), list(lines[index]))
            case "split":
                lines[index : index + 1] = lines[index][:start], lines[index][start:]
            case "join":
                lines[index : index + 2] = [[word for line in lines[index : index + 2] for word in line]]
    return "\n".join(filter(None, map(" ".join, lines)))


@settings(
    max_examples=80, deadline=None, derandomize=True, phases=[Phase.explicit, Phase.generate], database=None
)
@given(
    generate_versions(),
    st.sampled_from(["en", "fr", "de", "it", "pl", "es", "nl"]),
    st.booleans(),
    st.booleans(),
)
@example(f"… kite\n{ACT.text}", "en", False, False)
@example(ACT.text.replace("within 30 days.", "…"), "fr", False, False)
def test_applying_a_printed_draft_to_the_old_version_gives_the_new(text, language, whole, backwards):
    old, new = read_act(FIXTURE_DIRECTORY, lang=language), read_act_text(text, lang=language)
    if backwards:
        old, new = new, old
    draft_text = draft(old, new, whole=whole).text
    result = apply(old, *[parse_text(draft_text)] if draft_text else [])
    assert (result.text, result.unapplied) == (new.text, ())
    assert (old if backwards else new).text == text


def test_two_languages_are_refused():
    with pytest.raises(SmallprintError, match="one language version"):
        draft(ACT, read_act(FIXTURE_DIRECTORY, lang="fr"))


def test_draft_command_output_can_be_applied(tmp_path):
    def run_command(*arguments):
        return CliRunner().invoke(app, ["corrigenda", *map(str, arguments)])

    new, output_path = FIXTURE_DIRECTORY / "revised.txt", tmp_path / "corrigendum.txt"
    invocation = run_command("draft", FIXTURE_DIRECTORY, new, "-o", output_path)
    assert invocation.exit_code == 0 and "may need an amending act" in invocation.stderr
    assert run_command("apply", FIXTURE_DIRECTORY, output_path).stdout == new.read_text(encoding="utf-8")
    assert json.loads(run_command("draft", FIXTURE_DIRECTORY, new, "--format", "json").stdout)["corrections"][
        1
    ]["substantive"]
    unchanged = run_command("draft", FIXTURE_DIRECTORY, FIXTURE_DIRECTORY / "act.xhtml")
    assert (unchanged.exit_code, unchanged.stdout) == (0, "") and "nothing to correct" in unchanged.stderr
