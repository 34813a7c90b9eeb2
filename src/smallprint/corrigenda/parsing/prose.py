"""Parse an instruction in prose into corrections.

Each verb forms a clause and gives its action. The tokens around a quotation determine its role.
"""

import re
from dataclasses import replace
from itertools import dropwhile, pairwise

from smallprint.corrigenda.locations import parse_location
from smallprint.corrigenda.locations.tokenizer import MAX_LOCATION_LENGTH, LocationToken, tokenize_location
from smallprint.corrigenda.parsing.quotations import MaskedSentence, Verb, find_verbs
from smallprint.corrigenda.results import Correction, Location, Place, Step
from smallprint.lang.corrigenda import CorrigendumGrammar, compile_word_pattern

_WHOLE_ACT = (Place((Step("act"),)),)
# After these nouns a quotation is an operand, not part of the location.
_TEXT_KINDS = ("words", "date", "figure", "formula")
# After these it is an operand if the verb acts on it ("the sentence ‘…’ is deleted"), and otherwise a name.
_PASSAGE_KINDS = (
    "heading", "subheading", "title", "sentence", "line", "entry", "indent", "point", "paragraph",
    "subparagraph", "footnote", "note", "citation", "recital",
)  # fmt: skip
_FILLER_TYPES = ("filler", "following", "comma", "authors")
_LOCATIVE_TYPES = ("in", "before", "after", "between", "start", "end", "everywhere")
_LABEL = re.compile(r"(?:\w+ )?\(?([\w.]{1,8}?)[.)]?")
_QUOTATION = r"«\d+»"


def names_whole_act(words: str, grammar: CorrigendumGrammar) -> bool:
    tokens = tokenize_location(words, grammar)
    nouns = {token.value for token in tokens if token.type == "noun"} - {"words"}
    return nouns <= {"act"} and (bool(nouns) or any(token.type == "act" for token in tokens))


def mark_partial_target(target: Location, words: str, grammar: CorrigendumGrammar) -> Location:
    """Add nouns for a part of a provision to `target.unread`, so that "the amount in Article 3" does not
    denote all of Article 3 when no old text is given.
    """
    tokens = tokenize_location(words, grammar)
    part_nouns = [
        words[token.start : token.end]
        for index, token in enumerate(tokens)
        if grammar.compile_phrase("piece").fullmatch(words, token.start, token.end)
        and not any(other.type == "following" for other in tokens[max(index - 1, 0) : index + 2])
        and not any(other.type in ("label", "bracketed") for other in tokens[index + 1 : index + 2])
    ]
    return replace(target, unread=" ".join([target.unread, *part_nouns]).strip())


def _parse_annulment(sentence: MaskedSentence, verb: Verb, grammar: CorrigendumGrammar) -> Correction:
    clause = _ClauseParser(sentence, verb, grammar)
    # The act's title may follow, and cite any provision of another act.
    end = next((token.start for token in clause.tokens if token.type in ("act", "name")), verb.start)
    target = parse_location(sentence.unmask_text(sentence.masked[: min(end, verb.start)]), grammar.language)
    if not target.places:
        target = Location(_WHOLE_ACT, target.pages)
    location_text = _format_location_tokens(
        sentence, [token for token in clause.tokens if token.end <= verb.start], keep_types=("filler",)
    )
    return Correction(
        location=location_text,
        target=target,
        action="annulment",
        instruction=sentence.unmask_text(sentence.masked),
    )


class _ClauseParser:
    def __init__(self, sentence: MaskedSentence, verb: Verb, grammar: CorrigendumGrammar) -> None:
        self._sentence, self._verb, self._grammar = sentence, verb, grammar
        text = sentence.masked
        self._text = text[: verb.start] + " " * (verb.end - verb.start) + text[verb.end :]
        # "In all grammatical forms" exceeds the quoted words, so it goes to `unread` and is not applied.
        self._inflection_phrases: list[str] = grammar.compile_phrase("inflected").findall(self._text)
        self._text = grammar.compile_phrase("inflected").sub(lambda match: " " * len(match[0]), self._text)
        self.tokens = tokenize_location(self._text, grammar)
        self.operands = [
            index
            for index, token in enumerate(self.tokens)
            if token.type == "name" and self._is_operand(index)
        ]
        # Tokens outside the location: the operands, their nouns, and the replacement of the old text.
        self._consumed_indices = {
            index for operand in self.operands for index in self._get_operand_range(operand)
        }
        by_match = grammar.compile_phrase("by").search(self._text, verb.end)
        if verb.action == "renumbering" or (
            verb.action == "substitution" and by_match and not self.operands[1:]
        ):
            start = by_match.start() if by_match and verb.action == "substitution" else verb.end
            self._consumed_indices |= {
                index for index, token in enumerate(self.tokens) if token.start >= start
            }

    def parse_correction(self) -> Correction | None:
        action, target = self._verb.action, self.parse_target()
        quoted = [self._sentence.quotations[int(self.tokens[index].value)] for index in self.operands]
        unknown_tokens = [
            token for token in self.tokens if token.start >= self._verb.end and token.type == "unknown"
        ]
        has_sign = any(
            self._grammar.compile_phrase("signs").fullmatch(token.value) for token in unknown_tokens
        )
        # Unknown tokens are harmless if they describe the following text or the position of an insertion.
        is_announced = bool(quoted) and self._text[: self.tokens[self.operands[-1]].start].rstrip().endswith(
            ":"
        )
        if is_announced and self._grammar.compile_phrase("negation").search(self._text):
            return None
        if (len(unknown_tokens) > has_sign and not is_announced) or len(quoted) > 2:
            return None
        if quoted and [token.type for token in self.tokens[: self.operands[0]][-2:]] == ["name", "and"]:
            return None  # "The rows ‘A’ and ‘B’": the second is a name too.
        old = new = None
        numbers: tuple[str, ...] = ()
        if len(quoted) == 2 and action in ("substitution", "renumbering"):
            old, new = quoted[:: -1 if self._puts_new_first() else 1]
            if not (_LABEL.fullmatch(old.text) and _LABEL.fullmatch(new.text)):
                action = "substitution"
        elif len(quoted) == 2:
            return None
        elif action == "repeal":
            old = quoted[0] if quoted else None
            if not (old or target.places) or (
                not old and any(token.type == "following" for token in self.tokens)
            ):
                return None
        elif quoted and (action == "insertion" or self._is_new_text(self.operands[0])):
            new = quoted[0]
        elif quoted or not (action == "renumbering" or (action == "insertion" and has_sign)):
            return None
        if action == "renumbering":
            label = _LABEL.fullmatch(new.text) if new else None
            numbers = (label[1],) if label else self._parse_new_labels()
            if not (target.places or old):
                return None
        if (
            action == "substitution"
            and not old
            and not target.places
            and names_whole_act(self._text, self._grammar)
        ):
            target = Location(_WHOLE_ACT, target.pages)
        if not old and action in ("repeal", "substitution"):
            by_match = self._grammar.compile_phrase("by").search(self._text, self._verb.end)
            target = mark_partial_target(
                target, self._text[: by_match.start() if by_match else None], self._grammar
            )
        return Correction(
            location=self.get_location_text(),
            target=target,
            action=action,
            old=old.text if old else None,
            new=new.text if new else None,
            numbers=numbers,
            notes=new.notes if new else (),
        )

    def parse_target(self) -> Location:
        characters = list(self._text)
        for index in self._consumed_indices:
            token = self.tokens[index]
            characters[token.start : token.end] = " " * (token.end - token.start)
        target = parse_location(self._sentence.unmask_text("".join(characters)), self._grammar.language)
        return replace(target, unread=" ".join([target.unread, *self._inflection_phrases]).strip())

    def get_location_text(self) -> str:
        """Return the location text on either side of the verb and its quotations."""
        first = min((self.tokens[index].start for index in self._consumed_indices), default=len(self._text))
        before = [token for token in self.tokens if token.end <= min(first, self._verb.start)]
        after = [
            token
            for index, token in enumerate(self.tokens)
            if token.start >= self._verb.end and index not in self._consumed_indices
        ]
        last = max((self.tokens[index].end for index in self._consumed_indices), default=0)
        sides = (
            [token for token in after if token.end <= first],
            [token for token in after if token.start >= last],
        )
        if not (location_text := _format_location_tokens(self._sentence, before)):
            return _format_location_tokens(self._sentence, sides[0]) or _format_location_tokens(
                self._sentence, sides[1]
            )
        locative_sides = (
            list(dropwhile(lambda token: token.type not in _LOCATIVE_TYPES, side)) for side in sides
        )
        parts = (_format_location_tokens(self._sentence, side) for side in locative_sides)
        return ", ".join(dict.fromkeys(filter(None, (location_text, *parts))))

    def _puts_new_first(self) -> bool:
        """As in "read ‘b’ instead of ‘a’" and "‘b’ replaces ‘a’"."""
        first, second = (self.tokens[index] for index in self.operands)
        between, compile_phrase = (
            self._sentence.masked[first.end : second.start],
            self._grammar.compile_phrase,
        )
        is_active_verb = compile_phrase("ousts").search(between) and not compile_phrase("by").search(between)
        return bool(is_active_verb or compile_phrase("old").search(between))

    def _find_preceding_noun(self, token_index: int) -> int:
        """Return the index of the nearest preceding content token, or -1 at the verb or a comma."""
        for index in range(token_index - 1, -1, -1):
            token = self.tokens[index]
            is_break = (
                token.value in (",", ";") or token.start < self._verb.start < self.tokens[token_index].start
            )
            if is_break or self._grammar.compile_phrase("by").fullmatch(self._text, token.start, token.end):
                break
            if token.type not in (*_FILLER_TYPES, "label", "bracketed"):
                return index
        return -1

    def _get_preceding_type(self, token_index: int) -> str:
        index = self._find_preceding_noun(token_index)
        return self.tokens[index].type if index >= 0 else ""

    def _is_operand(self, token_index: int) -> bool:
        token, noun_index = self.tokens[token_index], self._find_preceding_noun(token_index)
        if not self._sentence.masked.startswith("«", token.start):
            return False
        noun = (
            self.tokens[noun_index].value
            if noun_index >= 0 and self.tokens[noun_index].type == "noun"
            else None
        )
        link = self._get_preceding_type(noun_index if noun else token_index)
        # A quotation after the verb and a colon is the announced text.
        if token.start >= self._verb.end and self._text[: token.start].rstrip().endswith(":"):
            return True
        if link in ("before", "after", "between", "amending") or (link in ("in", "of") and noun != "words"):
            return False
        if link == "and" and any(other.type == "between" for other in self.tokens[:token_index]):
            return False
        if noun is None or noun in _TEXT_KINDS:
            return True
        following = self.tokens[token_index + 1 : token_index + 2]
        is_subject = token.start > self._verb.start or not following or following[0].type != "comma"
        return noun in _PASSAGE_KINDS and is_subject

    def _get_operand_range(self, operand: int) -> range:
        """Return the indices of `operand` and its noun, unless the noun narrows the location: "the sub-title
        ‘…’".
        """
        index = self._find_preceding_noun(operand)
        if index < 0 or self.tokens[index].type != "noun":
            return range(operand, operand + 1)
        is_bare = not any(token.type in ("label", "bracketed") for token in self.tokens[index:operand])
        is_added = self._verb.action == "insertion" or self._is_new_text(operand)
        is_consumed = self.tokens[index].value in _TEXT_KINDS or (
            is_added and self._get_preceding_type(index) not in ("after", "before", "in", "of")
        )
        return range(index if is_bare and is_consumed else operand, operand + 1)

    def _is_new_text(self, operand: int) -> bool:
        start = self.tokens[operand].start
        by_match = self._grammar.compile_phrase("by").search(self._text, 0, start)
        has_subject = any(
            token.type not in _FILLER_TYPES for token in self.tokens if token.end <= self._verb.start
        )
        is_announced = self._text[:start].rstrip().endswith(":")
        return self._verb.action != "repeal" and (
            bool(by_match) or (start > self._verb.start and (has_subject or is_announced))
        )

    def _parse_new_labels(self) -> tuple[str, ...]:
        after = self._sentence.unmask_text(self._text[self._verb.end :])
        places = parse_location(after, self._grammar.language).places
        labels = (token.value for token in tokenize_location(after, self._grammar) if token.type == "label")
        return tuple(filter(None, (place.steps[-1].number for place in places if place.steps))) or tuple(
            labels
        )


def _format_location_tokens(
    sentence: MaskedSentence, tokens: list[LocationToken], keep_types: tuple[str, ...] = ()
) -> str:
    """Return the text of `tokens` without the lead-in to the verb: ", the following paragraph"."""
    following_indices = [index for index, token in enumerate(tokens) if token.type == "following"]
    if following_indices and all(
        token.type in ("noun", "label", "bracketed", "filler")
        for token in tokens[following_indices[-1] + 1 :]
    ):
        index = following_indices[-1]
        is_postposed = (
            index
            and tokens[index - 1].type == "noun"
            and not any(token.type == "noun" for token in tokens[index:])
        )
        tokens = tokens[: index - bool(is_postposed)]
    end = len(tokens)
    while (
        end
        and tokens[end - 1].value not in (")", "]")
        and (tokens[end - 1].type in _FILLER_TYPES or tokens[end - 1].value == "words")
    ):
        end -= 1
    if keep_types and not end:  # "This publication"
        end = min(2, len(tokens))
    return (
        sentence.unmask_text(sentence.masked[tokens[0].start : tokens[end - 1].end]).lstrip(",:; ")
        if end
        else ""
    )


def parse_prose(sentence: MaskedSentence, grammar: CorrigendumGrammar) -> list[Correction] | None:
    """Return one correction per change in `sentence`, or None unless all are parsed."""
    text = sentence.masked
    verbs = find_verbs(text, grammar) if len(text) <= MAX_LOCATION_LENGTH else []
    annulment = next((verb for verb in verbs if verb.action == "annulment"), None)
    if not verbs or grammar.compile_phrase("negation").search(text, 0, (annulment or verbs[-1]).end + 5):
        return None
    if annulment and annulment is verbs[0]:
        return [_parse_annulment(sentence, annulment, grammar)] if len(verbs) == 1 else None
    corrections = _parse_clauses(sentence, grammar)
    if not corrections and len(verbs) == 1:
        corrections = _parse_elliptical_clauses(sentence, verbs[0], grammar) or _parse_operand_lists(
            sentence, verbs[0], grammar
        )
    instruction = sentence.unmask_text(re.sub(rf"(?<=:) {_QUOTATION}$", "", text))
    return [replace(correction, instruction=instruction) for correction in corrections] or None


def parse_heading(words: str, grammar: CorrigendumGrammar) -> tuple[str, Location]:
    """Return the location text and target of a heading such as "Annex I is corrected as follows:"."""
    sentence = MaskedSentence.from_text(words)
    verbs = find_verbs(sentence.masked, grammar) if len(words) <= MAX_LOCATION_LENGTH else []
    if not verbs:
        location_text = words.rstrip(" :,;")
        return location_text, parse_location(location_text, grammar.language)
    clause = _ClauseParser(sentence, verbs[0], grammar)
    if clause.operands:  # A complete instruction must not be treated as a location.
        return words.rstrip(" :,;"), replace(clause.parse_target(), unread=words)
    return clause.get_location_text(), clause.parse_target()


def _parse_clauses(sentence: MaskedSentence, grammar: CorrigendumGrammar) -> list[Correction]:
    text, boundaries = sentence.masked, [0]
    verbs = find_verbs(text, grammar)
    separator = compile_word_pattern(rf"[;.] (?:(?:{grammar.links['and']}) )?|(?:{grammar.links['and']}) ")
    for verb, next_verb in pairwise(verbs):
        span = verb.end, next_verb.start
        if not (match := separator.search(text, *span) or re.compile(", ").search(text, *span)):
            return []
        boundaries += match.span()
    boundaries.append(len(text))
    corrections = []
    for verb, start, end in zip(verbs, boundaries[::2], boundaries[1::2], strict=True):
        clause_verb = Verb(verb.start - start, verb.end - start, verb.action)
        if not (
            correction := _ClauseParser(
                replace(sentence, masked=text[start:end]), clause_verb, grammar
            ).parse_correction()
        ):
            return []
        corrections.append(correction)
    return corrections


def _parse_elliptical_clauses(
    sentence: MaskedSentence, verb: Verb, grammar: CorrigendumGrammar
) -> list[Correction]:
    """Parse a sentence with an elided verb: "‘a’ is replaced by ‘b’ and ‘c’ by ‘d’"."""
    text = sentence.masked
    if verb.action != "substitution" or not (by_match := grammar.compile_phrase("by").search(text, verb.end)):
        return []
    gap = compile_word_pattern(rf"(?<=») (?=(?:{grammar.phrases['by']}) )")
    expanded = text[: by_match.end()] + gap.sub(f" {text[verb.start : verb.end]} ", text[by_match.end() :])
    corrections = _parse_clauses(replace(sentence, masked=expanded), grammar)
    # A location given only at the end may apply to all corrections or to the last.
    is_ambiguous = corrections and corrections[-1].target.places and not corrections[0].target.places
    return (
        []
        if is_ambiguous or not all(correction.old and correction.new for correction in corrections)
        else corrections
    )


def _parse_operand_lists(
    sentence: MaskedSentence, verb: Verb, grammar: CorrigendumGrammar
) -> list[Correction]:
    """Parse listed operands: "‘a’ and ‘b’ are deleted", or "are replaced by ‘c’ and ‘d’ respectively"."""
    list_pattern = re.compile(rf"{_QUOTATION}(?:, {_QUOTATION})*,? (?:{grammar.links['and']}) {_QUOTATION}")
    lists = [re.findall(_QUOTATION, list_text) for list_text in list_pattern.findall(sentence.masked)]
    if len(lists) != {"repeal": 1, "substitution": 2}.get(verb.action) or len(set(map(len, lists))) != 1:
        return []
    contexts = list_pattern.split(sentence.masked)
    corrections = []
    for items in zip(*lists, strict=True):
        text = "".join(words + item for words, item in zip(contexts, (*items, ""), strict=True))
        corrections += _parse_clauses(replace(sentence, masked=text), grammar)
    if (
        verb.action == "repeal"
        and len(corrections) == len(lists[0])
        and not any(correction.old for correction in corrections)
    ):
        return corrections  # The quotations name provisions.
    if len({correction.old for correction in corrections} - {None}) != len(lists[0]):
        return []
    return [
        corrections[0],
        *(replace(correction, location="", target=Location()) for correction in corrections[1:]),
    ]
