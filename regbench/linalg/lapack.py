"""LAPACK without the GIL. SciPy's wrappers hold it, which stalls other folds and Ctrl-C."""

import ctypes
from functools import cache
from typing import Any

import numpy as np
from numba.extending import get_cython_function_address

from regbench.arrays import Floats


def call(name: str, *arguments: bytes | int | Floats) -> None:
    """With LAPACK's own arguments, less the last. Matrices are in Fortran order."""
    info = ctypes.c_int()
    _function(name, len(arguments) + 1)(*map(_pointer, arguments), ctypes.byref(info))
    if info.value:
        raise np.linalg.LinAlgError(f"{name} failed with code {info.value}")


@cache
def _function(name: str, n_arguments: int) -> Any:
    address = get_cython_function_address("scipy.linalg.cython_lapack", name)
    return ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * n_arguments)(address)


def _pointer(value: bytes | int | Floats) -> Any:
    if isinstance(value, np.ndarray):
        return value.ctypes.data
    return ctypes.byref(ctypes.c_int(value)) if isinstance(value, int) else value
