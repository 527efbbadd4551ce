"""The ONNX graph of a run of encoder layers, built from a model's weights when it is opened.

Activations are quantised with one scale for each word piece. ONNX Runtime's own dynamic
quantisation has one for the whole batch, which makes an answer depend on its neighbours.
"""

from typing import NamedTuple

import numpy as np

from spacy_causal.manifest import Encoder
from spacy_causal.members.folder import SCALE, SMOOTHING, Arrays, restore
from spacy_causal.members.onnx_messages import Graph

_GELU_MINIMUM = 0.17
_GELU_ZERO = 32


class _Rows(NamedTuple):
    """Activations that are ready to be multiplied."""

    values: str
    scales: str = ""
    zero: str = ""


class Stage(Graph):
    """Maps `hidden` [batch, piece, width] through some layers, to the outputs of a head."""

    def __init__(self, encoder: Encoder, arrays: Arrays, int8: bool):
        width = arrays["bert.embeddings.LayerNorm.bias"].size
        super().__init__("hidden", ["batch", "piece", width])
        self._encoder = encoder
        self._arrays = arrays
        self._int8 = int8

    def to_exit(self, layers: range, head: str) -> bytes:
        """The outputs are `hidden` for the next stage, and the exit's [batch, 1] logit."""
        hidden = self._layers(layers)
        name = f"heads.{head}.exits.{layers.stop}"
        cues = self.op("Relu", self._linear(hidden, f"{name}.cues"))
        pooled = self.op("ReduceMax", cues, axes=[1], keepdims=0)
        return self.serialise(hidden, self._linear(pooled, f"{name}.verdict"))

    def to_top(self, layers: range, head: str, relations: bool) -> bytes:
        """The outputs are [batch, slot] logits and, with `relations`, [batch, piece, pointer]."""
        hidden = self._layers(layers, first_piece_only=not relations)
        first = self.op("Gather", hidden, self.constant(0, np.int64), axis=1)
        outputs = [self._linear(first, f"heads.{head}.exists")]
        if relations:
            outputs.append(self._linear(hidden, f"heads.{head}.pointers"))
        return self.serialise(*outputs)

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
            hidden = self.op("Gather", hidden, self.constant([0], np.int64), axis=1)
            asked = self._quantise(hidden, query)
        parts = {"query": asked, "key": rows, "value": rows}
        biases = [self._arrays[f"{name}.attention.self.{part}.bias"] for part in parts]
        attended = self.op(
            "MultiHeadAttention",
            *(self._product(x, f"{name}.attention.self.{part}") for part, x in parts.items()),
            self.constant(np.concatenate(biases)),
            num_heads=self._encoder.attention_heads,
        )
        hidden = self._residual(attended, hidden, f"{name}.attention.output")
        widen = f"{name}.intermediate.dense"
        inner = self._product(self._quantise(hidden, widen), widen)
        inner = self.op("BiasGelu", inner, self._array(f"{widen}.bias"))
        return self._residual(inner, hidden, f"{name}.output", after_gelu=True)

    def _residual(self, hidden: str, skipped: str, name: str, after_gelu: bool = False) -> str:
        dense = self._product(self._quantise(hidden, f"{name}.dense", after_gelu), f"{name}.dense")
        dense = self.op("Add", dense, self._array(f"{name}.dense.bias"))
        return self._norm(self.op("Add", dense, skipped), f"{name}.LayerNorm")

    def _norm(self, hidden: str, name: str) -> str:
        weight, bias = self._array(f"{name}.weight"), self._array(f"{name}.bias")
        epsilon = self._encoder.norm_epsilon
        return self.op("LayerNormalization", hidden, weight, bias, epsilon=epsilon)

    def _quantise(self, hidden: str, name: str, after_gelu: bool = False) -> _Rows:
        """The input of the matrix `name`."""
        if not self._int8:
            return _Rows(hidden)
        if (smoothing := f"{name}.weight{SMOOTHING}") in self._arrays:
            hidden = self.op("Mul", hidden, self._array(smoothing))
        # GELU is hardly ever negative, so it gets most of the 256 levels above zero.
        zero, floor = (_GELU_ZERO, _GELU_MINIMUM / _GELU_ZERO) if after_gelu else (128, 1e-9)
        flat = self.op("Flatten", hidden, axis=2)
        sizes = flat if after_gelu else self.op("Abs", flat)
        largest = self.op("ReduceMax", sizes, axes=[1], keepdims=0)
        scales = self.op("Mul", largest, self.constant(1 / (255 - zero)))
        scales = self.op("Max", scales, self.constant(floor))
        zero_point = self.constant(zero, np.uint8)
        zeros = self.op("Expand", zero_point, self.op("Shape", scales))
        values = self.op("QuantizeLinear", flat, scales, zeros, axis=0)
        shape = self.op(
            "Concat", self.op("Shape", hidden, end=2), self.constant([-1], np.int64), axis=0
        )
        return _Rows(
            self.op("Reshape", values, shape), self.op("Reshape", scales, shape), zero_point
        )

    def _product(self, rows: _Rows, name: str) -> str:
        name += ".weight"
        if not rows.scales:
            return self.op("MatMul", rows.values, self.constant(restore(self._arrays, name).T))
        product = self.op(
            "MatMulIntegerToFloat",
            rows.values,
            self.constant(self._arrays[name].T, np.int8),
            self.constant(1.0),
            self._array(name + SCALE),
            rows.zero,
        )
        return self.op("Mul", product, rows.scales)

    def _linear(self, hidden: str, name: str) -> str:
        return self.op("Add", self._product(_Rows(hidden), name), self._array(f"{name}.bias"))

    def _array(self, name: str) -> str:
        return self.constant(self._arrays[name])
