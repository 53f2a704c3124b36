"""Each study's finding, from a small real sweep, against answers worked out here without it."""

import io
import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from matplotlib.image import imread
from scipy import stats

from regbench.data.polynomial import Polynomial
from regbench.data.zou_hastie import EXAMPLES
from regbench.report.text import number
from regbench.tracking.summary import read_summary

STUDIES = Path(__file__).parents[2] / "conf" / "study"


@pytest.fixture
def study(cli, store):
    """Gives the finding's text, and the runs as `output=json` prints them."""

    def run(name, *words):
        runs = cli(f"study={name}", "workers=1", "output=json", *words).runs
        finding = read_summary(store, "last").finding
        assert imread(io.BytesIO(finding.figure)).std() > 0.01
        return "\n".join(finding.sentences), runs

    return run


def by(runs, *keys):
    groups = defaultdict(list)
    for run in sorted(runs, key=lambda run: int(run["params"]["seed"])):
        groups[tuple(run["params"][key] for key in keys)].append(run)
    return groups


def metric(runs, name):
    return np.array([run["metrics"][name] for run in runs])


def coefficients(runs):
    return np.array([list(run["coefficients"].values()) for run in runs])


def test_bias_and_variance_are_those_of_ridge_in_closed_form(study):
    text, _ = study("bias-variance", "seed=range(8)", "lambda=[0.01,1,100]", "dataset.degree=5")
    population = Polynomial(n_samples=30, degree=5, noise_sd=0.3)
    x = np.linspace(-1, 1, 2001)

    def curve(seed, lam):
        data = population.load(seed)
        mean, sd = data.X.mean(axis=0), data.X.std(axis=0)
        Z = (data.X - mean) / sd
        coef = np.linalg.solve(Z.T @ Z + 30 * lam * np.eye(5), Z.T @ data.y)
        return (population.powers(x) - mean) / sd @ coef + data.y.mean()

    curves = np.array([curve(seed, 100) for seed in range(8)])
    variance = curves.var(axis=0, ddof=1).mean()
    excess = np.mean((curves - (3 * x**3 + x**2 - 2 * x)) ** 2)
    pattern = r"largest λ, 100: test MSE (\S+) ≈ bias² (\S+) \+ variance (\S+) \+ noise 0.09,"
    stated = [float(figure) for figure in re.search(pattern, text).groups()]
    assert stated == pytest.approx([excess + 0.09, excess - variance, variance], rel=0.06)
    assert "best λ, 0.01:" in text


def test_the_share_of_a_group_that_is_kept_together(study):
    small = ("dataset.n_features=20", "dataset.correlation=0,0.99", "seed=range(3)")
    text, runs = study("multicollinearity", "penalty=lasso,ridge", *small)
    groups = by(runs, "penalty", "dataset.correlation")
    lasso, ridge = (coefficients(groups[name, "0.99"])[:, :10] for name in ("lasso", "ridge"))
    near = [np.mean((coef >= 0.5) & (coef <= 1.5)) for coef in (lasso, ridge)]
    assert near[0] < near[1]
    assert f"at correlation 0.99: lasso {near[0]:.0%} and ridge {near[1]:.0%}." in text
    assert f"lasso 1 → {number(np.mean(lasso != 0), 2)}, ridge 1 → 1." in text


def test_the_sparsity_map_has_the_lasso_where_few_features_matter(study):
    grid = ("dataset.n_informative=2,36", "dataset.snr=8", "penalty=ridge,lasso", "seed=range(6)")
    text, runs = study("sparsity", *grid)
    groups = by(runs, "penalty", "dataset.n_informative")
    lasso, ridge = (metric(groups[name, "2"], "relative_risk") for name in ("lasso", "ridge"))
    assert stats.ttest_rel(lasso, ridge).pvalue < 0.05
    assert (
        "in 1 of 2 settings, clearly in 1 (95% of features useless, SNR 8)" in text.split("\n")[0]
    )
    assert f"At worst it has {number(ridge.mean() / lasso.mean(), 3)} times" in text.split("\n")[1]

    found, false = [], []
    for count in (2, 36):
        kept = coefficients(groups["lasso", str(count)]) != 0
        real = np.isin(np.arange(40), np.linspace(0, 39, count).round())
        found.append(kept[:, real].mean())
        false.append(kept[:, ~real].sum(axis=1).mean())
    assert f"lasso finds {np.mean(found):.0%} at SNR 8 ({np.mean(false):.1f} false)" in text


def test_a_solver_that_stops_early_is_marked_and_never_leads(study):
    small = ("dataset.n_samples=60", "dataset.n_features=10", "dataset.correlation=0,0.9")
    text, runs = study("solvers", *small, "solver=cd,gd", "solver.epochs=1", "seed=range(3)")
    for penalty in ("lasso", "ridge"):
        assert f"{penalty}: Lowest time in seconds, by correlation: cd at 0 to 0.9." in text
        assert f"{penalty}: Not converged (*), so unable to lead: gd at 0 and 0.9." in text
    groups = by(runs, "penalty", "solver", "dataset.correlation")
    gaps = [np.median(metric(groups["ridge", "gd", x], "duality_gap")) for x in ("0.0", "0.9")]
    assert f"gd {number(gaps[0], 2)}* → {number(gaps[1], 2)}*" in text


def test_zou_and_hasties_error_comes_from_their_covariance(study):
    text, runs = study("zou-hastie", "dataset.example=1,2", "penalty=ridge", "seed=range(5)")
    covariance = 0.5 ** np.abs(np.subtract.outer(range(8), range(8)))
    for example, true in {"1": [3, 1.5, 0, 0, 2, 0, 0, 0], "2": [0.85] * 8}.items():
        errors = coefficients(by(runs, "dataset.example")[example,]) - true
        stated = float(re.search(rf"Example {example}: ridge (\S+)", text)[1])
        assert stated == pytest.approx(np.median([e @ covariance @ e for e in errors]), abs=0.05)


def test_zou_and_hasties_groups_are_a_factor_plus_a_little_noise():
    rng = np.random.default_rng(0)
    signal = 3 * np.sum(
        rng.normal(size=(3, 1, 50_000)) + rng.normal(0, 0.1, (3, 5, 50_000)), (0, 1)
    )
    ours = replace(EXAMPLES[4], n_samples=50_000).load(0)
    assert ours.y.var() == pytest.approx(signal.var() + 15**2, rel=0.03)
    assert np.corrcoef(ours.X.T[[0, 4, 5, 20]])[0, 1:] == pytest.approx([1 / 1.01, 0, 0], abs=0.015)


def test_a_lead_is_clear_where_the_paired_test_says_so(study):
    small = ("dataset.n_samples=100", "dataset.n_features=20", "dataset.snr=0.05,6")
    text, runs = study("hastie-tibshirani", *small, "penalty=lasso,ridge", "seed=range(5)")
    groups, leads, clear = by(runs, "penalty", "dataset.snr"), [], []
    for snr in ("0.05", "6.0"):
        risks = {name: metric(groups[name, snr], "relative_risk") for name in ("lasso", "ridge")}
        leads.append(min(risks, key=lambda name: risks[name].mean()))
        clear.append(stats.ttest_rel(*risks.values()).pvalue < 0.05)
    assert (leads, clear) == (["ridge", "lasso"], [False, True])
    assert "by SNR: ridge at 0.05; lasso at 6. The lead is clear at 6." in text


def test_a_copied_study_is_a_users_own(cli, workdir):
    text = (STUDIES / "hastie-tibshirani.yaml").read_text(encoding="utf-8")
    text = re.sub("title: .*", "title: My <own>", text).replace("range(10)", "0,1")
    text = text.replace("logspace(0.05,6,10)", "1,2").replace(",relaxed-lasso,adaptive-lasso", "")
    (workdir / "mine" / "study").mkdir(parents=True)
    (workdir / "mine" / "study" / "mine.yaml").write_text(text, encoding="utf-8")
    finished = cli("--config-dir", "mine", "study=mine", "workers=1")
    assert "My <own>" in finished.out
    assert Path(re.search("Figure: (.*)", finished.out)[1]).is_file()
    assert "My <own>" in cli("compare", "sweep=last").out
    assert "<h1>My &lt;own&gt;" in (workdir / "regbench-report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["study=solvers", "study.x=dataset.corelation"], "Did you mean 'dataset.correlation'"),
        (["study=sparsity", "study.metric=risk"], "have no 'risk'"),
        (["study=bias-variance", "lambda=auto", "seed=0,1"], "same λ"),
    ],
)
def test_a_study_that_cannot_conclude_says_why(cli, words, cause):
    name, *wrong = words
    finished = cli(name, "workers=1", "seed=0", "penalty=ridge", "solver=auto", *wrong)
    assert finished.status == 2
    assert cause in finished.err
