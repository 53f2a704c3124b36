"""How inner loops are compiled: cached on disk, and free of the GIL so that folds share cores."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

import numba
import numpy as np
from numba.extending import register_jitable

from regbench.kernel_cache import KernelCache

# Sums may be reordered, which lets them vectorise. NaN and infinity keep their meaning.
_OPTIONS: dict[str, Any] = {"fastmath": {"reassoc", "contract", "nsz"}, "error_model": "numpy"}
_kernels: list[Any] = []
_on_demand: list[Any] = []

# numba compiles a routine once more for each literal that it is given, unless that is wrapped.
whole_number = cast(Callable[[int], int], np.intp)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a loop that Python calls.

    It returns one value at most: Ctrl-C becomes a SystemError while numba builds a tuple of arrays.
    """
    _kernels.append(_cached(function))
    return cast(Function, _kernels[-1])


def kernel_on_demand[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel of one loss or penalty. Jobs that have no need of it never wait for it."""
    _on_demand.append(_cached(function))
    return cast(Function, _on_demand[-1])


def _cached(function: Callable[..., Any]) -> Any:
    dispatcher: Any = numba.njit(function, nogil=True, **_OPTIONS)
    with suppress(RuntimeError):  # no folder can be written, so each process compiles
        dispatcher._cache = KernelCache(function)
    return dispatcher


def routine[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a part of a kernel. It is cached with its callers."""
    options: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Function, numba.njit(function, **options))


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """A routine that is copied into its callers, so that its arguments can stay in registers."""
    return cast(Function, numba.njit(function, inline="always", **_OPTIONS))


def formula[Function: Callable[..., Any]](function: Function) -> Function:
    """Elementwise arithmetic that serves NumPy arrays as it stands, and compiles in kernels."""
    return cast(Function, register_jitable(no_cfunc_wrapper=True, **_OPTIONS)(function))


def is_kernel(dispatcher: Any) -> bool:
    return any(dispatcher is one for one in (*_kernels, *_on_demand))


def all_cached() -> bool:
    """Whether every kernel imported so far is in the cache, compiled from today's source."""
    return all(isinstance(one._cache, KernelCache) and one._cache.is_filled for one in _kernels)
