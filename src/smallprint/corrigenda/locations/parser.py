"""Parse location text: tokens -> phrases such as "Article 3(1) and (2)" -> chains -> places."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice, product
from typing import cast

from smallprint.corrigenda.locations.hierarchy import MAX_PLACES, TOP_LEVEL_KINDS, get_rank, resolve_sibling
from smallprint.corrigenda.locations.tokenizer import LocationToken, tokenize_location
from smallprint.corrigenda.results import Location, Place, Relation, Step, UnitKind
from smallprint.lang.corrigenda import load_grammar

type Steps = tuple[Step, ...]

_LABEL_TYPES = ("label", "bracketed")
_SEPARATOR_TYPES = ("and", "to", "comma")
_POSITIONAL_KINDS = ("subparagraph", "sentence", "indent")  # Never labelled: "Satz 2" is the second sentence.
_UNLABELLED_KINDS = (
    "act",
    "cover",
    "contents",
    "preamble",
    "signature",
    "introduction",
    "conclusion",
    "date",
    "words",
)
_END_TOKEN = LocationToken("end of text", "", 0, 0)
_RELATIONS = {"before": "before", "after": "after", "between": "after", "start": "start", "end": "end"}
_UNPARSED_TYPES = ("unknown", "label", "ordinal", "backwards")
_MAJOR_KINDS = ("article", "annex", "recital")
_MAX_CHAINS = 60


@dataclass(frozen=True, slots=True)
class _Phrase:
    """A noun with its labels, ordinals and name."""

    paths: list[Steps]
    """One path for each unit that the phrase lists."""
    is_announced: bool = False
    """The phrase names the text that the instruction quotes next: "the following paragraph"."""


class _PhraseParser:
    """Yields phrases and the tokens between them, and collects page numbers in `pages`."""

    def __init__(self, tokens: list[LocationToken], *, ordinal_follows: bool) -> None:
        self.pages: list[int] = []
        self._tokens = tokens
        self._index = 0
        self._ordinal_follows = ordinal_follows

    def __iter__(self) -> Iterator[_Phrase | LocationToken]:
        while (token := self._peek_token()) is not _END_TOKEN:
            start = self._index
            if token.type == "page":
                self._index += 1
                self._parse_pages()
                yield token
            elif (phrase := self._parse_phrase()) and self._index > start:
                yield phrase
            else:
                self._index = start + 1
                yield token

    def _peek_token(self, offset: int = 0) -> LocationToken:
        return self._tokens[self._index + offset] if self._index + offset < len(self._tokens) else _END_TOKEN

    def _accept_token(self, *types: str) -> LocationToken | None:
        if (token := self._peek_token()).type not in types:
            return None
        self._index += 1
        return token

    def _parse_pages(self) -> None:
        while self._peek_token().type in _LABEL_TYPES and self._peek_token().value.isdecimal():
            self.pages.append(int(self._peek_token().value))
            self._index += 1
            if self._peek_token().type not in _SEPARATOR_TYPES or self._peek_token(1).type != "label":
                return
            self._index += 1

    def _parse_phrase(self) -> _Phrase | None:
        is_announced = bool(self._accept_token("following"))
        ordinals = self._parse_ordinals()
        if noun := self._accept_token("noun"):
            kind = cast(UnitKind, noun.value)
        elif self._peek_token().type == "bracketed" and not ordinals:
            kind = "point"
        elif self._peek_token().type == "name" and not ordinals:
            kind = "words"
        else:
            return None
        is_announced |= self._peek_token(1).type != "noun" and bool(self._accept_token("following"))
        if not ordinals and (self._ordinal_follows or self._peek_token(1).type != "noun"):
            ordinals = self._parse_ordinals(after_noun=True)
            if ordinals and kind == "article":  # "article premier"
                return _Phrase([(Step(kind, str(position)),) for position, _ in ordinals], is_announced)
        paths = [] if ordinals else self._parse_labels(kind)
        sign = -1 if self._accept_token("backwards") else 1
        paths = paths or [
            (Step(kind, position=sign * position, until=until),) for position, until in ordinals
        ]
        paths = paths or [(Step("heading" if kind == "title" else kind),)]
        if self._accept_token("foot") and kind == "note":
            paths = [(replace(first, kind="footnote"), *rest) for first, *rest in paths]
        is_announced |= self._peek_token(1).type != "noun" and bool(self._accept_token("following"))
        return _Phrase(self._parse_name(paths), is_announced)

    def _parse_ordinals(self, *, after_noun: bool = False) -> list[tuple[int, str | None]]:
        """Return each position, with the end of its range."""
        ordinals: list[tuple[int, str | None]] = []
        separator = None
        while ordinal := self._accept_token("ordinal"):
            position = int(ordinal.value)
            has_dash = self._peek_token().value == "-"
            if self._peek_token(has_dash)[:2] == ("ordinal", "-1"):  # "fourth-last"
                self._index += 1 + has_dash
                position = -position
            elif self._accept_token("backwards"):
                position = -position
            if separator and separator.type == "to":
                ordinals[-1] = (ordinals[-1][0], str(position))
            else:
                ordinals.append((position, None))
            has_article = self._peek_token(1).type == "filler"
            # In "akapit drugi, trzecie zdanie", the next ordinal has a noun of its own.
            if (
                after_noun
                and self._peek_token().type == "comma"
                and self._peek_token(2 + has_article).type == "noun"
            ):
                break
            if self._peek_token(1 + has_article).type != "ordinal" or not (
                separator := self._accept_token(*_SEPARATOR_TYPES)
            ):
                break
            self._index += has_article
        return ordinals

    def _parse_labels(self, kind: UnitKind) -> list[Steps]:
        if self._peek_token().type == "filler" and self._peek_token(1).type in _LABEL_TYPES:  # "entry No 5"
            self._index += 1
        runs = [] if kind in _UNLABELLED_KINDS else [run] if (run := self._parse_label_run()) else []
        range_ends: dict[int, str] = {}
        while (
            runs
            and self._peek_token().type in _SEPARATOR_TYPES
            and self._peek_token().value not in ("(", "[")
        ):
            separator, start = self._peek_token().type, self._index
            self._index += 1 + (separator == "comma" and self._peek_token(1).type == "and")
            run = self._parse_label_run()
            matching_indices = [
                index
                for index, label in enumerate(runs[-1])
                if run and _get_label_shape(label) == _get_label_shape(run[0])
            ]
            if not matching_indices:
                self._index = start
                break
            if separator == "to":
                range_ends[len(runs) - 1] = run[-1].value
            else:
                runs.append(runs[-1][: matching_indices[-1]] + run)
        return [_build_steps(kind, run, range_ends.get(index)) for index, run in enumerate(runs)]

    def _parse_label_run(self) -> list[LocationToken]:
        """Consume adjacent labels: 2(1)(a)."""
        run: list[LocationToken] = []
        while label := self._accept_token("bracketed") or (None if run else self._accept_token("label")):
            run.append(label)
        return run

    def _parse_name(self, paths: list[Steps]) -> list[Steps]:
        has_filler = self._peek_token().type == "filler" or self._peek_token()[:2] in (
            ("comma", "("),
            ("comma", ":"),
        )
        if self._peek_token(has_filler).type != "name":
            return paths
        name = self._peek_token(has_filler).value
        self._index += 1 + has_filler
        *others, (*outer, last) = paths
        return [*others, (*outer, replace(last, name=name))]


def _get_label_shape(label: LocationToken) -> tuple[str, bool, bool]:
    return label.type, label.value[0].isdigit(), label.value[0].isupper()


def _build_steps(kind: UnitKind, run: list[LocationToken], until: str | None) -> Steps:
    first, *rest = (label.value for label in run)
    is_positional = kind in _POSITIONAL_KINDS and first.isdecimal() and run[0].type == "label"
    steps = [Step(kind, position=int(first)) if is_positional else Step(kind, first)]
    for label in rest:
        is_paragraph = steps[-1].kind == "article" and label[0].isdigit()
        steps.append(Step("paragraph" if is_paragraph else "point", label))
    return (*steps[:-1], replace(steps[-1], until=until))


@dataclass(slots=True)
class _Chain:
    """Phrases joined by "of", outermost first, and the links that stand before them."""

    phrases: list[_Phrase]
    links: set[str] = field(default_factory=set)

    @property
    def kind(self) -> UnitKind:
        return self.phrases[0].paths[0][0].kind


def parse_location(text: str, language: str) -> Location:
    """Parse text such as "On page 7, point (b) of Article 5(2)". Unparsed words go to `unread`."""
    grammar = load_grammar(language)
    tokens = _mask_exception(tokenize_location(text, grammar))
    parser = _PhraseParser(tokens, ordinal_follows=grammar.ordinal_follows)
    parts = list(parser)
    links = {part.type for part in parts if isinstance(part, LocationToken)}
    chains = _build_chains([part for part in parts if not _is_filler(part, links)])
    places = _build_places(chains) if len(chains) <= _MAX_CHAINS else []
    if len(chains) > _MAX_CHAINS or len(places) > MAX_PLACES:
        return Location(pages=tuple(parser.pages), unread=text)
    relation = next((_RELATIONS[token.type] for token in tokens[::-1] if token.type in _RELATIONS), None)
    if relation:
        places = [replace(place, relation=cast(Relation, relation)) for place in places or [Place()]]
    unparsed_tokens = [
        part for part in parts if isinstance(part, LocationToken) and part.type in _UNPARSED_TYPES
    ]
    return Location(
        tuple(places[:1] if "between" in links else places),
        tuple(dict.fromkeys(parser.pages)),
        "everywhere" in links,
        " ".join(text[token.start : token.end] for token in unparsed_tokens),
    )


def _mask_exception(tokens: list[LocationToken]) -> list[LocationToken]:
    """Mark all tokens from "except" onwards as unknown, since "except in Article 4" excludes that unit."""
    for index, token in enumerate(tokens):
        if token.type == "except":
            end = max(other.end for other in tokens if other.type not in ("filler", "comma"))
            return [*tokens[:index], token._replace(type="unknown", end=end)]
    return tokens


def _is_filler(part: _Phrase | LocationToken, links: set[str]) -> bool:
    """Whether `part` adds nothing to the location: "the following point", "the words"."""
    if isinstance(part, LocationToken):
        return part.type == "filler"
    step = part.paths[0][0]
    is_new = part.is_announced and (step.number is None or bool(links & _RELATIONS.keys()))
    return step in (Step("words"), Step("act")) or (is_new and step.name is None)


def _build_chains(parts: list[_Phrase | LocationToken]) -> list[_Chain]:
    chains: list[_Chain] = []
    links: set[str] = set()
    for part in parts:
        if isinstance(part, LocationToken):
            if part.type == "quoted" and chains:
                chains[-1].links.add("amending")
            links = (links - {"and"} if part.type == "unknown" else links) | {part.type}
            continue
        step = part.paths[0][0]
        last = chains[-1].phrases[0].paths[-1] if chains else ()
        if last and links == {"to"} and last[-1].kind == step.kind and step.number:  # "point 1 to point 4"
            chains[-1].phrases[0].paths[-1] = (*last[:-1], replace(last[-1], until=step.number))
        elif last and _is_parent(links, step.kind, chains[-1].kind):
            chains[-1].phrases.insert(0, part)
            chains[-1].links |= links & {"amending"}
        else:
            chains.append(_Chain([part], links))
        links = set()
    return chains


def _is_parent(links: set[str], kind: UnitKind, child_kind: UnitKind) -> bool:
    if links - {"amending"} == {"of"}:
        return get_rank(kind) <= get_rank(child_kind)
    return links in ({"in"}, {"to"}, {"to", "amending"}, {"comma", "of"}) and get_rank(kind) < get_rank(
        child_kind
    )


def _build_places(chains: list[_Chain]) -> list[Place]:
    groups: list[tuple[list[_Chain], list[_Chain]]] = []
    for index, chain in enumerate(chains):
        outer_chains, quoted_chains = groups[-1] if groups else ([], [])
        restarts = _restarts_hierarchy(chain, quoted_chains or outer_chains)
        is_listed = any("and" in later.links and later.kind in _MAJOR_KINDS for later in chains[index:])
        if (
            not groups
            or "and" in chain.links
            or (restarts and (is_listed or bool(quoted_chains) or "page" in chain.links))
        ):
            groups.append(([chain], []))
        elif quoted_chains or restarts or ("amending" in chain.links and _can_amend(outer_chains, chain)):
            quoted_chains.append(chain)
        else:
            outer_chains.append(chain)
    places: list[Place] = []
    for outer_chains, quoted_chains in groups:
        path_pairs = islice(
            product(_expand_paths(outer_chains), _expand_paths(quoted_chains)), MAX_PLACES + 1
        )
        last = places[-1] if places else Place()
        places += [resolve_sibling(Place(steps, inner), last) for steps, inner in path_pairs]
    return places


def _restarts_hierarchy(chain: _Chain, preceding: list[_Chain]) -> bool:
    """Whether `chain` cannot nest in `preceding`: an article or an annex after an article."""
    kinds = {step.kind for other in preceding for phrase in other.phrases for step in phrase.paths[0]}
    return chain.kind in _MAJOR_KINDS and bool(kinds & {chain.kind, "article"})


def _can_amend(outer_chains: list[_Chain], chain: _Chain) -> bool:
    """ "The row concerning ‘Austria’" quotes no amendment."""
    return chain.kind != "words" and any(other.kind in ("article", "annex") for other in outer_chains)


def _expand_paths(chains: list[_Chain]) -> list[Steps]:
    # Outer units come first, whatever their order in the text.
    ordered = sorted(
        chains,
        key=lambda c: (
            c.kind not in TOP_LEVEL_KINDS,
            get_rank(c.kind) > get_rank("article"),
            c.kind == "date",
        ),
    )
    combinations = product(*(phrase.paths for chain in ordered for phrase in chain.phrases))
    return [
        tuple(step for steps in combination for step in steps)
        for combination in islice(combinations, MAX_PLACES + 1)
    ]
