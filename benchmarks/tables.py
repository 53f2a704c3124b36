"""Users' tables, from the file to the result.

    python -m benchmarks.tables ames FOLDER        beside the nested scikit-learn pipeline
    python -m benchmarks.tables features FOLDER    whole commands with `features=interactions`
    python -m benchmarks.tables growth             the time and memory of whole commands, by rows

FOLDER holds AmesHousing.txt (see docs/data.md). `growth` writes 750 MB to the temporary folder.
"""

import argparse
import time
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.exceptions import ConvergenceWarning
from sklearn.impute import SimpleImputer
from sklearn.linear_model import ElasticNetCV
from sklearn.model_selection import PredefinedSplit
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from threadpoolctl import threadpool_limits

from benchmarks.processes import Cost, python_cost
from regbench.data.file import File
from regbench.job import FoldSpec, Job, PenaltySpec
from regbench.models.penalized.methods import mixes
from regbench.runner import run_job

TARGET, IDS = "SalePrice", ("Order", "PID")
FOLDS = 5
COLUMNS = 100
FEWEST_ROWS = 1_000  # their cost is that of starting up
_WRITTEN_AT_ONCE = 10_000  # rows


def fold_labels(n_rows: int) -> np.ndarray:
    return np.random.default_rng(0).permutation(n_rows) % FOLDS


def ours(table: File, penalty: PenaltySpec) -> float:
    """The nested MSE. The final model is fitted too."""
    data = table.load(0)
    job = Job(table, penalty, cv=FoldSpec("predefined", column="fold"))
    return run_job(job, replace(data, fold_labels=fold_labels(len(data.y)))).metrics["cv_mse"]


def scikit_learn(table: File, penalty: PenaltySpec) -> float:
    """The same, by warm-started paths on a Gram matrix, at scikit-learn's default tolerance.

    It is spared some work: it learns the encoding for each outer fold, not for each inner one.
    """
    frame = pd.read_csv(table.path, sep="\t", keep_default_na=False, na_values=[""])
    X, y, folds = frame.drop(columns=[TARGET, *IDS]), frame[TARGET], fold_labels(len(frame))

    def fitted(rows: np.ndarray) -> Pipeline:
        one_hot = OneHotEncoder(drop="if_binary", handle_unknown="ignore", sparse_output=False)
        numbers = SimpleImputer(), make_column_selector(dtype_include="number")
        tuned = ElasticNetCV(
            l1_ratio=penalty.l1_ratios or 1, alphas=penalty.lambdas, cv=PredefinedSplit(folds[rows])
        )
        encoding = make_column_transformer(numbers, remainder=one_hot)
        return make_pipeline(encoding, StandardScaler(), tuned).fit(X[rows], y[rows])

    held_out = np.empty(len(y))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "Found unknown categories")
        for fold in range(FOLDS):
            held_out[folds == fold] = fitted(folds != fold).predict(X[folds == fold])
        fitted(folds >= 0)
    return float(np.mean((held_out - y) ** 2))


def timed(work: Callable[[], float], repeats: int) -> tuple[float, float]:
    """The least CPU time, and the answer."""
    seconds = []
    for _ in range(repeats):
        start = time.process_time()
        answer = work()
        seconds.append(time.process_time() - start)
    return min(seconds), answer


def ames(folder: Path, repeats: int) -> None:
    # pandas reads the padded codes of MS SubClass as amounts, and both sides fit the same columns.
    path = str(folder / "AmesHousing.txt")
    table = File(path=path, target=TARGET, drop=IDS, numeric=("MS SubClass",))
    data = table.load(0)
    grid = tuple(run_job(Job(table, PenaltySpec("lasso")), data).path.lambdas)
    l1_ratios = tuple(a for a, _ in mixes(PenaltySpec(), float(data.y.std())))
    rows, features = data.X.shape
    print(f"Ames, {rows:,} × {features}: {FOLDS} nested folds, {len(grid)} λ, CPU time on one core")
    print(f"{'':12}{'regbench':>10}{'scikit-learn':>14}{'ratio':>8}   RMSE of each")
    for penalty in PenaltySpec("lasso", grid), PenaltySpec("elastic-net", grid, l1_ratios):
        with threadpool_limits(1):
            (own, own_mse), (peer, peer_mse) = (
                timed(partial(side, table, penalty), repeats) for side in (ours, scikit_learn)
            )
        print(
            f"{penalty.name:12}{own:8.2f} s{peer:12.2f} s{peer / own:7.1f}×"
            f"   {own_mse**0.5:,.0f} and {peer_mse**0.5:,.0f}"
        )


def write_table(path: Path, n_rows: int) -> None:
    """Correlated numbers with four decimals, ten of which matter."""
    rng = np.random.default_rng(0)
    names = [*(f"x{j}" for j in range(COLUMNS)), "y"]
    with csv.CSVWriter(path, pa.schema(dict.fromkeys(names, pa.float64()))) as writer:
        for first in range(0, n_rows, _WRITTEN_AT_ONCE):
            n = min(_WRITTEN_AT_ONCE, n_rows - first)
            X = rng.normal(size=(COLUMNS, n)) + rng.normal(size=n)
            y = X[:10].sum(axis=0) + rng.normal(0, 5, n)
            writer.write_table(pa.table(list(np.vstack([X, y]).round(4)), names))


def growth(sizes: Sequence[int]) -> None:
    fit = "dataset=file", "dataset.path=table.csv", "dataset.target=y", "workers=1"
    costs: dict[str, dict[int, Cost]] = {"fit": {}, "predict": {}}
    with TemporaryDirectory() as folder:
        # The first turn only makes the store and compiles.
        for turn, n_rows in enumerate([FEWEST_ROWS, FEWEST_ROWS, *sizes]):
            write_table(Path(folder, "table.csv"), n_rows)
            predict = "predict", "table.csv", f"out=scored{turn}.csv"
            for command, words in ("fit", fit), ("predict", predict):
                costs[command][n_rows] = python_cost("-m", "regbench", *words, folder=folder)
    print(f"A CSV of {COLUMNS} columns, whole commands. Linear growth keeps the last two level.")
    print(f"{'':8}{'rows':>10}{'CPU':>10}{'peak':>11}{'µs a row':>11}{'bytes a row':>13}")
    for command, by_rows in costs.items():
        start = by_rows[FEWEST_ROWS]
        for n_rows, cost in by_rows.items():
            line = f"{command:8}{n_rows:10,}{cost.cpu_seconds:8.1f} s{cost.peak_megabytes:8,.0f} MB"
            if more := n_rows - FEWEST_ROWS:
                line += f"{(cost.cpu_seconds - start.cpu_seconds) * 1e6 / more:11.1f}"
                line += f"{(cost.peak_megabytes - start.peak_megabytes) * 2**20 / more:13,.0f}"
            print(line)


def write_curved_table(path: Path, n_rows: int, n_columns: int) -> None:
    """Two curves and a product. The target `y` is a number, and `high` its sign."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows, n_columns))
    y = np.sin(2 * X[:, 0]) + np.abs(X[:, 1]) - 1 + X[:, 2] * X[:, 3] + rng.normal(size=n_rows)
    frame = pd.DataFrame(X).add_prefix("x").assign(y=y, high=np.where(y > 0, "yes", "no"))
    frame.round(4).to_csv(path, index=False)


def features(data: Path) -> None:
    houses = f"dataset.path='{data.resolve() / 'AmesHousing.txt'}'", f"dataset.target={TARGET}"
    lasso, large = ("features=interactions", "penalty=lasso"), "dataset.path=table.csv"
    commands = {
        "Ames, the elastic net": (*houses, "features=interactions"),
        "Ames, study=best-model": (*houses, "study=best-model"),
        "100,000 × 30, a number": (large, "dataset.target=y", "dataset.drop=[high]", *lasso),
        "100,000 × 30, two classes": (large, "dataset.target=high", "dataset.drop=[y]", *lasso),
    }
    with TemporaryDirectory() as folder:
        write_curved_table(Path(folder, "table.csv"), 100_000, 30)
        python_cost("-m", "regbench", folder=folder)  # makes the store and compiles
        for name, words in commands.items():
            cost = python_cost("-m", "regbench", "dataset=file", *words, folder=folder)
            print(f"{name:28}{cost.seconds:8.1f} s{cost.peak_megabytes:8,.0f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description="Time users' tables, from the file to the result.")
    parts = parser.add_subparsers(dest="part", required=True)
    race = parts.add_parser("ames", help="beside the nested scikit-learn pipeline")
    race.add_argument("folder", type=Path, help="where AmesHousing.txt is")
    race.add_argument("--repeats", type=int, default=2)
    recipes = parts.add_parser("features", help="whole commands with features=interactions")
    recipes.add_argument("folder", type=Path, help="where AmesHousing.txt is")
    by_rows = parts.add_parser("growth", help="the time and memory of whole commands, by rows")
    by_rows.add_argument("--rows", type=int, nargs="+", default=[100_000, 300_000, 1_000_000])
    options = parser.parse_args()
    if options.part == "growth":
        growth(options.rows)
    elif not (options.folder / "AmesHousing.txt").exists():
        parser.error(f"{options.folder} has no AmesHousing.txt")
    elif options.part == "features":
        features(options.folder)
    else:
        ames(options.folder, options.repeats)


if __name__ == "__main__":
    main()
