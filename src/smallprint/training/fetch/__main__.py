"""`python -m smallprint.training.fetch`: get the public corpora."""

import sys
from collections import defaultdict
from pathlib import Path

import click

from smallprint.errors import SmallprintError
from smallprint.training.command import EXISTING_DIRECTORY
from smallprint.training.fetch.download import GITHUB, fetch_corpus
from smallprint.training.fetch.indexes import write_indexes
from smallprint.training.fetch.manifest import CorpusManifest, RepositorySource, read_corpora
from smallprint.training.fetch.repository import FetchError


@click.command
@click.argument("data", type=click.Path(path_type=Path, file_okay=False), help="The directory to fill.")
@click.argument("names", metavar="[CORPUS]...", nargs=-1, help="Only these.")
@click.option("--weights", is_flag=True, help="Only what the shipped weights are built from.")
@click.option("--licences", is_flag=True, help="Show the licences, and fetch nothing.")
@click.option(
    "--from",
    "base",
    default=GITHUB,
    show_default=True,
    help="The address or directory that holds OWNER/NAME.",
)
@click.option(
    "--sources",
    type=EXISTING_DIRECTORY,
    default="data/sources",
    show_default=True,
    help="The list of sources, in a checkout.",
)
def app(data: Path, names: tuple[str, ...], weights: bool, licences: bool, base: str, sources: Path) -> None:
    """Fetch the public corpora at pinned commits. After an interruption, the same command resumes."""
    try:
        corpora = read_corpora(sources)
        failed = []
        for corpus in _select_corpora(corpora, list(names), weights):
            _print_licences(corpus)
            if not licences and not _try_fetch(corpus, data, base):
                failed.append(corpus)
        if not licences:
            write_indexes(corpora, data)
    except (SmallprintError, OSError) as error:
        _print_status(str(error))
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
    if failed:
        _print_status(
            f"Not fetched: {', '.join(corpus.directory for corpus in failed)}. The same command tries again."
        )
        needed = [corpus.directory for corpus in failed if corpus.for_weights]
        _print_status(f"The shipped weights need {', '.join(needed) or 'none of these'}.")
        sys.exit(1)


def _select_corpora(corpora: list[CorpusManifest], names: list[str], weights: bool) -> list[CorpusManifest]:
    """Return the selected `corpora`. Each of `names` is a corpus, or a directory of several."""
    selected = [corpus for corpus in corpora if corpus.for_weights] if weights else []
    for name in names:
        if not (matches := [corpus for corpus in corpora if Path(corpus.directory).is_relative_to(name)]):
            raise FetchError(
                f"There is no corpus {name}. Choose from: {', '.join(c.directory for c in corpora)}."
            )
        selected += matches
    return [corpus for corpus in corpora if corpus in selected or not (names or weights)]


def _print_licences(corpus: CorpusManifest) -> None:
    repositories: dict[str, dict[str, None]] = defaultdict(dict)
    for source in corpus.sources:
        repositories[source.licence][source.repository] = None
    print(f"{corpus.directory}: {corpus.credit}")
    for licence, names in repositories.items():
        print(f"  Licence of {', '.join(names)}: {licence}", flush=True)


def _try_fetch(corpus: CorpusManifest, data_directory: Path, base: str) -> bool:
    """Fetch `corpus`, print any error, and return whether it succeeded."""

    def report_start(source: RepositorySource) -> None:
        _print_status(f"  Fetching {source.repository} at {source.commit[:7]}")

    try:
        fetch_corpus(corpus, data_directory, base, report_start)
    except FetchError as error:
        _print_status("\n".join(f"  {line}" for line in str(error).splitlines()))
        return False
    _print_status(f"  Files checked in {data_directory / corpus.directory}: {len(corpus.files):,}")
    return True


def _print_status(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


if __name__ == "__main__":
    app()
