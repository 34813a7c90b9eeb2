"""Blocks -> the document text and its units: the paragraphs, items and headings that make up clauses."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from smallprint.lang import detect_language
from smallprint.lang.structure import StructureLexicon, load_structure_lexicon
from smallprint.segmentation.blocks import Block
from smallprint.segmentation.labels import Label, parse_label_at, parse_labels, strip_labels
from smallprint.segmentation.sentences import split_sentences
from smallprint.text.normalization import normalize_whitespace

_PRICE = re.compile(r"[€$£]|\d[.,]\d\d|\| \d")  # "1 Month 9.99" and "2 Users | 5 GB" are table rows.
_BREAK = re.compile("[\n\r\v\f\x1c-\x1e\x85\u2028\u2029\ud800-\udfff]")


@dataclass(slots=True, kw_only=True, eq=False)
class Unit:
    """A block, or a numbered part of one."""

    block: Block
    offset: int
    """The offset of the block in the document text."""
    spans: list[tuple[int, int]]
    """The spans of its sentences in the document text."""
    bodies: list[str]
    """The text of each sentence, without labels."""
    labels: list[Label]
    lexicon: StructureLexicon
    """The lexicon of its block's language."""
    is_inline: bool = False
    """True if it begins inside its block."""
    lead_in: Unit | None = None
    """The unit whose last sentence introduces this item."""
    is_attached: bool = False
    """True if it belongs to the preceding clause."""
    title: str | None = None
    """The heading that it gives to the following text."""
    is_heading: bool = False
    """True if its first sentence is only a title."""

    @property
    def label(self) -> Label | None:
        return self.labels[0] if self.labels else None

    @property
    def number(self) -> Label | None:
        """Its first label that is no bullet."""
        return next((label for label in self.labels if label.form != "bullet"), None)

    @property
    def is_marked_heading(self) -> bool:
        return self.block.kind == "heading" and not self.is_inline

    @property
    def rank(self) -> int:
        """Its rank among the format's own headings; 0 if it has none."""
        return self.block.depth if self.is_marked_heading else 0

    @property
    def indent(self) -> int:
        """The leading whitespace, which may be all that remains of a bullet."""
        return 0 if self.is_inline else self.spans[0][0] - self.offset

    @property
    def depth(self) -> int:
        """Its nesting in the format's own lists; 0 outside them."""
        return max(self.block.depth, 1) if self.block.kind == "item" else 0

    @property
    def first_body(self) -> str:
        return next(filter(None, self.bodies), "")

    @property
    def last_body(self) -> str:
        return self.bodies[-1]

    @property
    def is_one_sentence(self) -> bool:
        return sum(map(bool, self.bodies)) <= 1


def normalize_blocks(blocks: Sequence[Block], *, lines: bool) -> list[Block]:
    """Return the non-empty `blocks`, each in NFC and on one line."""
    normalized = []
    for block in blocks:
        if not (block.text.strip() if lines else normalize_whitespace(block.text)):
            continue
        page_offsets = [0, *(offset for offset, _ in block.pages[1:]), len(block.text)]
        text, pages = "", []
        for index, start in enumerate(page_offsets[:-1]):
            pages += [(len(text), page) for _, page in block.pages[index : index + 1]]
            text += unicodedata.normalize("NFC", _BREAK.sub(" ", block.text[start : page_offsets[index + 1]]))
        normalized.append(replace(block, text=text, pages=tuple(pages)))
    return normalized


def split_units(blocks: Sequence[Block], languages: Sequence[str], *, lines: bool) -> tuple[str, list[Unit]]:
    """Return the text and its units. Each block is split by the rules of one of `languages`, by default the
    first.
    """
    language = languages[0]
    bare = _confirm_labels(blocks)
    texts: list[str] = []
    units: list[Unit] = []
    offset = 0
    for group, is_bare in _group_lone_labels(blocks, bare):
        block = _join_blocks(group, "\n" if lines else " ")
        if len(languages) > 1 and (detected := detect_language(block.text)) in languages:
            language = detected
        lexicon = load_structure_lexicon(language)
        spans = _find_line_spans(block.text) if lines else split_sentences(block.text, language)
        for index, (start, end) in enumerate(spans):
            sentence = normalize_whitespace(block.text[start:end])
            labels = parse_labels(sentence, bare=is_bare and not index)
            body = sentence[labels[-1].end :] if labels else sentence
            if not index or (labels and body and not lines):
                units.append(
                    Unit(
                        block=block,
                        offset=offset,
                        spans=[],
                        bodies=[],
                        labels=labels,
                        lexicon=lexicon,
                        is_inline=index > 0,
                    )
                )
            units[-1].spans.append((offset + start, offset + end))
            units[-1].bodies.append(body)
        texts.append(block.text)
        offset += len(block.text) + 1
    return "\n".join(texts), units


def _confirm_labels(blocks: Sequence[Block]) -> set[int]:
    """The indices of the blocks whose ambiguous label (`9 Liability`, `7.2 delay;`) fits the numbering."""
    leading_labels = (
        (index, parse_label_at(normalize_whitespace(block.text[:80]))) for index, block in enumerate(blocks)
    )
    numbers = [(index, label) for index, label in leading_labels if label and label.form != "bullet"]
    page_numbers = _find_page_numbers(blocks, numbers)
    confirmed = {
        index
        for (index, label), (_, next_label) in pairwise(numbers)
        if next_label.prefix == label.token
        and (next_label.is_first or not (next_label.is_ambiguous or index in page_numbers))
    }
    bare = [(index, label) for index, label in numbers if label.form == "bare" and index not in page_numbers]
    for (index, label), (next_index, next_label) in pairwise(bare):
        if next_label.is_successor_of(label) and not _PRICE.search(blocks[index].text[:40]):
            confirmed |= {index, next_index}
    return confirmed | _confirm_figures(numbers)


def _confirm_figures(numbers: Sequence[tuple[int, Label]]) -> set[int]:
    """The block indices of the figures that are clause numbers, not amounts."""
    decimals = {(label.prefix, label.ordinals.get("number")) for _, label in numbers}
    confirmed = set()
    section = ""
    for index, label in numbers:
        if label.form == "figure":
            prefix, ordinal = label.prefix, label.ordinals["number"]
            has_neighbour = not decimals.isdisjoint({(prefix, ordinal - 1), (prefix, ordinal + 1)})
            if ordinal < 10:
                is_label = has_neighbour or prefix == section
            else:
                is_label = has_neighbour and (prefix, 9) in decimals
            if not is_label:
                continue
            confirmed.add(index)
        if label.token[0].isdigit():
            section = label.token.partition(".")[0]
    return confirmed


def _find_page_numbers(blocks: Sequence[Block], numbers: Sequence[tuple[int, Label]]) -> set[int]:
    """The block indices of the bare numbers, if a third of them conflict with the other labels.

    Numbers that are a whole block are counted separately from those that precede text.
    """
    conflicts: dict[bool, dict[int, bool]] = {True: {}, False: {}}
    for (index, label), (next_index, next_label) in zip(numbers, [*numbers[1:], *numbers[-1:]], strict=True):
        if label.form != "bare":
            continue
        is_alone = blocks[index].text.strip() == label.token
        if next_label.prefix and not next_label.is_ambiguous:
            has_conflict = next_label.token.partition(".")[0].lstrip("0") != label.token.lstrip("0")
        else:
            is_mid_sentence = index + 1 < len(blocks) and blocks[index + 1].text[:1].islower()
            has_conflict = is_alone and (
                is_mid_sentence or (next_index == index + 1 and not next_label.is_first)
            )
        conflicts[is_alone][index] = has_conflict
    return {index for group in conflicts.values() if 3 * sum(group.values()) >= len(group) for index in group}


def _group_lone_labels(blocks: Sequence[Block], bare: set[int]) -> Iterator[tuple[Sequence[Block], bool]]:
    """Yield each block; a label that stands alone is grouped with the block that it numbers."""
    index = 0
    while index < len(blocks):
        group = blocks[index : index + 2]
        if strip_labels(normalize_whitespace(group[0].text), bare=index in bare) or parse_labels(
            normalize_whitespace(group[-1].text)
        ):
            group = group[:1]
        yield group, index in bare
        index += len(group)


def _join_blocks(group: Sequence[Block], separator: str) -> Block:
    if len(group) == 1:
        return group[0]
    label, body = group
    head = label.text.rstrip() + separator
    pages = (*label.pages, *((len(head) + offset, page) for offset, page in body.pages))
    return replace(label if body.kind == "paragraph" else body, text=head + body.text, pages=pages)


def _find_line_spans(text: str) -> list[tuple[int, int]]:
    return [line.span() for line in re.finditer(r"\S(?:.*\S)?", text)]
