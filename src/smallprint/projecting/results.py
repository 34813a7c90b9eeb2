"""The result types of a projection."""

from dataclasses import dataclass

from smallprint.tags.formats import format_line_file, insert_tags
from smallprint.tags.positions import split_lines


@dataclass(frozen=True, slots=True, kw_only=True)
class ProjectedSentence:
    start: int
    end: int
    line: int
    """The 1-based line in `Projection.text`."""
    text: str
    """The sentence without markup or line breaks."""
    tags: tuple[str, ...]
    sources: tuple[int, ...]
    """Indices of the linked source sentences; empty if it has no counterpart."""
    confidence: float
    """The confidence of that link, from 0 to 1."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Unplaced:
    """A tagged source sentence with no counterpart in the target."""

    sentence: int
    line: int
    text: str
    tags: tuple[str, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class DoubtfulLink:
    sources: tuple[int, ...]
    targets: tuple[int, ...]
    confidence: float
    tags: tuple[str, ...]
    """The tags projected through the link."""
    source_line: int
    source_text: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Projection:
    source: str
    target: str
    language: str
    """The language of the target."""
    text: str
    """The raw content of a text or Markdown target. For other formats, the extracted text."""
    sentences: tuple[ProjectedSentence, ...]
    unplaced: tuple[Unplaced, ...]
    doubtful: tuple[DoubtfulLink, ...]
    warnings: tuple[str, ...]
    by_line: bool
    """Whether the target was read as one sentence per line."""

    def inline(self) -> str:
        """Return `text` with inline tags around each tagged sentence."""
        return insert_tags(self.text, ((s.start, s.end, s.tags) for s in self.sentences if s.tags))

    def tag_lines(self) -> str:
        """Return a line of tags for each line of `sentence_lines()`."""
        if not self.by_line:
            return format_line_file(sentence.tags for sentence in self.sentences)
        tags = {sentence.line: sentence.tags for sentence in self.sentences}
        return format_line_file(
            tags.get(line_number, ()) for line_number, _ in enumerate(split_lines(self.text), 1)
        )

    def sentence_lines(self) -> str:
        """Return one sentence per line. A target read by line is returned unchanged, with its blank lines."""
        return self.text if self.by_line else "".join(f"{sentence.text}\n" for sentence in self.sentences)
