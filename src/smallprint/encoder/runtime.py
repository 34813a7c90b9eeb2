"""Running the encoder's layers on ONNX Runtime.

Each window runs alone. Dynamic int8 scales by the largest value in a batch, so batching would make a
sentence's score depend on its neighbours; alone, it also needs no padding.
"""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import onnxruntime

from smallprint.encoder.types import Floats, Weights
from smallprint.utils.cache import load_cached
from smallprint.utils.cpu import get_cpu_count
from smallprint.utils.progress import iter_with_progress

# Windows builds that log to Event Tracing ignore ORT_DISABLE_TELEMETRY, which `smallprint.environment` sets.
onnxruntime.disable_telemetry_events()


class LayerStack:
    """Consecutive transformer layers: token states in, token states out."""

    def __init__(self, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.enable_mem_pattern = False
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])

    @classmethod
    def from_cache(cls, name: str, layers: Callable[[], Sequence[Weights]]) -> LayerStack:
        """Load the cached graph `name`. `layers` is called only if the graph must be built."""
        return load_cached(f"{name}.onnx", partial(_save_graph, layers), cls)

    @staticmethod
    def build_cache(name: str, layers: Callable[[], Sequence[Weights]]) -> None:
        """Cache the graph without loading it."""
        load_cached(f"{name}.onnx", partial(_save_graph, layers), Path.stat, check=False)

    def __call__(self, states: Floats) -> Floats:
        result: Floats = self._session.run(None, {"states": states[None]})[0][0]
        return result


def _save_graph(layers: Callable[[], Sequence[Weights]], path: Path) -> None:
    from smallprint.encoder import graph

    path.write_bytes(graph.build_graph([graph.quantize_layer(layer) for layer in layers()]))


def map_parallel[Item, Result](function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Map `function` over `items` on a thread per core. ONNX Runtime releases the GIL."""
    pool, items = ThreadPoolExecutor(get_cpu_count()), list(items)
    try:
        return list(iter_with_progress(pool.map(function, items), len(items)))
    finally:
        pool.shutdown(cancel_futures=True)
