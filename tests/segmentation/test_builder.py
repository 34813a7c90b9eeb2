import re
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smallprint.document import Document
from smallprint.errors import NoTextError
from smallprint.segmentation.blocks import Block, Content
from smallprint.segmentation.builder import build_document, build_passages


def parse_block(line: str) -> Block:
    """`## ` marks a heading of rank 2, and `>> ` an item of depth 2."""
    if mark := re.match(r"(#+|>+) ", line):
        return Block(line[mark.end() :], "heading" if line[0] == "#" else "item", len(mark[1]))
    return Block(line)


def build_test_document(
    text: str | list[Block], language: str | None = "en", *, lines: bool = False
) -> Document:
    """Blocks are separated by "|"."""
    blocks = [parse_block(line) for line in text.split("|")] if isinstance(text, str) else text
    return build_document(Content(blocks), source="test", language=language, lines=lines)


def list_headings(document: Document) -> list[str]:
    return [document.get_text(sentence) for sentence in document.sentences if sentence.is_heading]


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("1. We may change prices.", "1"),
        ("> 1. We may change prices.|> 2. You may cancel.", "1|2"),
        ("1) Fees are final. 2) Fees are final.", "1|2"),
        (
            "9. Liability|9.1 We pay.|We pay late.|9.2 You pay.|10. Law|Irish law applies.",
            "9|9.1|9.1|9.2|10|10",
        ),
        ("§ 3 Haftung|(1) Wir zahlen.|(2) Sie zahlen.|§ 4 Recht|Es gilt.", "§ 3|§ 3 (1)|§ 3 (2)|§ 4|§ 4"),
        ("§ 3|(1) Wir zahlen. (2) Sie zahlen.", "§ 3|§ 3 (1)|§ 3 (2)"),
        ("Article 5|Liability|1. We pay.|2. You pay.", "Article 5|Article 5 (1)|Article 5 (2)"),
        ("Art. 5 - Liability|5.1 We pay.", "Art. 5|5.1"),
        ("I. Scope|1. We sell.|II. Prices|1. You pay.|2. We keep it.", "I|I.1|II|II.1|II.2"),
        ("9.1|We pay.|9.2|You pay.", "9.1|9.2"),
        ("1 Scope|We sell.|2 Prices|You pay.", "1|1|2|2"),
        ("> 9. Liability|>> 1. We pay.|>> 2. You pay.|> 10. We end it.", "9|9.1|9.2|10"),
        ("> 9. Liability|>> a. We pay.|>> b. You pay.", "9|9(a)|9(b)"),
        ("## 2. Prices|> 1. We ask.|> 2. You pay.|> 3. We ship.|## 3. Law", "2|2.1|2.2|2.3|3"),
        ("1. Scope|1. We sell.|2. You buy.|2. Prices|1. You pay.", "1|1.1|1.2|2|2.1"),
        ("4. Use|(h) We ask.|(i) You pay.|(j) We ship.", "4|4(h)|4(i)|4(j)"),
        ("4. Use|(a) We ask.|(i) You pay.|(ii) We ship.|(b) It ends.", "4|4(a)|4(a)(i)|4(a)(ii)|4(b)"),
        ("## 9. Law|It applies.|### Courts|They decide.|## Contact|Write to us.", "9|9|9|9||"),
        ("The parties agree as follows:|1. We may change prices.|2. You may cancel.", "|1|2"),
        ("2. We exclude:|1. delay;|2. loss.|3. You may cancel.", "2|3"),
        ("7.1 We exclude:|7.1.1 delay;|7.1.2 loss.|7.2 You may cancel.", "7.1|7.2"),
        ("14 Days is the limit.|3. Mai ist der Stichtag.|9.99 EUR is the fee.|12.03.2024", "|||"),
        ("5.5 Ending|It ends.|ARTICLE 6. FEES and TAXES|You pay.", "5.5|5.5|Article 6|Article 6"),
        ("Article 6 GDPR applies.|1. 7. 2026 is the start.|1. července 2026 platí.", "||"),
        ("## 8. Disputes|8a. Talks|We talk.|8b. Courts|They decide.", "8|8a|8a|8b|8b"),
        ("3.2 Use|3.2.1 Licence|We grant it.|4. Data|We keep it.", "3.2|3.2.1|3.2.1|4|4"),
        ("I. Scope|1.1 We sell.|II. Fees|2.1 You pay.", "I|1.1|II|2.1"),
        ("A. Shop|1.1 We sell.|B. Hotel|1.1 We host.", "A|A.1.1|B|B.1.1"),
        ("> 1. We ask.|>> 2. 1. You pay.|>> 2. We ship.|> 3. It ends.", "1|2.1|2.2|3"),
        ("4.1 We ask.|2|You pay.|4.2 We ship.|3|It ends.|4.3 Go.", "4.1|4.1|4.1|4.2|4.2|4.2|4.3"),
        ("6.4 Delivery|38. We ship.|39. You wait.", "6.4|38|39"),
        ("6.4 We refund within thirty|(30) days.", "6.4|6.4"),
        ("A. Definitions|They follow.|1. Scope|We sell.", "A|A|1|1"),
        ("2.2 We ask.|(a) You pay.|25. We ship.", "2.2|2.2(a)|25"),
        ("7.1 we may end it.|7.2 you may too.", "7.1|7.2"),
        ("Section 5 applies to you.|§ 312g BGB gilt nicht.|§ 3 (2) gilt auch.", "||"),
    ],
)
def test_numbers(text: str, numbers: str) -> None:
    assert "|".join(clause.number or "" for clause in build_test_document(text).clauses) == numbers


@pytest.mark.parametrize(
    ("language", "line"),
    [
        ("en", "Limitation of liability"),
        ("en", "12. GOVERNING LAW AND JURISDICTION"),
        ("en", "Third Party Payment Providers"),
        ("en", "How we use your data"),
        ("en", "## Can I cancel?"),
        ("en", "9.1 Liability."),
        ("de", "§ 3 Haftung für Mängel"),
        ("pl", "Ograniczenie odpowiedzialności"),
        ("fi", "Vastuunrajoitus"),
    ],
)
def test_headings(language: str, line: str) -> None:
    assert list_headings(build_test_document(f"{line}|We pay.", language)) == [parse_block(line).text]


@pytest.mark.parametrize("mark", ["", "3. ", "## "])
@pytest.mark.parametrize(
    ("language", "line"),
    [
        ("en", "WE ARE NOT LIABLE FOR ANY LOSS"),
        ("en", "We Sell Your Data"),
        ("en", "We may change prices at any time."),
        ("en", "No refunds"),
        ("en", "All Sales Final"),
        ("en", "Irish law applies"),
        ("en", "Acme deletes inactive accounts"),
        ("en", "Prices fluctuate."),
        ("de", "Gerichtsstand ist Berlin"),
        ("de", "Keine Haftung für Datenverlust"),
        ("fr", "Aucun remboursement"),
        ("fi", "Emme vastaa mistään vahingoista"),
    ],
)
def test_a_short_clause_is_no_heading(mark: str, language: str, line: str) -> None:
    assert list_headings(build_test_document(f"{mark}{line}|We pay.", language)) == []


def test_a_marked_heading_that_is_a_sentence_is_cited_and_judged():
    document = build_test_document("## 1. Fees|You pay.|## 2. We may close your account.|It is final.")
    assert (document.clauses[-1].number, document.clauses[-1].heading) == ("2", "We may close your account")
    assert list_headings(document) == ["1. Fees"]


@pytest.mark.parametrize("kind", ["paragraph", "item"])
@pytest.mark.parametrize(
    "rows",
    [
        ["7.49 per month", "12.49 per month"],
        ["7.99 Basic", "12.00 Family"],
        ["7.25 | Basic", "2.5 | Family"],
        ["1.5 times the fee", "0.25 Per Minute"],
        ["1 User | 5 GB", "2 Users | 10 GB"],
    ],
)
def test_an_amount_is_no_clause_number(rows, kind):
    document = build_test_document([Block("7. Prices"), *(Block(row, kind) for row in rows)])
    assert {clause.number for clause in document.clauses} == {"7"}
    assert build_passages(document)[1:] == rows


def test_a_run_in_heading() -> None:
    document = build_test_document("9. Risks|9.1 Liability. We are not liable.|9.2 You are.")
    assert list_headings(document) == ["9. Risks", "9.1 Liability."]
    assert [clause.heading for clause in document.clauses] == ["Risks", "Liability", "Risks"]


@pytest.mark.parametrize("lines", [False, True])
@pytest.mark.parametrize("case", [str, str.upper, str.lower])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We exclude:|(a) delay;|(b) loss.|You pay.", "We exclude: delay;|We exclude: loss.|You pay."),
        ("We exclude:|• Delay|• Loss|You pay.", "We exclude: Delay|We exclude: Loss|You pay."),
        ("We exclude:|> Delay|> Loss|You pay.", "We exclude: Delay|We exclude: Loss|You pay."),
        ("We exclude:|delay; and|loss.|You pay.", "We exclude: delay; and|We exclude: loss.|You pay."),
        ("We exclude:|Delay|Loss|You pay.", "We exclude: Delay|We exclude: Loss|You pay."),
        ("Do not:|Send spam.|Share keys.|We check.", "Do not: Send spam.|Do not: Share keys.|We check."),
        (
            "We exclude:|Your delays.|The fees.|Our site is closed.|You pay.",
            "We exclude: Your delays.|We exclude: The fees.|Our site is closed.|You pay.",
        ),
        (
            "Rules are:|You will not lie.|You will not spam.|You may go.",
            "Rules are: You will not lie.|Rules are: You will not spam.|You may go.",
        ),
        ("We exclude|a) delay,|b) loss.|4. You pay.", "We exclude delay,|We exclude loss.|You pay."),
        ("## We exclude:|> Delay|## Law|> It is ours.", "We exclude: Delay|Law|It is ours."),
        ("3. We exclude:|4. You pay.", "You pay."),
        (
            "We may:|(a) end it if:|(i) you lie;|(ii) you owe;|(b) sue.",
            "We may: end it if:|We may: end it if: you lie;|We may: end it if: you owe;|We may: sue.",
        ),
        (
            "We may:|> end it if:|>> you lie|> sue",
            "We may: end it if:|We may: end it if: you lie|We may: sue",
        ),
        ("We may:|(a) end it.|It is final.|(b) sue.", "We may: end it.|It is final.|We may: sue."),
    ],
)
def test_lead_ins(text: str, expected: str, case: type[str], lines: bool) -> None:
    assert "|".join(build_passages(build_test_document(case(text), lines=lines))[1:]) == case(expected)


def test_a_lead_in_that_includes_the_first_item():
    document = build_test_document("We do not pay for delay;|loss;|theft.|You pay.")
    assert [sentence.lead_in for sentence in document.sentences] == [None, 0, 0, None]


def test_a_list_is_one_clause_with_its_lead_in() -> None:
    document = build_test_document("5. It is so. We exclude: (a) Delay. (b) Loss.|6. You pay.")
    assert [(s.clause, s.lead_in) for s in document.sentences] == [
        (0, None),
        (0, None),
        (0, 1),
        (0, 1),
        (1, None),
    ]


def test_bullets_without_a_lead_in() -> None:
    document = build_test_document(
        "## Fees|> We ask.|>> You pay.|> We ship.|It is so.|> You wait.|> It comes."
    )
    assert [sentence.clause for sentence in document.sentences] == [0, 1, 1, 2, 3, 3, 3]


def test_lines_are_neither_split_nor_merged() -> None:
    lines = [
        "1.",
        "Fees",
        "We ask. You pay.",
        "You must not:",
        "    Lie.",
        "It is bad.",
        "    Steal.",
        "We check.",
    ]
    document = build_test_document("|".join(lines), lines=True)
    assert [document.get_text(sentence) for sentence in document.sentences] == [
        line.strip() for line in lines
    ]
    assert [sentence.lead_in for sentence in document.sentences] == [None] * 4 + [3, None, 3, None]
    assert {clause.number for clause in document.clauses} == {"1"}


def test_text_is_nfc_and_passages_are_plain() -> None:
    first = "Die Gebu\u0308hr ver\u00adfa\u0308llt\u200b \u00a0sofort. "
    document = build_test_document([Block(first + "Sie zahlen.", pages=((0, 1), (len(first), 2)))], None)
    assert document.language == "de"
    assert unicodedata.is_normalized("NFC", document.text)
    assert build_passages(document) == ["Die Gebühr verfällt sofort.", "Sie zahlen."]
    assert [sentence.page for sentence in document.sentences] == [1, 2]


def test_each_block_is_split_by_the_rules_of_its_language():
    english = [
        "We deliver the goods within five working days, e.g. By courier, to the address that you gave us.",
        "You may return them within two weeks if they are unused and still in their original packaging.",
    ]
    german = [
        "Wir liefern die Ware gem. Ziff. 4 innerhalb von fünf Werktagen an die von Ihnen genannte Anschrift.",
        "Der Kaufpreis wird am 3. Werktag nach der Lieferung inkl. Versand von Ihrem Konto abgebucht.",
    ]
    document = build_test_document([Block(" ".join(sentences)) for sentences in [english, german] * 2], None)
    assert build_passages(document) == (english + german) * 2


def test_no_text() -> None:
    with pytest.raises(NoTextError):
        build_test_document(" |\u200b")


PIECES = [
    "1.",
    "2",
    "1.1",
    "(a)",
    "(b)",
    "i.",
    "İ.",
    "§ 3",
    "•",
    " ",
    " ",
    " ",
    ":",
    ";",
    ".",
    "We may",
    "Fees",
    "\u200b",
]
BLOCKS = st.builds(
    Block,
    st.lists(st.sampled_from(PIECES) | st.text(max_size=1), max_size=8).map("".join),
    st.sampled_from(["paragraph", "heading", "item"]),
    st.integers(0, 3),
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(BLOCKS, max_size=10), st.booleans())
def test_offsets(blocks: list[Block], lines: bool) -> None:
    document = build_test_document([*blocks, Block("End.")], lines=lines)
    found = "".join(document.get_text(sentence) for sentence in document.sentences)
    assert "".join(found.split()) == "".join(document.text.split())
    assert len(build_passages(document)) == len(document.sentences)
    if lines:
        assert len(document.sentences) == 1 + sum(bool(block.text.strip()) for block in blocks)
    for index, sentence in enumerate(document.sentences):
        clause = document.clauses[sentence.clause]
        assert clause.start <= sentence.start < sentence.end <= clause.end
        if sentence.lead_in is not None:
            assert sentence.lead_in < index and not sentence.is_heading
            assert document.sentences[sentence.lead_in].clause == sentence.clause
