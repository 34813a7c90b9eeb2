"""The texts are model-written."""

import pytest

from smallprint.lang.country_inference import infer_country


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("de", "Es gilt deutsches Recht.", "DE"),
        ("de", "Es gilt das Recht der Bundesrepublik Deutschland.", "DE"),
        ("de", "§ 545 BGB findet keine Anwendung.", "DE"),
        ("de", "Muster GmbH, Hauptstraße 5, 86150 Augsburg, Amtsgericht Augsburg.", "DE"),
        ("de", "Es gilt österreichisches Recht.", "AT"),
        ("de", "§ 1298 ABGB findet keine Anwendung.", "AT"),
        ("de", "Muster GmbH, Ring 5, 1010 Wien, info@muster.at.", "AT"),
        ("de", "Der Vertrag läuft zwölf Monate.", None),
        ("de", "Es gelten das BGB und das KSchG.", None),
        ("de", "Es gilt schweizerisches Recht. Preise in CHF. Siehe muster.de.", None),
        ("de", "Es gilt niederländisches Recht. Voorbeeld B.V., KvK 12345678.", None),
        ("fr", "Le contrat est soumis au droit français.", "FR"),
        ("fr", "Voir l’article L. 221-18 du Code de\N{NO-BREAK SPACE}la\nconsommation.", "FR"),
        ("fr", "Le contrat dure douze mois.", None),
        ("fr", "Le contrat est soumis au droit belge. Voir exemple.fr et la CNIL.", None),
        ("fr", "Exemple SPRL, rue Haute 5, 1000 Bruxelles. Voir exemple.fr.", None),
        ("fr", "Les prix sont en CHF. Voir exemple.fr.", None),
        ("fr", "Le droit luxembourgeois s'applique, RCS Luxembourg, L-2449 Luxembourg.", None),
        ("it", "Esempio S.r.l., Via Roma 1, 20121 Milano (MI).", "IT"),
        ("it", "Il contratto è regolato dal diritto svizzero. Vedi esempio.it.", None),
        ("nl", "Op deze overeenkomst is Nederlands recht van toepassing.", "NL"),
        ("nl", "Voorbeeld, Kade 1, 1012 AB Amsterdam.", "NL"),
        ("nl", "Op deze overeenkomst is Belgisch recht van toepassing.", None),
        ("es", "Se aplica el Real Decreto Legislativo 1/2007.", "ES"),
        ("es", "Puede acudir a la PROFECO. Vea ejemplo.es.", None),
        ("pl", "Umowa trwa dwanaście miesięcy.", "PL"),
        ("en", "These terms are governed by the laws of the Netherlands.", "NL"),
        ("en", "These terms are governed by Irish law. Example B.V. is the seller.", None),
        ("en", "These terms are governed by the laws of California.", None),
        ("en", "We ship to Germany. See example.de.", None),
        ("und", "", None),
    ],
)
def test_infer_country(language, text, expected):
    assert infer_country(text, language) == expected


def test_the_end_of_a_long_text_is_read():
    assert infer_country("Der Vertrag läuft. " * 50_000 + "Es gilt deutsches Recht.", "de") == "DE"
