"""Writes an ONNX graph node by node, streaming its weights to disk so that memory stays small."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

_RUNTIME_DOMAIN = "com.microsoft"
_RUNTIME_OPS = {"DynamicQuantizeMatMul", "FusedMatMul", "QuickGelu"}
_PAGE_BYTES = 1 << 16  # ONNX Runtime maps weights whose offsets are aligned; Windows asks for 64 KiB

Operand = str | NDArray[Any] | list[int]


class GraphWriter:
    """Operands are the names of earlier results, arrays of weights, or lists of integers.

    With `half`, all is in float16. Otherwise products are in int8, and the rest in float32.
    """

    def __init__(self, weights_file: BinaryIO, *, half: bool) -> None:
        self._weights_file = weights_file
        self._half = half
        self._floats = np.dtype(np.float16 if half else np.float32)
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []
        self._integers: dict[tuple[int, ...], str] = {}

    def op(self, kind: str, *operands: Operand, **attributes: Any) -> str:
        return self.ops(kind, 1, *operands, **attributes)[0]

    def ops(self, kind: str, results: int, *operands: Operand, **attributes: Any) -> list[str]:
        names = [f"{kind}_{len(self._nodes)}_{n}" for n in range(results)]
        domain = _RUNTIME_DOMAIN if kind in _RUNTIME_OPS else None
        inputs = [self._name(operand) for operand in operands]
        self._nodes.append(helper.make_node(kind, inputs, names, domain=domain, **attributes))
        return names

    def linear(self, x: str, weight: NDArray[np.floating], bias: NDArray[np.floating]) -> str:
        """`x @ weight.T + bias`. In int8 there is one scale for each output.

        On x86 without VNNI the kernel adds each two neighbouring products in 16 bits, which saturate unless the two
        weights add up to at most 128. Scaling for that costs a third of a bit. ONNX Runtime's own cure,
        `session.x64quantprecision`, costs a quarter to a half of the speed.
        """
        if self._half:
            return self.op("Add", self.op("MatMul", x, weight.T), bias)
        pairs = weight[:, ::2] + weight[:, 1::2]
        scale = np.maximum(np.abs(np.hstack([weight, pairs])).max(axis=1), 1e-12) / 127
        quantised = np.rint(weight / scale[:, None]).astype(np.int8).T
        return self.op("DynamicQuantizeMatMul", x, quantised, scale, "", bias)

    def save(self, path: Path, inputs: Mapping[str, Sequence[int | str]], outputs: dict[str, str]) -> None:
        floats = helper.np_dtype_to_tensor_dtype(self._floats)
        self._nodes += [helper.make_node("Identity", [result], [name]) for name, result in outputs.items()]
        graph = helper.make_graph(
            self._nodes,
            path.stem,
            [helper.make_tensor_value_info(name, floats, shape) for name, shape in inputs.items()],
            [helper.make_tensor_value_info(name, floats, None) for name in outputs],
            self._constants,
        )
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME_DOMAIN, 1)]
        path.write_bytes(helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString())

    def _name(self, operand: Operand) -> str:
        if isinstance(operand, str):
            return operand
        if isinstance(operand, list):
            key = tuple(operand)
            if key not in self._integers:
                self._integers[key] = self._constant(np.array(operand, np.int64))
            return self._integers[key]
        return self._constant(operand.astype(self._floats) if operand.dtype.kind == "f" else operand)

    def _constant(self, array: NDArray[Any]) -> str:
        name = f"constant_{len(self._constants)}"
        if array.nbytes < _PAGE_BYTES:
            self._constants.append(numpy_helper.from_array(array, name))
            return name
        file = self._weights_file
        file.write(bytes(-file.tell() % _PAGE_BYTES))
        tensor = TensorProto(name=name, dims=array.shape, data_location=TensorProto.EXTERNAL)
        tensor.data_type = helper.np_dtype_to_tensor_dtype(array.dtype)
        for key, value in {"location": Path(file.name).name, "offset": file.tell(), "length": array.nbytes}.items():
            tensor.external_data.add(key=key, value=str(value))
        file.write(array.tobytes())
        self._constants.append(tensor)
        return name
