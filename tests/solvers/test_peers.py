"""Against the stored answers of glmnet, survival, statsmodels and skglm (see peers/)."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from regbench import PenalizedCox
from tests.families import estimator_for

FOLDER = Path(__file__).with_name("peers")
TABLE = pd.read_csv(FOLDER / "table.csv")
X, TIMES = TABLE.iloc[:, :6].to_numpy(), TABLE[["cox", "event"]]
LINES = [line.split() for file in FOLDER.glob("*.txt") for line in file.read_text().splitlines()]
ANSWERS = {name: np.array(values, float) for name, *values in LINES if name != "#"}
CASES = {
    "none": ("none", {}),
    "lasso": ("lasso", {}),
    "elastic-net": ("elastic-net", {"l1_ratio": 0.5}),
    "positive": ("lasso", {"lower": 0}),
    "box": ("lasso", {"lower": -0.1, "upper": 0.2}),
    "by-feature": ("group-lasso", {}),
    "group-lasso": ("group-lasso", {"feature_groups": [[0], [1, 2], [3, 4, 5]]}),
    "mcp": ("mcp", {"lam": 0.15}),
    "scad": ("scad", {"lam": 0.15}),
}


@pytest.mark.parametrize("name", sorted(name for name in ANSWERS if "/" in name))
def test_coefficients(name):
    loss, case = name.split("/")
    penalty, options = CASES[case]
    given = {"sample_weight": TABLE.w, "offset": None if loss == "softmax" else TABLE.offset}
    given = {} if case in ("group-lasso", "mcp", "scad") else given  # skglm takes neither
    model = estimator_for(loss, penalty, **{"lam": 0.05} | options)
    model.fit(X, TIMES if loss == "cox" else TABLE[loss], **given)
    assert_allclose(model.coef_.ravel(), ANSWERS[name], atol=1e-8 if case == "none" else 1e-6)


def test_survival_and_concordance():
    model = PenalizedCox("none").fit(X[:, :3], TIMES, TABLE.w)
    assert_allclose(model.predict_survival(X[:2, :3], [1, 4, 9.5]).T.ravel(), ANSWERS["survival"])
    assert_allclose(model.score(X[:, :3], TIMES, TABLE.w), ANSWERS["concordance"])
