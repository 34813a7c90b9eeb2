"""An evaluation or a training run, for a terminal or as JSON."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import TextIO

from smallprint.evaluation.results import CorpusCounts, Evaluation, Metrics, Training
from smallprint.evaluation.scores import Score, Scores
from smallprint.i18n import _, format_number, get_machine_translation_note
from smallprint.reports.json import SCHEMA
from smallprint.reports.printer import Printer, StyledLine, format_warning_lines
from smallprint.text.sanitization import dump_safe_json


def write_json(result: Evaluation | Training, stream: TextIO) -> None:
    directory = {"folder": str(result.folder)} if isinstance(result, Training) else {}
    stream.write(dump_safe_json({"schema": SCHEMA, **asdict(result), **directory}) + "\n")


def write_evaluation(result: Evaluation, stream: TextIO, misses: int) -> None:
    warnings = format_warning_lines(result.warnings)
    title = _("Documents scored: {count:,}", count=len(result.documents))
    lines = [
        *warnings,
        *_render_counts(result.counts),
        StyledLine(),
        StyledLine(title, "bold"),
        *_render_scores(result),
    ]
    Printer(stream).print_lines([*lines, *_render_misses(result, misses), *_render_notes(result.notes)])


def write_training(result: Training, stream: TextIO) -> None:
    lines = list(_render_counts(result.counts))
    if scores := result.held_out:
        lines += [
            StyledLine(),
            StyledLine(_("Documents held out and scored: {count:,}", count=len(scores.documents)), "bold"),
        ]
        lines += _render_scores(scores)
    if result.scarce:
        labels = ", ".join(f"{name} ({count})" for name, count in result.scarce.items())
        lines += [
            StyledLine(),
            StyledLine(_("Too few examples to rely on: {labels}.", labels=labels), "bold yellow"),
        ]
    saved = _(
        "Saved model {version} in {folder}, trained on all documents. Its threshold is {threshold:.2f}.",
        version=result.model,
        folder=str(result.folder),
        threshold=result.threshold,
    )
    Printer(stream).print_lines(
        [*lines, *_render_notes(result.notes), StyledLine(), StyledLine(saved, "bold")]
    )


def _render_counts(counts: Mapping[str, CorpusCounts]) -> Iterator[StyledLine]:
    columns = counts.values()
    rows = {_("Documents"): [c.documents for c in columns], _("Texts"): [c.sentences for c in columns]}
    tags = {
        tag: [c.tags.get(tag, 0) for c in columns] for tag in sorted({t for c in columns for t in c.tags})
    }
    cells = [[name, *map(format_number, row)] for name, row in (*rows.items(), *tags.items())]
    return _render_table([_("Corpus"), *counts], cells)


def _render_scores(result: Evaluation) -> Iterator[StyledLine]:
    header = [_("Precision"), _("Recall"), "F1", _("95% interval"), _("Tagged")]
    overall, is_topics = result.overall, result.task == "topics"
    flagged = _("Any topic") if is_topics else _("Unfair or not")
    rows = [*_build_rows(overall.categories), [flagged, *_format_cells(overall.flagged)]]
    yield from _render_table([_("Topic") if is_topics else _("Category"), *header], rows)
    if overall.tags and len(overall.tags.by_label) > len(overall.categories.by_label):
        yield StyledLine()
        yield from _render_table([_("Tag with level"), *header], _build_rows(overall.tags))
    if len(result.languages) > 1:
        yield StyledLine()
        yield from _render_languages(result.languages, flagged)


def _render_languages(languages: Mapping[str, Metrics], flagged: str) -> Iterator[StyledLine]:
    columns = [dict(_list_named_scores(m.categories), **{flagged: m.flagged}) for m in languages.values()]
    labels = sorted({label for m in languages.values() for label in m.categories.by_label})
    names = dict.fromkeys([*labels, *columns[0]])
    rows = [[name, *(_format_f1(column.get(name)) for column in columns)] for name in names]
    return _render_table([_("F1 by language"), *languages], rows)


def _list_named_scores(scores: Scores) -> list[tuple[str, Score]]:
    means = (_("Micro average"), scores.micro), (_("Macro average"), scores.macro)
    return [*scores.by_label.items(), *means, (_("Weighted average"), scores.weighted)]


def _build_rows(scores: Scores) -> list[list[str]]:
    return [[name, *_format_cells(score)] for name, score in _list_named_scores(scores)]


def _format_cells(score: Score) -> list[str]:
    ratios = (format_number(ratio, ".3f") for ratio in (score.precision, score.recall, score.f1))
    return [*ratios, _format_interval(score) or "-", format_number(score.support)]


def _format_f1(score: Score | None) -> str:
    return f"{format_number(score.f1, '.3f')} {_format_interval(score):9}" if score else "-".ljust(15)


def _format_interval(score: Score) -> str:
    return "-".join(format_number(end, ".2f") for end in score.f1_interval or ())


def _render_misses(result: Evaluation, max_count: int) -> Iterator[StyledLine]:
    """Yield up to `max_count` misses, sampled evenly over the corpus."""
    count, total = min(max_count, len(result.misses)), len(result.misses)
    if count:
        yield StyledLine()
        yield StyledLine(
            _("Misses: {count:,} of {total:,} (--misses shows more)", count=count, total=total), "bold"
        )
    for miss in (result.misses[index * total // count] for index in range(count)):
        errors = [_("missed {tag}", tag=tag) for tag in miss.missed]
        errors += [_("extra {tag}", tag=tag) for tag in miss.extra]
        yield StyledLine(f"{miss.file}:{miss.line}: {', '.join(errors)}", "cyan", 2)
        yield StyledLine(f'"{miss.text}"', indent=4)


def _render_notes(notes: Sequence[str]) -> list[StyledLine]:
    lines = [StyledLine(note) for note in (*notes, get_machine_translation_note()) if note]
    return [StyledLine(), *lines] if lines else []


def _render_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[StyledLine]:
    first, *widths = (max(map(len, column)) for column in zip(header, *rows, strict=True))
    for row in (header, *rows):
        cells = "".join(cell.rjust(width + 2) for cell, width in zip(row[1:], widths, strict=True))
        yield StyledLine((row[0].ljust(first) + cells).rstrip(), "dim" if row is header else "none")
