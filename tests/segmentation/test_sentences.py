import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smallprint.segmentation.sentences import split_sentences

# "|" marks where one sentence ends and the next begins.
CASES = [
    ("en", "1) Fees are final.|2) Fees are final."),
    ("en", "1. We may change prices."),
    ("en", "A reminder costs EUR 5.²|We may waive it."),
    ("en", "9.1. Liability.|We are not liable."),
    ("en", "iv. We may change prices.|You may cancel."),
    ("en", "Acme Inc. (the seller) may refuse, e.g. Orders under No. 5.|It need not say why."),
    ("en", "The seller is Acme Ltd.|You are the buyer."),
    ("en", "The U.S. Government may ask.|See clause 20.3(b).|Acme will answer."),
    ("en", "YOU MUST BE EIGHTEEN (18) YEARS OLD.|WE MAY (A) CHECK OR (B) REFUSE."),
    ("en", "we are not liable, e.g. for delay.|prices may change."),
    ("en", "We exclude: (a) delay; (b) loss; and (c) theft."),
    ("en", "We exclude:|(a) Delay.|(b) Loss of data."),
    ("en", "We exclude:|(a) delay.|Strikes count too;|(b) loss; and|(c) theft."),
    ("en", "It costs 9.99 a month.|Visit example.com/terms.|Why not?|Ask us!"),
    ("de", "Mit „Jetzt kaufen!“ bestellen Sie verbindlich."),
    ("de", "Die Frist endet am 3. Mai.|Danach gilt der Vollpreis."),
    ("de", "Wir haften nach Ziff. 3.2 Abs. 1 bis 2 Mio. Euro."),
    ("de", "Wir buchen am 3. Werktag ab, z. B. Gebühren gem. § 5 bzw. Zinsen.|Sie zahlen."),
    ("de", "§ 3 Haftung.|(1) Wir haften nicht.|(2) Sie haften."),
    ("it", "Si applica l'art. 5 del D.Lgs. n. 206/2005.|Il foro è Roma."),
    ("pl", "Sprzedawcą jest Acme sp. z o.o. przy ul. Długiej 5.|Nie odpowiadamy m.in. za straty."),
    ("fr", "Voir l'art. L. 221-18 du code.|Nous déclinons tout."),
    ("cs", "Ceník platí od 1. 7. 2026 do 31. 12. téhož roku.|Viz čl. IX. smlouvy a odst. 2 ceníku."),
    ("sk", "Cenník platí od 15. 7. 2026.|Pozri čl. 4 ods. 2 zmluvy."),
    (
        "hu",
        "Hatályos 2026. 07. 01. napjától.|A 12/2020. (IV. 3.) Korm. rendelet 5. § (1) bekezdése irányadó.",
    ),
    ("hu", "A székhely: Fő utca 8. II. emelet.|A díj 2026. július 1. napján esedékes."),
    ("sl", "Cenik velja od 1. 7. 2026 dalje.|Naročilo lahko prekličete."),
    ("hr", "Cjenik vrijedi od 1. 7. 2026. godine.|Vidi čl. 5. ugovora."),
    ("de", "Die Preise gelten ab 1. 7. 2026.|Sie zahlen."),
    ("en", "It ends in 2026.|10.1 We may renew it."),
    ("en", "Our shop is in 't Zand.|Fees are due.|Refunds take time.|Members' cards expire."),
    ("en", "It isn't a '90s plan and it isn't free.|Fees are due.|Members' cards expire."),
    ("en", 'The 7" model is sold.|Fees are due.|Orders of the 10" model wait.'),
    ("en", "Click 'Buy now!' to order.|Fees are due."),
    ("nl", "Wij betalen hoogstens 3 mld. Euro per jaar.|De rest betaalt u."),
    ("it", "Paghiamo fino a 3 mln. Euro per anno.|Il resto è escluso."),
    ("en", "(a) We may refuse under 4.1 (a), (b) and (c).|It is final."),
    ("fi", "Emme vastaa viiveistä.|Voit perua tilauksen."),
    ("mt", "Aħna m'aħniex responsabbli.|Tista' tikkanċella."),
    ("und", "Aaa bbb ccc.|Ddd eee fff."),
]


@pytest.mark.parametrize(("language", "marked"), CASES)
def test_boundaries(language: str, marked: str) -> None:
    text = marked.replace("|", " ")
    assert [text[start:end] for start, end in split_sentences(text, language)] == marked.split("|")


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("en", "Fees are due.|We may end it.|A notice is enough.|Invoices come by post!|You pay."),
        ("en", "It ends in 2026.|We may renew it (once).|You pay."),
        ("en", "Ask Acme.Com or help@acme.Support about ASP.NET, Mr.Smith and www.Acme.Shop today."),
        ("de", "Wir kündigen den Vertrag.|Kosten trägt z.B.Ihr Verein gem.Anlage 1."),
    ],
)
def test_boundaries_without_a_space(language, marked):
    text = marked.replace("|", "")
    assert [text[start:end] for start, end in split_sentences(text, language)] == marked.split("|")


def test_a_script_without_spaces() -> None:
    assert split_sentences("我们不负责。您可以取消。", "zh") == [(0, 6), (6, 12)]


PIECES = st.sampled_from(
    ["We pay", "Sie", ". ", ".", " ", "\xa0", "(a) ", "(b) ", "1. ", ": ", "z. B. ", "„", "“", "😀"]
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(PIECES | st.text(max_size=2), max_size=25).map("".join), st.sampled_from(["en", "de", "el"]))
def test_only_white_space_lies_outside_sentences(text: str, language: str) -> None:
    found = [text[start:end] for start, end in split_sentences(text, language)]
    assert all(sentence and sentence == sentence.strip() for sentence in found)
    assert "".join("".join(found).split()) == "".join(text.split())
