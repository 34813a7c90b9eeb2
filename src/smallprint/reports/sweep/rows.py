"""A sweep's row for each file, and their totals."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from smallprint.errors import Failure
from smallprint.pipeline.results import Review
from smallprint.reports import business, messages
from smallprint.reports.failures import translate_read_error


@dataclass(frozen=True, kw_only=True)
class SweepRow:
    number: int
    name: str
    sha256: str | None
    model: str | None
    error: str | None = None
    link: str | None = None
    """The address of its report, which is empty for this page."""
    copy_of: int | None = None
    title: str = ""
    """Its first words, which tell apart files of one name."""
    language: str = ""
    scope: str = ""
    warnings: tuple[str, ...] = ()
    business_note: str = ""
    is_reliable: bool = False
    """Whether a zero means anything."""
    levels: Counter[int] = field(default_factory=Counter)
    unusual: int = 0
    unfair: dict[str, tuple[int, int]] = field(default_factory=dict)
    """For each category with flagged sentences, their number and their worst level."""


def build_row(number: int, result: Review | Failure, link: str | None, copy_of: int | None) -> SweepRow:
    if isinstance(result, Failure):
        return SweepRow(
            number=number,
            name=result.source,
            sha256=result.sha256,
            model=result.model,
            error=translate_read_error(result.error),
        )
    summaries = messages.count_by_category(result)
    return SweepRow(
        number=number,
        name=result.source,
        sha256=result.sha256,
        model=result.model,
        link=link,
        copy_of=copy_of,
        title=messages.truncate_text(result.text.partition("\n")[0], 70),
        language=result.language,
        scope=f"{messages.format_scope(result)} {messages.format_topic_filter(result)}".strip(),
        warnings=result.warnings,
        business_note=business.format_count(result),
        is_reliable=bool(result.sentences) and not messages.is_unreliable(result),
        levels=messages.count_levels(result),
        unusual=sum(sentence.unusual.flagged for sentence in result.sentences),
        unfair={
            code: (t.unfair_count, 3 if t.levels[3] else 2) for code, t in summaries.items() if t.unfair_count
        },
    )


class CategoryBar(NamedTuple):
    """A category's files, by their worst finding in it."""

    name: str
    clearly: int
    potentially: int
    unknown: int
    """Not reviewed, or with nothing flagged by a review that cannot be relied on."""


class SweepTotals:
    def __init__(self) -> None:
        self.files = self.flagged = self.unread = self.doubtful = 0
        self.categories: dict[str, str] = {}
        self.notice = ""
        self.topics: tuple[str, ...] = ()
        self._worst: Counter[tuple[str, int]] = Counter()
        self._flagged_in_doubt: Counter[str] = Counter()

    def add(self, row: SweepRow, result: Review | Failure) -> None:
        self.files += 1
        if isinstance(result, Failure):
            self.unread += 1
            return
        self.flagged += bool(row.unfair)
        self.categories |= {
            code: summary.name for code, summary in messages.count_by_category(result).items()
        }
        self.notice = max(self.notice, result.notice, key=len)  # The longer one has the further caveat.
        self.topics = tuple(
            map(messages.format_topic_label, result.narrowed.topics if result.narrowed else ())
        )
        self._worst.update((code, level) for code, (_, level) in row.unfair.items())
        if not row.is_reliable:
            self.doubtful += 1
            self._flagged_in_doubt.update(row.unfair.keys())

    @property
    def bars(self) -> list[CategoryBar]:
        """The commonest category first."""
        unknown = self.unread + self.doubtful
        bars = (
            CategoryBar(
                name, self._worst[code, 3], self._worst[code, 2], unknown - self._flagged_in_doubt[code]
            )
            for code, name in self.categories.items()
        )
        return sorted(bars, key=lambda bar: -bar.clearly - bar.potentially)
