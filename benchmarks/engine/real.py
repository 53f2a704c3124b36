"""Real tables as problems to time: the bundled ones, and those in a folder (see docs/data.md)."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.engine.contest import Contest
from benchmarks.engine.shapes import Shape, contest_for
from regbench.data.bundled import BreastCancer, Digits
from regbench.data.file import File
from regbench.features.missing import filled, observed_means
from regbench.job import DatasetSpec

_TABLES = {
    "prostate.data": {"target": "lpsa", "drop": ("train",)},
    "diabetes.data": {"target": "Y"},
    "Hitters.csv": {"target": "Salary"},
    "gasoline.csv": {"target": "octane"},
    "SAheart.data": {"target": "chd"},
    "vowel.train": {"target": "y", "task": "classification"},
    "winequality-red.csv": {"target": "quality"},
    "Auto.csv": {"target": "mpg"},
    "AmesHousing.txt": {
        "target": "SalePrice",
        "drop": ("Order", "PID"),
        "numeric": ("MS SubClass",),
    },
    "ENB2012_data.xlsx": {"target": "Y1", "drop": ("Y2",)},
}


def real_contests(folder: Path, seed: int) -> Iterator[tuple[Shape, Contest]]:
    """The standardised lasso on each. Gaps are filled beforehand, since the peers take none."""
    specs: dict[str, DatasetSpec] = {"breast-cancer": BreastCancer(), "digits": Digits()}
    for name, options in _TABLES.items():
        if (folder / name).exists():
            specs[name] = File(path=str(folder / name), **options)
    for name, spec in specs.items():
        data = spec.load(seed)
        (n, p), weights = data.X.shape, np.ones(len(data.y))
        classes, grid_end = len(data.schema.classes or ()), 1e-2 if p > n else 1e-3
        shape = Shape(name, n, p, "", classes=classes, grid_end=grid_end, standardize=True)
        X = filled(data.X, observed_means(data.X, weights))
        yield shape, contest_for(shape, X, data.y, weights, np.random.default_rng(seed))
