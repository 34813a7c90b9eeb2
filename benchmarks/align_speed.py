"""The aligner's time against Bertalign's, and its time and memory on long texts.

    python -m benchmarks.align_speed DATA [--short N] [--long 2000 20000] [--no-baseline]

Bertalign's time is taken as that of LaBSE in sentence-transformers embedding every window of one to four
sentences. Each measurement has a process of its own; loading the model is timed apart. Linux and macOS only.
"""

import argparse
import json
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.peer import install_peer

type Aligner = Callable[[list[str], list[str]], object]

_MEASURE_SCRIPT = """
import json, sys
from benchmarks.align_speed import {load}, measure_aligner
print(*measure_aligner({load}, *json.load(sys.stdin)))
"""


def load_smallprint() -> Aligner:
    from smallprint.aligning.align import align
    from smallprint.encoder.encoder import load_encoder

    encoder = load_encoder()
    return lambda a, b: align(a, b, encoder)


def load_baseline() -> Aligner:
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer("sentence-transformers/LaBSE", device="cpu")

    def build_windows(lines: list[str]) -> list[str]:
        return [" ".join(lines[n : n + size]) for size in range(1, 5) for n in range(len(lines) - size + 1)]

    return lambda a, b: [model.encode(build_windows(side)) for side in (a, b)]


def load_sentences(data_directory: Path, language: str, pattern: str) -> list[str]:
    paths = sorted((data_directory / "unfair-multilingual/sentences" / language / "original").glob(pattern))
    return [" ".join(line.split()) for path in paths for line in path.read_text("utf-8").splitlines()]


def build_long_text(data_directory: Path, language: str, count: int) -> list[str]:
    """Return `count` sentences, repeating the corpus with a suffix so that the encoder skips
    no duplicates.
    """
    lines = load_sentences(data_directory, language, "*.txt")
    return [lines[n % len(lines)] + " *" * (n // len(lines)) for n in range(count)]


def measure_aligner(load: Callable[[], Aligner], a: list[str], b: list[str]) -> tuple[float, float, float]:
    """Return the seconds to load, the seconds to align, and the peak memory of the process in MB."""
    start = time.perf_counter()
    aligner = load()
    loaded = time.perf_counter()
    aligner(a, b)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return loaded - start, time.perf_counter() - loaded, peak / 1e6


def report_timing(load: Callable[[], Aligner], a: list[str], b: list[str]) -> float:
    python = install_peer() if load is load_baseline else sys.executable
    command = [python, "-c", _MEASURE_SCRIPT.format(load=load.__name__)]
    output = subprocess.check_output(command, input=json.dumps([a, b]), text=True)
    load_seconds, align_seconds, peak = map(float, output.splitlines()[-1].split())
    name = load.__name__.removeprefix("load_")
    print(
        f"{name:10} {len(a)} x {len(b)}: {align_seconds:.2f} s, {load_seconds:.1f} s to load, {peak:.0f} MB"
    )
    return align_seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--short", type=int, help="cut the short pair to this many sentences")
    parser.add_argument("--long", type=int, nargs="*", default=[2000, 20000])
    parser.add_argument("--no-baseline", action="store_true")
    options = parser.parse_args()
    short = [
        load_sentences(options.data, language, "Google.txt")[: options.short] for language in ("en", "de")
    ]
    seconds = report_timing(load_smallprint, *short)
    if not options.no_baseline:
        print(f"{report_timing(load_baseline, *short) / seconds:.0f} times faster")
    for count in options.long:
        report_timing(
            load_smallprint, *(build_long_text(options.data, language, count) for language in ("en", "de"))
        )


if __name__ == "__main__":
    main()
