"""A loss's formulas, compiled into a loop over rows that the passes call by its address.

The passes are thus compiled once for all losses, and a new loss compiles only its own loop.
Arrays of lanes that hold something for each output are laid end to end: row `k * size + i`.
"""

from collections import namedtuple
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.errors import NumbaError
from numba.np.arrayobj import populate_array

from regbench.arrays import Floats
from regbench.compiled import kernel, kernel_on_demand, routine
from regbench.errors import InputError
from regbench.linalg.lane_math import DOUBLES, FUNCTIONS, LANES, intrinsic
from regbench.linalg.lanes import each
from regbench.losses.base import Loss
from regbench.losses.logistic import Logistic
from regbench.losses.softmax import Softmax
from regbench.losses.squared import Squared
from regbench.plugins import is_built_in

_N_ARGUMENTS = 9


class Response(NamedTuple):
    targets: Floats  # (outputs, rows), in C order
    weights: Floats
    offsets: Floats  # of the scores; empty if there are none
    row_loss: int  # the address of the loss's loop


@routine
def bind(response: Response, scores: Floats, residuals: Floats, sums: Floats) -> Any:
    """What `apply_loss` needs: addresses and sizes, and the arrays, to keep them alive."""
    targets, weights = np.intp(response.targets.ctypes.data), np.intp(response.weights.ctypes.data)
    lanes = np.intp(scores.ctypes.data), np.intp(residuals.ctypes.data), np.intp(sums.ctypes.data)
    addresses = (response.row_loss, targets, weights, *lanes, *response.targets.shape)
    return addresses, (scores, residuals, sums)


@intrinsic
def apply_loss(_: Any, bound: Any, first: Any, count: Any) -> Any:
    """For `count` rows from `first`: turn scores into means, and write the weighted gradients.

    `sums` gains the loss, the dual curvature, and each output's gradient.
    """

    def emit(_: Any, builder: Any, __: Any, values: Any) -> None:
        address, *arguments = cgutils.unpack_tuple(builder, builder.extract_value(values[0], 0))
        kind = ir.FunctionType(ir.VoidType(), [address.type] * _N_ARGUMENTS)
        builder.call(builder.inttoptr(address, kind.as_pointer()), [*arguments, *values[1:]])

    return types.void(bound, types.intp, types.intp), emit


def _viewer(element: Any, n_bytes: int) -> Callable[..., Any]:
    kind = types.Array(element, 1, "A", aligned=False)

    @intrinsic
    def view(_: Any, address: Any, start: Any, stride: Any, size: Any) -> Any:
        def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
            array, width = context.make_array(kind)(context, builder), values[0].type(n_bytes)
            data = builder.gep(builder.inttoptr(values[0], array.data.type), [values[1]])
            populate_array(array, data, [values[3]], [builder.mul(values[2], width)], width, None)
            return array._getvalue()

        return kind(*[types.intp] * 4), emit

    return view


_numbers_at, _lanes_at = _viewer(types.float64, 8), _viewer(DOUBLES, 8 * LANES)


def _loop(loss: Loss) -> Callable[..., None]:
    formulas, is_joint = routine(type(loss).formulas), isinstance(loss, Softmax)
    numbers = {name: value for name, value in vars(loss).items() if isinstance(value, int | float)}
    fields: Any = namedtuple("Fields", numbers)(**numbers) if numbers else None
    # numba does not fill in a named tuple's defaults.
    zeros = np.zeros((loss.outputs, 1))
    has_dual_curvature = np.ndim(loss.evaluate(zeros, zeros).dual_curvature) > 0

    def loop(
        targets: int,
        weights: int,
        scores: int,
        residuals: int,
        sums: int,
        outputs: int,
        n_rows: int,
        first: int,
        count: int,
    ) -> None:
        totals = _lanes_at(sums, 0, 1, 2 + outputs)
        losses, dual_curvatures = totals[0], totals[1]
        for i in range(first, first + count):
            y, score = (
                _numbers_at(targets, i, n_rows, outputs),
                _lanes_at(scores, i, n_rows, outputs),
            )
            residual = _lanes_at(residuals, i - first, count, outputs)
            weight = _numbers_at(weights, i, 1, 1)[0]
            if is_joint:
                terms = formulas(fields, score, y)
                for k in range(outputs):
                    residual[k] = weight * np.where(each(y[k]) > 0, terms.gradient, score[k])
                    totals[2 + k] += residual[k]
            else:
                terms = formulas(fields, score[0], each(y[0]))
                score[0], residual[0] = terms.mean, weight * terms.gradient
                totals[2] += residual[0]
            losses += weight * terms.loss
            if has_dual_curvature:
                dual_curvatures += weight * terms.dual_curvature
            else:
                dual_curvatures += np.inf
        totals[0], totals[1] = losses, dual_curvatures

    # The name is that of its file in the cache, and the fields' values are compiled in.
    values = (value.hex() for value in numbers.values() if isinstance(value, float))
    loop.__qualname__ = "_".join([type(loss).__name__.lower(), *values, "loop"]).replace(".", "")
    return loop


_OF_AUTO: dict[Loss, Any] = {
    loss: kernel(_loop(loss)) for loss in (Squared(), Logistic(), Softmax())
}
_compiled: list[Any] = []  # an address is valid only while its code is alive


@cache
def row_loss(loss: Loss) -> int:
    # A user's loss is not cached on disk: nothing would tell when its formulas have changed.
    compile_loop = kernel_on_demand if is_built_in(type(loss)) else numba.njit(error_model="numpy")
    loop: Any = _OF_AUTO.get(loss) or compile_loop(_loop(loss))
    try:
        result = loop.get_compile_result(types.void(*[types.intp] * _N_ARGUMENTS))
    except NumbaError as error:
        raise InputError(
            f"{type(loss).__name__}.formulas does not compile. It must return Terms, and may use "
            f"arithmetic, comparisons, numeric fields, and np.{', np.'.join(FUNCTIONS)}."
        ) from error
    _compiled.append(loop)
    return types.CompileResultWAP(result).__wrapper_address__()
