"""Secant extrapolation along the path, for NumPy arrays and for kernels."""

from typing import Any

from regbench.compiled import formula


@formula
def secant_step(before: Any, last: Any, ahead: Any) -> Any:
    """How far `ahead` lies past the last λ, in units of the step that led to it."""
    return (last - ahead) / (before - last)


@formula
def extrapolated(before: Any, last: Any, step: Any) -> Any:
    return last + step * (last - before)


@formula
def extrapolated_to_zero(before: Any, last: Any, step: Any) -> Any:
    """For coefficients under L1, whose paths stop at zero rather than cross it."""
    guess = extrapolated(before, last, step)
    return guess * (guess * last > 0)
