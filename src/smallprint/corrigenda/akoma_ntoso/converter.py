"""The `convert` entry point: reads an act or a corrigendum, converts it and collects warnings."""

from dataclasses import dataclass, replace
from pathlib import Path

from smallprint.corrigenda.acts import Act, read_act, read_act_bytes
from smallprint.corrigenda.akoma_ntoso.act import build_act_element
from smallprint.corrigenda.akoma_ntoso.corrigendum import ModificationTarget, build_corrigendum_element
from smallprint.corrigenda.akoma_ntoso.identifiers import Destination, derive_destination, resolve_destination
from smallprint.corrigenda.akoma_ntoso.markup import serialize_document
from smallprint.corrigenda.akoma_ntoso.metadata import UNKNOWN_DATE, Work, merge_notice
from smallprint.corrigenda.applying.act_validation import WrongActError, validate_act
from smallprint.corrigenda.formex import is_formex, read_trees
from smallprint.corrigenda.parsing import parse_bytes
from smallprint.corrigenda.results import Correction, Corrigendum
from smallprint.errors import ReadError, SmallprintError
from smallprint.i18n import _
from smallprint.lang.corrigenda import GRAMMAR_LANGUAGES, compile_word_pattern, load_grammar
from smallprint.readers import load_bytes
from smallprint.utils.files import AnyFile, File, as_file

_OPENING_LENGTH = 1000  # Characters.


@dataclass(frozen=True, slots=True, kw_only=True)
class Conversion:
    xml: str
    """A whole document, which declares UTF-8."""
    not_understood: tuple[str, ...] = ()
    """The instructions that are in `xml` only as text, with no `textualMod`."""
    warnings: tuple[str, ...] = ()


def convert(
    document: AnyFile | Act | Corrigendum,
    *,
    notice: AnyFile | None = None,
    act: AnyFile | Act | Corrigendum | None = None,
    lang: str | None = None,
) -> Conversion:
    """Write a corrigendum or an act as Akoma Ntoso.

    `notice` is the document's RDF notice from CELLAR. With `act`, a corrigendum's destinations are looked up
    in the act that it corrects, not only derived from its citations.
    """
    loaded = (
        document
        if isinstance(document, Act | Corrigendum)
        else read_act_or_corrigendum(as_file(document), lang)
    )
    if isinstance(loaded, Corrigendum):
        return _convert_corrigendum(loaded, notice, None if act is None else _load_corrected_act(act, lang))
    if act is not None:
        raise SmallprintError(
            f"{loaded.source} is an act. Only a corrigendum is converted against another act."
        )
    work = _apply_notice(Work.from_act(loaded.identity), notice)
    return Conversion(
        xml=serialize_document(build_act_element(loaded, work)[0]),
        warnings=(*loaded.warnings, *_list_metadata_warnings(work)),
    )


def _load_corrected_act(act: AnyFile | Act | Corrigendum, lang: str | None) -> Act:
    try:
        loaded = act if isinstance(act, Act | Corrigendum) else read_act_or_corrigendum(as_file(act), lang)
    except ReadError as error:
        raise ReadError(f"The act {act}: {error}") from None
    if not isinstance(loaded, Act):
        raise WrongActError(f"{loaded.source} is a corrigendum, not the act that is corrected.")
    return loaded


def _convert_corrigendum(corrigendum: Corrigendum, notice: AnyFile | None, act: Act | None) -> Conversion:
    work = Work(
        type="CORRIGENDUM",
        celex=corrigendum.celex,
        eli=corrigendum.eli,
        date=corrigendum.date,
        journal=corrigendum.journal,
    )
    work, corrected = _apply_notice(work, notice, corrigendum.act.celex), Work.from_act(corrigendum.act)
    warnings, eids = [*corrigendum.warnings, *_list_metadata_warnings(work)], {}
    if act:
        warnings += validate_act(act, corrigendum)
        corrected = Work.from_act(act.identity) if Work.from_act(act.identity).uri else corrected
        eids = build_act_element(act, corrected)[1]
    if not corrected.uri:
        warnings.append(
            _("The corrected act has no known ELI or CELEX number, so no destination links to it.")
        )
    if not (corrected.date or (corrected.journal and corrected.journal.date)):
        warnings.append(
            _("The date of the corrected act is not known, so the period of effect has no start.")
        )
    targets = [_resolve_targets(correction, act, eids, warnings) for correction in corrigendum.corrections]
    return Conversion(
        xml=serialize_document(build_corrigendum_element(corrigendum, work, corrected, targets)),
        not_understood=corrigendum.not_understood,
        warnings=tuple(dict.fromkeys(warnings)),
    )


def _resolve_targets(
    correction: Correction, act: Act | None, eids: dict[int, str], warnings: list[str]
) -> list[ModificationTarget]:
    target, targets = correction.target, list[ModificationTarget]()
    for place in target.places:
        destination = resolve_destination(place, act, eids) if act else None
        if act and not destination and (correction.action != "insertion" or place.relation):
            message = _(
                "The act has no single place “{location}”, so that destination only follows the citation.",
                location=correction.location,
            )
            warnings.append(message)
        destination = destination or derive_destination(place)
        targets.append(
            (replace(destination, incomplete=True) if target.unread else destination, place.relation)
        )
    is_whole = target.everywhere or correction.action == "annulment"
    return list(dict.fromkeys(targets)) or [(Destination(incomplete=not is_whole), None)]


def _apply_notice(work: Work, notice: AnyFile | None, corrects: str | None = None) -> Work:
    try:
        return work if notice is None else merge_notice(work, load_bytes(as_file(notice)), corrects)
    except ReadError as error:
        raise ReadError(f"The notice {notice}: {error}") from None


def _list_metadata_warnings(work: Work) -> list[str]:
    warnings = (
        [] if work.uri else [_("The document has no known ELI or CELEX number, so its URIs are empty.")]
    )
    if not work.date:
        warnings.append(_("The document's date is not known, so {date} stands in for it.", date=UNKNOWN_DATE))
    return warnings


def read_act_or_corrigendum(file: File, lang: str | None) -> Act | Corrigendum:
    if isinstance(file, Path) and file.is_dir():
        return read_act(file, lang=lang)
    data, source = load_bytes(file), str(file)
    if is_formex(data):
        is_corrigendum = any(tree.tag == "CORR" for tree in read_trees(data))
        return (parse_bytes if is_corrigendum else read_act_bytes)(data, source=source, lang=lang)
    act = read_act_bytes(data, source=source, lang=lang)
    # A corrigendum may quote a whole act, so articles alone do not make one.
    has_provisions = any(node.kind in ("article", "recital") for node in act.root.walk())
    if (has_provisions or act.identity.journal) and not _opens_as_corrigendum(act):
        return act
    corrigendum = parse_bytes(data, source=source, lang=lang)
    if not corrigendum.title and len(corrigendum.not_understood) > len(corrigendum.corrections):
        raise ReadError(
            "This is neither an act nor a corrigendum: it has no title of one, and is mostly prose."
        )
    return corrigendum


def _opens_as_corrigendum(act: Act) -> bool:
    patterns = []
    for phrases in (load_grammar(language).phrases for language in GRAMMAR_LANGUAGES):
        # Under an act's title, "Contents" or "Page 2" begins no instruction.
        patterns += [
            phrases["title"],
            *([] if act.identity.type else [phrases["opening"], f"(?:{phrases['old']}) ?:"]),
        ]
    lines = act.text[:_OPENING_LENGTH].splitlines()
    return any(compile_word_pattern(pattern).match(line) for pattern in patterns for line in lines)
