"""Lanes in memory: eight fits side by side, so that one pass over the data serves them all.

Such a pass is bound by memory and by indexing, not by arithmetic, so seven of the fits come almost
free. Values live in arrays of shape (rows, LANES); `lane_math` has their arithmetic.
"""

from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils

from regbench.arrays import Floats
from regbench.compiled import routine
from regbench.linalg.lane_math import DOUBLES, LANES, SINGLES, LanesType, intrinsic

# How many such values a loop can hold in registers, with room to work.
IN_REGISTERS = 8 if binding.get_host_cpu_features().get("avx512f") else 4


def _address(context: Any, builder: Any, kind: Any, array: Any, row: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.gep(builder.bitcast(data, LanesType(kind.dtype).vector.as_pointer()), [row])


@intrinsic
def load(_: Any, array: Any, row: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, *values), align=4)

    return LanesType(array.dtype)(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, row: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, array, *values[:2]), align=4)

    return types.void(array, types.intp, LanesType(array.dtype)), emit


@intrinsic
def each(_: Any, number: Any) -> Any:
    """The same number in every lane."""
    kind = SINGLES if number == types.float32 else DOUBLES
    return kind(kind), lambda _, __, ___, values: values[0]


@intrinsic
def narrow(_: Any, value: Any) -> Any:
    """To single precision."""
    return SINGLES(DOUBLES), lambda _, builder, __, values: builder.fptrunc(*values, SINGLES.vector)


@intrinsic
def widen(_: Any, value: Any) -> Any:
    return DOUBLES(SINGLES), lambda _, builder, __, values: builder.fpext(*values, DOUBLES.vector)


@intrinsic
def registers(_: Any) -> Any:
    """A local array. Loops over its `IN_REGISTERS` values compile to registers."""
    kind = types.Array(types.float64, 2, "C")

    def emit(context: Any, builder: Any, *_: Any) -> Any:
        array = context.make_array(kind)(context, builder)
        space = cgutils.alloca_once(builder, ir.ArrayType(DOUBLES.vector, IN_REGISTERS))
        array.data = builder.bitcast(space, array.data.type)
        return array._getvalue()

    return kind(), emit


@routine
def blank(n_rows: int) -> Floats:
    """Zeros, with each row on one cache line."""
    space = np.zeros((n_rows + 1) * LANES)
    skipped = -np.intp(space.ctypes.data // 8) % LANES
    return space[skipped : skipped + n_rows * LANES].reshape(n_rows, LANES)


@routine
def blank_single(n_rows: int) -> np.ndarray:
    space = np.zeros((n_rows + 1) * LANES, np.float32)
    skipped = -np.intp(space.ctypes.data // 4) % LANES
    return space[skipped : skipped + n_rows * LANES].reshape(n_rows, LANES)


@routine
def packed(vectors: Floats) -> Floats:
    """Up to eight vectors, one a lane. Spare lanes repeat the last."""
    rows = blank(vectors.shape[1])
    for i in range(len(rows)):
        for lane in range(LANES):
            rows[i, lane] = vectors[min(lane, len(vectors) - 1), i]
    return rows


@routine
def unpack(rows: Floats, vectors: Floats) -> None:
    for i in range(len(rows)):
        for lane in range(len(vectors)):
            vectors[lane, i] = rows[i, lane]
