"""Whether a clause chooses the law or courts of the consumer's own country.

A false positive hides an unfair clause, and no list holds every place. So finding no foreign name is not
enough: the law and the courts that a sentence speaks of must each be tied to the country.
"""

from smallprint.errors import SmallprintError
from smallprint.lang.countries_lexicon import TaggedWord, list_country_codes, tag_words

_ALIASES = {"UK": "GB", "EL": "GR"}
_SUBJECTS = ("law", "court")
# A longer sentence is in doubt by its length alone; this also bounds the work.
_MAX_CHARACTERS = 2000


def normalize_country(text: str) -> str:
    """The ISO 3166 code of a supported country, from a code in any case."""
    code = text.strip().upper()
    code = _ALIASES.get(code, code)
    if code not in list_country_codes():
        raise SmallprintError(f"Unknown country {text!r}. Use one of: {', '.join(list_country_codes())}.")
    return code


def names_only_country(passage: str, country: str) -> bool:
    """Whether a choice of law or courts names this country and no other place. False when in doubt."""
    return _names_only_code(_tag_passage(passage), normalize_country(country))


def find_chosen_country(passage: str) -> str | None:
    """The one supported country whose law or courts a clause chooses, if that is beyond doubt."""
    words = _tag_passage(passage)
    return next((code for code in list_country_codes() if _names_only_code(words, code)), None)


def _tag_passage(passage: str) -> list[TaggedWord]:
    return tag_words(passage) if len(passage) <= _MAX_CHARACTERS else []


def _names_only_code(words: list[TaggedWord], code: str) -> bool:
    if not any(code in word.places for word in words):
        return False
    chosen: set[str] = set()
    for index, word in enumerate(words):
        before, after = words[:index][::-1], words[index + 1 :]  # both nearest first
        if word.has_role(*_SUBJECTS) and _leads_to_unknown_place(after):
            return False
        if not word.places or _is_language(word, before, after):
            continue
        if code not in word.places:
            return False
        if subjects := _find_subjects(word, before, after):
            if (
                _is_negated_before(before)
                or _is_negated_after(after)
                or _has_alternative_place(word, before, after)
            ):
                return False
            chosen |= subjects
    return bool(chosen) and all(word.roles.intersection(_SUBJECTS) <= chosen for word in words)


def _take_roles(words: list[TaggedWord], *roles: str) -> list[TaggedWord]:
    """Return the leading `words` that have one of `roles`."""
    end = next((index for index, word in enumerate(words) if not word.has_role(*roles)), len(words))
    return words[:end]


def _starts_with_role(words: list[TaggedWord], *roles: str) -> bool:
    return bool(words) and words[0].has_role(*roles)


def _take_until_break(words: list[TaggedWord]) -> list[TaggedWord]:
    end = next((index for index, word in enumerate(words) if word.has_role("break")), len(words))
    return words[:end]


def _is_language(place: TaggedWord, before: list[TaggedWord], after: list[TaggedWord]) -> bool:
    """As in "the French version" and "in English", but not "in English courts"."""
    if _starts_with_role(before, *_SUBJECTS) or _starts_with_role(after, *_SUBJECTS):
        return False
    if _starts_with_role(before, "language") or _starts_with_role(after, "language"):
        return True
    ends_phrase = not after or _starts_with_role(after, "break", "and", "article", "link", "copula")
    return not place.has_role("name") and _starts_with_role(before, "in_language") and ends_phrase


def _find_subjects(place: TaggedWord, before: list[TaggedWord], after: list[TaggedWord]) -> set[str]:
    """Return which of "law" and "court" belong to `place`; neither if it is only a residence."""
    links = ("link", "article") if place.has_role("name") else ("article",)
    linked = _take_roles(before, *_SUBJECTS, "modifier", *links)
    rest = before[len(linked) :]
    if any(word.has_role(*_SUBJECTS) for word in linked):
        if _starts_with_role(rest, "and"):  # "the laws and courts of France"
            linked += _take_roles(rest[1:], *_SUBJECTS)
    elif any(word.has_role("residence") for word in _take_until_break(rest)[:3]) and not _is_attribute(
        place, after
    ):
        return set()
    elif place.has_role("name") and rest and (rest[0].has_role("copula") or rest[0].text == ":"):
        # "The venue for all disputes is Berlin."
        linked += [word for word in rest if word.has_role(*_SUBJECTS)][:1]
    if not (
        place.has_role("name") and _starts_with_role(before, "link") and _starts_with_role(after, "court")
    ):
        linked += _take_roles(after, *_SUBJECTS, "modifier")
    return {role for word in linked for role in _SUBJECTS if word.has_role(role)}


def _is_attribute(place: TaggedWord, after: list[TaggedWord]) -> bool:
    """As in "French law". Polish "Polski" is also "of Poland", so a court after it proves nothing."""
    return not place.has_role("name") and _starts_with_role(after, "law")


def _is_negated_before(before: list[TaggedWord]) -> bool:
    """As in "excluding French law" and "is not, in any case, subject to French law"."""
    near = _take_until_break(before)
    if any(word.has_role("negation", "exclusion") for word in near):
        return True
    return any(
        word.has_role("negation")
        and not any(other.has_role("condition") for other in _take_until_break(before[index:]))
        for index, word in enumerate(before)
    )


def _is_negated_after(after: list[TaggedWord]) -> bool:
    """As in "French law does not apply", but not "French law applies; the CISG does not"."""
    past_break = False
    for word in after:
        if word.has_role("negation"):
            return True
        if word.has_role("condition", "exclusion") or (past_break and word.has_role("treaty")):
            return False
        past_break |= word.has_role("break")
    return False


def _has_alternative_place(place: TaggedWord, before: list[TaggedWord], after: list[TaggedWord]) -> bool:
    """Whether an unlisted place may qualify this one ("Paris, TX") or be an alternative to it."""
    if place.has_role("name") and _starts_with_role(before, "unknown_name"):
        return True
    beyond = after[len(_take_roles(after, *_SUBJECTS)) :]
    for side in (before, beyond):
        if _starts_with_role(side, "or") and not any(word.places for word in side[1:3]):
            return True
    return _starts_with_role(after[len(_take_roles(after[:2], "break", "and", "link")) :], "unknown_name")


def _leads_to_unknown_place(after: list[TaggedWord]) -> bool:
    """As in "courts of Ulaanbaatar". The preposition tells it from German nouns, which all have capitals."""
    between = _take_roles(after, "link", "article", "modifier")
    return any(word.has_role("link") for word in between) and _starts_with_role(
        after[len(between) :], "unknown_name"
    )
