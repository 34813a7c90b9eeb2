# ruff: noqa: E501
# A case is easier to read on one line.
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smallprint.corrigenda import Location, Place, Step
from smallprint.corrigenda.locations import format_location, parse_location
from smallprint.lang.corrigenda import GRAMMAR_LANGUAGES, load_grammar


def brief(location):
    """`=` a label, `#` a position, `:` a name, `~` the end of a range, `>` into a quoted amendment."""

    def steps(found):
        signs = (zip("=#:~", (s.number, s.position, s.name, s.until), strict=True) for s in found)
        return " ".join(
            s.kind + "".join(f"{a}{b}" for a, b in pairs if b) for s, pairs in zip(found, signs, strict=True)
        )

    return " | ".join(
        steps(place.steps)
        + (f" > {steps(place.quoted)}" if place.quoted else "")
        + (f" @{place.relation}" if place.relation else "")
        for place in location.places
    )


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "Article 2(1)(18)", "article=2 paragraph=1 point=18"),
        ("en", "point (b) of the first paragraph of Article 12a", "article=12a paragraph#1 point=b"),
        ("en", "Article 4, point (1)(a)(ii), 2nd indent", "article=4 point=1 point=a point=ii indent#2"),
        ("en", "Article 5(2), second subparagraph, last sentence", "article=5 paragraph=2 subparagraph#2 sentence#-1"),
        ("en", "Article 6(1), introductory wording", "article=6 paragraph=1 introduction"),
        ("en", "Article 3, after ‘:’", "article=3 words:: @after"),
        ("en", "in the title", "heading"),
        ("en", "Title II, Chapter 3, Section 1, heading", "title=II chapter=3 section=1 heading"),
        ("en", "Article 3(1) and (2)", "article=3 paragraph=1 | article=3 paragraph=2"),
        ("en", "Articles 5, 6 and 9", "article=5 | article=6 | article=9"),
        ("en", "Article 9, first and second paragraphs", "article=9 paragraph#1 | article=9 paragraph#2"),
        ("en", "Annex II, points (a) to (d)", "annex=II point=a~d"),
        ("en", "the Annex, in point 2, under (c)", "annex point=2 point=c"),
        ("en", "the formula in point 3.2 of Annex VII", "annex=VII point=3.2 formula"),
        ("en", "Annex I, column ‘Rate’, fourth-last entry", "annex=I column:Rate entry#-4"),
        ("en", "Annex I, Section B (Sender), third tick-box", "annex=I section=B:Sender box#3"),
        ("en", "Article 3, after the words ‘by post’", "article=3 words:by post @after"),
        ("en", "In the contents and on page 1, in the title", "contents | heading"),
        ("en", "Article 1(3), amending Article 7(2) of Regulation (EC) No 1/2003", "article=1 paragraph=3 > article=7 paragraph=2"),
        ("en", "Article 1, point (4) (new Article 8a(1))", "article=1 point=4 > article=8a paragraph=1"),
        ("en", "Sole Article, paragraph 2 of the quoted matter", "article > paragraph=2"),
        ("fr", "à l’article 1er, point 2 c), deuxième alinéa", "article=1 point=2 point=c subparagraph#2"),
        ("fr", "article premier, point 5) [nouvel article 9 sexies]", "article=1 point=5 > article=9 sexies"),
        ("fr", "à la note 4 de bas de page", "footnote=4"),
        ("fr", "à l'article 3, à l'article 5, et à l'annexe II", "article=3 | article=5 | annex=II"),
        ("fr", "annexe I, à la sixième ligne avant la fin", "annex=I line#-6"),
        ("de", "Artikel 5 Absatz 2 Unterabsatz 1 Buchstabe a Ziffer ii Satz 2", "article=5 paragraph=2 subparagraph#1 point=a point=ii sentence#2"),
        ("it", "articolo 5, paragrafo 2, secondo comma, lettera a)", "article=5 paragraph=2 subparagraph#2 point=a"),
        ("pl", "art. 5 ust. 2 akapit drugi lit. a) tiret trzecie", "article=5 paragraph=2 subparagraph#2 point=a indent#3"),
        ("es", "en el artículo 5, apartado 2, párrafo segundo, letra a)", "article=5 paragraph=2 subparagraph#2 point=a"),
    ],
)  # fmt: skip
def test_places(language, text, expected):
    location = parse_location(text, language)
    assert (brief(location), location.unread) == (expected, "")


def test_pages_and_words_that_are_not_understood():
    location = parse_location("On pages 3 and 7, Annex I, the indent concerning Ruritania", "en")
    assert (location.pages, brief(location), location.unread) == ((3, 7), "annex=I indent", "Ruritania")
    assert parse_location("Throughout the text", "en") == Location(everywhere=True)


def test_wording_follows_the_journal():
    place = Place(
        (Step("article", "5"), Step("paragraph", "2"), Step("subparagraph", position=2), Step("point", "a"))
    )
    assert format_location(place, "en") == "Article 5(2), second subparagraph, point (a)"
    assert format_location(place, "fr") == "Article 5, paragraphe 2, deuxième alinéa, point a)"


def maybe(kind, **values):
    steps = st.builds(Step, st.just(kind), **{key: st.sampled_from(found) for key, found in values.items()})
    return st.lists(steps, max_size=1)


PLACES = st.tuples(
    st.sampled_from(
        [[Step("article", "1")], [Step("article", "12e")], [Step("annex", "IV")], [Step("annex")]]
    ),
    maybe("paragraph", number=["1", "3a"]),
    maybe("subparagraph", position=[1, 2, 3, 20, -1, -2]),
    maybe("point", number=["2", "4.1", "a", "e", "i"]),
    maybe("point", number=["b", "iv"]),
    maybe("indent", position=[1, 17, 21, 33, -3]),
    maybe("sentence", position=[1, 2, -1]) | maybe("introduction") | maybe("heading"),
).map(lambda parts: tuple(step for part in parts for step in part))


@settings(max_examples=300, derandomize=True, deadline=None)
@given(PLACES, st.sampled_from([None, "after", "before", "end"]), st.sampled_from(GRAMMAR_LANGUAGES))
def test_a_worded_place_reads_back(steps, relation, language):
    location = Location((Place(steps, relation=relation),), pages=(7,))
    assert parse_location(format_location(location, language), language) == location


@pytest.mark.parametrize("language", GRAMMAR_LANGUAGES)
def test_every_language_words_every_kind(language):
    own, english = load_grammar(language), load_grammar("en")
    for table in ("phrases", "verbs", "acts", "links", "kinds"):
        assert getattr(own, table).keys() == getattr(english, table).keys()
    for kind, (template, _) in own.kinds.items():
        if kind not in ("act", "words"):
            number = "3" if "{}" in template and kind not in ("subparagraph", "indent", "sentence") else None
            place = Place((Step(kind, number),))
            assert parse_location(format_location(place, language), language) == Location((place,))


WORDS = re.split(
    " +",
    "Article point (a) 1 2.1 II and to of in , ( ) ‘ ’ first last - from page new following after ² ٣ 0 (*)",
)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(WORDS), max_size=12))
def test_any_words_give_a_location_that_can_be_worded(words):
    location = parse_location(" ".join(words), "en")
    assert bool(format_location(location, "en")) == bool(location.places or location.pages)
