"""What a command does before it computes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from regbench.report.console import warn

if TYPE_CHECKING:
    from regbench.runner import Progress


def available_cores() -> int:
    """As few as the affinity mask and a container's quota allow."""
    from joblib import cpu_count

    return int(cpu_count())


def load_kernels(progress: Progress) -> None:
    """Compile here if need be, so that no fit is timed with it and no two workers both do it."""
    from regbench.solvers import compile_kernels, kernels_are_cached

    if not kernels_are_cached():
        warn("Compiling the solvers for this machine. It takes up to half a minute, this once.")
        progress("Compiling", 0, 0)
        compile_kernels()
