"""The legal provisions that findings cite: a TOML file for the EU, and one for each country."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from smallprint.i18n import N_, TranslatedMapping, _
from smallprint.taxonomy import DATA_DIRECTORY, load_tables
from smallprint.taxonomy.periods import Period, Threshold, format_threshold

Effect = Literal["void", "presumed", "assess"]

EFFECTS = TranslatedMapping[Effect](
    {"void": N_("void outright"), "presumed": N_("presumed unfair"), "assess": N_("to be assessed")}
)
"""Strongest first."""

_EU = "eu"


@dataclass(frozen=True, slots=True, kw_only=True)
class Provision:
    """A table of a provisions file. `eu.toml` documents the fields."""

    id: str
    source: str
    reference: str
    categories: Sequence[str] = ()
    effect: Effect | None = None
    reason_keys: Sequence[str] = ()
    except_reason_keys: Sequence[str] = ()
    except_subjects: Sequence[str] = ()
    min_level: int = 1
    threshold: Threshold | None = None
    needs_violation: bool = False
    note: str | None = None

    @property
    def is_national(self) -> bool:
        return not self.id.startswith(f"{_EU}:")


@dataclass(frozen=True, slots=True, kw_only=True)
class Citation:
    """A provision as it applies to one finding."""

    provision_id: str
    effect: Effect | None = None
    """None for EU law that does not itself make the term void, and for a clearly fair term."""
    text_date: str
    threshold: Threshold | None = None
    value: Period | None = None
    """The period that the sentence states for the threshold's measure, if it is unambiguous."""

    @property
    def violates_threshold(self) -> bool:
        return bool(self.threshold and self.value and self.threshold.is_violated_by(self.value))


@cache
def list_jurisdictions() -> frozenset[str]:
    return frozenset(path.stem for path in DATA_DIRECTORY.glob("provisions/*.toml"))


@cache
def load_sources() -> dict[str, Any]:
    return load_tables("sources.toml")


@cache
def load_notes() -> dict[str, str]:
    return dict(load_tables("reasons.toml")["provision"]["reasons"])


@cache
def load_provisions(jurisdiction: str) -> dict[str, Provision]:
    """Return the provisions of `jurisdiction`, a file's stem, by id."""
    provisions = {}
    for key, table in load_tables(f"provisions/{jurisdiction}.toml").items():
        threshold = Threshold(**table["threshold"]) if "threshold" in table else None
        provision_id = f"{jurisdiction}:{key}"
        provisions[provision_id] = Provision(
            **{"source": jurisdiction} | table | {"id": provision_id, "threshold": threshold}
        )
    return provisions


def get_provision(provision_id: str) -> Provision | None:
    jurisdiction = provision_id.partition(":")[0]
    return load_provisions(jurisdiction).get(provision_id) if jurisdiction in list_jurisdictions() else None


def list_provisions(category: str, country: str | None) -> list[Provision]:
    """Return the provisions that name `category`: those of `country`, then the EU's."""
    jurisdictions = [*({country.lower()} & list_jurisdictions() - {_EU} if country else ()), _EU]
    return [p for name in jurisdictions for p in load_provisions(name).values() if category in p.categories]


def find_citations(
    category: str,
    country: str | None = None,
    *,
    reason_keys: Collection[str] = (),
    level: int = 2,
    periods: Mapping[str, Period] | None = None,
    subjects: Collection[str] = (),
) -> tuple[Citation, ...]:
    """Return the citations for a finding of `category`: those of `country`, then the EU's.

    Of the national provisions that apply, only those with the strongest effect and those with a value are
    cited. The general clause is cited if none applies. `periods` are by measure.
    """
    national: list[Citation] = []
    european: dict[tuple[str, str], Citation] = {}
    provisions = list_provisions(category, country if level >= 2 else None)
    for provision in provisions:
        value = periods.get(provision.threshold.measure) if periods and provision.threshold else None
        if _is_applicable(provision, {*reason_keys}, level, subjects, has_value=value is not None):
            citation = build_citation(provision, value)
            if provision.needs_violation and not citation.violates_threshold:
                continue
            if provision.is_national:
                national.append(citation)
            else:
                european.setdefault((provision.source, provision.reference), citation)
    strongest = get_strongest_effect(national)
    national = [citation for citation in national if citation.effect == strongest or citation.value]
    general = get_provision(f"{country.lower()}:general") if country else None
    if general and provisions and level >= 2 and not national:
        national = [build_citation(general)]
    return (*national, *european.values())


def _is_applicable(
    provision: Provision, reason_keys: set[str], level: int, subjects: Collection[str], *, has_value: bool
) -> bool:
    if level < provision.min_level or any(subject in subjects for subject in provision.except_subjects):
        return False
    if not reason_keys:
        return has_value or not provision.reason_keys
    if reason_keys.issubset(provision.except_reason_keys):
        return False
    return not provision.reason_keys or not reason_keys.isdisjoint(provision.reason_keys)


def build_citation(provision: Provision, value: Period | None = None) -> Citation:
    """Cite `provision`. If it has a threshold, it has its effect only if `value` violates that."""
    threshold = provision.threshold
    has_effect = not threshold or (value is not None and threshold.is_violated_by(value))
    return Citation(
        provision_id=provision.id,
        effect=provision.effect if has_effect or not provision.effect else "assess",
        text_date=load_sources()[provision.source]["text_date"],
        threshold=threshold,
        value=value,
    )


def find_provision_ids(category: str, country: str | None = None) -> tuple[str, ...]:
    """Return the provisions for a finding of `category` at level 2 with no specific reason."""
    return tuple(citation.provision_id for citation in find_citations(category, country))


def get_strongest_effect(citations: Iterable[Citation]) -> Effect | None:
    effects = {citation.effect for citation in citations}
    return next((effect for effect in EFFECTS if effect in effects), None)


def format_citations(citations: Iterable[Citation]) -> str:
    """Return `citations` as sentences in the active report language, without those of unknown ids."""
    sentences = []
    for citation in citations:
        if not (provision := get_provision(citation.provision_id)):
            continue
        source = load_sources()[provision.source]
        act = source.get("native_name") or _(source["name"]) + ","
        values = {"provision": f"{act} {provision.reference}", "date": citation.text_date}
        sentences.append(
            _("{provision} (text of {date}): {effect}.", **values, effect=EFFECTS[citation.effect])
            if citation.effect
            else _("{provision} (text of {date}).", **values)
        )
        if citation.threshold:
            sentences.append(format_threshold(citation.threshold, citation.value))
        if provision.note:
            sentences.append(_(load_notes()[provision.note]))
    return " ".join(dict.fromkeys(sentences))
