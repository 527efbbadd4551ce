"""The ONNX graph of a run of encoder layers, built from a model's weights when it is opened.

Activations are quantised with one scale for each word piece. ONNX Runtime's own dynamic
quantisation has one for the whole batch, which makes an answer depend on its neighbours.
"""

from typing import Any, NamedTuple

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from spacy_causal.manifest import Encoder
from spacy_causal.members.folder import SCALE, SMOOTHING, Arrays, restore

_CONTRIB = {"BiasGelu", "MatMulIntegerToFloat", "MultiHeadAttention"}
_GELU_MINIMUM = 0.17
_GELU_ZERO = 32


class _Rows(NamedTuple):
    """Activations that are ready to be multiplied."""

    values: str
    scales: str = ""
    zero: str = ""


class Stage:
    """Maps `hidden` [batch, piece, width] through some layers, to the outputs of a head."""

    def __init__(self, encoder: Encoder, arrays: Arrays, int8: bool):
        self._encoder = encoder
        self._arrays = arrays
        self._int8 = int8
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def to_exit(self, layers: range, head: str) -> bytes:
        """The outputs are `hidden` for the next stage, and the exit's [batch, 1] logit."""
        hidden = self._layers(layers)
        name = f"heads.{head}.exits.{layers.stop}"
        cues = self._op("Relu", self._linear(hidden, f"{name}.cues"))
        pooled = self._op("ReduceMax", cues, axes=[1], keepdims=0)
        return self._serialise(hidden, self._linear(pooled, f"{name}.verdict"))

    def to_top(self, layers: range, head: str, relations: bool) -> bytes:
        """The outputs are [batch, slot] logits and, with `relations`, [batch, piece, pointer]."""
        hidden = self._layers(layers, first_piece_only=not relations)
        first = self._op("Gather", hidden, self._constant(0, np.int64), axis=1)
        outputs = [self._linear(first, f"heads.{head}.exists")]
        if relations:
            outputs.append(self._linear(hidden, f"heads.{head}.pointers"))
        return self._serialise(*outputs)

    def _layers(self, layers: range, first_piece_only: bool = False) -> str:
        hidden = "hidden" if layers.start else self._norm("hidden", "bert.embeddings.LayerNorm")
        for layer in layers:
            narrow = first_piece_only and layer == layers[-1]
            hidden = self._layer(hidden, f"bert.encoder.layer.{layer}", narrow)
        return hidden

    def _layer(self, hidden: str, name: str, first_piece_only: bool) -> str:
        query = f"{name}.attention.self.query"  # The key and value share its smoothing.
        asked = rows = self._quantise(hidden, query)
        if first_piece_only:
            hidden = self._op("Gather", hidden, self._constant([0], np.int64), axis=1)
            asked = self._quantise(hidden, query)
        parts = {"query": asked, "key": rows, "value": rows}
        biases = [self._arrays[f"{name}.attention.self.{part}.bias"] for part in parts]
        attended = self._op(
            "MultiHeadAttention",
            *(self._product(x, f"{name}.attention.self.{part}") for part, x in parts.items()),
            self._constant(np.concatenate(biases)),
            num_heads=self._encoder.attention_heads,
        )
        hidden = self._residual(attended, hidden, f"{name}.attention.output")
        widen = f"{name}.intermediate.dense"
        inner = self._product(self._quantise(hidden, widen), widen)
        inner = self._op("BiasGelu", inner, self._array(f"{widen}.bias"))
        return self._residual(inner, hidden, f"{name}.output", after_gelu=True)

    def _residual(self, hidden: str, skipped: str, name: str, after_gelu: bool = False) -> str:
        dense = self._product(self._quantise(hidden, f"{name}.dense", after_gelu), f"{name}.dense")
        dense = self._op("Add", dense, self._array(f"{name}.dense.bias"))
        return self._norm(self._op("Add", dense, skipped), f"{name}.LayerNorm")

    def _norm(self, hidden: str, name: str) -> str:
        weight, bias = self._array(f"{name}.weight"), self._array(f"{name}.bias")
        epsilon = self._encoder.norm_epsilon
        return self._op("LayerNormalization", hidden, weight, bias, epsilon=epsilon)

    def _quantise(self, hidden: str, name: str, after_gelu: bool = False) -> _Rows:
        """The input of the matrix `name`."""
        if not self._int8:
            return _Rows(hidden)
        if (smoothing := f"{name}.weight{SMOOTHING}") in self._arrays:
            hidden = self._op("Mul", hidden, self._array(smoothing))
        # GELU is hardly ever negative, so it gets most of the 256 levels above zero.
        zero, floor = (_GELU_ZERO, _GELU_MINIMUM / _GELU_ZERO) if after_gelu else (128, 1e-9)
        flat = self._op("Flatten", hidden, axis=2)
        sizes = flat if after_gelu else self._op("Abs", flat)
        largest = self._op("ReduceMax", sizes, axes=[1], keepdims=0)
        scales = self._op("Mul", largest, self._constant(1 / (255 - zero)))
        scales = self._op("Max", scales, self._constant(floor))
        zero_point = self._constant(zero, np.uint8)
        zeros = self._op("Expand", zero_point, self._op("Shape", scales))
        values = self._op("QuantizeLinear", flat, scales, zeros, axis=0)
        shape = self._op(
            "Concat", self._op("Shape", hidden, end=2), self._constant([-1], np.int64), axis=0
        )
        return _Rows(
            self._op("Reshape", values, shape), self._op("Reshape", scales, shape), zero_point
        )

    def _product(self, rows: _Rows, name: str) -> str:
        name += ".weight"
        if not rows.scales:
            return self._op("MatMul", rows.values, self._constant(restore(self._arrays, name).T))
        product = self._op(
            "MatMulIntegerToFloat",
            rows.values,
            self._constant(self._arrays[name].T, np.int8),
            self._constant(1.0),
            self._array(name + SCALE),
            rows.zero,
        )
        return self._op("Mul", product, rows.scales)

    def _linear(self, hidden: str, name: str) -> str:
        return self._op("Add", self._product(_Rows(hidden), name), self._array(f"{name}.bias"))

    def _array(self, name: str) -> str:
        return self._constant(self._arrays[name])

    def _constant(self, value: Any, dtype: type = np.float32) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value, dtype), name))
        return name

    def _op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        output = f"{kind}{len(self._nodes)}"
        domain = "com.microsoft" if kind in _CONTRIB else ""
        self._nodes.append(helper.make_node(kind, inputs, [output], domain=domain, **attributes))
        return output

    def _serialise(self, *outputs: str) -> bytes:
        width = self._arrays["bert.embeddings.LayerNorm.bias"].size
        graph = helper.make_graph(
            self._nodes,
            "stage",
            [helper.make_tensor_value_info("hidden", TensorProto.FLOAT, ["batch", "piece", width])],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
            self._constants,
        )
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString()
