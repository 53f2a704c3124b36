"""The command line's jobs, from Python."""

from __future__ import annotations

from typing import TYPE_CHECKING

from regbench.cli.arguments import parse_arguments
from regbench.cli.compare import compare
from regbench.cli.plan import make_plan
from regbench.cli.single import run_single
from regbench.errors import InputError

if TYPE_CHECKING:
    from regbench.result import Result

__all__ = ["compare", "run"]


def run(*words: str) -> Result:
    """Run one job as the command line would, log it to MLflow, and return what it found.

    Each argument is one word of the command line, as in `run("dataset=sparse", "penalty=lasso")`.
    Bad input raises `regbench.errors.InputError`.
    """
    plan = make_plan(parse_arguments(words))
    if plan.is_sweep:
        raise InputError("run() takes one job. Call it in a loop, then compare() the runs.")
    return run_single(plan)[0]
