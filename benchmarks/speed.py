"""Run time of the CLI against its peers, as whole processes run sequentially.

python -m benchmarks.speed DATA
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import smallprint
from benchmarks import align_speed
from benchmarks.peer import download_peer_model, install_peer
from smallprint.encoder.pretrained import LABSE, MINILM

PEER_ENCODING_SCRIPT = f"""
import json, sys
from sentence_transformers import SentenceTransformer
model = SentenceTransformer("{MINILM.name}")
for sentences in json.load(open(sys.argv[1])):
    model.encode(sentences)
"""
PEER_ALIGNMENT_SCRIPT = """
import sys
from benchmarks.align_speed import load_baseline
load_baseline()(*(open(path, encoding="utf-8").read().splitlines() for path in sys.argv[1:]))
"""


def measure_process(*arguments: str | Path, python: str | Path = sys.executable) -> tuple[float, float]:
    """Run `python` with `arguments`. Return the seconds elapsed and its largest process's peak MB (Linux)."""
    start = time.perf_counter()
    redirects = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    # Offline, so that the peer's time excludes update checks on the hub.
    process = subprocess.Popen([python, *arguments], env=os.environ | {"HF_HUB_OFFLINE": "1"}, **redirects)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {arguments}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def compare_with_peer(
    name: str, arguments: Sequence[str | Path], peer_arguments: Sequence[str | Path], repeats: int
) -> None:
    """Print a table row: the median of `repeats` smallprint runs, and one peer run midway through them."""
    runs = [measure_process("-m", "smallprint", *arguments) for _ in range(repeats // 2)]
    peer_seconds, peer_memory = measure_process(*peer_arguments, python=install_peer())
    runs += [measure_process("-m", "smallprint", *arguments) for _ in range(repeats - len(runs))]
    seconds, memory = map(statistics.median, zip(*runs, strict=True))
    print(
        f"| {name} | {seconds:.2f} s, {memory:.0f} MB "
        f"| {peer_seconds:.1f} s, {peer_memory:.0f} MB | {peer_seconds / seconds:.1f} |",
        flush=True,
    )


def benchmark_reviews(documents: list[smallprint.Document], directory: Path) -> None:
    sentences = [[document.get_text(sentence) for sentence in document.sentences] for document in documents]
    (sentences_path := directory / "sentences.json").write_text(json.dumps(sentences))
    name = f"Review of {len(documents)}, {sum(map(len, sentences))} sentences"
    compare_with_peer(
        name,
        ["review", *(document.source for document in documents)],
        ["-c", PEER_ENCODING_SCRIPT, sentences_path],
        repeats=3,
    )


def benchmark_comparisons(data: Path, directory: Path) -> None:
    texts = {
        directory / f"{code}.txt": align_speed.load_sentences(data, code, "Google.txt")
        for code in ("en", "de")
    }
    for path, lines in texts.items():
        path.write_text("\n".join(lines), "utf-8")
    name = "Comparison of {} with {} sentences".format(*map(len, texts.values()))
    compare_with_peer(name, ["compare", *texts, "--lines"], ["-c", PEER_ALIGNMENT_SCRIPT, *texts], repeats=5)


def benchmark_help() -> None:
    calls = ["-c", "pass"], ["-m", "smallprint", "--help"], ["-m", "smallprint", "review", "--help"]
    rounds = [[measure_process(*call)[0] for call in calls] for _ in range(21)]
    baseline_seconds, *times = map(statistics.median, zip(*rounds, strict=True))
    for call, seconds in zip(calls[1:], times, strict=True):
        print(
            f"{' '.join(call[1:])}: {seconds * 1000:.0f} ms, "
            f"{seconds / baseline_seconds:.1f} times an empty Python"
        )


def main(data: Path) -> None:
    paths = sorted((data / "documents/text").glob("*/*-terms-of-service.md"))
    documents = sorted(map(smallprint.read, paths), key=lambda document: abs(len(document.sentences) - 350))
    for encoder in (MINILM, LABSE):
        download_peer_model(encoder.name)
    print("| Work | smallprint | Peer | Ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as directory:
        benchmark_reviews(documents[:1], Path(directory))
        benchmark_reviews(documents[:12], Path(directory))
        benchmark_comparisons(data, Path(directory))
    benchmark_help()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
