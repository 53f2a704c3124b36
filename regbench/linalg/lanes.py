"""Eight numbers that kernels treat as one, so that a pass over the data serves eight fits.

Such a pass waits on memory and on indices, not on arithmetic, so the other seven come almost
free. numba does not vectorise so short a loop by itself; this module hands it LLVM's vector type.
`+ - * /` work between two such values. They live in arrays of shape (rows, LANES).
"""

import math
import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import binding, ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_model

from regbench.arrays import Floats
from regbench.compiled import routine

LANES = 8
Lanes: TypeAlias = Any
# How many such values a loop can hold in registers, with room to work.
IN_REGISTERS = 8 if binding.get_host_cpu_features().get("avx512f") else 4

_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_BITS = ir.VectorType(ir.IntType(64), LANES)
_MANTISSA_BITS = _BITS([52] * LANES)
_SHIFT = 2.0**52  # a whole number added to this stands in the low bits of the sum
_BIASED_SHIFT = _VECTOR([_SHIFT + 1023] * LANES)
_LN2 = math.log(2)
_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(13, -1, -1))
_ATANH_SERIES = tuple(2 / power for power in range(19, 0, -2))
_FUSED = ["contract"]  # without flags of its own, an instruction may be reordered

# Callers leave out the first argument, which is numba's own.
intrinsic: Callable[[Any], Callable[..., Any]] = extending.intrinsic


class _LanesType(types.Type):
    def __init__(self, element: Any) -> None:
        super().__init__(f"Lanes({element})")
        self.element = element

    @property
    def vector(self) -> Any:
        return _VECTOR if self.element == types.float64 else ir.VectorType(ir.FloatType(), LANES)


_lanes, _singles = _LanesType(types.float64), _LanesType(types.float32)
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.vector))


def _address(context: Any, builder: Any, kind: Any, array: Any, row: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.gep(builder.bitcast(data, _LanesType(kind.dtype).vector.as_pointer()), [row])


@intrinsic
def load(_: Any, array: Any, row: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, *values), align=4)

    return _LanesType(array.dtype)(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, row: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, array, *values[:2]), align=4)

    return types.void(array, types.intp, _LanesType(array.dtype)), emit


@intrinsic
def each(_: Any, number: Any) -> Any:
    """The same number in every lane."""
    kind = _singles if number == types.float32 else _lanes

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        first = builder.insert_element(kind.vector(None), values[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))

    return kind(kind.element), emit


@intrinsic
def narrow(_: Any, value: Any) -> Any:
    """To single precision."""
    return _singles(_lanes), lambda _, builder, __, values: builder.fptrunc(
        *values, _singles.vector
    )


@intrinsic
def widen(_: Any, value: Any) -> Any:
    return _lanes(_singles), lambda _, builder, __, values: builder.fpext(*values, _VECTOR)


@intrinsic
def if_above(_: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """Lane by lane, `then if left > right else otherwise`."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *values[:2]), *values[2:])

    return then(left, left, then, then), emit


def _any(builder: Any, flags: Any) -> Any:
    bits = builder.bitcast(flags, ir.IntType(LANES))
    return builder.icmp_unsigned("!=", bits, bits.type(0))


@intrinsic
def any_above(_: Any, left: Any, right: Any) -> Any:
    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        return _any(builder, builder.fcmp_ordered(">", *values))

    return types.boolean(_lanes, _lanes), emit


@intrinsic
def any_nonzero(_: Any, value: Any) -> Any:
    """NaN counts."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        return _any(builder, builder.fcmp_unordered("!=", *values, _VECTOR(None)))

    return types.boolean(_lanes), emit


@intrinsic
def registers(_: Any) -> Any:
    """A local array. Loops over its `IN_REGISTERS` values compile to registers."""
    kind = types.Array(types.float64, 2, "C")

    def emit(context: Any, builder: Any, *_: Any) -> Any:
        array = context.make_array(kind)(context, builder)
        space = cgutils.alloca_once(builder, ir.ArrayType(_VECTOR, IN_REGISTERS))
        array.data = builder.bitcast(space, array.data.type)
        return array._getvalue()

    return kind(), emit


@intrinsic
def _exponent(_: Any, value: Any) -> Any:
    """floor(log₂ value), read from its bits."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        biased = builder.lshr(builder.bitcast(values[0], _BITS), _MANTISSA_BITS)
        shifted = builder.or_(biased, builder.bitcast(_VECTOR([_SHIFT] * LANES), _BITS))
        return builder.fsub(builder.bitcast(shifted, _VECTOR), _BIASED_SHIFT, flags=_FUSED)

    return _lanes(_lanes), emit


@intrinsic
def _power_of_two(_: Any, exponent: Any) -> Any:
    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        biased = builder.bitcast(builder.fadd(values[0], _BIASED_SHIFT, flags=_FUSED), _BITS)
        return builder.bitcast(builder.shl(biased, _MANTISSA_BITS), _VECTOR)

    return _lanes(_lanes), emit


@intrinsic
def _rounded(_: Any, value: Any) -> Any:
    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR])
        name = f"llvm.rint.v{LANES}f64"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)

    return _lanes(_lanes), emit


def _define(operators: tuple[Callable[..., Any], ...], instruction: str) -> None:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
            return getattr(builder, instruction)(*values, flags=_FUSED)

        return left(left, left), emit

    def implementation(left: Any, right: Any) -> Any:
        return apply(left, right)

    def choose(left: Any, right: Any) -> Any:
        return implementation if left == right and isinstance(left, _LanesType) else None

    for one in operators:
        overload(one)(choose)


_define((operator.add, operator.iadd), "fadd")
_define((operator.sub, operator.isub), "fsub")
_define((operator.mul,), "fmul")
_define((operator.truediv,), "fdiv")


@routine
def larger(left: Lanes, right: Lanes) -> Lanes:
    return if_above(left, right, left, right)


@routine
def smaller(left: Lanes, right: Lanes) -> Lanes:
    return if_above(right, left, left, right)


@routine
def absolute(value: Lanes) -> Lanes:
    return larger(value, each(0.0) - value)


@routine
def _series(terms: tuple[float, ...], value: Lanes) -> Lanes:
    """Highest power first. Odd and even powers are summed side by side, which halves the wait."""
    odd, even, square = each(terms[0]), each(terms[1]), value * value
    for i in range(2, len(terms), 2):
        odd, even = odd * square + each(terms[i]), even * square + each(terms[i + 1])
    return odd * value + even


@routine
def exp_of_negative(value: Lanes) -> Lanes:
    """A power of two times a short series. It stops falling at e⁻⁷⁰⁰."""
    value = larger(each(-700.0), value)
    exponent = _rounded(value * each(1 / _LN2))
    return _power_of_two(exponent) * _series(_EXP_SERIES, value - exponent * each(_LN2))


@routine
def log1p(value: Lanes) -> Lanes:
    """For values from 0 up: log(1 + value) = log(power) + 2 atanh(ratio), with a small ratio."""
    exponent = _exponent((each(1.0) + value) * each(math.sqrt(2)))
    power = _power_of_two(exponent)
    ratio = (value + (each(1.0) - power)) / (value + (each(1.0) + power))
    return exponent * each(_LN2) + ratio * _series(_ATANH_SERIES, ratio * ratio)


@routine
def blank(n_rows: int) -> Floats:
    """Zeros, with each row on one cache line."""
    space = np.zeros((n_rows + 1) * LANES)
    skipped = -np.intp(space.ctypes.data // 8) % LANES
    return space[skipped : skipped + n_rows * LANES].reshape(n_rows, LANES)


@routine
def blank_single(n_rows: int) -> Floats:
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
