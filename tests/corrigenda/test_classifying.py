"""The signatures, on model-written corrections."""

import re
import time
from pathlib import Path

import pytest

from smallprint.corrigenda import Correction, Location, parse_text
from smallprint.corrigenda.classifying.classes import CLASSES
from smallprint.corrigenda.classifying.signatures import classify_by_rules


def classes_of(old, new, language):
    correction = Correction(location="", target=Location(), action="substitution", old=old, new=new)
    return classify_by_rules(correction, language)


def sides(marked):
    """`a [old|new] b`."""
    return (re.sub(r"\[([^]|]*)\|([^]]*)]", side, marked) for side in (r"\1", r"\2"))


def test_every_class_is_documented():
    page = (Path(__file__).parents[2] / "docs/corrigenda.md").read_text(encoding="utf-8")
    assert re.findall(r"^\| `([\w-]+)` \|", page.partition("\n## Classes\n")[2], re.MULTILINE) == list(
        CLASSES
    )
    assert len(CLASSES) == 25


@pytest.mark.parametrize(
    ("language", "marked", "classes"),
    [
        ("en", "([c|d]) the fee;", "numbering"),
        ("en", "[5.|(5)] The fee is due.", "punctuation"),
        ("en", "Section [2|3] Fees and charges", "heading numbering"),
        ("en", "Article [101|102] TFEU", "external-reference"),
        ("en", "(a) wheat; (b) [rice; (c) |]barley.", "provision"),
        ("en", "The fee is due.[| It shall be paid within 30 days.]", "provision"),
        ("en", "Done at Brussels, 3 [May|June] 2019.", "act-date"),
        ("en", "Done at [Brussels|Strasbourg], 3 May 2019.", "place"),
        ("en", "Council Directive 2001/5/EC of [3|4] May 2001 on fees", "act-date"),
        ("en", "Directive [2001/5/EC of 3 May 2001|2002/7/EC of 4 June 2002]", "external-reference"),
        ("en", "It shall apply from 1 July [2024|2025].", "effective-date"),
        ("en", "cases opened [after|from] 1 July 2024", "effective-date"),
        ("en", "They shall report by […|1 July 2024].", "effective-date"),
        ("en", "[May|June]", "effective-date"),
        ("en", "within 30 [|working ]days", "period"),
        ("en", "for [one year|six months] at most", "period"),
        ("en", "(4) “vessel” means a ship[| or boat];", "definition wording"),
        ("en", "point (a) is replaced by the following: “the [seller|buyer]”", "amendment wording"),
        ("en", "under Article [14|15](2), by 1 July 2024", "internal-reference"),
        ("en", "under Article [2(5)|5(2)]", "internal-reference"),
        ("en", "Articles 3 [and|to] 6 apply", "internal-reference"),
        ("en", "the fees[| referred to in paragraph 2 of this Article]", "internal-reference"),
        ("en", "the [second|third] subparagraph", "internal-reference"),
        ("en", "under [Article 5, point (a)|point (a) of Article 5]", "grammar"),
        ("en", "Article [3|4] of Directive 2009/1/EC", "external-reference"),
        ("en", "Article 3[| of that Directive] applies", "external-reference"),
        ("en", "The seller [may|shall] notify it.", "obligation"),
        ("en", "It shall [|not ]apply to wine.", "obligation"),
        ("en", "goods that are sold[ or have not been declared properly|]", "wording"),
        ("en", "the [gross|net] weight", "wording"),
        ("en", "goods for [import|export]", "wording"),
        ("en", "the [employer|employee] pays", "wording"),
        ("en", "wheat [and|or] rice", "wording"),
        ("en", "the [seller|buyer] informs the [buyer|seller]", "wording"),
        ("en", "It shall inform the [Council|Commission].", "name"),
        ("en", "Ivan [Petrof|Petrov] Sokolov", "name"),
        ("en", "wine from [Slovakia|Slovenia]", "place"),
        ("en", "[UNITED KINGDOM|POLAND]", "place"),
        ("en", "a fine of EUR [5|50] 000", "number"),
        ("en", "at most [0,5|5] %", "number"),
        ("en", "a limit of 5 [mg|g]", "number"),
        ("en", "Wheat 12,5 [14|15]\nRice 3 4", "table number"),
        ("en", "Wheat 12 %\n[|Oats 7 %\n]Rice 3 %", "table provision"),
        ("en", "the fees [referred to|laid down] in Article 3", "wording"),
        ("en", "the personal [data |]data of others", "grammar"),
        ("en", "[Eb|Ef] = emissions from burning without recovery", "formula"),
        ("en", "R = a [+|−] b", "formula"),
        ("en", "the measures [applies|apply]", "grammar"),
        ("en", "the [goverment|government] of [the |]the state", "grammar"),
        ("en", "fees[,|] and [co-operation|cooperation]", "punctuation"),
        ("en", "[…|All the other] fees are [due|waived] […|]", "wording"),
        ("en", "the report ([4|7]) on [fees|charges]", "wording"),
        ("en", "OJ L [12|21], [5|6].1.2010, p. 3.", "publication"),
        ("fr", "visés au point [a|d]) de l’article 5", "internal-reference"),
        ("fr", "l’article [3|4], paragraphe 1, du règlement (UE) no 5/2012", "external-reference"),
        ("fr", "Le vendeur [peut|doit] l’informer.", "obligation"),
        ("fr", "Il [s’applique|ne s’applique pas] au vin.", "obligation"),
        ("fr", "les mesures [nationaux|nationales] [prévus|prévues]", "grammar"),
        ("fr", "[tout|tous] ceux qui [peut|peuvent] agir", "grammar"),
        ("fr", "Il [ne |]peut agir [qu’|]avec un accord.", "wording"),
        ("fr", "conformément à l’article 5 [bis|ter]", "internal-reference"),
        ("fr", "dans un délai de [trois|six] mois", "period"),
        ("fr", "à partir du [1er|2] juillet 2024", "effective-date"),
        ("fr", "4) “navire”: tout [bateau|bâtiment] de mer;", "definition wording"),
        ("de", "Artikel 5 Absatz [2|3] gilt", "internal-reference"),
        ("de", "gemäß Artikel [5|6] der Richtlinie 2009/1/EG", "external-reference"),
        ("de", "Sie gilt ab dem [3|4]. Mai 2020.", "effective-date"),
        ("de", "Die zuständige [Behörde|Stelle] [kann|muss] prüfen.", "obligation wording"),
        ("it", "di cui all’articolo 5, paragrafo [2|3], entro [tre|sei] mesi", "internal-reference period"),
        ("it", "le misure [nazionale|nazionali]", "grammar"),
        ("es", "el artículo [5|6] del Reglamento (UE) 2019/12", "external-reference"),
        ("es", "a partir del 3 de [mayo|junio] de 2020", "effective-date"),
        ("pl", "zgodnie z art. 5 ust. [2|3] lit. a)", "internal-reference"),
        ("pl", "od dnia 3 [maja|lipca] 2020 r. [nie |]stosuje się", "effective-date obligation"),
    ],
)
def test_what_was_wrong(language, marked, classes):
    assert classes_of(*sides(marked), language) == set(classes.split())


@pytest.mark.parametrize(
    ("instruction", "classes"),
    [
        ("On page 2, recital 4:\nfor: ‘importers’,\nread: ‘exporters’.", "preamble wording"),
        ("On page 2, recital 4, footnote 1:\nfor: ‘p. 3, x’,\nread: ‘p. 3 x’.", "footnote punctuation"),
        ("On page 3, in the title of Article 9:\nfor: ‘Fees’,\nread: ‘Charges’.", "heading wording"),
        ("On page 9, Annex II, Table 2, third row:\nfor: ‘0,5’,\nread: ‘0,05’.", "annex table number"),
        ("On page 1, in the title:\nfor: ‘3 May 2019’,\nread: ‘3 June 2019’.", "heading act-date"),
        ("On page 4, Article 6, point (e) is deleted.", "provision"),
        ("On page 4, Article 6(1):\ndelete: ‘and other fees’.", "wording"),
        ("On page 4, Article 6(2) should read as follows:\n‘2. The fee is EUR 5.’", "provision"),
        ("On page 4, Article 6, paragraph 4 is renumbered as paragraph 3.", "numbering"),
        ("On page 9, Annex I, Figure 2 is replaced by the following:\n‘[image]’", "annex image"),
        ("The publication of Decision 2005/1/EC is to be considered null and void.", "whole-act"),
    ],
)
def test_parse_fills_in_the_classes(instruction, classes):
    assert [correction.classes for correction in parse_text(instruction).corrections] == [
        tuple(classes.split())
    ]


@pytest.mark.parametrize("piece", ["Article 1, ", "1 ", "(a) ", "The fee is due. ", "“a", "first and ", "1."])
def test_long_repetitive_text_is_quick(piece):
    started = time.process_time()
    assert classes_of(piece * 3000 + " red", piece * 3000 + " blue", "en")
    assert time.process_time() - started < 5
