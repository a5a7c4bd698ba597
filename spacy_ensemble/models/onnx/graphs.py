"""Writes a graph in ONNX's protobuf format, and starts ONNX Runtime on it.

The `onnx` package could write it too, but importing that takes as long as all the rest of loading
a pipeline. Field numbers are those of onnx.proto.
"""

import struct
from collections.abc import Sequence
from typing import Any

import numpy as np
import onnxruntime

_ELEMENT_TYPES = {
    np.dtype(name): number
    for number, name in enumerate("f4 u1 i1 u2 i2 i4 i8 S bool f2 f8 u4 u8".split(), 1)
}
# For the type of an attribute's value: its field, and the number of that type.
_ATTRIBUTE_TYPES = {float: (2, 1), int: (3, 2), str: (4, 3), tuple: (8, 7), list: (8, 7)}
_OPERATOR_SETS = {"": 17, "com.microsoft": 1}
_IR_VERSION = 8


class Graph:
    """Each method that adds a value returns its name."""

    def __init__(self) -> None:
        self._parts: list[bytes] = []

    def input(self, dtype: Any, axes: int | None = None) -> str:
        """Knowing the number of axes lets the runtime fuse more operations."""
        kind = _field(1, _ELEMENT_TYPES[np.dtype(dtype)])
        if axes is not None:
            kind += _field(2, _field(1, [b""] * axes))
        return self._add(11, 1, _field(2, _field(1, kind)))

    def constant(self, value: Any) -> str:
        array = np.asarray(value)
        shape = _field(1, array.shape) + _field(2, _ELEMENT_TYPES[array.dtype])
        return self._add(5, 8, shape + _field(9, array.tobytes()))

    def node(
        self, operator: str, operands: Sequence[str], domain: str = "", **attributes: Any
    ) -> str:
        node = _field(1, list(operands)) + _field(4, operator) + _field(7, domain)
        for name, value in attributes.items():
            field, kind = _ATTRIBUTE_TYPES[type(value)]
            node += _field(5, _field(1, name) + _field(field, value) + _field(20, kind))
        return self._add(1, 2, node)

    def to_bytes(self, outputs: Sequence[str]) -> bytes:
        results = _field(12, [_field(1, name) for name in outputs])
        graph = b"".join([_field(2, "graph"), *self._parts, results])
        sets = [_field(1, name) + _field(2, version) for name, version in _OPERATOR_SETS.items()]
        return _field(1, _IR_VERSION) + _field(8, sets) + _field(7, graph)

    def start_session(
        self, outputs: Sequence[str], *, is_small: bool = False
    ) -> onnxruntime.InferenceSession:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a thread pool would not survive a fork
        options.enable_mem_pattern = False  # it would keep a plan for every shape of batch
        options.enable_cpu_mem_arena = not is_small  # for small arrays, malloc is quicker
        options.log_severity_level = 4  # errors are raised, so they need no log
        return onnxruntime.InferenceSession(
            self.to_bytes(outputs), options, providers=["CPUExecutionProvider"]
        )

    def _add(self, field: int, name_field: int, message: bytes) -> str:
        name = f"value{len(self._parts)}"
        self._parts.append(_field(field, _field(name_field, name) + message))
        return name


def _field(number: int, value: Any) -> bytes:
    """A message is its fields one after another, and is itself given as bytes."""
    if isinstance(value, list | tuple):
        return b"".join(_field(number, item) for item in value)
    if isinstance(value, int):
        return _varint(number << 3) + _varint(value % 2**64)
    if isinstance(value, float):
        return _varint(number << 3 | 5) + struct.pack("<f", value)
    data = value.encode() if isinstance(value, str) else value
    return _varint(number << 3 | 2) + _varint(len(data)) + data


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _varint(value >> 7)
