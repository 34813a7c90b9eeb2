"""Separates prose from addresses, names, links and fragments, which are rare but not anomalous."""

import re

from smallprint.segmentation.phrases import get_final_punctuation

_LINK = re.compile(r"[@/\\_=]\w.*[@/\\_=.]\w|\w\.[a-zA-Z]{2,}\b")
_MAX_TOKEN_LENGTH = 200
_PUNCTUATION = "\"'„“”‘’«»()[].,;:!?¿¡*"
_FULL_STOPS = frozenset(".!?;。！？؟۔।։")
_CASELESS_WORD = 3  # Characters, where a script has no spaces to count words by.
_MIN_WEIGHT = 0.02


def is_link(token: str) -> bool:
    """Whether a run of characters between spaces is a web or mail address, or a path."""
    return _LINK.search(token[:_MAX_TOKEN_LENGTH]) is not None


def compute_prose_weight(text: str) -> float:
    """1 for a sentence of running text, and less the less it has of ordinary words."""
    tokens = [token for token in (token.strip(_PUNCTUATION) for token in text.split()) if token]
    is_uppercase = text.isupper()
    word_count = sum(_count_ordinary_words(token, is_uppercase=is_uppercase) for token in tokens)
    length_weight = (
        _rescale_clipped(word_count, 2, 5)
        if get_final_punctuation(text) in _FULL_STOPS
        else _rescale_clipped(word_count, 4, 14)
    )
    return max(length_weight * _rescale_clipped(word_count / max(len(tokens), 1), 0.3, 0.5), _MIN_WEIGHT)


def _count_ordinary_words(token: str, *, is_uppercase: bool) -> float:
    if not token[0].isalpha() or (not token.isalpha() and is_link(token)):
        return 0
    if token[0].lower() == token[0].upper():
        return len(token) / _CASELESS_WORD
    return is_uppercase or token[0].islower()


def _rescale_clipped(value: float, low: float, high: float) -> float:
    return min(max((value - low) / (high - low), 0), 1)
