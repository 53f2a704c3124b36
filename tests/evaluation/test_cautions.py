"""What would mislead is named, with its place and remedy. Clean data gets no note."""

import numpy as np
import pandas as pd
import pytest

from regbench.errors import InputError
from tests.reference import dataset, draw, fit_file, run

N = 150
DAYS = pd.date_range("2022-01-01", periods=N, freq="3D")


def clean(seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "area": rng.lognormal(4, 0.5, N).round(1),
            "rooms": rng.integers(1, 7, N),
            "temp": rng.normal(5, 8, N).round(1),
            "town": rng.choice(["Ely", "Hay", "Rye"], N),
            "sold": rng.permutation(DAYS),
        }
    )
    signal = 0.1 * table.area + 2 * table.rooms + 3 * (table.town == "Hay")
    return table.assign(y=(signal + 2 * rng.normal(size=N)).round(2))


@pytest.fixture
def fit(tmp_path):
    def fitted(table, **options):
        table.to_csv(tmp_path / "t.csv", index=False)
        return fit_file(tmp_path / "t.csv", **{"penalty": "lasso"} | options)

    return fitted


@pytest.mark.parametrize("seed", range(12))
def test_clean_data_gets_none(fit, seed):
    table = clean(seed)
    assert fit(table if seed % 3 else table.assign(y=table.y > 14)).cautions == ()


def with_cells(column, value, rows):
    table = clean()
    table.loc[rows, column] = value
    return table


def with_column(**columns):
    return clean().assign(**columns)


@pytest.mark.parametrize(
    ("table", "told"),
    [
        (with_cells("temp", -200, [3, 9, 20]), "'temp' holds -200 in 3 rows"),
        (with_cells("area", 99999, [3, 9]), "'area' holds 99999 in 2 rows"),
        (with_cells("rooms", 99, [3, 9]), "'rooms' holds 99 in 2 rows"),
        (with_cells("area", -1, [3, 9]), "'area' holds -1 in 2 rows"),
        (with_cells("area", [9998, 9999] * 2, [3, 9, 11, 12]), "holds 9999 and 9998 in 4 rows"),
        (with_cells("temp", [-200, 999] * 2, [3, 9, 11, 12]), "'temp' holds -200 in 2 rows"),
        (with_cells("y", 9999, [3, 9]), "'y' holds 9999 in 2 rows"),
        (with_cells("area", 5400, [10]), "'area', line 12: 5400 lies far"),
        (with_cells("temp", -450, [10]), "'temp', line 12: -450 lies far"),
        (with_cells("sold", pd.Timestamp("1922-05-01"), [10]), "'sold', line 12: 1922-05-01"),
        (with_cells("y", [60, 55], [10, 40]), "lines 12, 42 make"),
        (with_column(tax=lambda t: (t.y * 0.19).round(2)), "leak: 'tax'"),
        (with_column(log_y=lambda t: np.log(t.y + 9)), "leak: 'log_y'"),
        (with_column(band=lambda t: t.y // 5), "leak: 'band'"),
        (with_column(score=lambda t: t.y, y=lambda t: t.y > 14), "leak: 'score' separates"),
        (with_column(rest=lambda t: t.y - t.area), "leak: 'area', 'rest' give 'y'"),
        (with_column(y=lambda t: t.y + 6 * (t.rooms % 2)), "'rooms' has a few whole values"),
        (with_column(y=lambda t: t.y + 9 * (t.rooms % 2) > 19), "'rooms' has a few whole values"),
        (with_column(y=np.arange(N) % 4), "dataset.task=classification"),
        (with_column(store_id=np.arange(N) % 30), "'store_id' looks like an id"),
        (with_column(sold=DAYS), "in order of 'sold'"),
        (with_column(sold=DAYS[::-1]), "cv=time-series"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_would_mislead_is_named(fit, table, told):
    result = fit(table)
    assert told in " ".join(result.cautions)
    assert "No feature helps" not in " ".join(result.notes)


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (with_cells("temp", -200, [3, 9, 20]), {"missing": ("-200",)}),
        (with_column(tax=lambda t: t.y * 0.19), {"drop": ("tax",)}),
        (with_column(y=lambda t: t.y + 6 * (t.rooms % 2)), {"categorical": ("rooms",)}),
        (with_column(y=lambda t: t.y + 6 * (t.rooms % 2)), {"numeric": ("rooms",)}),
        (with_column(y=np.arange(N) % 4), {"task": "regression"}),
        (with_column(store_id=np.arange(N) % 30), {"cv": "group", "column": "store_id"}),
        (with_column(sold=DAYS), {"cv": "time-series", "column": "sold"}),
    ],
)
def test_the_remedy_ends_the_note(fit, table, options):
    assert fit(table, **options).cautions == ()


def test_data_that_is_no_table_has_its_rows_named():
    X, y = draw()
    y[4] += 100
    assert "row 5 makes" in run(dataset(X, y)).cautions[0]


def test_time_series_follow_the_dates_in_any_order_of_rows(fit):
    table, options = clean(), {"cv": "time-series", "penalty": "none"}
    forwards = table.sort_values("sold")
    scores = [fit(one, **options).metrics["cv_mse"] for one in (table, forwards, forwards[::-1])]
    in_row_order = forwards.assign(sold=(forwards.sold - DAYS[0]).dt.days)
    assert scores == pytest.approx([fit(in_row_order, **options).metrics["cv_mse"]] * 3)


def test_a_dropped_date_that_falls_still_gives_the_order(fit):
    table, options = clean().sort_values("sold"), {"cv": "time-series", "drop": ("sold",)}
    first, second = (fit(one, **options).metrics["cv_mse"] for one in (table, table[::-1]))
    assert first == pytest.approx(second)


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (with_column(week=np.arange(N)), {}),
        (clean().rename(columns={"sold": "birth_date"}), {}),
        (with_cells("sold", None, [3]), {"drop": ("sold",)}),
        (clean().drop(columns="sold").assign(time_to_expiry=np.arange(N)[::-1]), {}),
    ],
)
def test_a_date_of_something_else_leaves_the_rows_in_their_order(fit, table, options):
    table, options = (
        table.assign(t=np.arange(N)),
        options | {"cv": "time-series", "penalty": "none"},
    )
    drop = (*options.pop("drop", ()), "t")
    found, given = (fit(table, drop=drop, column=column, **options) for column in (None, "t"))
    assert found.metrics["cv_mse"] == pytest.approx(given.metrics["cv_mse"])


def test_a_panel_follows_its_years(fit):
    table = clean().drop(columns="sold").assign(year=2000 + np.arange(N) % 15)
    assert [fold.n_test % 10 for fold in fit(table, cv="time-series").folds] == [0] * 5
    assert "'year' gives the order" in fit(table, cv="time-series").cautions[-1]


def test_years_that_fall_give_the_order(fit):
    table = clean().drop(columns="sold").assign(year=np.arange(N) // 50, month=np.arange(N) % 12)
    first, second = (fit(one, cv="time-series", penalty="none") for one in (table, table[::-1]))
    assert first.metrics["cv_mse"] == pytest.approx(second.metrics["cv_mse"])


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (with_column(built=DAYS[::-1]), "none of 'sold', 'built'"),
        (with_cells("sold", None, [3]), "gaps"),
    ],
)
def test_an_order_in_time_that_is_in_doubt_is_asked_for(fit, table, message):
    with pytest.raises(InputError, match=f"{message}.*cv.column"):
        fit(table, cv="time-series")
