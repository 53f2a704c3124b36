"""The wait for the compiler comes once: no later problem calls for another kernel."""

import subprocess
import sys
from pathlib import Path

from regbench.solvers import compile_kernels

EVERY_KIND_OF_PROBLEM = """
import itertools, warnings
import numpy as np
from numba.core import event
from regbench import PenalizedClassifier, PenalizedRegressor, compiled
from regbench.solvers import compile_kernels
from scipy import sparse
from tests.reference import draw

warnings.simplefilter("ignore")
with event.install_recorder("numba:compile") as recorder:
    compile_kernels()
    loaded = [len(kernel.signatures) for kernel in compiled._kernels]
    layouts = np.asfortranarray, sparse.csc_matrix
    for layout, classes, p, a in itertools.product(layouts, [0, 2, 3], [4, 700], [0, 1]):
        X, y = draw(30, p, classes, density=0.5)
        kind = PenalizedClassifier if classes else PenalizedRegressor
        factors = np.arange(p).clip(max=2) if not classes else None
        kind(l1_ratio=a, lam=[0.2, 0.1], cv=2, penalty_factors=factors).fit(layout(X), y)
assert not recorder.buffer
assert all(loaded)
assert loaded == [len(kernel.signatures) for kernel in compiled._kernels]
"""


def test_a_new_process_compiles_nothing():
    compile_kernels()
    root = Path(__file__).parents[2]
    subprocess.run([sys.executable, "-c", EVERY_KIND_OF_PROBLEM], cwd=root, check=True)
