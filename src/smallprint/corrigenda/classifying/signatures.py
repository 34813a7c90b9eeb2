"""Rule-based classification of a correction, from its location and its minimal changes."""

import re

from smallprint.corrigenda.classifying.differences import classify_difference, is_table
from smallprint.corrigenda.classifying.roles import build_heading_pattern, tag_words
from smallprint.corrigenda.results import IMAGE, Correction
from smallprint.lang.signatures import load_signature_patterns

_KINDS_BY_CLASS = {
    "heading": {"heading", "subheading", "contents"},
    "preamble": {"preamble", "citation", "recital"},
    "annex": {"annex", "appendix"},
    "table": {"table", "row", "column", "form"},
    "footnote": {"footnote", "note"},
    "definition": {"definition"},
}
_MAX_PHRASE_WORDS = 25  # A longer insertion or deletion counts as a whole provision.
_QUOTED_TERM = r"""["“„‘'«] ?[^"“”„‘«»]{2,120}["”“’'»]"""


def classify_by_rules(correction: Correction, language: str) -> set[str]:
    kinds = correction.target.kinds
    is_reprint = kinds == {"act"} and correction.action == "substitution" and not correction.old
    if is_reprint or correction.action == "annulment":
        return {"whole-act"}
    return _classify_location(correction, kinds, language) | _classify_error(correction, kinds, language)


def _classify_location(correction: Correction, kinds: set[str], language: str) -> set[str]:
    vocabulary, quoted_text = (
        load_signature_patterns(language),
        " ".join(f"{correction.old or ''} {correction.new or ''}".split()),
    )
    classes = {name for name, class_kinds in _KINDS_BY_CLASS.items() if kinds & class_kinds}
    one_side = " ".join((correction.new or correction.old or "").split())
    if is_table(correction):
        classes.add("table")
    elif re.fullmatch(rf"{build_heading_pattern(vocabulary)}[^.;:\[]{{2,300}}", one_side):
        classes.add("heading")
    if "footnote" in classes:
        classes.discard("preamble")
    if re.search(
        rf"(?:^|[).:;] ){_QUOTED_TERM}(?: \w+ {_QUOTED_TERM}| \([^()]{{1,30}}\)|, [^,.;:]{{1,80}},)?"
        rf" ?{vocabulary.definition_verbs}",
        quoted_text,
    ):
        classes.add("definition")
    if (
        any(place.quoted for place in correction.target.places)
        or _contains_word(vocabulary.amendment_markers, correction.location)
        or _contains_word(vocabulary.amending_formulas, quoted_text)
    ):
        classes.add("amendment")
    return classes


def _classify_error(correction: Correction, kinds: set[str], language: str) -> set[str]:
    old, new = correction.old or "", correction.new or ""
    if correction.action == "renumbering":
        return {"numbering"}
    is_figure = "figure" in kinds or _contains_word(
        load_signature_patterns(language).images, correction.location
    )
    is_image_change = IMAGE in old + new and ({old, new} <= {IMAGE, ""} or old.split() == new.split())
    if is_image_change or not (old and new):
        # A picture amid the words of a provision is a formula.
        if "formula" in kinds or (is_image_change and not is_figure and len(new or old) > 3 * len(IMAGE)):
            return {"formula"}
        if is_figure or (is_image_change and "table" not in kinds):
            return {"image"}
        is_replacement = correction.action == "substitution" or not (old or new)
        if (
            is_image_change
            or is_replacement
            or len((old + new).split()) > _MAX_PHRASE_WORDS
            or kinds & {"row", "entry", "line"}
        ):
            return {"provision"}
    classes = classify_difference(correction, language)
    class_overrides = {}
    if kinds & {"signature", "cover"} or kinds in ({"heading"}, {"heading", "date"}, {"date"}):
        class_overrides["effective-date"] = "act-date"
    if "column" in kinds and any(
        token.role == "external-reference" for token in tag_words(correction.location, language)
    ):
        class_overrides["internal-reference"] = (
            "external-reference"  # The other act's side of a correlation table.
        )
    if "formula" in kinds:
        class_overrides |= dict.fromkeys(("number", "grammar", "punctuation"), "formula")
    return {class_overrides.get(name, name) for name in classes}


def _contains_word(pattern: str, text: str) -> bool:
    return bool(re.search(rf"\b{pattern}\b", text, re.IGNORECASE))
