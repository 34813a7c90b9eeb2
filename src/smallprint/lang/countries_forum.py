"""Whether a choice of law or courts follows the consumer's domicile, or imposes a court on the consumer.

The model's "clearly fair" output does not tell these apart. The patterns are model-written, and pool
English, German, French, Italian, Spanish, Dutch and Polish.
"""

import re
from itertools import pairwise

from smallprint.lang.countries_lexicon import tag_words

_CONSUMER_DOMICILE = re.compile(
    r"\b(?:(?:where|which) (?:you|the (?:consumer|customer|user)) (?:\w+ )?(?:live|reside|are resident)"
    r"|(?:your|consumer.s) (?:\w+ ){0,3}(?:residence|domicile)|your (?:own|home|local) (?:country|court)"
    r"|(?:ihre[ms]?|deine[ms]?) (?:wohn|gewöhnlichen aufenthalt)"
    r"|wohn(?:sitz|ort)\w* des (?:verbrauchers|kunden)"
    r"|votre (?:\w+ ){0,2}(?:domicile|résidence)|(?:domicile|résidence) du (?:consommateur|client)"
    r"|(?:residenza|domicilio) (?:\w+ ){0,4}(?:consumatore|consumidor|cliente?|utente|usuario)"
    r"|(?:tua|tu|su) (?:\w+ de )?residen[zc]i?a|uw woonplaats|woonplaats van de consument"
    r"|zamieszkania (?:konsumenta|klienta))",
    re.I,
)
_RESIDENCE = re.compile(
    r"\b(?:live|living|r[eé]sid|risied|wohn|ansässig|aufenthalt|zamieszk|mieszka|woon|habitez"
    r"|you are (?:located|based)|your (?:home|local|country))",
    re.I,
)
_WAIVER = re.compile(
    r"\b(?:waiv|regardless|irrespective|verzicht|unabhängig|renonc|renunci|rinunc|deroga"
    r"|niezależnie|ongeacht)",
    re.I,
)
_BUSINESS_ONLY = re.compile(
    r"\b(?:if|where|for|wenn|sofern|soweit|falls|für|gegenüber|mit|ist (?:der|die)|sind (?:sie|die)|si|pour"
    r"|se|indien|jeżeli|jeśli)\b[^;]{0,60}?"
    r"\b(?:merchant|business (?:customer|user)|(?:voll)?kauf(?:mann|leute)|unternehmer|commerçant"
    r"|client professionnel|przedsiębiorc)"
    r"|\b(?:not a consumer|kein verbraucher|nicht verbraucher|entre (?:professionnels|commerçants)"
    r"|non (?:è|sia) un consumatore|geen consument|nie ?będąc\w+ konsument)",
    re.I,
)
_OPTIONAL = re.compile(
    r"\b(?:may|can|(?:non|nicht).?(?:e[xs]clusi|ausschlie)\w+|niewyłączn\w+|unberührt"
    r"|kann|können|berechtigt|steht es (?:frei|offen)|peu(?:t|vent)|pouvez"
    r"|pourr\w+|può|puoi|possono|pueden?|podrán?|kan|kunt|może)\b",
    re.I,
)
_EXCLUSIVE = re.compile(
    r"(?<!non.)(?<!nicht.)\b(?:e[xs]clusiv|exclusif|ausschlie|uitsluitend|wyłączn|únicamente|seul"
    r"|(?:only|sole|solely|nur|s[oó]lo|alleen|tylko)\b)",
    re.I,
)


def follows_domicile(passage: str) -> bool:
    """Whether `passage` refers to the consumer's domicile, and has no place name, negation or waiver."""
    return bool(_CONSUMER_DOMICILE.search(passage)) and not any(
        word.places or word.has_role("negation", "exclusion") for word in tag_words(passage)
    )


def mentions_residence(passage: str) -> bool:
    """Whether the choice in `passage` may depend on where the consumer lives."""
    return bool(_RESIDENCE.search(passage) or _CONSUMER_DOMICILE.search(passage))


def imposes_court(passage: str) -> bool:
    """Whether `passage`, a jurisdiction clause, designates a court and leaves a consumer no alternative."""
    if _BUSINESS_ONLY.search(passage):
        return False
    has_alternative = _OPTIONAL.search(passage) or mentions_residence(passage)
    keeps_alternative = _CONSUMER_DOMICILE.search(passage) or not _EXCLUSIVE.search(passage)
    if has_alternative and keeps_alternative and not _WAIVER.search(passage):
        return False
    words = tag_words(passage)
    return any(word.places for word in words) or any(
        word.has_role("unknown_name") and (previous.has_role("copula", "link") or previous.text == ":")
        for previous, word in pairwise(words)
    )
