"""Writes a corrigendum as an Akoma Ntoso `doc`, with a `textualMod` for each correction."""

from collections.abc import Sequence

from smallprint.corrigenda.akoma_ntoso.identifiers import Destination
from smallprint.corrigenda.akoma_ntoso.markup import (
    SMALLPRINT_NAMESPACE,
    add_element,
    add_text,
    create_document,
)
from smallprint.corrigenda.akoma_ntoso.metadata import SOURCE, Work, add_events, add_meta, add_references
from smallprint.corrigenda.formex import Element
from smallprint.corrigenda.results import Correction, Corrigendum, Relation
from smallprint.lang.corrigenda import GRAMMAR_LANGUAGES, load_grammar

UNKNOWN_ACT = "urn:smallprint:unknown-act"

type ModificationTarget = tuple[Destination, Relation | None]


def build_corrigendum_element(
    corrigendum: Corrigendum, work: Work, act: Work, targets: Sequence[Sequence[ModificationTarget]]
) -> Element:
    """Return the `doc` element. `targets` holds the destinations of each correction."""
    element, corrections = create_document("doc", "CORRIGENDUM"), corrigendum.corrections
    meta, act_uri = add_meta(element, work, corrigendum.language), act.uri or UNKNOWN_ACT
    events = {
        "actAdoption": (act.date, "correctedAct"),
        "actPublication": (act.journal.date if act.journal else None, "correctedAct"),
    }
    start = next((f"~{name}" for name, (date, _) in events.items() if date), None)
    add_events(meta, events | {"publication": (work.date, "original")})
    if corrections:
        modifications = add_element(add_element(meta, "analysis", source=SOURCE), "activeModifications")
        for number, (correction, correction_targets) in enumerate(zip(corrections, targets, strict=True), 1):
            _add_modification(modifications, number, correction, correction_targets, act_uri)
    group = add_element(
        add_element(meta, "temporalData", source=SOURCE), "temporalGroup", eId="fromOriginalAct"
    )
    add_element(group, "timeInterval", start=start, refersTo="~effect")

    references = add_references(meta, work, corrigendum.language)
    add_element(references, "activeRef", eId="correctedAct", href=act_uri, showAs=corrigendum.act.title)
    concepts = ("effect", *(name for correction in corrections for name in _list_concepts(correction)))
    for name in dict.fromkeys(concepts):
        add_element(references, "TLCConcept", eId=name, href=f"{SMALLPRINT_NAMESPACE}:{name}", showAs=name)

    if corrigendum.title:
        preface = add_element(element, "preface")
        add_element(add_element(preface, "longTitle", eId="longTitle"), "p", corrigendum.title)
        if corrigendum.act.journal:
            add_element(add_element(preface, "p"), "ref", str(corrigendum.act.journal), href=act_uri)
    body = add_element(element, "mainBody")
    for number, correction in enumerate(corrections, 1):
        _add_point(body, number, correction, corrigendum.language)
    for number, text in enumerate(corrigendum.not_understood, 1):
        _add_lines(
            add_element(
                add_element(body, "hcontainer", eId=f"hcontainer_{number}", name="notUnderstood"), "content"
            ),
            text,
        )
    if not len(body):
        add_element(body, "p")
    return element


def _add_modification(
    parent: Element, number: int, correction: Correction, targets: Sequence[ModificationTarget], act_uri: str
) -> None:
    kind = "repeal" if correction.action == "annulment" else correction.action  # The schema has no annulment.
    concepts = " ".join(f"~{name}" for name in _list_concepts(correction))
    mod = add_element(
        parent, "textualMod", eId=f"amod_{number}", type=kind, period="~fromOriginalAct", refersTo=concepts
    )
    add_element(mod, "source", href=f"~point_{number}")
    for destination, relation in targets:
        element = add_element(
            mod,
            "destination",
            href=f"{act_uri}/~{destination.eid}" if destination.eid else act_uri,
            upTo=destination.up_to and f"{act_uri}/~{destination.up_to}",
            pos=None if destination.incomplete else relation,  # "After" would mean after the wider place.
            incomplete="true" if destination.incomplete else None,
        )
        add_element(element, f"{{{SMALLPRINT_NAMESPACE}}}location", correction.location)
    for side, text in _list_quotations(correction):
        add_element(
            add_element(mod, side, href=f"~point_{number}__{side}"), f"{{{SMALLPRINT_NAMESPACE}}}text", text
        )
    for label in correction.numbers:
        add_element(add_element(mod, "new"), f"{{{SMALLPRINT_NAMESPACE}}}number", label)


def _add_point(body: Element, number: int, correction: Correction, language: str) -> None:
    content = add_element(add_element(body, "point", eId=f"point_{number}"), "content")
    if correction.location not in correction.instruction:
        add_element(content, "p", correction.location)
    _add_lines(content, correction.instruction)
    for side, text in _list_quotations(correction):
        is_pair = (
            not correction.instruction
            and correction.action == "substitution"
            and language in GRAMMAR_LANGUAGES
        )
        formula = f"{load_grammar(language).writing[side]} " if is_pair else ""
        mod, name = add_element(add_element(content, "p"), "mod", formula), f"point_{number}__{side}"
        if "\n" in text:
            _add_lines(add_element(mod, "quotedStructure", eId=name), text)
        else:
            add_element(mod, "quotedText", text, eId=name)
    if correction.notes:
        line = add_element(content, "p")
        for note in correction.notes:
            add_element(add_element(line, "authorialNote", placement="bottom"), "p", note)
            add_text(line, " ")


def _add_lines(parent: Element, text: str) -> None:
    for line in text.split("\n") if text else ():
        add_element(parent, "p", line)


def _list_quotations(correction: Correction) -> list[tuple[str, str]]:
    return [
        (side, text) for side, text in (("old", correction.old), ("new", correction.new)) if text is not None
    ]


def _list_concepts(correction: Correction) -> list[str]:
    classes = ("".join(c if c.isalnum() else "-" for c in name) for name in correction.classes)
    return [correction.action, *(f"class_{name}" for name in dict.fromkeys(classes))]
