"""The encoder's dimensions and array types."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

HIDDEN_SIZE = 384
ATTENTION_HEAD_COUNT = 12
LAYER_COUNT = 12
SHARED_LAYER_COUNT = 6
"""The lower layers, which stay frozen so that every task can start from one pass through them."""
MAX_SEQUENCE_LENGTH = 128
"""The maximum number of tokens in a window, including the two markers."""
NORM_EPSILON = 1e-12

Floats = NDArray[np.float32]
Weights = dict[str, NDArray[Any]]
Tokens = list[int]


class Embedder(Protocol):
    def embed(self, texts: Sequence[str]) -> Floats: ...
