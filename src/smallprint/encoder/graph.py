"""Transformer layers -> an int8 ONNX graph that reads one sentence at a time."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from smallprint.encoder.types import ATTENTION_HEAD_COUNT, NORM_EPSILON, Weights

# With 8-bit weights, x86 processors without VNNI can overflow their 16-bit sums; with 7 bits they cannot.
_MAX_WEIGHT = 63
_RUNTIME_DOMAIN = "com.microsoft"
_RUNTIME_OPERATORS = {"DynamicQuantizeMatMul", "Gelu", "MultiHeadAttention"}


def quantize_layer(layer: Weights) -> Weights:
    """Return `layer` with each float matrix as int8, and a scale for each of its output rows."""
    quantized = dict(layer)
    for name, matrix in layer.items():
        if matrix.ndim == 2 and matrix.dtype != np.int8:
            scale = np.abs(matrix).max(axis=1) / _MAX_WEIGHT
            quantized[name] = np.rint(matrix / scale[:, None]).astype(np.int8)
            quantized[name.replace(".weight", ".scale")] = scale
    return quantized


def dequantize_layer(layer: Weights) -> Weights:
    """Invert `quantize_layer`, but for its rounding."""
    return {
        name: array * layer[name.replace(".weight", ".scale")][:, None] if array.ndim == 2 else array
        for name, array in layer.items()
        if not name.endswith(".scale")
    }


def build_graph(layers: Sequence[Weights]) -> bytes:
    """Return a serialized ONNX model that runs the quantized `layers` on token states."""
    graph = _GraphBuilder()
    states = "states"
    for layer in layers:
        if "input_norm.weight" in layer:
            states = graph.add_layer_norm(states, layer, "input_norm")
        parts = graph.add_node("Split", graph.add_linear(states, layer, "attend"), outputs=3, axis=2)
        attended = graph.add_node(
            "MultiHeadAttention", parts, f"{parts}.1", f"{parts}.2", num_heads=ATTENTION_HEAD_COUNT
        )
        states = graph.add_layer_norm(
            graph.add_node("Add", states, graph.add_linear(attended, layer, "mix")), layer, "mix_norm"
        )
        expanded = graph.add_node(
            "Gelu", graph.add_token_scaled_linear(states, graph.add_node("Abs", states), layer, "expand")
        )
        reduced = graph.add_token_scaled_linear(
            expanded, expanded, layer, "reduce"
        )  # GELU is never far below 0.
        states = graph.add_layer_norm(graph.add_node("Add", states, reduced), layer, "reduce_norm")
    return graph.serialize_model("states", states)


class _GraphBuilder:
    def __init__(self) -> None:
        self._nodes: list[Any] = []
        self._constants: list[TensorProto] = []

    def add_constant(self, array: NDArray[Any]) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.ascontiguousarray(array), name))
        return name

    def add_node(self, operator: str, *inputs: str, outputs: int = 1, **attributes: Any) -> str:
        """Add a node, and return its first output's name; further outputs are `name.1`, `name.2`."""
        name = f"node{len(self._nodes)}"
        names = [name, *(f"{name}.{n}" for n in range(1, outputs))]
        domain = _RUNTIME_DOMAIN if operator in _RUNTIME_OPERATORS else ""
        self._nodes.append(helper.make_node(operator, inputs, names, domain=domain, **attributes))
        return name

    def add_matmul(self, states: str, layer: Weights, part: str, bias: str = "") -> str:
        matrix, scale = (
            self.add_constant(layer[f"{part}.weight"].T),
            self.add_constant(layer[f"{part}.scale"]),
        )
        no_zero_point = ""
        return self.add_node("DynamicQuantizeMatMul", states, matrix, scale, no_zero_point, bias)

    def add_linear(self, states: str, layer: Weights, part: str) -> str:
        return self.add_matmul(states, layer, part, self.add_constant(layer[f"{part}.bias"]))

    def add_token_scaled_linear(self, states: str, magnitudes: str, layer: Weights, part: str) -> str:
        """A few tokens have outlier activations. Scaling per token cuts the error to a quarter."""
        largest = self.add_node("ReduceMax", magnitudes, axes=[2])
        product = self.add_matmul(
            self.add_node("Mul", states, self.add_node("Reciprocal", largest)), layer, part
        )
        return self.add_node(
            "Add", self.add_node("Mul", product, largest), self.add_constant(layer[f"{part}.bias"])
        )

    def add_layer_norm(self, states: str, layer: Weights, part: str) -> str:
        weight, bias = (self.add_constant(layer[f"{part}.{kind}"]) for kind in ("weight", "bias"))
        return self.add_node("LayerNormalization", states, weight, bias, epsilon=NORM_EPSILON)

    def serialize_model(self, source: str, result: str) -> bytes:
        first, last = (
            helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, "tokens", "width"])
            for name in (source, result)
        )
        graph = helper.make_graph(self._nodes, "layers", [first], [last], self._constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME_DOMAIN, 1)]
        return bytes(helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString())
