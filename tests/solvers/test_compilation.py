"""The wait for the compiler comes once: no later problem calls for another kernel."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from regbench.solvers.warmup import compile_kernels

ROOT = Path(__file__).parents[2]

EVERY_KIND_OF_PROBLEM = """
import itertools, warnings
import numpy as np
from numba.core import event
from regbench import PenalizedClassifier, PenalizedRegressor, compiled
from regbench.solvers.warmup import compile_kernels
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
    subprocess.run([sys.executable, "-c", EVERY_KIND_OF_PROBLEM], cwd=ROOT, check=True)


CALLER = """
from regbench.compiled import all_cached, kernel
from regbench.solvers.callee import answer

@kernel
def call():
    return answer()

was_cached = all_cached()
print(call(), was_cached, len(call.stats.cache_hits))
"""
CALLEE = """
from regbench.compiled import routine

@routine
def answer():
    return {}
"""


@pytest.fixture
def release(tmp_path):
    """Install a tiny engine whose one kernel calls a routine in another file, and run it."""
    package = tmp_path / "regbench"
    (package / "solvers").mkdir(parents=True)
    for name in "__init__.py", "arrays.py", "compiled.py", "kernel_cache.py":
        shutil.copy(ROOT / "regbench" / name, package)
    (package / "solvers" / "caller.py").write_text(CALLER)

    def run(answer):
        (package / "solvers" / "callee.py").write_text(CALLEE.format(answer))
        command = [sys.executable, "-B", "-m", "regbench.solvers.caller"]
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).split()

    return run


def test_a_change_in_any_file_of_the_engine_compiles_its_callers_again(release):
    assert release(1) == ["1", "False", "0"]
    assert release(1) == ["1", "True", "1"]
    assert release(2) == ["2", "False", "0"]


def test_a_damaged_cache_is_replaced(release, tmp_path):
    def cut_short(content):
        return content[: len(content) // 2]

    def overwritten(content):
        return cut_short(content).ljust(len(content) - 40, b"\xcc") + content[-40:]

    release(1)
    for suffix, damage in ("nbi", cut_short), ("nbc", cut_short), ("nbc", overwritten):
        (file,) = tmp_path.rglob(f"*.{suffix}")
        file.write_bytes(damage(file.read_bytes()))
        answer, _, n_loaded = release(1)
        assert (answer, n_loaded) == ("1", "0")
    assert release(1) == ["1", "True", "1"]
