"""Counts, amounts and censored times from a table to the store and back, and aggregated rows."""

import io
from pathlib import Path

import mlflow.pyfunc
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression, PoissonRegressor
from sklearn.metrics import mean_poisson_deviance

import regbench
from regbench import PenalizedCox, PenalizedRegressor
from regbench.errors import InputError
from regbench.losses.cox import Cox
from regbench.losses.risk_sets import signed_times
from regbench.prediction.predictor import Predictor
from regbench.tracking import names
from regbench.tracking.dashboard.run_pages import served_page
from tests.families import draw_family, efron

COLUMNS = list("abc")
BY_FOLD = "cv=predefined", "cv.column=fold"
CLAIMS = "dataset.target=claims", "dataset.exposure=years", *BY_FOLD
TIMES = "dataset.target=time", "dataset.event=died", *BY_FOLD
DOSES = pd.DataFrame(
    {"dose": np.arange(12) // 2, "cured": ["yes", "no"] * 6}
    | {"n": [50, 450, 90, 410, 155, 345, 250, 250, 345, 155, 410, 90]}
)


@pytest.fixture
def claims(workdir):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(120, 3)), columns=COLUMNS)
    table["years"], table["fold"] = rng.uniform(0.2, 5, 120), np.arange(120) % 4
    table["claims"] = rng.poisson(table.years * np.exp(table.a - 0.5 * table.b))
    return table


@pytest.fixture
def lives(workdir):
    X, y = draw_family("cox", n=160, p=3)
    table = pd.DataFrame(X, columns=COLUMNS)
    return table.assign(time=y[:, 0], died=y[:, 1].astype(int), fold=np.arange(160) % 4)


def as_file(table, name="table.csv"):
    table.to_csv(name, index=False)
    return "dataset=file", f"dataset.path={name}"


def logged_model(store, run_id):
    (logged,) = store.client.get_run(run_id).outputs.model_outputs
    return mlflow.pyfunc.load_model(
        store.client.get_logged_model(logged.model_id).artifact_location
    )


@pytest.mark.parametrize("loss", ["poisson", "squared"])
def test_an_exposure_multiplies_every_prediction(loss, claims, cli, store):
    def predicted(train, new, columns=COLUMNS):
        model = PoissonRegressor(alpha=0, solver="newton-cholesky", tol=1e-12)
        model, power = (model, 1) if loss == "poisson" else (LinearRegression(), 2)
        model.fit(train[columns], train.claims / train.years, train.years**power)
        return model.predict(new[columns]) * new.years

    words = *CLAIMS, f"loss={loss}", "penalty=none", "solver.tol=1e-10"
    result = regbench.run(*words, data=claims, test=claims[:30].assign(years=2.0))
    folds = [(claims[claims.fold != k], claims[claims.fold == k]) for k in range(4)]
    held_out = pd.concat(predicted(*pair) for pair in folds).sort_index()
    assert_allclose(result.predictions.prediction[:120], held_out, rtol=1e-7)
    assert_allclose(result.metrics["cv_mse"], np.mean((held_out - claims.claims) ** 2), rtol=1e-7)
    tested = predicted(claims, claims[:30].assign(years=2.0))
    assert_allclose(result.metrics["test_mae"], np.abs(tested - claims.claims[:30]).mean())
    if loss == "poisson":
        rates = [train.claims.sum() / train.years.sum() * new.years for train, new in folds]
        own, baseline = (
            mean_poisson_deviance(claims.claims, means)
            for means in (held_out, pd.concat(rates).sort_index())
        )
        assert_allclose(result.metrics["cv_deviance_explained"], 1 - own / baseline)

    new, expected = claims.drop(columns="claims"), predicted(claims, claims)
    assert_allclose(result.predict(new).prediction, expected)
    assert_allclose(logged_model(store, result.run_id).predict(new), expected)
    assert_allclose(
        pd.read_csv(io.StringIO(cli("predict", as_file(new)[1]).out)).prediction, expected
    )
    assert "lacks 'years', the model's exposure" in cli("predict", as_file(new[COLUMNS])[1]).err


def test_an_offset_is_the_log_of_an_exposure(claims):
    words = "loss=tweedie", "penalty=lasso", "features=curves"
    logged = claims.assign(years=np.log(claims.years))
    by_offset = regbench.run(CLAIMS[0], "dataset.offset=years", *BY_FOLD, *words, data=logged)
    by_exposure = regbench.run(*CLAIMS, *words, data=claims)
    assert_allclose(by_offset.metrics["cv_deviance"], by_exposure.metrics["cv_deviance"], rtol=1e-5)


def test_losses_and_models_share_a_leaderboard_by_mse(claims):
    axes = "loss=squared,poisson", "model=penalized,forest", "model.n_trees=20", "workers=1"
    table = regbench.sweep(*CLAIMS, *axes, "penalty=lasso", data=claims).set_index("method")
    assert table.index[0] == "lasso loss=poisson"
    assert len(table) == 5 and set(table.metric) == {"mse"}
    assert table.cv_mse.baseline == pytest.approx(
        regbench.run(*CLAIMS, data=claims).metrics["baseline_mse"]
    )
    assert_allclose(table.difference[1:], table.cv_mse[1:] - table.cv_mse.iloc[0])
    regbench.compare("report=report.html")
    assert "Other losses are left out" in Path("report.html").read_text()
    alone = regbench.sweep(*CLAIMS, "loss=poisson", "penalty=lasso,ridge", "workers=1", data=claims)
    assert set(alone.metric) == {"deviance"}


def test_least_squares_below_zero_points_to_the_other_losses(claims):
    assert any("loss=poisson" in note for note in regbench.run(*CLAIMS, data=claims).notes)
    shifted = claims.assign(claims=claims.claims - 1)
    assert not any("loss=" in note for note in regbench.run(*CLAIMS, data=shifted).notes)


def test_nested_cox_scores_are_those_of_an_explicit_loop(lives):
    lambdas, y = [0.3, 0.1, 0.01], lives[["time", "died"]].to_numpy()
    weights = 1.0 + np.arange(len(y)) % 3

    def deviance(rows, scores):
        """Less that of a perfect fit, which ranks every row by its time."""
        saturated = sum(
            weights[tied].mean() * np.log(weights[tied].sum() * (1 - k / tied.sum()))
            for time in np.unique(y[rows, 0])
            for tied in [rows & (y[:, 0] == time) & (y[:, 1] == 1)]
            for k in range(tied.sum())
        )
        return 2 * (efron(scores[rows], y[rows], weights[rows])[0] - saturated)

    def added(left_out, fold, lam):
        train = ~lives.fold.isin([fold, *left_out]).to_numpy()
        model = PenalizedCox("lasso", lam=lam).fit(lives[COLUMNS][train], y[train], weights[train])
        scores = np.log(model.predict(lives[COLUMNS]))
        return deviance(train | (lives.fold == fold).to_numpy(), scores) - deviance(train, scores)

    total = 0
    for fold in range(4):
        inner = [sum(added([fold], k, lam) for k in {*range(4)} - {fold}) for lam in lambdas]
        total += added([], fold, lambdas[np.argmin(inner)])
    words = *TIMES, "penalty=lasso", f"lambda={lambdas}", "dataset.weight=w"
    result = regbench.run(*words, data=lives.assign(w=weights))
    assert_allclose(result.metrics["cv_deviance"], total / weights.sum(), rtol=1e-6)
    assert result.metrics["baseline_c_index"] == 0.5 < 0.65 < result.metrics["cv_c_index"]


@pytest.mark.parametrize("seed", range(20))
def test_the_c_index_counts_every_comparable_pair(seed):
    rng = np.random.default_rng(seed)
    times, scores = rng.integers(0, 2 + 3 * seed, (2, 50)) * 1.0
    seen, weights = rng.random(50) < 0.6, rng.uniform(0.1, 2, 50)
    is_later = (times > times[:, None]) | ((times == times[:, None]) & ~seen)
    pairs = np.outer(weights * seen, weights) * is_later
    expected = (pairs * (1 + np.sign(scores[:, None] - scores)) / 2).sum() / pairs.sum()
    found = Cox().fold_metrics(signed_times(times, seen), scores[None], weights)
    assert found["c_index"] == pytest.approx(expected)


def test_survival_comes_from_the_store_without_any_rows_time(lives, cli, store):
    lives["time"] += np.random.default_rng(0).random(len(lives))
    (run,) = cli(*as_file(lives), *TIMES, "penalty=ridge", "lambda=0.01", "output=json").runs
    exact = PenalizedCox("ridge", lam=0.01).fit(lives[COLUMNS], lives[["time", "died"]])
    done = cli("predict", "table.csv", "times=3,10")
    table = pd.read_csv(io.StringIO(done.out))
    assert_allclose(table.prediction, exact.predict(lives[COLUMNS]))
    assert_allclose(np.log(table.prediction).mean(), 0, atol=1e-12)
    survival = table[["survival_3", "survival_10"]]
    assert_allclose(survival, exact.predict_survival(lives[COLUMNS], [3, 10]), atol=0.03)
    assert f"C-index {exact.score(lives[COLUMNS], lives[['time', 'died']]):.3f}" in done.err
    served = logged_model(store, run["run_id"]).predict(lives[COLUMNS], {"times": [3.0, 10.0]})
    assert_allclose(served, survival)
    assert "say nothing of survival at 9000" in cli("predict", "table.csv", "times=9000").err
    (stored,) = store.search(names.FITS)
    knots = Predictor.from_json(store.read_artifact(stored, "model.json")).model.hazard.times
    assert not np.isin(knots, lives.time).any()
    assert np.histogram(lives.time[lives.died == 1], knots)[0][:-1].min() >= 5
    assert "C-index" in served_page(store, stored, None)


@pytest.mark.parametrize("step", [0.01, 12])
def test_a_stored_hazard_keeps_only_the_times_that_many_share(step, lives):
    lives["time"] = step * np.ceil((lives.time.clip(upper=9) + np.arange(160) / 160) / step**0.25)
    result = regbench.run(*TIMES, "penalty=none", data=lives)
    shared = [time for time, count in lives.groupby("time").died.sum().items() if count >= 5]
    assert {*result.model.hazard.times} & {*lives.time} == {*shared} != set()
    exact = PenalizedCox("none").fit(lives[COLUMNS], lives[["time", "died"]])
    stored = result.predict(lives, times=shared).drop(columns="prediction")
    assert_allclose(stored, exact.predict_survival(lives[COLUMNS], shared))


def test_counted_times_keep_efrons_ties(workdir):
    table = pd.DataFrame({"x": [0, 1] * 3, "time": [1, 1, 2, 2, 3, 3], "died": [1] * 4 + [0] * 2})
    counts, words = np.array([10, 30, 15, 20, 25, 5]), (*TIMES[:2], "penalty=none", "cv.folds=2")
    cases = table.loc[table.index.repeat(counts * 1000)]
    exact = PenalizedCox("none").fit(cases[["x"]], cases[["time", "died"]])
    counted = regbench.run(*words, "dataset.count=n", data=table.assign(n=counts * 1000))
    assert_allclose(counted.model.coef[0], exact.coef_)
    with pytest.raises(InputError, match="common factor"):
        regbench.run(*words, "dataset.count=n", data=table.assign(n=counts * 10**6))


def test_a_wild_cell_leaves_the_scores_finite(claims):
    claims.loc[7, "a"] = 9999
    result = regbench.run(*CLAIMS, "loss=poisson", "lambda=0.01", data=claims)
    assert 1e50 < result.metrics["cv_deviance"] < np.inf
    assert "Of 120 rows, lines 8, 74 make 99%" in " ".join(result.cautions)


def test_a_model_of_format_3_still_opens():
    """The file stands for users' stores, so it is never regenerated."""
    stored = Predictor.from_json(
        (Path(__file__).parent / "tracking/format3/model.json").read_text()
    )
    risks = stored.loss.predictions(stored.scores(np.array([[1.0, 0, -1]]), offsets=np.ones(1)))
    assert_allclose(np.log(risks), stored.model.intercept + stored.model.coef @ [1, 0, -1] + 1)
    assert 0 < stored.survival(risks, [4]).item() < stored.survival(risks, [2]).item() < 1


def test_survival_is_drawn_by_thirds_of_the_held_out_risk(lives):
    result = regbench.run(*TIMES, "lambda=0.1", data=lives)
    rows = lives[result.predictions.prediction >= result.predictions.prediction.quantile(2 / 3)]
    hazard = result.diagnostics.hazards["highest"]
    steps = [  # Nelson–Aalen, with tied events one after another
        1 / ((rows.time >= time).sum() - k)
        for time in np.unique(rows.time[rows.time <= hazard.times[2]])
        for k in range(rows.died[rows.time == time].sum())
    ]
    assert hazard.values[2] == pytest.approx(sum(steps))


def test_folds_are_balanced_in_events(lives):
    table = regbench.run(*TIMES[:2], "cv.folds=7", "lambda=0.1", data=lives).predictions
    assert np.ptp(table.groupby("fold").event.sum()) <= 1
    assert_allclose(table[["target", "event"]], lives[["time", "died"]])


@pytest.mark.parametrize(
    ("spelling", "words"),
    [({1: "Yes", 0: "no"}, ()), ({1: True, 0: False}, ()), ({1: 2, 0: 1}, ("dataset.positive=2",))],
)
def test_an_event_may_be_spelt_in_other_ways(spelling, words, lives, cli):
    job = *TIMES, "penalty=none", "output=json"
    (plain,), other = cli(*as_file(lives), *job).runs, lives.assign(died=lives.died.map(spelling))
    assert cli(*as_file(other), *job, *words).runs[0]["coefficients"] == plain["coefficients"]


@pytest.mark.parametrize(
    ("changes", "words", "message"),
    [
        ({"claims": -1}, "loss=poisson", "0 or more, and 'claims' is -1 on line 7"),
        ({"claims": 0}, "loss=gamma", "is 0 on line 2. .* use loss=tweedie"),
        ({"years": 0}, "loss=poisson", "'years', line 7: '0.0' is no exposure"),
        ({"years": np.nan}, "loss=poisson", "line 7: a blank cell is no exposure"),
        ({}, "loss=tweedie loss.power=2", "for 2 loss=gamma"),
        ({}, "features.log_target=true", "no exposure, offset or event"),
        ({}, "dataset.offset=a", "Give dataset.exposure or dataset.offset"),
        ({}, "loss=cox dataset.exposure=null", "Give dataset.event"),
        ({}, "dataset.count=a", "'a', line 2 .* no count of cases"),
        ({}, "penalty.lower={b:1} penalty.upper=0", "bounds of 'b' cross"),
        ({}, "loss=poisson penalty.lower={b:9}", "bound 9 on 'b' forces .* are logarithms"),
        ({}, "penalty.lower={z:1}", "No feature 'z' to give a bound"),
        ({}, "penalty=group-lasso penalty.lower=0", "takes no bounds"),
        ({}, "features=curves penalty.upper=0", "would not hold its curve"),
        ({}, "penalty=group-lasso penalty.groups=[[a,b],[b,c]]", "'b' is in 2 groups"),
        ({}, "penalty=scad penalty.gamma=2", "above 2"),
    ],
)
def test_bad_counts_are_explained(changes, words, message, claims, cli):
    claims.loc[0, "claims"] = 0
    for name, value in changes.items():
        claims.loc[5, name] = value
    with pytest.raises(InputError, match=message):
        regbench.run(*as_file(claims), *CLAIMS, *words.split())


@pytest.mark.parametrize(
    ("change", "words", "message"),
    [
        (lambda t: t.assign(died=t.died + 1), "", "'died', line .* dataset.positive=2"),
        (lambda t: t.assign(died=0), "", "No row has an event"),
        (lambda t: t.assign(time=t.time - 2), "", "'time', line .* negative time"),
        (lambda t: t.assign(died=t.died * (t.fold != 2)), "", "Fold 3 of 4 by 'fold' has no event"),
        (lambda t: t.assign(d=1 - t.died), "penalty=none", "has no event.* no optimum exists"),
        (lambda t: t, "loss=poisson", "would take censored times"),
        (lambda t: t, "model=forest", "cannot fit censored times"),
        (lambda t: t, "cv.metric=mse", "Use deviance, c-index"),
    ],
)
def test_bad_times_are_explained(change, words, message, lives):
    with pytest.raises(InputError, match=message):
        regbench.run(*as_file(change(lives)), *TIMES, *words.split())


def test_a_level_of_zeros_has_no_optimum_unless_something_holds_it(claims):
    X = claims[COLUMNS].assign(idle=(claims.claims == 0) & (claims.c > 0)).astype(float)
    for options in {"penalty": "none"}, {"penalty_factors": {"idle": 0}}:
        with pytest.raises(
            InputError, match=r"target is 0 in every row .* no optimum exists.* 'idle'"
        ):
            PenalizedRegressor(loss="poisson", **options).fit(X, claims.claims)
    with pytest.warns(UserWarning, match="MCP spares large coefficients, so no optimum exists"):
        PenalizedRegressor("mcp", loss="poisson", lam=0.01).fit(X, claims.claims)
    held = PenalizedRegressor("none", loss="poisson", lower=-3).fit(X, claims.claims)
    assert held.coef_[-1] == pytest.approx(-3)


def test_counted_rows_are_their_cases_written_out(workdir):
    words = "dataset.target=cured", "penalty=lasso"
    counted = regbench.run(*words, "dataset.count=n", data=DOSES)
    cases = regbench.run(*words, data=DOSES.loc[DOSES.index.repeat(DOSES.n), ["dose", "cured"]])
    assert counted.metrics["cv_auc"] == cases.metrics["cv_auc"] == pytest.approx(0.80, abs=0.005)
    assert_allclose(counted.model.coef, cases.model.coef)
    assert counted.model.coef.item() == pytest.approx(0.76, abs=0.01)


@pytest.mark.parametrize("words", ["cv.folds=5", "cv.folds=2 cv.repeats=2"])
def test_billions_of_cases_are_dealt_too(words, workdir):
    job = "dataset.target=cured", "dataset.count=n", "penalty=lasso", *words.split()
    result = regbench.run(*job, data=DOSES.assign(n=DOSES.n * 10**6))
    assert result.schema.n_samples == 3e9
    assert result.metrics["cv_log_loss"] == pytest.approx(result.metrics["train_log_loss"], 1e-4)
    assert result.model.coef.item() == pytest.approx(0.76, abs=0.01)


@pytest.mark.parametrize("loss", ["poisson", "gamma", "tweedie", "cox"])
def test_synthetic_data_suits_the_loss_and_has_its_truth(loss, workdir):
    words = "dataset=sparse", "dataset.n_samples=3000", "dataset.n_features=10", "penalty=mcp"
    result = regbench.run(*words, f"loss={loss}")
    assert result.metrics["relative_risk"] < 0.01
    assert result.metrics["support_recall"] == 1
    if loss != "cox":
        assert result.metrics["cv_r2"] == pytest.approx(3 / 4, abs=0.06)  # an SNR of 3
        assert_allclose(result.model.intercept, result.schema.truth.intercept, atol=0.05)
