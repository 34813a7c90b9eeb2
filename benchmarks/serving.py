"""Twenty concurrent reviews, and the page's latency under that load.

python -m benchmarks.serving DIRECTORY
"""

import re
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import httpx

from smallprint.readers import find_documents


@contextmanager
def start_server() -> Iterator[httpx.Client]:
    command = [sys.executable, "-m", "smallprint", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http\S+", server.stdout.readline())[0]
            with httpx.Client(base_url=address, timeout=None, trust_env=False) as client:
                yield client
        finally:
            server.terminate()


def measure_load(client: httpx.Client, files: list[Path]) -> None:
    def post_review(file: Path) -> httpx.Response:
        return client.post("/api/review", files={"document": (file.name, file.read_bytes())})

    client.get("/")
    started, latencies = time.perf_counter(), []
    with ThreadPoolExecutor(len(files)) as pool:
        futures = [pool.submit(post_review, file) for file in files]
        while not all(future.done() for future in futures):
            latencies.append(client.get("/").raise_for_status().elapsed.total_seconds() * 1000)
            time.sleep(0.2)
    responses, half = [future.result() for future in futures], len(files) // 2
    sentence_count = sum(len(response.json().get("sentences", ())) for response in responses)
    print(f"Statuses: {[response.status_code for response in responses]}")
    print(f"{sentence_count:,} sentences in {time.perf_counter() - started:.0f} s")
    equal_count = sum(a.text == b.text for a, b in zip(responses[:half], responses[half:], strict=True))
    print(f"Equal pairs: {equal_count} of {half}")
    print(
        f"The page, {len(latencies)} times: "
        f"median {median(latencies):.0f} ms, slowest {max(latencies):.0f} ms"
    )


if __name__ == "__main__":
    with start_server() as connection:
        # Each file twice, to detect interference between requests.
        measure_load(connection, find_documents(Path(sys.argv[1]))[:10] * 2)
