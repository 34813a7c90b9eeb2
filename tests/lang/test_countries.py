"""Choices of the consumer's own law and courts. All sentences are model-written."""

import pytest

from smallprint.errors import SmallprintError
from smallprint.lang.countries import names_only_country, normalize_country
from smallprint.lang.countries_lexicon import list_country_codes

# A choice of law in en, de, fr, it, pl, es and nl, and each country's adjective in those languages.
FRAMES = [
    "These terms are governed by {} law.",
    "Es gilt {}es Recht.",
    "Le contrat est soumis au droit {}.",
    "Si applica il diritto {}.",
    "Umowa podlega prawu {}iemu.",
    "Se aplica el derecho {}.",
    "Op de overeenkomst is {} recht van toepassing.",
]
ADJECTIVES = {
    "AT": "Austrian österreichisch autrichien austriaco austriack austriaco Oostenrijks",
    "BE": "Belgian belgisch belge belga belgijsk belga Belgisch",
    "BG": "Bulgarian bulgarisch bulgare bulgaro bułgarsk búlgaro Bulgaars",
    "CH": "Swiss schweizerisch suisse svizzero szwajcarsk suizo Zwitsers",
    "CY": "Cypriot zyprisch chypriote cipriota cypryjsk chipriota Cypriotisch",
    "CZ": "Czech tschechisch tchèque ceco czesk checo Tsjechisch",
    "DE": "German deutsch allemand tedesco niemieck alemán Duits",
    "DK": "Danish dänisch danois danese duńsk danés Deens",
    "EE": "Estonian estnisch estonien estone estońsk estonio Ests",
    "ES": "Spanish spanisch espagnol spagnolo hiszpańsk español Spaans",
    "FI": "Finnish finnisch finlandais finlandese fińsk finlandés Fins",
    "FR": "French französisch français francese francusk francés Frans",
    "GB": "English englisch anglais inglese angielsk inglés Engels",
    "GR": "Greek griechisch grec greco greck griego Grieks",
    "HR": "Croatian kroatisch croate croato chorwack croata Kroatisch",
    "HU": "Hungarian ungarisch hongrois ungherese węgiersk húngaro Hongaars",
    "IE": "Irish irisch irlandais irlandese irlandzk irlandés Iers",
    "IS": "Icelandic isländisch islandais islandese islandzk islandés IJslands",
    "IT": "Italian italienisch italien italiano włosk italiano Italiaans",
    "LI": "Liechtenstein liechtensteinisch liechtensteinois liechtensteinese liechtensteińsk "
    "liechtensteiniano Liechtensteins",
    "LT": "Lithuanian litauisch lituanien lituano litewsk lituano Litouws",
    "LU": "Luxembourg luxemburgisch luxembourgeois lussemburghese luksembursk luxemburgués Luxemburgs",
    "LV": "Latvian lettisch letton lettone łotewsk letón Lets",
    "MT": "Maltese maltesisch maltais maltese maltańsk maltés Maltees",
    "NL": "Dutch niederländisch hollandais olandese holendersk neerlandés Nederlands",
    "NO": "Norwegian norwegisch norvégien norvegese norwesk noruego Noors",
    "PL": "Polish polnisch polonais polacco polsk polaco Pools",
    "PT": "Portuguese portugiesisch portugais portoghese portugalsk portugués Portugees",
    "RO": "Romanian rumänisch roumain rumeno rumuńsk rumano Roemeens",
    "SE": "Swedish schwedisch suédois svedese szwedzk sueco Zweeds",
    "SI": "Slovenian slowenisch slovène sloveno słoweńsk esloveno Sloveens",
    "SK": "Slovak slowakisch slovaque slovacco słowack eslovaco Slowaaks",
}

CHOSEN = [
    ("BG", "Прилага се българското законодателство."),
    ("CY", "Αρμόδια είναι τα δικαστήρια της Κύπρου."),
    ("CZ", "Smlouva se řídí právním řádem České republiky."),
    ("DK", "Aftalen er underlagt dansk ret."),
    ("EE", "Lepingule kohaldatakse Eesti Vabariigi õigust."),
    ("FI", "Sopimukseen sovelletaan Suomen lakia."),
    ("GR", "Η σύμβαση διέπεται από το ελληνικό δίκαιο."),
    ("HR", "Nadležan je sud u Zagrebu."),
    ("HU", "A szerződésre a magyar jog az irányadó."),
    ("IE", "Tá na téarmaí seo faoi rialú dhlí na hÉireann."),
    ("IS", "Um samninginn gilda íslensk lög."),
    ("LT", "Sutarčiai taikoma Lietuvos Respublikos teisė."),
    ("LU", "Et gëllt lëtzebuergescht Recht."),
    ("LV", "Strīdus izskata Latvijas Republikas tiesā."),
    ("MT", "Dawn it-termini huma rregolati mil-liġijiet ta' Malta."),
    ("NO", "Avtalen er underlagt norsk rett, med Oslo tingrett som verneting."),
    ("PT", "Aplica-se o direito português."),
    ("RO", "Contractul este guvernat de legea română."),
    ("SE", "Svensk lag gäller och tvister avgörs av Stockholms tingsrätt."),
    ("SI", "Za spore je pristojno sodišče v Ljubljani."),
    ("SK", "Zmluva sa riadi právom Slovenskej republiky."),
    ("SI", "Uporablja se slovensko pravo."),
    ("FR", "Les tribunaux français sont seuls compétents."),
    ("FR", "LE CONTRAT EST SOUMIS AU DROIT FRANCAIS."),
    ("FR", "Le tribunal de commerce de Nice est seul compétent."),
    ("FR", "If you live in France, French law applies."),
    ("FR", "If we do not reach an agreement, the courts of Paris decide."),
    ("FR", "French law applies, and the contract is concluded in English."),
    ("FR", "You submit to the laws and courts of France."),
    ("FR", "La loi française s'applique, à l'exclusion de la Convention de Vienne."),
    ("DE", "Es gilt deutsches Recht unter Ausschluss des UN-Kaufrechts."),
    ("DE", "Es gilt deutsches Recht; das UN-Kaufrecht ist ausgeschlossen."),
    ("DE", "Es gilt deutsches Recht, soweit nicht zwingende Vorschriften entgegenstehen."),
    ("DE", "Gerichtsstand für alle Streitigkeiten ist München."),
    ("IT", "Il foro competente è quello di Milano."),
    ("PL", "Spory rozstrzyga sad wlasciwy w Warszawie."),
    ("ES", "Las partes se someten a los juzgados y tribunales de Madrid."),
    ("NL", "Geschillen worden voorgelegd aan de bevoegde rechter te Amsterdam."),
    ("NL", "Indien er een geschil is, geldt Nederlands recht."),
    ("GB", "The courts of Northern Ireland decide."),
    ("GB", "The laws of England and Wales apply."),
    ("IE", "Irish law applies and the courts of Dublin, Ireland decide."),
]

NOT_CHOSEN = [
    "",
    "The courts at our seat decide.",
    # Languages and other look-alikes
    "Proceedings are held in the French language.",
    "Disputes are heard by the courts in English.",
    "Les litiges sont plaidés devant les tribunaux en français.",
    "Spory rozstrzyga sąd w języku polskim.",
    "Our policy is to polish the law.",
    "We will find a nice court.",
    "You pay any court fines.",
    "La loi régit la sauce hollandaise.",
    "The law of the Rome Convention applies.",
    # Places named after others
    "The laws of French Polynesia apply.",
    "Le droit de la Polynésie française s'applique.",
    "The courts of New England decide.",
    "The laws of New South Wales apply.",
    "The laws of British Columbia apply.",
    "Norfolk Island law applies.",
    "The courts of Paris, Texas decide.",
    "The courts of Dublin, OH decide.",
    # Residence
    "If you live in France, the courts at our seat decide.",
    "If you live in France the courts at our seat decide.",
    "The courts at our seat decide if your country of residence is France.",
    "Dla mieszkańców Polski sądem właściwym jest sąd naszej siedziby.",
    "If you live in France, Irish law applies.",
    # Denials
    "The law at our seat applies, excluding French law.",
    "French law does not apply.",
    "French law, including its consumer code, does not apply.",
    "French law and the CISG do not apply.",
    "These terms are not, in any case, subject to French law.",
    "You waive the right to sue in French courts.",
    "Die Anwendung deutschen Rechts ist ausgeschlossen.",
    "Le droit français ne s'applique pas.",
    "È esclusa l'applicazione della legge italiana.",
    # A second place, listed or not
    "French law applies and the courts of London decide.",
    "French law applies and disputes are heard in English courts.",
    "French law applies and the courts at our seat decide.",
    "French law applies, with arbitration in Singapore.",
    "The courts of Paris apply Mongolian law.",
    "The courts of Paris or Ulaanbaatar decide.",
    "The courts of Paris and the courts of Ulaanbaatar decide.",
    "Les tribunaux français ou mongols sont compétents.",
    "Smlouva se řídí českým právem a spory řeší německé soudy.",
    "FRENCH LAW AND U.S. FEDERAL LAW APPLY.",
]


def list_named_countries(passage: str) -> list[str]:
    return [code for code in list_country_codes() if names_only_country(passage, code)]


@pytest.mark.parametrize(("text", "code"), [("FR", "FR"), (" de ", "DE"), ("uk", "GB"), ("El", "GR")])
def test_country_code(text: str, code: str) -> None:
    assert normalize_country(text) == code


@pytest.mark.parametrize("text", ["", "US", "France"])
def test_unknown_country_lists_the_known_ones(text: str) -> None:
    with pytest.raises(SmallprintError, match="AT, BE, BG"):
        normalize_country(text)


@pytest.mark.parametrize("code", list_country_codes())
def test_every_country_in_seven_languages(code: str) -> None:
    for frame, adjective in zip(FRAMES, ADJECTIVES[code].split(), strict=True):
        passage = frame.format(adjective)
        assert list_named_countries(passage) == [code], passage
        assert names_only_country(passage.upper(), code), passage


@pytest.mark.parametrize(("code", "passage"), CHOSEN)
def test_chosen(code: str, passage: str) -> None:
    assert list_named_countries(passage) == [code]


@pytest.mark.parametrize("passage", NOT_CHOSEN)
def test_no_country_is_chosen_alone(passage: str) -> None:
    assert list_named_countries(passage) == []


def test_a_very_long_passage_is_in_doubt() -> None:
    assert not names_only_country("French law applies, " * 10_000, "FR")
