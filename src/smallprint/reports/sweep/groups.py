"""Flagged sentences that several documents have in nearly the same words.

A sentence joins the group whose first sentence it is most like. MinHash finds a few groups to compare it
with, so the work for a sentence does not grow with the number of others.
"""

import pickle
import sqlite3
import struct
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from hashlib import shake_128
from itertools import dropwhile, pairwise
from typing import NamedTuple

from smallprint.pipeline.results import Review
from smallprint.reports import messages
from smallprint.reports.highlights import TextRun, split_highlights
from smallprint.text.diff import diff_words, find_common_subsequence, get_highlight_spans, tokenize_words

MAX_GROUP_COUNT = 200
_MIN_SIMILARITY = 0.75  # The share of words in the common subsequence.
_HASHES = struct.Struct("<32I")
_BAND_WIDTHS = (2, 4, 32)  # A narrow band finds more; a wide one is not crowded by stock phrases.
_MAX_LEADERS_PER_BAND, _MAX_CANDIDATES = 8, 10
_MIN_STANDALONE_WORDS = 8  # With fewer words, a list item is compared with its lead-in.

_SCHEMA = """
    CREATE TABLE leaders (id INTEGER PRIMARY KEY, leader);
    CREATE TABLE bands (band, leader, PRIMARY KEY (band, leader)) WITHOUT ROWID;
    CREATE TABLE members (leader, document, member, PRIMARY KEY (leader, document));
"""


@dataclass(frozen=True, kw_only=True)
class GroupMember:
    number: int
    name: str
    link: str
    cite: str
    text: str
    language: str
    level: int
    """Under 2 for a sentence that is only unusual."""
    categories: tuple[str, ...]

    def highlight_differences(self, first: GroupMember) -> list[TextRun]:
        """Return its text runs, highlighting words that `first` lacks. Empty if their words are equal."""
        edits = diff_words(
            *(list(dropwhile(lambda w: _is_label(w.key), tokenize_words(m.text))) for m in (first, self))
        )
        spans = get_highlight_spans((word for edit in edits for word in edit.new), self.text)
        return list(split_highlights(self.text, spans)) if edits else []


class SentenceGroup(NamedTuple):
    documents: int
    first: GroupMember
    members: Iterator[GroupMember]


class SentenceGroups:
    """Iterates over the largest, each with a sentence from two documents or more."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        database.executescript(_SCHEMA)

    def add(self, number: int, link: str, review: Review) -> None:
        for index, sentence in enumerate(review.sentences):
            if sentence.level < 2 and not sentence.unusual.flagged:
                continue
            member = GroupMember(
                number=number,
                name=review.source,
                link=f"{link}#d{1 if link else number}-s{index}",
                cite=messages.format_citation(review, sentence),
                text=messages.format_quotation(review, sentence),
                language=review.language,
                level=sentence.level,
                categories=tuple(finding.category for finding in sentence.unfair if finding.level >= 2),
            )
            keys = _extract_word_keys(sentence.text)
            if keys := keys if len(keys) >= _MIN_STANDALONE_WORDS else _extract_word_keys(member.text):
                row = self._assign_leader(keys, set(member.categories or [""])), number, pickle.dumps(member)
                self._database.execute("INSERT OR IGNORE INTO members VALUES (?, ?, ?)", row)

    def __len__(self) -> int:
        shared = "SELECT count(*) FROM (SELECT 1 FROM members GROUP BY leader HAVING count(*) > 1)"
        return int(self._database.execute(shared).fetchone()[0])

    def __iter__(self) -> Iterator[SentenceGroup]:
        largest = (
            "SELECT leader, count(*) n FROM members GROUP BY leader HAVING n > 1 ORDER BY -n, leader LIMIT ?"
        )
        for leader, count in self._database.execute(largest, (MAX_GROUP_COUNT,)).fetchall():
            yield SentenceGroup(count, next(self._iter_members(leader)), self._iter_members(leader))

    def _iter_members(self, leader: int) -> Iterator[GroupMember]:
        rows = self._database.execute(
            "SELECT member FROM members WHERE leader = ? ORDER BY document", (leader,)
        )
        return (pickle.loads(member) for (member,) in rows)

    def _assign_leader(self, keys: list[str], categories: set[str]) -> int | None:
        """They must share a category: "may change" and "may end" can be a single word apart."""
        bands = list(_compute_lsh_bands(keys))
        votes: Counter[int] = Counter()
        for band in bands:
            rows = self._database.execute(
                "SELECT leader FROM bands WHERE band = ? LIMIT ?", (band, _MAX_LEADERS_PER_BAND)
            )
            votes.update({leader: len(band) for (leader,) in rows})
        similarities = {}
        for leader, _ in votes.most_common(_MAX_CANDIDATES):
            [(stored,)] = self._database.execute("SELECT leader FROM leaders WHERE id = ?", (leader,))
            leader_keys, leader_categories = pickle.loads(stored)
            if categories & leader_categories:
                similarities[leader] = (
                    2 * len(find_common_subsequence(keys, leader_keys)) / (len(keys) + len(leader_keys))
                )
        if (
            similarities
            and similarities[best := max(similarities, key=similarities.__getitem__)] >= _MIN_SIMILARITY
        ):
            return best
        stored = pickle.dumps((keys, categories))
        new = self._database.execute("INSERT INTO leaders (leader) VALUES (?)", (stored,)).lastrowid
        self._database.executemany("INSERT INTO bands VALUES (?, ?)", ((band, new) for band in bands))
        return new


def _extract_word_keys(text: str) -> list[str]:
    return list(dropwhile(_is_label, (word.key for word in tokenize_words(text) if word.key != ",")))


def _is_label(key: str) -> bool:
    """Return whether `key`, at the start of a sentence, is part of its numbering."""
    return not key[0].isalpha()


def _compute_lsh_bands(keys: Sequence[str]) -> Iterator[bytes]:
    """Yield the bands of the MinHash signature of the bigrams of `keys`. Similar sentences share some."""
    pairs = (f"{a} {b}".encode(errors="replace") for a, b in pairwise(["", *keys, ""]))
    hashes = (_HASHES.unpack(shake_128(pair).digest(_HASHES.size)) for pair in pairs)
    signature = _HASHES.pack(*map(min, zip(*hashes, strict=True)))
    for size in (4 * width for width in _BAND_WIDTHS):
        for start in range(0, len(signature), size):
            yield bytes([start]) + signature[start : start + size]
