"""Throughput in documents per core-hour, and the cost of a million. Run it on an idle Linux machine.

python -m benchmarks.batch DATA [--documents N] [--price EUROS_PER_CORE_HOUR] [--cluster]
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil

from smallprint.utils.cpu import get_cpu_count

SEQUENTIAL_SCRIPT = """
import os, sys, smallprint
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # As in the command. More threads can change a score's last digit.
from smallprint import reports
with open(sys.argv[1], "w") as stream:
    reports.write(smallprint.review_all(sys.argv[2:]), "jsonl", stream, several=True)
"""


def measure_process_tree(*arguments: str | Path) -> tuple[float, float]:
    """Run Python with `arguments`. Return the seconds elapsed and the peak total PSS of its processes
    in MB.
    """
    start, peak = time.perf_counter(), 0
    with subprocess.Popen([sys.executable, *arguments]) as process:
        while process.returncode is None:
            with suppress(psutil.Error):
                descendants = psutil.Process().children(recursive=True)
                peak = max(peak, sum(child.memory_full_info().pss for child in descendants))
            with suppress(subprocess.TimeoutExpired):
                process.wait(1)
    if process.returncode:
        sys.exit(f"Failed: {arguments[:3]}")
    return time.perf_counter() - start, peak / 2**20


@contextmanager
def start_loopback_cluster(directory: Path) -> Iterator[str]:
    """Start one single-threaded Dask worker per core on loopback, and yield the scheduler's address."""
    from distributed import Client

    scheduler_file = str(directory / "scheduler.json")
    common_options = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    roles = [("scheduler", "--port", "0"), *[("worker", "--no-nanny", "--nthreads", "1")] * get_cpu_count()]
    with ExitStack() as stack:
        for role, *options in roles:
            command = sys.executable, "-m", f"distributed.cli.dask_{role}", "--scheduler-file", scheduler_file
            process = subprocess.Popen([*command, *common_options, *options], stderr=subprocess.DEVNULL)
            stack.callback(stack.enter_context(process).kill)
        with Client(scheduler_file=scheduler_file) as client:
            client.wait_for_workers(get_cpu_count(), timeout=120)
            address = client.scheduler.address
        yield address


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--documents", type=int, default=60)
    parser.add_argument("--price", type=float, default=0.04)
    parser.add_argument("--cluster", action="store_true", help="also on a Dask cluster on loopback")
    options = parser.parse_args()
    paths = sorted((options.data / "documents/text").glob("*/*-terms-of-service.md"))[: options.documents]
    with tempfile.TemporaryDirectory() as directory:
        output = Path(directory, "results.jsonl")
        seconds, memory = measure_process_tree("-c", SEQUENTIAL_SCRIPT, output, *paths)
        expected = output.read_bytes()
        sentence_count = sum(len(json.loads(line)["sentences"]) for line in expected.splitlines())
        print(
            f"{len(paths)} documents of {sentence_count / len(paths):.0f} sentences on average, "
            f"{get_cpu_count()} cores.\n"
        )
        print(
            f"| Run | Time | Memory | Documents per core-hour | A million, at €{options.price} a core-hour |"
        )
        print("|---|---|---|---|---|")

        def print_row(name: str, seconds: float, memory: float) -> None:
            if output.read_bytes() != expected:
                sys.exit(f"{name}: the results differ.")
            rate = len(paths) / (seconds * get_cpu_count() / 3600)
            cost = f"{1e6 / rate:,.0f} core-hours, €{1e6 / rate * options.price:,.0f}"
            print(f"| {name} | {seconds:.1f} s | {memory:,.0f} MB | {rate:,.0f} | {cost} |", flush=True)

        print_row("`review_all`, in one process", seconds, memory)
        command = "-m", "smallprint", "review", *paths, "-o", output
        print_row("`smallprint review`", *measure_process_tree(*command))
        print_row("With `--jobs 1`", *measure_process_tree(*command, "--jobs", "1"))
        if options.cluster:
            with start_loopback_cluster(Path(directory)) as address:
                print_row(
                    f"With `--cluster`, {get_cpu_count()} workers",
                    *measure_process_tree(*command, "--cluster", address),
                )


if __name__ == "__main__":
    main()
