"""A SIMD vector type for numba, with NumPy's elementwise arithmetic.

numba does not vectorise a loop of eight by itself, so this module hands it LLVM's vector type.
Operators, comparisons and the functions in `FUNCTIONS` work on it, and plain numbers broadcast.
A formula that is written for NumPy arrays therefore compiles for lanes as it stands.

One difference: `np.maximum` and `np.minimum` return their second argument if either is NaN, as the
processor's own instructions do.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, lower_cast, models, overload, register_model

from regbench.compiled import routine

LANES = 8
type Lanes = Any
FUNCTIONS = ("abs", "exp", "log", "log1p", "maximum", "minimum", "sign", "sqrt", "where")

_BITS = ir.VectorType(ir.IntType(64), LANES)
_MANTISSA_BITS = _BITS([52] * LANES)
_SHIFT = 2.0**52  # a whole number added to this stands in the low bits of the sum
_LN2 = math.log(2)
_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(13, -1, -1))
_ATANH_SERIES = tuple(2 / power for power in range(19, 0, -2))
_FUSED = ["contract"]  # without flags of its own, an instruction may be reordered

# Callers leave out the first argument, which is numba's own.
intrinsic: Callable[[Any], Callable[..., Any]] = extending.intrinsic


class LanesType(types.Type):
    def __init__(self, element: Any) -> None:
        super().__init__(f"Lanes({element})")
        self.element = element

    @property
    def vector(self) -> Any:
        scalars = {types.float64: ir.DoubleType(), types.float32: ir.FloatType()}
        return ir.VectorType(scalars.get(self.element, ir.IntType(1)), LANES)

    def can_convert_from(self, _: Any, other: Any) -> Conversion | None:
        return Conversion.safe if isinstance(other, types.Number) and self != MASK else None

    def unify(self, context: Any, other: Any) -> Any:
        return self if self.can_convert_from(context, other) else None


DOUBLES, SINGLES, MASK = map(LanesType, (types.float64, types.float32, types.boolean))
register_model(LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.vector))
_BIASED_SHIFT = DOUBLES.vector([_SHIFT + 1023] * LANES)


@lower_cast(types.Number, LanesType)
def _broadcast(context: Any, builder: Any, given: Any, kind: Any, value: Any) -> Any:
    value = context.cast(builder, value, given, kind.element)
    first = builder.insert_element(kind.vector(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


def _define(function: Any, emit: Callable[..., Any], arity: int, result: Any = None) -> None:
    """Make `function` of lanes the instructions that `emit(builder, *values)` builds."""
    n_masks = int(function is np.where)

    @infer_global(function)
    class Typing(AbstractTemplate):
        def generic(self, arguments: Any, _: Any) -> Any:
            if len(arguments) != arity or not any(isinstance(a, LanesType) for a in arguments):
                return None
            kinds = [kind for kind in arguments[n_masks:] if isinstance(kind, LanesType)]
            kind = kinds[0] if kinds else DOUBLES
            return (result or kind)(*[MASK] * n_masks, *[kind] * (arity - n_masks))

    lower_builtin(function, *[LanesType] * arity)(lambda _, builder, __, xs: emit(builder, *xs))


def _instruction(name: str) -> Callable[..., Any]:
    return lambda builder, *values: getattr(builder, name)(*values, flags=_FUSED)


def _llvm_function(name: str) -> Callable[..., Any]:
    def emit(builder: Any, *values: Any) -> Any:
        vector = values[0].type
        kind = ir.FunctionType(vector, [vector] * len(values))
        full_name = f"llvm.{name}.v{LANES}{vector.element.intrinsic_name}"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, full_name), values)

    return emit


def _comparison(sign: str) -> Callable[..., Any]:
    order = "fcmp_unordered" if sign == "!=" else "fcmp_ordered"  # NaN differs from everything
    return lambda builder, *values: getattr(builder, order)(sign, *values)


def _extreme(sign: str) -> Callable[..., Any]:
    return lambda builder, *values: builder.select(builder.fcmp_ordered(sign, *values), *values)


def _any(builder: Any, mask: Any) -> Any:
    bits = builder.bitcast(mask, ir.IntType(LANES))
    return builder.icmp_unsigned("!=", bits, bits.type(0))


for _name, _emit in {
    "add": _instruction("fadd"),
    "sub": _instruction("fsub"),
    "mul": _instruction("fmul"),
    "truediv": _instruction("fdiv"),
    "pow": _llvm_function("pow"),
}.items():
    _define(getattr(operator, _name), _emit, 2)
    _define(getattr(operator, f"i{_name}"), _emit, 2)
for _name, _sign in {"lt": "<", "le": "<=", "eq": "==", "ne": "!=", "ge": ">=", "gt": ">"}.items():
    _define(getattr(operator, _name), _comparison(_sign), 2, MASK)
for _function, _name in (abs, "fabs"), (np.abs, "fabs"), (np.sqrt, "sqrt"):
    _define(_function, _llvm_function(_name), 1)
_define(np.rint, _llvm_function("rint"), 1)
_define(operator.neg, _instruction("fneg"), 1)
_define(operator.and_, ir.IRBuilder.and_, 2)
_define(operator.or_, ir.IRBuilder.or_, 2)
_define(np.maximum, _extreme(">"), 2)
_define(np.minimum, _extreme("<"), 2)
_define(np.where, ir.IRBuilder.select, 3)
_define(np.any, _any, 1, types.boolean)


@intrinsic
def _exponent(_: Any, value: Any) -> Any:
    """floor(log₂ value), read from its bits."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        biased = builder.lshr(builder.bitcast(values[0], _BITS), _MANTISSA_BITS)
        shifted = builder.or_(biased, builder.bitcast(DOUBLES.vector([_SHIFT] * LANES), _BITS))
        return builder.fsub(builder.bitcast(shifted, DOUBLES.vector), _BIASED_SHIFT, flags=_FUSED)

    return DOUBLES(DOUBLES), emit


@intrinsic
def _power_of_two(_: Any, exponent: Any) -> Any:
    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        biased = builder.bitcast(builder.fadd(values[0], _BIASED_SHIFT, flags=_FUSED), _BITS)
        return builder.bitcast(builder.shl(biased, _MANTISSA_BITS), DOUBLES.vector)

    return DOUBLES(DOUBLES), emit


@routine
def _series(terms: tuple[float, ...], value: Lanes) -> Lanes:
    """Horner's rule, on odd and even powers side by side, which halves the latency."""
    odd, even, square = terms[0], terms[1], value * value
    for i in range(2, len(terms), 2):
        odd, even = odd * square + terms[i], even * square + terms[i + 1]
    return odd * value + even


def _exp(value: Lanes) -> Lanes:
    """A power of two times a Taylor series. It stops falling at e⁻⁷⁰⁰, short of subnormals."""
    value = np.minimum(710.0, np.maximum(-700.0, value))
    exponent = np.rint(value * (1 / _LN2))
    return _power_of_two(exponent) * _series(_EXP_SERIES, value - exponent * _LN2)


def _log1p(value: Lanes) -> Lanes:
    """log(1 + value) = log(power) + 2 atanh(ratio), with a power of two and a small ratio."""
    exponent = _exponent((1 + value) * math.sqrt(2))
    power = _power_of_two(exponent)
    ratio = (value + (1 - power)) / (value + (1 + power))
    return exponent * _LN2 + ratio * _series(_ATANH_SERIES, ratio * ratio)


def _log(value: Lanes) -> Lanes:
    """As `_log1p`. LLVM's own would call the C library once for each lane."""
    scaled = value * np.where(value < 1, 2.0**60, 0.5)  # clear of subnormals, and of overflow
    exponent = _exponent(scaled * math.sqrt(2))
    power = _power_of_two(exponent)
    ratio, exponent = (
        (scaled / power - 1) / (scaled / power + 1),
        exponent - np.where(value < 1, 60, -1),
    )
    found = exponent * _LN2 + ratio * _series(_ATANH_SERIES, ratio * ratio)
    return np.where(
        (value > 0) & (value < np.inf), found, np.where(value == 0, -np.inf, np.sqrt(value))
    )


def _sign_of(value: Lanes) -> Lanes:
    return np.where(value > 0, 1, np.where(value < 0, -1, value))


def _implement(function: Any, implementation: Callable[..., Any]) -> None:
    options: Any = {"no_cfunc_wrapper": True, "error_model": "numpy"}
    overload(function, options, strict=False)(lambda x: implementation if x == DOUBLES else None)


_implement(np.exp, _exp)
_implement(np.log, _log)
_implement(np.log1p, _log1p)
_implement(np.sign, _sign_of)
