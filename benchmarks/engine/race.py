"""Run one contender on one problem, and judge its answer."""

import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from threading import Timer

import numpy as np

from benchmarks.engine.contenders import CANNOT, PATIENCE
from benchmarks.engine.contest import Contest
from benchmarks.engine.shapes import penalty_of, whole
from regbench.objective import path as paths
from regbench.objective.certificate import certify

_ROOT = Path(__file__).parents[2]
_LONGEST_UNTIMED = 90  # seconds to warm up, and to hand over the path
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


@dataclass(frozen=True)
class Finish:
    seconds: float
    memory: float = np.nan  # peak bytes above the imports and the data
    gap: float = np.nan  # the worst along the path on all rows
    was_stopped: bool = False  # so `seconds` is a lower bound


def commands(pythons: Sequence[str], rscripts: Sequence[str]) -> dict[str, list[str] | None]:
    """How to start each contender, with the first interpreter that has it, or else None."""

    def python(name: str) -> list[str] | None:
        found = _first_to_run([sys.executable, *pythons], "-c", f"import {name}")
        return [found, "-m", "benchmarks.engine.contenders", name] if found else None

    def r(name: str) -> list[str] | None:
        found = _first_to_run(["Rscript", *rscripts], "-e", f"library({name})")
        return [found, str(Path(__file__).with_name("contenders.R")), name] if found else None

    names = "regbench", "glmnet", "adelie", "grpreg", "glum", "sklearn", "skglm"
    return {name: (r if name in ("glmnet", "grpreg") else python)(name) for name in names}


def _first_to_run(programs: Sequence[str], *words: str) -> str | None:
    present = filter(shutil.which, programs)
    return next(
        (one for one in present if not subprocess.call([one, *words], stderr=subprocess.DEVNULL)),
        None,
    )


def race(
    command: list[str], contest: Contest, folder: Path, limit: float, cores: int = 1
) -> Finish | None:
    """None for a peer that lacks the model. One that runs past `limit` seconds is stopped."""
    arguments, environment = [*command, str(folder), str(cores)], os.environ | _ONE_THREAD
    (answer := folder / "path.bin").unlink(missing_ok=True)
    with subprocess.Popen(
        arguments, stdout=subprocess.PIPE, text=True, env=environment, cwd=_ROOT
    ) as process:
        if not _line_within(process, _LONGEST_UNTIMED) and process.wait() != CANNOT:
            raise subprocess.CalledProcessError(process.returncode, arguments)
        # Repeats stop after PATIENCE seconds, so by then one run must have taken over `limit`.
        timing = _line_within(process, limit + PATIENCE).split()
        _line_within(process, _LONGEST_UNTIMED)
    if process.returncode == CANNOT:
        return None
    if process.returncode > 0:
        raise subprocess.CalledProcessError(process.returncode, arguments)
    if not timing:
        return Finish(limit, was_stopped=True)
    seconds, memory = map(float, timing)
    if process.returncode or not answer.exists():
        return Finish(seconds, memory)
    return Finish(seconds, memory, _worst_gap(contest, np.fromfile(answer)))


def _line_within(process: subprocess.Popen[str], seconds: float) -> str:
    """Its next line, or nothing if it ends first. A process that takes longer is killed."""
    assert process.stdout
    timer = Timer(seconds, process.kill)
    timer.start()
    line = process.stdout.readline()
    timer.cancel()
    return line


def _worst_gap(contest: Contest, values: np.ndarray) -> float:
    training = whole(contest)
    problem, scaling = training.problem, training.scaling
    table = values.reshape(-1, problem.loss.outputs, 1 + problem.n_features)
    coefs = table[:, :, 1:]
    intercepts = table[:, :, 0] + coefs @ scaling.means - training.target_mean
    multipliers = np.where(scaling.multipliers > 0, scaling.multipliers, np.inf)
    path = paths.Path.of(coefs / multipliers, intercepts)
    intercepts *= problem.loss.is_separable
    return certify(problem, penalty_of(contest), contest.lambdas[: len(path)], path).gaps.max()
