"""The FRBR metadata of a work, from the document and its CELLAR notice (RDF/XML, CDM ontology).

Unknown values are omitted, or marked where the schema requires them.
"""

import datetime
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from urllib.parse import quote, unquote

from smallprint.corrigenda.akoma_ntoso.markup import add_element
from smallprint.corrigenda.formex import Element, read_tree
from smallprint.corrigenda.results import CorrectedAct, Journal
from smallprint.errors import ReadError

_RESOURCE_URI = "http://publications.europa.eu/resource"
SOURCE = "~smallprint"
UNKNOWN_DATE = "2999-01-01"  # As in AKN4EU's drafts.

_RESOURCE_TYPES = {
    "regulation": "REG", "directive": "DIR", "decision": "DEC", "recommendation": "RECO",
    "guideline": "GUIDELINE",
}  # fmt: skip
_LANGUAGE_CODES = {
    "bg": "bul", "cs": "ces", "da": "dan", "de": "deu", "el": "ell", "en": "eng", "es": "spa", "et": "est",
    "fi": "fin", "fr": "fra", "ga": "gle", "hr": "hrv", "hu": "hun", "it": "ita", "lt": "lit", "lv": "lav",
    "mt": "mlt", "nl": "nld", "pl": "pol", "pt": "por", "ro": "ron", "sk": "slk", "sl": "slv", "sv": "swe",
}  # fmt: skip
_CONCEPTS = {"INP": "introductory part", "WRP": "closing part"}
_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_CDM = "{http://publications.europa.eu/ontology/cdm#}"
_SAME_AS = "{http://www.w3.org/2002/07/owl#}sameAs"
_CELEX = re.compile(r"(?:/resource/celex/|^celex:)([^./]+)$")
_HTTP_URI = re.compile(r"https?://[\w.-]+/")
type _Properties = dict[str, list[str]]
"""The values of each property of one resource."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Work:
    type: str | None = None
    """Its code in the Publications Office's table of resource types."""
    celex: str | None = None
    eli: str | None = None
    number: str | None = None
    date: datetime.date | None = None
    """Of an act's adoption, or a corrigendum's publication."""
    journal: Journal | None = None
    in_force: datetime.date | None = None
    authors: tuple[str, ...] = ()
    subjects: tuple[str, ...] = ()
    """URIs, as are the authors."""

    @classmethod
    def from_act(cls, act: CorrectedAct) -> Work:
        number = str(act.number) if act.number else None
        code = _RESOURCE_TYPES.get(act.type or "")
        return cls(type=code, celex=act.celex, eli=act.eli, number=number, date=act.date, journal=act.journal)

    @property
    def uri(self) -> str:
        """Empty if the work is not identified."""
        uri = self.eli or (f"{_RESOURCE_URI}/celex/{self.celex}" if self.celex else "")
        return quote(uri, safe=":/()")


def add_meta(
    document: Element,
    work: Work,
    language: str,
    component: str = "main",
    version: datetime.date | None = None,
) -> Element:
    """`version` is the day from which a consolidated text applies."""
    meta = add_element(document, "meta")
    identification = add_element(meta, "identification", source=SOURCE)
    date = (work.date, "publication" if work.type == "CORRIGENDUM" else "adoption")
    expression_date = (version, "consolidation") if version else date
    base = f"{work.uri.removesuffix('/oj')}/{version}" if version and work.eli else work.uri
    expression = base and f"{base}/{_LANGUAGE_CODES.get(language, language)}"

    aliases = {"CELEX": work.celex, "ELI": work.eli} if component == "main" else {}
    level = _add_frbr_level(identification, "FRBRWork", work.uri, component, date, work.authors, aliases)
    add_element(level, "FRBRcountry", value="EU")
    for tag, value in (("FRBRsubtype", work.type), ("FRBRnumber", work.number)):
        if value:
            add_element(level, tag, value=value)
    level = _add_frbr_level(
        identification, "FRBRExpression", expression, component, expression_date, work.authors, {}
    )
    add_element(level, "FRBRlanguage", language=language)
    # Not dated today, so that one input always gives the same bytes.
    manifestation = expression and f"{expression}/akn"
    _add_frbr_level(
        identification, "FRBRManifestation", manifestation, component, expression_date, [SOURCE], {}
    )
    if component == "main":
        _add_publication(meta, work)
    return meta


def add_events(meta: Element, events: dict[str, tuple[datetime.date | None, str]]) -> None:
    """Add `events`, which map an eId to a date and its document's eId. Undated events are omitted."""
    if dated := {name: event for name, event in events.items() if event[0]}:
        lifecycle = add_element(meta, "lifecycle", source=SOURCE)
        for name, (date, source) in dated.items():
            add_element(lifecycle, "eventRef", eId=name, date=str(date), source=f"~{source}")


def add_references(meta: Element, work: Work, language: str) -> Element:
    references = add_element(meta, "references", source=SOURCE)
    add_element(references, "original", eId="original", href=work.uri, showAs=work.celex or "")
    add_element(references, "TLCOrganization", eId="smallprint", href="urn:smallprint", showAs="smallprint")
    if code := _LANGUAGE_CODES.get(language):
        href = f"{_RESOURCE_URI}/authority/language/{code.upper()}"
        add_element(references, "TLCReference", eId="language", name="language", href=href, showAs=language)
    if work.type:
        href = f"{_RESOURCE_URI}/authority/resource-type/{work.type}"
        add_element(references, "TLCReference", eId="docType", name="docType", href=href, showAs=work.type)
    if work.type != "CORRIGENDUM":
        for name, description in _CONCEPTS.items():
            add_element(
                references,
                "TLCConcept",
                eId=name,
                href=f"{_RESOURCE_URI}/authority/subdivision/{name}",
                showAs=description,
            )
    return references


def _add_frbr_level(
    identification: Element,
    tag: str,
    uri: str,
    component: str,
    date: tuple[datetime.date | None, str],
    authors: Iterable[str],
    aliases: dict[str, str | None],
) -> Element:
    level = add_element(identification, tag)
    add_element(level, "FRBRthis", value=uri and f"{uri}/!{component}")
    add_element(level, "FRBRuri", value=uri)
    for name, value in aliases.items():
        if value:
            add_element(level, "FRBRalias", name=name, value=value)
    add_element(level, "FRBRdate", date=str(date[0] or UNKNOWN_DATE), name=date[1] if date[0] else "unknown")
    for author in authors or [""]:
        add_element(level, "FRBRauthor", href=author)
    return level


def _add_publication(meta: Element, work: Work) -> None:
    if (journal := work.journal) and journal.date:
        name = f"OJ {journal.series}"
        add_element(
            meta, "publication", date=str(journal.date), name=name, number=journal.number, showAs=str(journal)
        )
    if work.subjects:
        classification = add_element(meta, "classification", source=SOURCE)
        for uri in work.subjects:
            code = uri.rpartition("/")[2]
            add_element(
                classification,
                "keyword",
                value=code,
                showAs=code,
                href=uri,
                dictionary="http://eurovoc.europa.eu",
            )


def merge_notice(work: Work, notice: bytes, corrected_celex: str | None = None) -> Work:
    """Return `work` completed from `notice`. A corrigendum prints no CELEX number, so it is matched by its
    act's.
    """
    notice_works = _read_works(read_tree(notice))
    if not notice_works:
        raise ReadError("It describes no work with a CELEX number. Give a work's RDF notice from CELLAR.")
    if not (work.celex or work.eli or corrected_celex):
        raise ReadError("The document does not say which act it is about, so no notice can be matched to it.")
    matches = [item for item in notice_works if _is_same_work(work, item, corrected_celex)]
    if len(matches) != 1:
        described_numbers = ", ".join(str(item.celex) for item in notice_works[:5])
        expected = (
            work.celex or work.eli or f"the corrigendum to {corrected_celex} of {work.date or 'unknown date'}"
        )
        raise ReadError(
            f"It describes {described_numbers}, and cannot be matched to this document, {expected}."
        )
    notice_work = matches[0]
    return replace(
        notice_work,
        type=work.type or notice_work.type,
        eli=notice_work.eli or work.eli,
        number=work.number,
        date=work.date or notice_work.date,
        journal=work.journal,
    )


def _is_same_work(work: Work, notice_work: Work, corrected_celex: str | None) -> bool:
    if work.celex:
        return work.celex == notice_work.celex
    if work.eli and work.eli == notice_work.eli:
        return True
    # An act may have many corrigenda.
    return (
        str(notice_work.celex).startswith(f"{corrected_celex}R(")
        and work.date is not None
        and work.date == notice_work.date
    )


def _read_works(root: Element) -> list[Work]:
    """Return the works that the notice describes, excluding those that it only references."""
    if root.tag != f"{_RDF}RDF":
        raise ReadError("It is not RDF/XML. Give a work's RDF notice from CELLAR.")
    works = []
    for properties in _group_resources(root):
        names = (
            _CELEX.search(unquote(name)) for name in properties[_SAME_AS] + properties["work_id_document"]
        )
        celex_numbers = properties["resource_legal_id_celex"]
        celex = next(iter(celex_numbers), None) or next((name[1] for name in names if name), None)
        if celex and (celex_numbers or properties["work_date_document"]):
            works.append(_build_work(celex, properties))
    return works


def _build_work(celex: str, properties: _Properties) -> Work:
    def get_uris(name: str) -> tuple[str, ...]:
        return tuple(
            sorted({quote(unquote(uri), safe=":/()") for uri in properties[name] if _HTTP_URI.match(uri)})
        )

    return Work(
        type=next((uri.rpartition("/")[2] for uri in get_uris("work_has_resource-type")), None),
        celex=celex,
        eli=next(map(unquote, get_uris("resource_legal_eli")), None),
        date=min(_parse_dates(properties["work_date_document"]), default=None),
        # CELLAR lists the later dates of application under the same property.
        in_force=min(_parse_dates(properties["resource_legal_date_entry-into-force"]), default=None),
        authors=get_uris("work_created_by_agent"),
        subjects=get_uris("work_is_about_concept_eurovoc"),
    )


def _group_resources(root: Element) -> list[_Properties]:
    """Return each resource's properties, merged across its descriptions and its `owl:sameAs` aliases."""
    alias: dict[str, str] = {}

    def find_canonical_name(name: str) -> str:
        while alias.get(name, name) != name:
            alias[name] = alias.get(alias[name], alias[name])  # Path compression.
            name = alias[name]
        return name

    triples = list(_iter_triples(root))
    for subject, property, value in triples:
        if property == _SAME_AS:
            alias[find_canonical_name(value)] = find_canonical_name(subject)
    resources: dict[str, _Properties] = defaultdict(lambda: defaultdict(list))
    for subject, property, value in triples:
        resources[find_canonical_name(subject)][property].append(value)
    return list(resources.values())


def _iter_triples(parent: Element) -> Iterator[tuple[str, str, str]]:
    for node in parent.iterchildren("*"):
        if subject := node.get(f"{_RDF}about"):
            yield subject, _SAME_AS, subject
            for property in node.iterchildren("*"):
                nested = (item.get(f"{_RDF}about") for item in property.iterchildren("*"))
                if (
                    value := property.get(f"{_RDF}resource")
                    or next(nested, None)
                    or (property.text or "").strip()
                ):
                    yield subject, property.tag.removeprefix(_CDM), value
                yield from _iter_triples(property)


def _parse_dates(values: list[str]) -> Iterator[datetime.date]:
    for value in values:
        with suppress(ValueError):
            date = datetime.date.fromisoformat(value[:10])
            if 1900 < date.year < 2900:  # CELLAR writes 1001-01-01 or 9999-12-31 for a date not yet known.
                yield date
