"""Encoding a table once gives the scores of a pipeline that learns it anew in each fold."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import ElasticNet
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from regbench.data.file import File
from regbench.job import FoldSpec, Job, PenaltySpec
from regbench.runner import run_job


class SharesForNewLevels(OneHotEncoder):
    def fit(self, X, y=None):
        self.shares_ = OneHotEncoder.transform(super().fit(X), X).mean(axis=0)
        return self

    def transform(self, X):
        encoded = super().transform(X)
        return np.where(encoded.any(axis=1, keepdims=True), encoded, self.shares_)


@pytest.mark.parametrize(("n", "n_levels"), [(90, 30), (1800, 700)], ids=["dense", "sparse"])
def test_gaps_and_unseen_levels(tmp_path, n, n_levels):
    rng = np.random.default_rng(0)
    x, level = rng.lognormal(size=n), rng.integers(n_levels, size=n)
    frame = pd.DataFrame({"x": np.where(rng.random(n) < 0.3, np.nan, x), "t": level})
    frame["t"] = "t" + frame["t"].astype(str)
    y, fold = x + 3 * np.sin(level) + rng.normal(size=n), np.arange(n) % 3
    frame.assign(y=y, fold=fold).to_csv(path := tmp_path / "table.csv", index=False)

    spec = File(path=str(path), target="y")
    penalty = PenaltySpec("elastic-net", (0.1,), (0.5,))
    result = run_job(
        Job(spec, penalty, cv=FoldSpec("predefined", column="fold")), spec.load(0, "fold")
    )

    one_hot = SharesForNewLevels(handle_unknown="ignore", sparse_output=False)
    pipeline = make_pipeline(
        make_column_transformer((SimpleImputer(), ["x"]), (one_hot, ["t"])),
        StandardScaler(),
        ElasticNet(alpha=0.1, l1_ratio=0.5, tol=1e-10),
    )
    held_out = cross_val_predict(pipeline, frame, y, cv=PredefinedSplit(fold))
    assert result.metrics["cv_mse"] == pytest.approx(np.mean((held_out - y) ** 2), rel=1e-4)
