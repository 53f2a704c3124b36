"""The certificate never flatters a fit, and the compiled losses agree with SciPy's."""

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse, special

from regbench.losses.choice import chosen_loss
from regbench.objective.certificate import certify
from regbench.objective.dual_refinement import refined_gap
from regbench.objective.path import Path
from regbench.penalties.elastic_net import ElasticNet
from regbench.training.checks import make_sample
from regbench.training.training_set import TrainingSet
from tests.reference import draw, mean_loss, objective, optimum


def centred_problem(n, p, classes, seed=0, layout=np.asarray, pooled=False, weights=None):
    (X, y), loss = draw(n, p, classes, seed, density=0.7), chosen_loss(None, "abcd"[:classes])
    sample = make_sample(layout(X), y, weights, loss, (), standardize=False)
    sample = sample.pooled_by(np.arange(n) % 3) if pooled else sample
    return (
        X - np.average(X, axis=0, weights=weights),
        y - np.average(y, weights=weights) * (not classes),
        TrainingSet.of(sample, sample.rows).problem,
    )


@settings(max_examples=90, derandomize=True, deadline=None, database=None, phases=[Phase.generate])
@given(
    classes=st.sampled_from([0, 2, 3]),
    a=st.sampled_from([0, 0.5, 1]),
    lam=st.sampled_from([0.3, 0.01]),
    p=st.sampled_from([4, 30]),
    pooled=st.booleans(),
    weighted=st.booleans(),
    has_factors=st.booleans(),
    seed=st.integers(0, 100),
)
def test_gap_bounds_the_excess_objective(classes, a, lam, p, pooled, weighted, has_factors, seed):
    rng = np.random.default_rng(seed)
    weights = 10 ** rng.uniform(-1, 1, 25) if weighted else None
    factors = 10 ** rng.uniform(-1, 1, p) if has_factors else np.ones(p)
    terms = lam, a, classes, weights, factors
    X, y, problem = centred_problem(25, p, classes, seed, pooled=pooled, weights=weights)
    coef, intercept = optimum(X, y, *terms)
    best = objective(X, y, coef, intercept, *terms)
    for size in 10.0 ** np.arange(-5, 1):
        # Errors in the zeros as well, in the others alone, and in the intercept alone.
        for where in 1, coef != 0, 0:
            near = coef + size * where * rng.normal(size=coef.shape)
            # The intercept is measured by its gradient, which bounds its cost only nearby.
            moved = intercept + size * rng.normal(size=len(intercept)) / 10
            path, penalty = (
                Path.of(near[None], moved[None]),
                ElasticNet(a, 1 - a, factors=factors),
            )
            gap = certify(problem, penalty, np.array([lam]), path).gaps[0]
            excess = objective(X, y, near, moved, *terms) - best
            assert excess / problem.null_loss <= gap * (1 + 1e-6) + 1e-12
            refined = refined_gap(problem, penalty, lam, path)
            assert excess / problem.null_loss <= refined * (1 + 1e-6) + 1e-12


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_the_refined_gap_is_second_order_in_the_error(classes):
    X, y, problem = centred_problem(60, 4, classes)
    coef, intercept = optimum(X, y, 0.01, 1, classes)
    near, penalty = coef * (1 + 1e-4), ElasticNet(1.0, 0.0, factors=np.ones(4))
    path = Path.of(near[None], intercept[None])
    excess = np.subtract(
        *(objective(X, y, one, intercept, 0.01, 1, classes) for one in (near, coef))
    )
    refined = refined_gap(problem, penalty, 0.01, path)
    assert excess / problem.null_loss <= refined <= 3 * excess / problem.null_loss
    assert refined < certify(problem, penalty, np.array([0.01]), path).gaps[0] / 100


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("classes", [0, 2, 4])
@pytest.mark.parametrize("n", [5, 16, 27])
def test_losses_and_gradients_from_tiny_to_huge_scores(n, classes, layout):
    X, y, problem = centred_problem(n, 3, classes, layout=layout)
    rng, outputs, sizes = (
        np.random.default_rng(0),
        problem.loss.outputs,
        np.geomspace(1e-9, 1e4, 11),
    )
    coefs = rng.normal(size=(11, outputs, 3)) * sizes[:, None, None]
    intercepts = rng.normal(size=(11, outputs))
    at = problem.evaluate(Path.of(coefs, intercepts))
    link = {0: lambda s: s, 2: special.expit, 4: lambda s: special.softmax(s, axis=1)}[classes]
    for fit in range(11):
        scores = X @ coefs[fit].T + intercepts[fit]
        residuals = link(scores) - (np.eye(4)[y.astype(int)] if classes == 4 else y[:, None])
        assert_allclose(at.losses[fit], mean_loss(scores, y, classes), rtol=1e-12, atol=1e-15)
        assert_allclose(at.gradients[fit], residuals.T @ X / n, rtol=1e-10, atol=1e-13)


@pytest.mark.parametrize("bad", [np.nan, np.inf])
@pytest.mark.parametrize("classes", [0, 2])
def test_a_fit_that_is_not_finite_is_never_certified(classes, bad):
    problem = centred_problem(20, 3, classes)[2]
    path, penalty = Path.of(np.array([[[bad, 0, 1]]])), ElasticNet(1.0, 0.0, factors=np.ones(3))
    assert certify(problem, penalty, np.ones(1), path).gaps[0] == np.inf


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_the_elastic_nets_own_formulas_agree_with_its_compiled_certificate(classes):
    problem, rng = centred_problem(30, 5, classes)[2], np.random.default_rng(0)
    penalty, lambdas = ElasticNet(0.3, 0.7, factors=rng.uniform(0, 2, 5)), np.array([1, 0.1, 0])
    coefs = rng.normal(size=(3, problem.loss.outputs, 5)) * (rng.random(5) < 0.6)
    at, lam = problem.evaluate(path := Path.of(coefs)), lambdas.reshape(-1, 1, 1)
    found = certify(problem, penalty, lambdas, path)
    violations = penalty.kkt_violations(coefs, at.gradients, lam) / problem.column_sds
    worst = np.maximum(violations.max(axis=(1, 2)), np.abs(at.intercept_gradients).max(axis=1))
    assert_allclose(found.objectives, at.losses + penalty.value(coefs, lam).sum(axis=(1, 2)))
    assert_allclose(found.residuals, worst / problem.gradient_scale)
    nearest = penalty.prox(coefs, lam, step := np.full_like(lam, 0.8))
    assert_allclose(penalty.kkt_violations(nearest, (nearest - coefs) / step, lam), 0, atol=1e-12)
