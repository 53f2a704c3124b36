"""A formula gives the same in vector lanes as in NumPy."""

import numba
import numpy as np
import pytest
from numpy.testing import assert_allclose

from regbench.linalg.lanes import load, store

FORMULAS = {
    "arithmetic": lambda x, y: (1 - x) * y / 3 + -x,
    "powers": lambda x, y: x**2 + abs(y) ** 1.5 + np.sqrt(np.abs(x)),
    "exp": lambda x, y: np.exp(x),
    "log": lambda x, y: np.log(x),
    "log1p": lambda x, y: np.log1p(np.maximum(x, -0.999)),
    "extremes": lambda x, y: np.maximum(x, y) - np.minimum(0.5, y) + np.sign(x),
    "conditions": lambda x, y: np.where((x <= y) & (x != 0) | (y == 0), 1, np.where(x >= 1, x, y)),
}


@pytest.mark.parametrize("name", FORMULAS)
def test_lanes_agree_with_numpy(name):
    formula, rng = numba.njit(FORMULAS[name]), np.random.default_rng(0)
    x, y = rng.choice([-1, 0, 1], (2, 200, 8)) * 10 ** rng.uniform(-12, 2.8, (2, 200, 8))
    x[0, 0] = 720
    if name == "log":
        x[0] = 1, 1 + 1e-9, 1 - 1e-9, 5e-324, 1.7e308, np.inf, -np.inf, np.nan

    @numba.njit
    def in_lanes(x, y):
        found = np.empty_like(x)
        for i in range(len(x)):
            store(found, i, formula(load(x, i), load(y, i)))
        return found

    with np.errstate(all="ignore"):
        assert_allclose(in_lanes(x, y), FORMULAS[name](x, y), rtol=1e-12)
