"""ONNX's protobuf messages, for the little of the format that the engine writes."""

from collections.abc import Sequence
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from typing import Any

import numpy as np


def _schema() -> Any:
    # `import onnx` brings ml_dtypes, which takes as long to start as spaCy. The schema does not.
    package: Any = find_spec("onnx")
    spec: Any = PathFinder.find_spec("onnx.onnx_ml_pb2", package.submodule_search_locations)
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


_onnx = _schema()
_TYPES = {"float32": "FLOAT", "int8": "INT8", "uint8": "UINT8", "int64": "INT64"}
_ATTRIBUTES = {int: ("INT", "i"), float: ("FLOAT", "f"), list: ("INTS", "ints")}
_CONTRIB = {"BiasGelu", "MatMulIntegerToFloat", "MultiHeadAttention"}


class Graph:
    """A graph from one float input to float outputs. Methods return the name of their result."""

    def __init__(self, input: str, shape: Sequence[int | str]):
        opsets = [{"domain": "", "version": 17}, {"domain": "com.microsoft", "version": 1}]
        self._model = _onnx.ModelProto(ir_version=8, opset_import=opsets, graph={"name": "stage"})
        self._graph = self._model.graph
        sizes = [{"dim_param" if isinstance(size, str) else "dim_value": size} for size in shape]
        self._graph.input.add(name=input, type=_floats(shape={"dim": sizes}))

    def constant(self, value: Any, dtype: type = np.float32) -> str:
        array: np.ndarray = np.asarray(value, dtype)
        return self._graph.initializer.add(
            name=f"constant{len(self._graph.initializer)}",
            dims=array.shape,
            data_type=_onnx.TensorProto.DataType.Value(_TYPES[array.dtype.name]),
            raw_data=array.tobytes(),
        ).name

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        output = f"{kind}{len(self._graph.node)}"
        domain = "com.microsoft" if kind in _CONTRIB else ""
        node = self._graph.node.add(op_type=kind, domain=domain, input=inputs, output=[output])
        for name, value in attributes.items():
            type_name, field = _ATTRIBUTES[type(value)]
            node.attribute.add(name=name, type=type_name, **{field: value})
        return output

    def serialise(self, *outputs: str) -> bytes:
        for name in outputs:
            self._graph.output.add(name=name, type=_floats())
        return self._model.SerializeToString()


def _floats(**more: Any) -> dict[str, Any]:
    return {"tensor_type": {"elem_type": _onnx.TensorProto.FLOAT, **more}}
