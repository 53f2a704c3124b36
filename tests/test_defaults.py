"""Small tables on which default settings once gave a wrong model, score or note.

The right values come from NumPy's least squares or scikit-learn.
"""

import csv
import io
import re
from pathlib import Path

import mlflow.pyfunc
import numpy as np
import pandas as pd
import pytest

import regbench
from regbench.errors import InputError
from tests.reference import fit_file

CASES = Path(__file__).with_name("cases")
PENALTIES = ["elastic-net", "ridge", "lasso", "relaxed-lasso", "adaptive-lasso"]


def fit(name, target="y", **options):
    return fit_file(CASES / name, target, **options)


def words(name, target="y"):
    return "dataset=file", f"dataset.path={CASES / name}", f"dataset.target={target}"


def predictions(finished):
    return [float(row["prediction"]) for row in csv.DictReader(io.StringIO(finished.out))]


@pytest.mark.parametrize("penalty", PENALTIES)
def test_a_bill_that_follows_the_length_of_stay(penalty, tmp_path):
    result = fit("hotel.csv", "bill", penalty=penalty)
    assert result.converged
    assert result.metrics["cv_r2"] == pytest.approx(0.976, abs=0.002)

    table = pd.read_csv(CASES / "hotel.csv")
    table.assign(bill=table.bill > table.bill.median()).to_csv(tmp_path / "t.csv", index=False)
    result = fit_file(tmp_path / "t.csv", "bill", penalty=penalty)
    assert result.converged
    assert result.metrics["cv_auc"] > 0.98


def test_r2_is_over_the_held_out_rows():
    metrics = fit("calm_future.csv", cv="time-series").metrics
    held_out = pd.read_csv(CASES / "calm_future.csv").y[50:]
    assert metrics["cv_r2"] == pytest.approx(1 - metrics["cv_mse"] / held_out.var(ddof=0))
    assert metrics["cv_r2"] <= 0


def test_newest_first():
    result = fit("newest_first.csv", cv="time-series", penalty="none")
    assert result.metrics["cv_mse"] == pytest.approx(14.1, abs=0.05)
    assert result.schema.feature_names == ("when", "x")


def test_repeated_rows():
    result = fit("repeated_rows.csv")
    assert result.metrics["cv_r2"] < 0.05
    assert "Copies share a fold" in result.cautions[0]


def test_sorted_ids():
    result = fit("sorted_ids.csv", "status")
    assert result.schema.feature_names == ("a", "b")
    assert result.metrics["cv_auc"] == pytest.approx(0.5, abs=0.1)


def test_a_forced_feature_is_not_stable(cli):
    job = (*words("noise.csv"), "penalty=lasso", "penalty.factors.age=0", "stability=true")
    assert cli(*job, "output=json").runs[0]["metrics"]["n_stable"] == 0
    printed = cli(*job).out
    assert re.search(r"Forced in +age", printed)
    assert "Stable " not in printed


def test_noise_has_no_winner(cli, workdir):
    printed = cli("-m", "workers=1", *words("noise.csv"), "penalty=ridge,lasso,elastic-net").out
    assert re.findall(r"^★ (\S+)  ", printed, re.MULTILINE) == ["baseline"]
    assert "Nothing beats the baseline" in printed
    table = regbench.compare("report=report.html")
    assert table[table.standing == "best"].method.tolist() == ["baseline"]
    assert "<h1>Nothing beats the baseline" in (workdir / "report.html").read_text(encoding="utf-8")
    assert "no better than the baseline" in cli("predict", CASES / "noise.csv").err


def test_a_new_level_gets_the_training_shares(cli):
    (run,) = cli(*words("unseen.csv"), "output=json").runs
    expected = pytest.approx([100, 108, 108, 108], abs=0.2)
    assert predictions(cli("predict", CASES / "unseen_new.csv")) == expected
    model = mlflow.pyfunc.load_model(f"runs:/{run['run_id']}/model")
    with pytest.warns(UserWarning, match="never saw"):
        assert model.predict(pd.read_csv(CASES / "unseen_new.csv")).tolist() == expected


@pytest.mark.parametrize(
    ("name", "features", "r2", "note"),
    [
        ("genotype.csv", ("x", "geno=AA", "geno=Aa", "geno=aa"), 0.999, "stay apart"),
        ("codes.csv", ("x", "zip=01", "zip=02", "zip=10"), 0.9998, "leading zeros"),
    ],
)
def test_distinct_labels(name, features, r2, note):
    result = fit(name)
    assert result.schema.feature_names == features
    assert result.metrics["cv_r2"] > r2
    assert note in " ".join(result.schema.notes)


def test_a_dilution_series_keeps_its_first_row():
    assert fit("dilution.csv", "signal").schema.n_samples == 12


def test_minus_999_is_missing():
    result = fit("sentinel.csv")
    assert result.model.coef[0, 0] == pytest.approx(2.01, abs=0.005)
    assert result.metrics["cv_r2"] == pytest.approx(0.94, abs=0.005)
    assert "Took -999 for missing in 10 rows of 'temp'" in " ".join(result.schema.notes)


def test_no_header(cli):
    with pytest.raises(InputError, match=r"dataset\.header=false"):
        fit("no_header.csv", "4")
    job = (*words("no_header.csv", "4"), "dataset.header=false", "penalty=none", "output=json")
    (run,) = cli(*job).runs
    table = np.loadtxt(CASES / "no_header.csv", delimiter=",")
    solution = np.linalg.lstsq(np.c_[table[:, :3], np.ones(40)], table[:, 3])[0]
    assert run["n_samples"] == 40
    assert run["coefficients"] == pytest.approx(dict(zip("123", solution, strict=False)))


@pytest.mark.parametrize(
    "name", ["tabs_and_spaces.data", "small.feather", "small.dta", "small.jsonl", "small.arff"]
)
def test_other_formats(name):
    result, table = fit(name, penalty="none"), np.loadtxt(CASES / "no_header.csv", delimiter=",")
    assert (result.schema.n_samples, result.schema.feature_names) == (40, ("a", "b"))
    solution = np.linalg.lstsq(np.c_[table[:, :2], np.ones(40)], table[:, 3])[0]
    assert result.model.coef[0] == pytest.approx(solution[:2], rel=1e-5)


def test_an_outlier_is_named_in_the_terminal_the_run_and_the_report(cli, store, workdir):
    printed = cli(*words("outlier.csv")).out
    (run,) = store.search()
    compared = cli("compare").out
    report = (workdir / "regbench-report.html").read_text(encoding="utf-8").replace("&#39;", "'")
    for text in printed, run.data.tags["regbench.notes"], compared, report:
        assert "Column 'z', line 7: 50 lies far" in text
        assert "line 7 makes 95% of the held-out error" in text
        assert "No feature helps" not in text
    assert "line 7 makes 95%" in run.data.tags["mlflow.note.content"]


def test_rows_far_outside_the_training_range_are_named(cli):
    cli(*words("range.csv"))
    assert "on lines 3, 4: 2100, -999" in cli("predict", CASES / "range_new.csv").err
    assert "outside" not in cli("predict", CASES / "range.csv").err


@pytest.mark.parametrize("penalty", [*PENALTIES, "none"])
def test_a_leak(penalty):
    result = fit("leak.csv", "total", penalty=penalty)
    (caution,) = result.cautions
    assert caution.startswith("A likely leak: 'booked', 'walk_in' give 'total'")
    assert "no penalty" not in " ".join(result.notes)


def test_a_level_of_one_row_is_no_driver(cli, store):
    printed = cli(*words("one_row_level.csv")).out
    assert not re.search(r"^ +street=yew", printed, re.MULTILINE)
    assert re.search(r"street=oak .* 44\n", printed)
    assert "'street=yew' (1 row)" in printed
    stored = pd.read_csv(io.BytesIO(store.read_artifact(next(store.search()), "coefficients.csv")))
    counts = pd.read_csv(CASES / "one_row_level.csv").street.value_counts().add_prefix("street=")
    assert stored.set_index("feature").rows.dropna().to_dict() == counts.to_dict()


@pytest.mark.parametrize("penalty", PENALTIES)
def test_separable_classes_are_called_that(penalty):
    notes = " ".join(fit("separated.csv", penalty=penalty).notes)
    assert "The classes are separable" in notes
    assert "standardize" not in notes


@pytest.mark.parametrize(
    "job",
    [
        ["penalty=elastic-net"],
        ["penalty=relaxed-lasso", "cv.rule=1se"],
        ["penalty.l1_ratio=0.9999999"],
    ],
)
def test_printed_settings_give_the_same_model(cli, job):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 12)) + rng.normal(size=(60, 1))
    prices = 3e5 + 4e4 * (X[:, :3].sum(axis=1) + 2 * rng.normal(size=60))
    pd.DataFrame(X).add_prefix("x").assign(y=prices).to_csv("houses.csv", index=False)
    data = "dataset=file", "dataset.path=houses.csv", "dataset.target=y"
    printed = cli(*data, *job).out
    typed = [
        f"lambda={re.search(r'λ +([^ ]+) by', printed)[1]}",
        *re.findall(r"penalty\.\w+=[\d.]+", printed),
    ]
    assert len(typed) == 2
    first, again = (cli(*data, *job, *more, "output=json").runs[0] for more in ([], typed))
    assert again["coefficients"] == pytest.approx(first["coefficients"], rel=1e-4, abs=0.1)
