"""Time a lasso sweep, whole process, beside the plain way: python -m benchmarks.sweep

Each sweep starts in an empty folder, so it also creates its store.
"""

import argparse
from tempfile import TemporaryDirectory

from benchmarks.processes import Cost, python_cost
from regbench.data.synthetic import Synthetic

SHAPE = {
    "n_samples": 200,
    "n_features": 50,
    "n_informative": 20,
    "correlation": 0.9,
    "structure": "ar1",
    "pattern": "spaced",
    "snr": 3.0,
}
DATA = Synthetic(**SHAPE)
REGBENCH = ("regbench", "penalty=lasso", *(f"dataset.{key}={SHAPE[key]}" for key in SHAPE))


def timed(label: str, jobs: int, folder: str, *command: str) -> Cost:
    cost = python_cost("-m", *command, folder=folder)
    print(
        f"{label:<18}{jobs:>6}{cost.seconds:>10.1f}{cost.cpu_seconds:>8.1f}"
        f"{1000 * cost.cpu_seconds / jobs:>14.1f}{cost.peak_megabytes:>9.0f}",
        flush=True,
    )
    return cost


def plain_cost(jobs: int) -> Cost:
    with TemporaryDirectory() as folder:
        return timed("plain", jobs, folder, "benchmarks.plain_sweep", "-m", f"seed=range({jobs})")


def regbench_cost(jobs: int) -> Cost:
    """The sweep's cost. That of resuming it, and of comparing its runs, is only printed."""
    sweep = (*REGBENCH, "-m", f"seed=range({jobs})")
    with TemporaryDirectory() as folder:
        cost = timed("regbench", jobs, folder, *sweep)
        timed("  again, all done", jobs, folder, *sweep)
        timed("  compare", jobs, folder, "regbench", "compare")
    return cost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=200)
    parser.add_argument("--scale", type=int, default=10, help="the size of the second sweep, ×")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        python_cost("-m", *REGBENCH, folder=folder)  # compilation is timed in benchmarks.startup

    print(f"{'':<18}{'jobs':>6}{'seconds':>10}{'CPU':>8}{'CPU ms a job':>14}{'peak MB':>9}")
    plain, ours = plain_cost(options.jobs), regbench_cost(options.jobs)
    large = regbench_cost(options.scale * options.jobs) if options.scale > 1 else None
    print(
        f"regbench is {plain.seconds / ours.seconds:.1f}× faster, "
        f"and {plain.cpu_seconds / ours.cpu_seconds:.1f}× in CPU time."
    )
    if large:
        print(
            f"At {options.scale}× the jobs, each costs "
            f"{large.cpu_seconds / ours.cpu_seconds / options.scale:.2f}× the CPU time, and peak "
            f"memory is {large.peak_megabytes / ours.peak_megabytes:.2f}×."
        )


if __name__ == "__main__":
    main()
