"""Solvers by name. The solver `some-name` is `SOLVER` in this package's module `some_name`."""

from dataclasses import fields
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import Any

from regbench.errors import InputError, UnsupportedError, nearest_hint, require_choice
from regbench.solvers.base import Needs, Solver

_SHARED_MODULES = ("base", "descent", "pathwise", "registry", "warmup")
NAMES = tuple(
    module.name.replace("_", "-")
    for module in iter_modules([str(Path(__file__).parent)])
    if module.name not in _SHARED_MODULES
)


def solver_class(name: str) -> type[Any]:
    require_choice("solver", name, NAMES)
    return import_module(f"{__package__}.{name.replace('-', '_')}").SOLVER


def load_solver(name: str, **options: Any) -> Solver:
    kind = solver_class(name)
    known = [field.name for field in fields(kind)]
    for option in options.keys() - known:
        hint = nearest_hint(option, known) if known else "Leave it out."
        raise InputError(f"solver={name} has no option {option!r}. {hint}")
    return kind(**options)


def require_support(solver: Solver, needs: Needs) -> None:
    if reason := solver.why_not(needs):
        able = ", ".join(name for name in NAMES if not load_solver(name).why_not(needs))
        raise UnsupportedError(f"solver={solver.name} {reason}. These can do it: {able}.")
