"""Groups and bounds go by a table's columns, in the data's units."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import regbench
from regbench import PenalizedRegressor


@pytest.fixture
def houses(workdir):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        rng.normal(size=(200, 3)) * [100, 1, 0.01], columns=["floor area", "age", "x"]
    )
    table["town"], table["hue"] = rng.choice(list("pqrs"), 200), rng.choice(list("uvw"), 200)
    signal = table["floor area"] / 100 - table.age**2 + 2 * (table.town == "p")
    return table.assign(price=signal + rng.normal(size=200))


def kept(result):
    table = result.coefficients[1:]
    return dict(zip(table.feature, table.coefficient != 0, strict=True))


def test_a_text_column_and_a_curve_are_each_in_or_out_as_a_whole(houses):
    words = "dataset.target=price", "penalty=group-lasso", "features=curves", "lambda=0.15"
    found = kept(regbench.run(*words, data=houses))
    for column, is_in in {"town": True, "age": True, "hue": False, "x": False}.items():
        own = [value for name, value in found.items() if name.startswith(column)]
        assert set(own) == {is_in}
        assert len(own) > 1 or not is_in


@pytest.mark.parametrize(
    "word", ["={site:[floor area,HUE]}", "=[[floor area,hue]]", ".site=floor area,hue"]
)
def test_named_columns_join_one_group(word, houses):
    words = "dataset.target=price", "penalty=group-lasso", "lambda=0.2"
    assert not kept(regbench.run(*words, data=houses))["hue=u"]
    joined = regbench.run(*words, f"penalty.groups{word}", data=houses)
    assert kept(joined)["hue=u"]
    model = PenalizedRegressor("group-lasso", lam=0.2, feature_groups={"floor area": 1, "hue": 1})
    assert_allclose(
        model.fit(houses.drop(columns="price"), houses.price).coef_, joined.model.coef[0]
    )


def test_synthetic_blocks_are_groups(workdir):
    blocks = regbench.run("penalty=group-lasso", "cv.rule=1se").model.coef.reshape(7, 10) != 0
    assert (blocks.all(axis=1) == blocks.any(axis=1)).all()
    assert blocks[0].all() and not blocks.all()


@pytest.mark.parametrize("penalty", ["elastic-net", "adaptive-lasso", "none", "scad"])
def test_bounds_hold_along_the_whole_path(penalty, houses):
    words = "penalty.lower={age:0.3,town:0}", "penalty.upper.floor area=0.003"
    result = regbench.run("dataset.target=price", f"penalty={penalty}", *words, data=houses)
    path = dict(zip(result.path.names, result.path.coefs[:, 0].T, strict=True))
    assert result.converged
    assert 0.3 <= path["age"].min() < 0.3 + 1e-15
    assert 0.003 - 1e-15 < path["floor area"].max() <= 0.003
    assert all(values.min() >= 0 for name, values in path.items() if name.startswith("town"))


def test_a_sweep_skips_the_penalties_that_take_no_bounds(workdir, cli):
    done = cli("-m", "penalty=lasso,relaxed-lasso", "penalty.lower=0", "workers=1", "output=json")
    assert len([run for run in done.runs if run.get("coefficients")]) == 1
    assert "takes no bounds" in done.err


def test_a_concave_penalty_spares_large_coefficients(workdir):
    words = "dataset=sparse", "dataset.snr=20", "seed=range(4)", "workers=1"
    table = regbench.sweep(*words, "penalty=lasso,mcp,scad").set_index("method")
    assert table.relative_risk[["mcp", "scad"]].max() < table.relative_risk.lasso / 2
