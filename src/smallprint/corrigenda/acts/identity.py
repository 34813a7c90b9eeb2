"""Identification of an act from its title and from its format's metadata."""

import datetime
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from smallprint.corrigenda.formex import Element
from smallprint.corrigenda.parsing.metadata import parse_act_title, parse_journal
from smallprint.corrigenda.results import CorrectedAct, Corrigendum, Journal
from smallprint.lang.corrigenda import GRAMMAR_LANGUAGES, get_grammar_or_english, load_grammar

_ISSUE = re.compile(r"([A-Z]+) ?(\d+)(?: ?I)?/(\d+)")
# A row of a consolidated text's table of corrigenda: "►C1 Corrigendum, OJ L 127, 23.5.2018, p. 2".
_CORRIGENDUM_ROW = re.compile(
    r"(?:^|: |\bC\d{1,2}\b)\W{0,5}"
    r"(?:Corrigendum|Rectificatif|Berichtigung|Rettifica|Rectificación|Corrección de errores|Sprostowanie),"
    r"(.{1,60})",
    re.M,
)


def identify_from_title(title: str, language: str) -> CorrectedAct:
    return (
        parse_act_title(title, load_grammar(language))
        if language in GRAMMAR_LANGUAGES
        else CorrectedAct(title=title)
    )


def identify_from_page_header(identity: CorrectedAct, page_header: Mapping[str, str]) -> CorrectedAct:
    date = _parse_date(page_header.get("hd-date"), "%d.%m.%Y")
    if issue := _ISSUE.match(page_header.get("hd-oj", "")):
        journal = Journal(series=issue[1], number=issue[2], date=date, page=int(issue[3][:9]))
    else:
        series = "C" if "C" in page_header.get("hd-coll", "").split() else "L"
        journal = Journal(series=series, number=page_header.get("hd-uniq"), date=date)
    return replace(identity, journal=journal if journal.number else None)


def identify_from_formex(identity: CorrectedAct, main: Element, trees: Sequence[Element]) -> CorrectedAct:
    manifest = _find_manifest(trees)
    bibliography = main.find("CONS.DOC/FAM.COMP/BIB.DATA")
    publication = _find_first(main, "BIB.INSTANCE/DOCUMENT.REF", "*/FAM.COMP/BIB.DATA/*/DOCUMENT.REF.CONS")
    if bibliography is not None:
        identity = replace(identity, celex=bibliography.findtext("NO.CELEX") or identity.celex)
        publication_date = bibliography.findtext("BIB.INSTANCE.CONS/DATE")
    else:
        publication_date = manifest.findtext("PUBLICATION.REF/DATE") if manifest is not None else None
    if publication is not None:
        issue, page = (
            publication.findtext("NO.OJ", "").lstrip("0"),
            publication.findtext("PAGE.FIRST", "")[:9],
        )
        number = issue or "/".join(
            publication.xpath("NO.DOC/YEAR/text()") + publication.xpath("NO.DOC/NO.CURRENT/text()")
        )
        journal = Journal(
            series=publication.findtext("COLL", "L"),
            number=number or None,
            date=_parse_date(publication_date),
            page=int(page) if issue and page.isdecimal() else None,
        )
        identity = replace(identity, journal=journal)
    adoption_element = _find_first(main, "TITLE//DATE", "CONS.DOC/TITLE//DATE")
    date = _parse_date(adoption_element.get("ISO")) if adoption_element is not None else None
    eli = manifest.xpath("string(BIB.DOC/NO.ELI/@ID)") if manifest is not None else None
    return replace(identity, date=identity.date or date, eli=str(eli) if eli else identity.eli)


def read_language(main: Element) -> str | None:
    return main.findtext(".//LG.DOC") or None


def read_consolidation_date(main: Element) -> datetime.date | None:
    return _parse_date(main.xpath("string(INFO.CONSLEG/@START.DATE)"))


def read_formex_corrigenda(main: Element, language: str) -> tuple[Corrigendum, ...]:
    """Return the corrigenda that consolidated Formex lists as applied to this language version."""
    return tuple(
        Corrigendum(
            source="",
            language=language,
            celex=entry.findtext("NO.CELEX"),
            journal=Journal(date=_parse_date(entry.findtext("BIB.INSTANCE.CONS/DATE"))),
        )
        for entry in main.xpath("CONS.DOC/FAM.COMP/GR.CORRIG/CORRIG[not(@RELEVANT='NO')]/BIB.DATA")
    )


def read_listed_corrigenda(front_matter: str, language: str) -> tuple[Corrigendum, ...]:
    """Return the corrigenda that `front_matter` lists under "Corrected by"."""
    journals = (
        parse_journal(row, get_grammar_or_english(language)) for row in _CORRIGENDUM_ROW.findall(front_matter)
    )
    return tuple(
        Corrigendum(source="", language=language, journal=journal) for journal in journals if journal
    )


def find_included_files(trees: Sequence[Element]) -> dict[str, Element]:
    """Return the included files by name. A file states only its sequence number, which the manifest maps."""
    manifest = _find_manifest(trees)
    trees_by_sequence = {tree.findtext("BIB.INSTANCE/NO.SEQ"): tree for tree in trees}
    included_names = {name for tree in trees for name in tree.xpath(".//INCL.ELEMENT/@FILEREF")}
    files = [] if manifest is None else manifest.iterfind("FMX/*/REF.PHYS")
    sequence_by_name = {file.get("FILE"): file.getparent().get("NO.SEQ") for file in files}
    for tree in trees:  # Files missing from the manifest are numbered after the including file.
        names = tree.xpath("BIB.INSTANCE/INCLUSIONS/INCL.ELEMENT[@TYPE='FORMEX.DOC']/@FILEREF")
        for index, name in enumerate(names, 1):
            sequence_by_name.setdefault(name, f"{tree.findtext('BIB.INSTANCE/NO.SEQ')}.{index:04}")
    return {
        name: trees_by_sequence[sequence]
        for name, sequence in sequence_by_name.items()
        if name in included_names and sequence and sequence in trees_by_sequence
    }


def lacks_annexes(main: Element, trees: Sequence[Element], text: str) -> bool:
    if (manifest := _find_manifest(trees)) is not None:
        present_sequences = {tree.findtext("BIB.INSTANCE/NO.SEQ") for tree in trees}
        return not present_sequences.issuperset(manifest.xpath("FMX/DOC.SUB.PUB[@TYPE='ANNEX']/@NO.SEQ"))
    return (
        main.tag == "ACT"
        and len(trees) == 1
        and bool(re.search(r"(?i)\b(?:annex|anhang|allegat|anexo|załączni)", text))
    )


def _find_manifest(trees: Sequence[Element]) -> Element | None:
    return next((tree for tree in trees if tree.tag == "DOC"), None)


def _find_first(element: Element, *paths: str) -> Element | None:
    return next((match for path in paths for match in element.iterfind(path)), None)


def _parse_date(text: str | None, format: str = "%Y%m%d") -> datetime.date | None:
    try:
        return datetime.datetime.strptime((text or "").strip(), format).date()
    except ValueError:
        return None
