"""The word diff, and figures and negation across languages."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smallprint.text.diff import diff_words, get_highlight_spans, tokenize_words
from smallprint.text.negation import has_unmatched_negation
from smallprint.text.quantities import find_conflicts, find_quantities, find_unmatched


def list_changed_words(old, new, **options):
    edits = diff_words(tokenize_words(old, **options), tokenize_words(new, **options))
    return tuple(
        [
            text[start:end]
            for start, end in get_highlight_spans((w for edit in edits for w in getattr(edit, side)), text)
        ]
        for side, text in (("old", old), ("new", new))
    )


@pytest.mark.parametrize(
    ("old", "new", "gone", "come"),
    [
        ("Cancel within 14 days.", "Cancel within 30 days.", ["14"], ["30"]),
        ("We will refund you.", "We will not refund you.", [], ["not"]),
        ("We can help.", "We can’t help.", ["can"], ["can’t"]),
        ("It costs €1.50.", "It costs $1.50.", ["€"], ["$"]),
        ("It costs 1.50.", "It costs 150.", ["1.50"], ["150"]),
        ("Keep it at 5 degrees.", "Keep it at -5 degrees.", ["5"], ["-5"]),
        ("Pay by card or cash.", "Pay in advance, by card.", ["or cash"], ["in advance,"]),
        ("我们不退款", "我们退款", ["不"], []),
        ('The "user\'s" fee - 5 €', "THE  «user’s»\nfee\u00a0–\u00a05\u202f€", [], []),
        ("Ofﬁce ser\u00advice", "Office service", [], []),
        ("See https://example.com/a/?utm_source=mail.", "See www.Example.com/a", [], []),
        ("See www.example.com/a", "See www.example.com/b", ["www.example.com/a"], ["www.example.com/b"]),
        ("It is .5% a day.", "It is 5% a day.", [".5"], ["5"]),
        ("-5% applies.", "5% applies.", ["-5"], ["5"]),
        ("Balance (–€5)", "Balance (€5)", ["–€"], ["€"]),
        ("Speed: 50 MB/s", "Speed: 50 Mb/s", ["MB"], ["Mb"]),
        ("Refund | ✓", "Refund | –", ["✓"], []),
        ("It takes 5-10 days, or 5%-10%.", "It takes 5 – 10 days, or 5% - 10%.", [], []),
        ("See www.example.com", "See www.example.org", ["www.example.com"], ["www.example.org"]),
    ],
)
def test_changed_words(old, new, gone, come):
    assert list_changed_words(old, new) == (gone, come)


def test_an_exact_diff_sees_case_and_punctuation():
    assert list_changed_words("the “Union”;", 'the "union".', exact=True) == (["Union”;"], ['union".'])


@settings(derandomize=True, max_examples=100, deadline=None)
@given(*[st.text("ab 1.,'(€\u00ad\n世", max_size=30)] * 2)
def test_edits_turn_the_old_words_into_the_new(old, new):
    before, after = tokenize_words(old, 7), tokenize_words(new)
    assert all(7 <= word.start < word.end <= len(old) + 7 for word in before)
    for edit in reversed(diff_words(before, after)):
        before[edit.old_index : edit.old_index + len(edit.old)] = edit.new
    assert [word.key for word in before] == [word.key for word in after]


def has_difference(a, b):
    x, y = (find_quantities(text[3:], text[:2]) for text in (a, b))
    return any(find_conflicts(find_unmatched(x, y), find_unmatched(y, x)))


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("en 14 days", "en two weeks"),
        ("en .5%", "de 0,5 %"),
        ("en -€20", "de −20 €"),
        ("en 5-10 days", "de 5 bis 10 Tage"),
        ("en 50 Mbps", "de 50 Mbit/s"),
        ("en 5 gigabytes", "fr 5 Go"),
        ("en EUR 8 each month", "de monatlich 8 Euro"),
        ("en two weeks", "de vierzehn Tage"),
        ("en a 14-day period", "pl w ciągu czternastu dni"),
        ("en thirty (30) calendar days", "it trenta giorni"),
        ("en one year", "fr douze mois"),
        ("en within a month", "es en 1 mes"),
        ("en 48 hours", "nl twee dagen"),
        ("en 5 business days", "fr cinq jours ouvrés"),
        ("en ninety days", "fr quatre-vingt-dix jours"),
        ("en 21 days", "sv tre veckor"),
        ("en three hundred and sixty days", "de 360 Tage"),
        ("en €1,000.50", "de 1.000,50 Euro"),
        ("en EUR 1,000.50", "fr 1\u202f000,50\u00a0€"),
        ("en $2.5 million", "de 2.500.000 US-Dollar"),
        ("en $500 (five hundred dollars)", "nl $500 (vijf honderd dollar)"),
        ("en 20%", "de zwanzig Prozent"),
        ("en May 3rd, 2024", "es 3 de mayo de 2024"),
        ("en 05/03/2024", "pl 3 maja 2024 r."),
        ("en 2024-05-03", "de 03.05.2024"),
        ("en until 5 p.m.", "de bis 17:00 Uhr"),
        ("en Section 5 may apply", "de Abschnitt 5 kann gelten"),
        ("en if you have an account", "it se sei un utente"),
        ("en see www.example.com/2", "de siehe www.example.com/3"),
    ],
)
def test_figures_that_agree(a, b):
    assert not has_difference(a, b)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("en 14 days", "de 14 Wochen"),
        ("en two weeks", "de dreißig Tage"),
        ("en 14 days", "de 14 Werktage"),
        ("en 30 days", "de einen Monat"),
        ("en one year", "fr un mois"),
        ("en 30 days' notice", "de ohne Frist"),
        ("en $100", "de 100 €"),
        ("en €1,500", "de 1,50 €"),
        ("en three devices", "it cinque dispositivi"),
        ("en 3 May 2024", "fr 3 mars 2024"),
        ("en aged 13", "pl 16 lat"),
        ("en .5%", "de 5 %"),
        ("en a rate of -2%", "de ein Satz von 2 %"),
        ("en a balance of -€20", "fr un solde de 20 €"),
        ("en 50 MB/s", "de 50 Mbit/s"),
        ("en 50 MB", "de 50 Mb"),
        ("en 100 miles", "de 100 km"),
        ("en EUR 8 per month", "nl 8 euro per week"),
        ("en the monthly fee", "de die jährliche Gebühr"),
    ],
)
def test_figures_that_differ(a, b):
    assert has_difference(a, b)


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("en We do not sell data.", "de Wir verkaufen Daten.", True),
        ("en We won’t end it without notice.", "de Wir kündigen ohne Frist.", True),
        ("fr Nous n’acceptons pas les retours.", "en We accept returns.", True),
        ("pl Nie zwracamy opłat.", "en We refund fees.", True),
        (
            "en We do not sell data, and do not rent it.",
            "de Wir verkaufen keine Daten, und vermieten sie.",
            True,
        ),
        ("en We do not sell and do not rent data.", "de Wir verkaufen und vermieten keine Daten.", False),
        ("en We do not sell data.", "de Wir verkaufen keine Daten.", False),
        ("en Resale is not allowed.", "it La rivendita è vietata.", False),
        ("en Fees, including but not limited to tax.", "de Gebühren, insbesondere Steuern.", False),
        ("fr Nous ne livrons qu’en France.", "en We deliver in France alone.", False),
        ("en We do not sell data.", "fi Emme myy tietoja.", False),
    ],
)
def test_negation(a, b, expected):
    assert has_unmatched_negation(a[3:], a[:2], b[3:], b[:2]) == expected
