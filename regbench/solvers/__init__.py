"""One solver a module. The solver `some-name` is `SOLVER` in `some_name.py`."""

from dataclasses import fields
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from regbench.errors import InputError, UnsupportedError, nearest_hint, require_choice
from regbench.solvers.base import Needs, Solver
from regbench.solvers.warmup import compile_kernels, kernels_are_cached

__all__ = ["compile_kernels", "kernels_are_cached", "load_solver", "require_support"]

_SHARED_MODULES = ("base", "descent", "pathwise", "warmup")
NAMES = tuple(
    module.name.replace("_", "-")
    for module in iter_modules(__path__)
    if module.name not in _SHARED_MODULES
)


def load_solver(name: str, **options: Any) -> Solver:
    require_choice("solver", name, NAMES)
    kind = import_module(f"{__name__}.{name.replace('-', '_')}").SOLVER
    known = [field.name for field in fields(kind)]
    for option in options.keys() - known:
        hint = nearest_hint(option, known) if known else "Leave it out."
        raise InputError(f"solver={name} has no option {option!r}. {hint}")
    return kind(**options)


def require_support(solver: Solver, needs: Needs) -> None:
    if reason := solver.refusal(needs):
        able = ", ".join(name for name in NAMES if not load_solver(name).refusal(needs))
        raise UnsupportedError(f"solver={solver.name} {reason}. These can do it: {able}.")
