"""Run time of every feature through Python, the CLI and the web API, at three input sizes.

    python -m benchmarks.scaling DATA [FEATURE...]

Python and the server have their model loaded, and the command is a whole process. Linux and macOS only.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path

import httpx

import smallprint
from benchmarks.serving import start_server
from benchmarks.speed import measure_process
from smallprint import corrigenda

SENTENCE_COUNTS = 20, 200, 2000


@dataclass(frozen=True)
class Feature:
    command: str
    call: Callable[..., object]
    files: tuple[str, ...]
    fields: tuple[str, ...] = ()
    """The API's form field for each file; empty if the API lacks the feature."""


FEATURES = {
    "review": Feature("review", smallprint.review, ("en.txt",), ("document",)),
    "compare dates": Feature("compare", smallprint.compare, ("en.txt", "en-new.txt"), ("a", "b")),
    "compare languages": Feature("compare", smallprint.compare, ("en.txt", "de.txt"), ("a", "b")),
    "project": Feature("project", smallprint.project, ("en.xml", "de.txt"), ("source", "target")),
    "evaluate": Feature("evaluate", smallprint.evaluate, ("corpus",)),
    "train": Feature("train", lambda corpus: smallprint.train(corpus, f"{corpus}-model"), ("corpus",)),
    "parse": Feature("corrigenda parse", corrigenda.parse, ("corrigendum.txt",)),
    "convert": Feature("corrigenda convert", corrigenda.convert, ("corrigendum.txt",)),
    "analyse": Feature("corrigenda analyse", corrigenda.analyse, ("corrigendum.txt",), ("corrigenda",)),
    "apply": Feature("corrigenda apply", corrigenda.apply, ("act.txt", "corrigendum.txt")),
    "draft": Feature("corrigenda draft", corrigenda.draft, ("act.txt", "act-new.txt")),
}


def read_parallel_sentences(data: Path) -> list[tuple[str, str, str]]:
    """Return each English sentence with its German machine translation and its first tag."""
    root, rows = data / "unfair-multilingual", {}
    for path in sorted(root.glob("sentences/de/translated_from_en_*/*.txt"), reverse=True):
        files = root / "sentences/en/original" / path.name, path, root / "tags/en/original" / path.name
        for english, german, tags in zip(*(f.read_text("utf-8").split("\n") for f in files), strict=False):
            if len(english) > 30 and english.strip().endswith(".") and "<" not in english + german:
                rows.setdefault(english.strip(), (german.strip(), "".join(tags.split()[:1])))
    return [(english, *rest) for english, rest in rows.items()]


def write_inputs(rows: list[tuple[str, str, str]], directory: Path) -> None:
    english = [row[0] for row in rows]
    revised = [text.replace(" ", " never ", 1) if n % 5 == 0 else text for n, text in enumerate(english)]
    tagged = [f"<{tag}>{text}</{tag}>" if tag else text for text, _, tag in rows]
    (directory / "corpus").mkdir(parents=True)
    texts = {"en.txt": english, "en-new.txt": revised, "de.txt": [row[1] for row in rows], "en.xml": tagged}
    texts |= {
        f"corpus/{n}.xml": [f"<fee2>Each refund costs {n} euros.</fee2>", *tagged[n::5]] for n in range(5)
    }
    texts |= {"act.txt": format_act(english), "act-new.txt": format_act(revised)}
    for name, paragraphs in texts.items():
        (directory / name).write_text("\n\n".join(paragraphs), "utf-8")
    draft = corrigenda.draft(directory / "act.txt", directory / "act-new.txt")
    (directory / "corrigendum.txt").write_text(draft.text, "utf-8")


def format_act(sentences: list[str]) -> list[str]:
    lines = ["COMMISSION REGULATION (EU) 2031/17 of 6 January 2031 on terms", "HAS ADOPTED THIS REGULATION:"]
    for article, first in zip(count(1), range(0, len(sentences), 4)):
        lines += [f"Article {article}", *(f"{n}. {s}" for n, s in enumerate(sentences[first : first + 4], 1))]
    return lines


def run_in_process(feature: Feature, files: list[Path]) -> None:
    feature.call(*files)


def run_command(feature: Feature, files: list[Path]) -> None:
    output = ("-o", f"{files[0]}-trained") if feature.command == "train" else ()
    measure_process("-m", "smallprint", *feature.command.split(), *files, *output)


def call_api(client: httpx.Client, feature: Feature, files: list[Path]) -> None:
    form = {name: (file.name, file.read_bytes()) for name, file in zip(feature.fields, files, strict=True)}
    client.post(f"/api/{feature.command.replace(' ', '/')}", files=form).raise_for_status()


def measure_seconds(operation: Callable[[], None]) -> float:
    start = time.perf_counter()
    operation()
    return time.perf_counter() - start


def main(data: Path, names: list[str]) -> None:
    rows = read_parallel_sentences(data)
    print("| Seconds for 20, 200 and 2,000 sentences | Python | Command | Web API | Worst growth |")
    print("|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as root, start_server() as client:
        for size in SENTENCE_COUNTS:
            # Evenly spaced, so that the sentences of each size are equally long.
            write_inputs(rows[: SENTENCE_COUNTS[-1] : SENTENCE_COUNTS[-1] // size], Path(root, str(size)))
        for name in names or FEATURES:
            feature, cells, growth = FEATURES[name], [], 0.0
            inputs = [[Path(root, str(size), file) for file in feature.files] for size in SENTENCE_COUNTS]
            warm_runners = [run_in_process, *[partial(call_api, client)] * bool(feature.fields)]
            for runner in warm_runners:
                runner(feature, inputs[1])
            for runner in (warm_runners[0], run_command, *warm_runners[1:]):
                times = [measure_seconds(partial(runner, feature, files)) for files in inputs]
                cells.append(", ".join(f"{elapsed:.2f}" for elapsed in times))
                growth = max(growth, times[2] / times[1])
            print(f"| {name} | {' | '.join([*cells, ''][:3])} | {growth:.1f} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
