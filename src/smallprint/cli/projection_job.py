"""Projects the file pairs of `smallprint project`, and writes each result."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import smallprint
from smallprint import Document, Failure, ModelError, SmallprintError
from smallprint.cli.output import check_output, check_replaceable, print_message, write_text
from smallprint.cli.projection_formats import SUFFIXES, ProjectionFormat
from smallprint.i18n import _
from smallprint.projecting.corpus import FilePair
from smallprint.readers.isolation import PdfIsolation
from smallprint.reports.projection import iter_projection_messages
from smallprint.reports.registry import render_report
from smallprint.utils.files import prefix_errors_with_path


@dataclass(frozen=True)
class ProjectionJob:
    form: ProjectionFormat
    lines: bool
    encoder: str | None
    isolation: PdfIsolation
    overwrite: bool

    def project_pair(self, pair: FilePair, output: Path | None, inputs: Sequence[Path]) -> None:
        formats = self._get_formats(output)
        for path in filter(None, formats):
            check_output(path, inputs, overwrite=self.overwrite)
        target: Path | Document = pair.target
        if pair.target.suffix.lower() == ".pdf":
            with prefix_errors_with_path(pair.target):
                target = self.isolation.read_document(pair.target, lines=self.lines)
        result = smallprint.project(
            pair.source,
            target,
            lines=self.lines,
            tags=pair.tags,
            translation=pair.translation,
            encoder=self.encoder,
        )
        for destination, format in formats.items():
            write_text(destination, render_report(result, format))
        for message in iter_projection_messages(result):
            print_message(message)

    def project_pairs(self, pairs: Sequence[FilePair | Failure], output_directory: Path | None) -> bool:
        """Whether every pair was projected. One that fails costs only itself."""
        if output_directory is None and self.form is not ProjectionFormat.json:
            raise SmallprintError("Name a directory for the results with -o, or use --format json.")
        inputs = [file for pair in pairs if isinstance(pair, FilePair) for file in list_pair_files(pair)]
        outputs = {
            pair.name: output_directory / (pair.name + SUFFIXES[self.form])
            for pair in pairs
            if output_directory and isinstance(pair, FilePair)
        }
        for path in (path for output in outputs.values() for path in self._get_formats(output) if path):
            check_replaceable(path, overwrite=self.overwrite)
        failure_count = 0
        for pair in pairs:
            try:
                if isinstance(pair, Failure):
                    raise SmallprintError(pair.error)
                if output := outputs.get(pair.name):
                    output.parent.mkdir(parents=True, exist_ok=True)
                self.project_pair(pair, output, inputs)
            except BrokenPipeError, ModelError:
                raise
            except (SmallprintError, OSError) as error:
                print_message(str(error))
                failure_count += 1
        print_message(
            _("Projected {done} of {total} documents.", done=len(pairs) - failure_count, total=len(pairs))
        )
        return not failure_count

    def _get_formats(self, output: Path | None) -> dict[Path | None, str]:
        formats: dict[Path | None, str] = {output: self.form}
        if output and self.form is ProjectionFormat.lines and not self.lines:
            formats[output.with_suffix(".sentences.txt")] = "sentences"
        return formats


def list_pair_files(pair: FilePair) -> list[Path]:
    return [file for file in (pair.source, pair.target, pair.tags, pair.translation) if file]
