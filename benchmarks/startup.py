"""Time the default command, the first time and warm: python -m benchmarks.startup

The yardstick is the least that any program that logs to MLflow must do.
"""

from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.processes import python_cost

REPEATS = 5
COMMANDS = {
    "import mlflow, open the store": (
        "-c",
        "import mlflow; mlflow.MlflowClient('sqlite:///mlflow.db').get_experiment('0')",
    ),
    "regbench": ("-m", "regbench"),
    "regbench --help": ("-m", "regbench", "--help"),
}


def main() -> None:
    with TemporaryDirectory() as folder, TemporaryDirectory() as cache:
        first = python_cost(*COMMANDS["regbench"], folder=folder, NUMBA_CACHE_DIR=cache)
        rounds = [
            {
                label: python_cost(*words, folder=folder, NUMBA_CACHE_DIR=cache)
                for label, words in COMMANDS.items()
            }
            for _ in range(REPEATS)
        ]
    seconds = {label: median(each[label].seconds for each in rounds) for label in COMMANDS}
    cpu = {label: median(each[label].cpu_seconds for each in rounds) for label in COMMANDS}
    bare = next(iter(COMMANDS))
    print(f"{f'median of {REPEATS}':<32}{'seconds':>8}{'ratio':>7}{'CPU':>7}{'ratio':>7}")
    for label in COMMANDS:
        print(
            f"{label:<32}{seconds[label]:>8.2f}{seconds[label] / seconds[bare]:>7.2f}"
            f"{cpu[label]:>7.2f}{cpu[label] / cpu[bare]:>7.2f}"
        )
    notices = sum(
        "Compiling the" in cost.output for cost in [first, *(r["regbench"] for r in rounds)]
    )
    print(
        f"The first command, which compiles and creates the store, took {first.seconds:.1f} s "
        f"({first.cpu_seconds:.1f} s of CPU). {notices} of {REPEATS + 1} commands compiled."
    )


if __name__ == "__main__":
    main()
