from dataclasses import replace

import pytest

import smallprint
from smallprint.lang.business import compile_business_patterns, get_business_keywords
from smallprint.pipeline.business import is_business_only
from smallprint.pipeline.reviewer import COMPONENTS, annotate_business_only, annotate_kind

GENERAL_TERMS = "".join(f"We deliver order number {n} within a week.\n\n" for n in range(12))

RESTRICTED = [
    ("de", "Ist der Kunde Unternehmer, beträgt die Verjährungsfrist ein Jahr."),
    ("de", "(2) Ist der Besteller kein Verbraucher, ist die Gewährleistung ausgeschlossen."),
    ("de", "Erfüllungsort und Gerichtsstand ist Berlin, sofern der Kunde Kaufmann ist."),
    ("de", "Ist der Kunde Kaufmann oder juristische Person, ist Gerichtsstand Berlin."),
    ("de", "Gegenüber Unternehmern haften wir nur für Vorsatz."),
    ("pl", "Wobec klientów niebędących konsumentami rękojmia jest wyłączona."),
    ("pl", "Kupujący niebędący konsumentem ani przedsiębiorcą na prawach konsumenta traci rękojmię."),
    ("pl", "Spory pomiędzy Sprzedawcą a Klientem, który nie jest Konsumentem, rozstrzyga sąd w Łodzi."),
    ("en", "If you are a business customer, we are not liable for any loss."),
    ("en", "If you are not a consumer, the courts of Dublin have jurisdiction."),
    ("fr", "Si le Client est un professionnel, le tribunal de Paris est seul compétent."),
    ("fr", "Pour les clients professionnels, la garantie est de six mois."),
    ("nl", "Indien de klant geen consument is, is iedere aansprakelijkheid uitgesloten."),
    ("it", "Nel caso di utente professionista, è competente il foro di Siena."),
    ("es", "Si el cliente no es consumidor, serán competentes los tribunales de Madrid."),
    ("pt", "Se o cliente for uma empresa, a garantia é de seis meses."),
    ("cs", "Není-li kupující spotřebitelem, záruka se neposkytuje."),
    ("cs", "Je-li kupující podnikatel, záruka se neposkytuje."),
    ("sv", "Om kunden är näringsidkare gäller ingen ångerrätt."),
    ("ro", "În cazul clienților persoane juridice, garanția este de șase luni."),
    ("da", "For erhvervskunder er ansvaret begrænset."),
    ("fi", "Jos asiakas ei ole kuluttaja, takuuta ei anneta."),
    ("et", "Kui ostja ei ole tarbija, garantii puudub."),
    ("lv", "Ja pircējs nav patērētājs, garantija ir seši mēneši."),
    ("lt", "Jei pirkėjas nėra vartotojas, garantija nesuteikiama."),
    ("sk", "Ak kupujúci nie je spotrebiteľom, záruka je jeden rok."),
    ("sl", "Če kupec ni potrošnik, je jamstvo izključeno."),
    ("hr", "Ako kupac nije potrošač, jamstvo je isključeno."),
    ("hu", "Fogyasztónak nem minősülő vásárló esetén a szavatosság hat hónap."),
    ("bg", "Ако клиентът не е потребител, гаранцията е шест месеца."),
    ("el", "Εάν ο πελάτης δεν είναι καταναλωτής, η εγγύηση αποκλείεται."),
    ("ga", "Mura tomhaltóir thú, níl aon bharántas ann."),
    ("mt", "Jekk il-klijent mhuwiex konsumatur, il-garanzija hija eskluża."),
]

UNRESTRICTED = [
    ("de", "Der Unternehmer haftet nicht für leichte Fahrlässigkeit."),
    ("de", "Ansprüche gegenüber dem Unternehmer verjähren in einem Jahr."),
    ("de", "Ist der Verkäufer Unternehmer, haften wir nicht für seine Angaben."),
    ("de", "Unternehmer ist jede Person, die gewerblich handelt."),
    ("de", "Gegenüber Unternehmern und Verbrauchern haften wir nicht."),
    ("de", "Die Gewährleistung beträgt sechs Monate, gegenüber Unternehmern ist sie ausgeschlossen."),
    ("de", "Ist der Kunde Kaufmann oder hat er keinen Gerichtsstand im Inland, ist Gerichtsstand Berlin."),
    ("de", "Ist der Kunde Unternehmer, gilt ein Monat, ansonsten ein Jahr."),
    ("de", "Die Haftung ist ausgeschlossen, auch wenn der Kunde Unternehmer ist."),
    ("de", "Ist der Kunde kein Unternehmer, zahlt er eine Gebühr."),
    ("pl", "Przedsiębiorca nie odpowiada za opóźnienia."),
    ("pl", "Klient będący przedsiębiorcą na prawach konsumenta traci rękojmię."),
    ("pl", "Klient niebędący konsumentem oraz Konsument ponoszą koszty zwrotu."),
    ("pl", "Opłata nie dotyczy klientów niebędących konsumentami."),
    ("pl", "Przedsiębiorca – Klient niebędący konsumentem, co oznacza firmę."),
    ("en", "This fee does not apply to business customers."),
    ("en", "For consumers and businesses, all sales are final."),
    ("en", "If you are a business customer or live abroad, the courts of Dublin have jurisdiction."),
    ("en", "You cannot cancel, except if you are a business customer."),
    ("en", "If you are not a business customer, you pay a fee."),
    ("en", "If you are a business customer, you pay no fee; we may close any account."),
    ("en", "We are not liable for business users."),
    ("en", "For business users' listings we accept no liability."),
    ("en", "For businesses listed on the site we accept no liability."),
    ("fr", "Le professionnel ne peut être tenu responsable."),
    ("fr", "Si le client est un professionnel ou un particulier, aucun remboursement n'est dû."),
    ("fr", "Pour les clients non professionnels, la garantie est de six mois."),
    ("nl", "De ondernemer is niet aansprakelijk jegens de consument."),
    ("nl", "Indien de ondernemer niet levert, vervalt de overeenkomst."),
    ("it", "Il Professionista non risponde dei danni."),
    ("es", "El empresario no responde de los daños."),
    ("sv", "Företaget ansvarar inte för skador."),
    ("ja", "If you are a business customer, we are not liable."),
]


def find_restricted(markdown: str, language: str = "en", general_terms: str = GENERAL_TERMS) -> list[str]:
    document = smallprint.read_text(f"# Delivery\n\n{general_terms}{markdown}", source="terms.md", lang="en")
    matches = is_business_only(replace(document, language=language))
    return [document.get_text(s) for s, is_match in zip(document.sentences, matches, strict=True) if is_match]


@pytest.mark.parametrize(("language", "sentence"), RESTRICTED)
def test_sentence_restricts_itself(language, sentence):
    assert find_restricted(f"{sentence}\n\nWe may end the contract.", language) == [sentence]


@pytest.mark.parametrize(("language", "sentence"), UNRESTRICTED)
def test_sentence_that_may_bind_a_consumer_is_not_restricted(language, sentence):
    assert find_restricted(sentence, language) == []


def test_heading_restricts_its_section_and_subsections():
    matches = find_restricted(
        "## 9. Terms for business customers\n\n9.1 Sales are final.\n\n### 9.2 Liability\n\n"
        "We are not liable.\n\n## 10. Law\n\nIrish law applies."
    )
    assert matches[1:] == ["9.1 Sales are final.", "9.2 Liability", "We are not liable."]


@pytest.mark.parametrize(
    "heading",
    [
        "Terms for consumers and business customers",
        "Terms for private and for business customers",
        "Terms not applicable to business customers",
        "No sales for business customers",
        "Our business",
    ],
)
def test_ambiguous_heading_restricts_nothing_below_it(heading):
    assert find_restricted(f"## {heading}\n\nSales are final.") == []


@pytest.mark.parametrize("boundary", ["## Refunds", "Consumers pay a fee.", "All customers pay a fee."])
def test_unnumbered_section_ends_at_a_heading_or_a_mention_of_consumers(boundary):
    matches = find_restricted(
        f"## Business customers\n\nSales are final.\n\n{boundary}\n\nWe keep the money."
    )
    assert matches == ["Business customers", "Sales are final."]


def test_opening_sentence_restricts_its_section():
    matches = find_restricted(
        "## 5. Inne\n\n5.1 Niniejszy punkt dotyczy wyłącznie Klientów niebędących konsumentami.\n\n"
        "5.2 Rękojmia jest wyłączona.\n\n## 6. Prawo\n\n6.1 Stosuje się prawo polskie.",
        "pl",
    )
    assert matches[2:] == ["5.2 Rękojmia jest wyłączona."]


def test_lead_in_restricts_its_list():
    items = "\n\n(a) sales are final;\n\n(b) we are not liable.\n\nWe may end the contract."
    assert find_restricted(f"If you are a business customer:{items}")[1:] == [
        "(a) sales are final;",
        "(b) we are not liable.",
    ]
    assert len(find_restricted(f"If you are a business customer, the following do not apply:{items}")) == 1


def test_only_an_explicit_continuation_inherits_the_restriction():
    matches = find_restricted("If you are a business, you pay a fee. In this case it is final. We may close.")
    assert matches == ["If you are a business, you pay a fee.", "In this case it is final."]


def test_whole_document_is_never_restricted():
    assert find_restricted(f"## Terms for business customers\n\n{GENERAL_TERMS}", general_terms="") == []
    assert find_restricted("If you are a business customer, sales are final.", general_terms="") == []


@pytest.mark.parametrize("language", sorted({language for language, _ in RESTRICTED}))
def test_no_pattern_matches_empty_text(language):
    patterns = compile_business_patterns(language)
    assert all(get_business_keywords(language))
    assert not any(getattr(patterns, name).search(" ") for name in patterns.__slots__)


def test_document_kind_is_predicted_before_findings_move():
    assert COMPONENTS.index(annotate_kind) < COMPONENTS.index(annotate_business_only)


def test_review_moves_findings_out_of_flagged():
    term = "we may terminate your account at any time, for any reason and without notice."
    text = f"If you are a business customer, {term}\n\n{term.capitalize()}\n\n{GENERAL_TERMS}"
    review = smallprint.review(smallprint.read_text(text, lang="en"))
    restricted, general = review.sentences[:2]
    assert review.business_only == [restricted]
    assert "ter" in {finding.category for finding in restricted.business_only}
    assert general in review.flagged
    assert restricted not in review.flagged
