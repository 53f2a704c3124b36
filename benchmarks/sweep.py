"""Time a lasso sweep, whole process, beside the plain way: python -m benchmarks.sweep

Each command starts in an empty folder, so it also creates its store.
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


def sweep_cost(label: str, command: tuple[str, ...], jobs: int) -> Cost:
    with TemporaryDirectory() as folder:
        cost = python_cost("-m", *command, "-m", f"seed=range({jobs})", folder=folder)
    print(
        f"{label:<10}{jobs:>6}{cost.seconds:>10.1f}{cost.cpu_seconds:>8.1f}"
        f"{1000 * cost.seconds / jobs:>10.0f}{cost.peak_megabytes:>9.0f}",
        flush=True,
    )
    return cost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=200)
    parser.add_argument("--scale", type=int, default=10, help="the size of the second sweep, ×")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        python_cost("-m", *REGBENCH, folder=folder)  # compilation is timed in benchmarks.startup

    print(f"{'':<10}{'jobs':>6}{'seconds':>10}{'CPU':>8}{'ms a job':>10}{'peak MB':>9}")
    plain = sweep_cost("plain", ("benchmarks.plain_sweep",), options.jobs)
    ours = sweep_cost("regbench", REGBENCH, options.jobs)
    print(
        f"regbench is {plain.seconds / ours.seconds:.1f}× faster, "
        f"and {plain.cpu_seconds / ours.cpu_seconds:.1f}× in CPU time."
    )
    if options.scale > 1:
        large = sweep_cost("regbench", REGBENCH, options.scale * options.jobs)
        print(
            f"At {options.scale}× the jobs, each costs "
            f"{large.seconds / ours.seconds / options.scale:.2f}× the time, and peak memory is "
            f"{large.peak_megabytes / ours.peak_megabytes:.2f}×."
        )


if __name__ == "__main__":
    main()
