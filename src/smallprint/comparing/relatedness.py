"""Deciding whether two texts are versions of one document.

Shared wording alone cannot decide: companies copy each other's clauses, and a complete rewrite keeps
almost none. Between those extremes, the provider's name and the subject decide.
"""

import re
from collections import Counter

import numpy as np

from smallprint.comparing.models import ComparisonModels
from smallprint.comparing.results import Mode
from smallprint.comparing.texts import ComparedText
from smallprint.encoder.types import Floats
from smallprint.utils.arrays import normalize_l2

_SHINGLE_SIZE = 4
# From this overlap (dates) or correspondence (languages), texts are related whatever names they use.
_RELATED_THRESHOLD: dict[Mode, float] = {"dates": 0.5, "languages": 0.85}
# Below this, long texts are related only if they name the same provider.
_CHANCE_THRESHOLD: dict[Mode, float] = {"dates": 0.1, "languages": 0.5}
# Below this, long texts are different documents even if they name the same provider.
_DISJOINT_THRESHOLD: dict[Mode, float] = {"dates": 0.015, "languages": 0.1}
_MIN_LONG_TEXT_SIZE = 1500  # Characters.
_MIN_SUBJECT_SIMILARITY = 0.3
_SUBJECT_SAMPLE_SIZE = 40  # Sentences.
_MAX_NAME_WORDS = 4
_EMAIL_WEIGHT = 5
_MIN_MENTION_RATIO = 0.25  # A text names a third party far less often than its own provider.
_MAIL_HOSTS = frozenset({"gmail", "gmx", "hotmail", "outlook", "yahoo"})
_TOKEN = re.compile(r"[^\W_]+")
_DOMAIN = re.compile(
    r"(@|://|\bwww\.)(?:[\w-]{1,63}\.){0,4}?([\w-]{3,63})\.(?:com?\.)?[a-z]{2,6}\b(?!\.\w)", re.IGNORECASE
)
_COMPANY = re.compile(
    r"\b(?!(?:The|Die|Der) )((?:[A-ZÀ-Þ][\w-]{1,40} )?[A-ZÀ-Þ][\w-]{2,40}),? "
    r"(?:GmbH|AG|UG|Inc|LLC|Ltd|Limited|plc|SAS|SARL|S\.?A|S\.?L|[BN]\.?V|S\.?p\.?A|S\.?r\.?l|AB|ApS|A/S|Oy"
    r"|Kft|s\.r\.o|[Ss]p\. z o)\b"
)


def are_related(
    a: ComparedText, b: ComparedText, mode: Mode, correspondence: float, models: ComparisonModels
) -> bool:
    shared = measure_overlap(a, b) if mode == "dates" else correspondence
    if shared >= _RELATED_THRESHOLD[mode]:
        return True
    is_long = min(len(a.document.text), len(b.document.text)) >= _MIN_LONG_TEXT_SIZE
    if is_long and max(shared, correspondence) < _DISJOINT_THRESHOLD[mode]:
        return False
    names_a, names_b = _count_names(a.document.text), _count_names(b.document.text)
    provider_a = _find_provider(a.document.text, names_a)
    provider_b = _find_provider(b.document.text, names_b)
    mentions_a, mentions_b = names_a[provider_a or ""], names_b[provider_b or ""]
    has_same_provider = any(
        provider and names[provider] >= max(_MIN_MENTION_RATIO * mentions, 1)
        for provider, names, mentions in (
            (provider_a, names_b, mentions_b or mentions_a),
            (provider_b, names_a, mentions_a or mentions_b),
        )
    )
    if not has_same_provider and (
        (provider_a and provider_b) or (is_long and shared < _CHANCE_THRESHOLD[mode])
    ):
        return False
    return float(_embed_subject(a, models) @ _embed_subject(b, models)) >= _MIN_SUBJECT_SIMILARITY


def measure_overlap(a: ComparedText, b: ComparedText) -> float:
    """Return the fraction of the shorter text's word n-grams that the other text has too."""
    keys = [[word.key for words in text.words for word in words if word.key.isalpha()] for text in (a, b)]
    # Texts of a few sentences have too few n-grams, and are compared by their words.
    size = _SHINGLE_SIZE if max(map(len, keys)) > 10 * _SHINGLE_SIZE else 1
    shingles_a, shingles_b = (
        set(zip(*(side[start:] for start in range(size)), strict=False)) for side in keys
    )
    return len(shingles_a & shingles_b) / max(min(len(shingles_a), len(shingles_b)), 1)


def _count_names(text: str) -> Counter[str]:
    """Count the word n-grams of `text` without separators, so that a domain matches the name it spells."""
    tokens = _TOKEN.findall(text.casefold())
    return Counter(
        "".join(run)
        for size in range(1, _MAX_NAME_WORDS + 1)
        for run in zip(*(tokens[start:] for start in range(size)), strict=False)
    )


def _find_provider(text: str, name_counts: Counter[str]) -> str | None:
    """Return the most prominent domain name or company name in `text`."""
    weights = Counter[str]()
    for prefix, domain in _DOMAIN.findall(text):
        # Web addresses often belong to third parties; email addresses seldom do.
        weights["".join(_TOKEN.findall(domain.casefold()))] += _EMAIL_WEIGHT if prefix == "@" else 1
    for company in _COMPANY.findall(text):
        weights["".join(_TOKEN.findall(company.casefold()))] += _EMAIL_WEIGHT
    # An ordinary word ("Services Ltd", "consumer.org") does not identify a provider.
    ordinary_words = set(re.findall(r"(?<= )[^\W\d_]+(?=[ ,])", text))
    names = [name for name in weights if name not in ordinary_words and name not in _MAIL_HOSTS]
    return max(names, key=lambda name: weights[name] * name_counts[name], default=None)


def _embed_subject(text: ComparedText, models: ComparisonModels) -> Floats:
    sample = text.sentences[:: len(text.sentences) // _SUBJECT_SAMPLE_SIZE + 1]
    mean = np.average(
        models.encoder.embed(sample), axis=0, weights=[len(sentence) + 1 for sentence in sample]
    )
    return normalize_l2(np.asarray(mean, np.float32))
