import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from regbench import PenalizedRegressor
from regbench.features.effects import effects_from_json, effects_json
from tests.tables import houses

FRAME = houses()
X, Y = FRAME.drop(columns="price"), FRAME.price


@pytest.fixture(scope="module")
def model():
    return PenalizedRegressor("lasso", features="interactions", lam=0.3).fit(X, Y)


def effect(model, name):
    return next(one for one in model.effects_ if one.name == name)


def partial_dependence(model, column, values):
    return np.array([model.predict(X.assign(**{column: value})).mean() for value in values])


def test_the_true_columns_and_pair_lead(model):
    assert {one.name for one in model.effects_[:4]} == {
        "area",
        "age",
        "district",
        "area × district",
    }


def test_a_curve_is_the_partial_dependence(model):
    age = effect(model, "age")
    expected = partial_dependence(model, "age", [*age.axes[0].points[::40], np.nan])
    found = np.append(age.values[0, ::40], age.if_missing)
    assert_allclose(found - found[0], expected - expected[0], atol=1e-8)


def test_importance_is_the_spread_of_the_partial_dependence(model):
    district = effect(model, "district")
    labels = district.axes[0].labels
    by_level = pd.Series(partial_dependence(model, "district", labels), labels)
    by_row = X.district.map(by_level)
    assert district.importance == pytest.approx(by_row.std(ddof=0))
    assert_allclose(district.values[0], by_level - by_row.mean())


def test_a_pair_is_what_its_columns_leave():
    two = X[["area", "district"]]
    model = PenalizedRegressor("lasso", features="interactions", lam=0.3).fit(two, Y)
    grid = model.predict(two[["area"]].merge(two[["district"]], how="cross")).reshape(len(Y), -1)
    left = grid.diagonal() - grid.mean(axis=0) - grid.mean(axis=1)
    assert effect(model, "area × district").importance == pytest.approx(left.std())


def test_a_level_of_one_row_has_no_importance():
    frame = X.assign(roof=["slate"] + ["tile", "tin"] * 119 + ["tin"])
    model = PenalizedRegressor("lasso", lam=5).fit(frame, Y + 5000 * (frame.roof == "slate"))
    assert model.coef_[list(model.coef_names_).index("roof=slate")] > 4000
    assert model.effects_[0].name != "roof"


def test_effects_come_back_from_json(model):
    for before, after in zip(
        model.effects_, effects_from_json(effects_json(model.effects_)), strict=True
    ):
        assert (before.columns, before.axes, before.importance) == (
            after.columns,
            after.axes,
            after.importance,
        )
        np.testing.assert_equal(before.values, after.values)
