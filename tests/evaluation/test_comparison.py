import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from regbench.evaluation.comparison import LEVEL, PairedLosses, differences_from, holm
from regbench.result import FoldScore

ROWS, FOLDS = 100, 5


def as_folds(losses, weights=None):
    weights = weights or [20] * len(losses)
    return [
        FoldScore(place // FOLDS, place % FOLDS, 80, 20, weight, loss, 0, 0)
        for place, (loss, weight) in enumerate(zip(losses, weights, strict=True))
    ]


def test_draws_get_the_paired_t_test():
    first, second = np.random.default_rng(0).normal([[5], [5.5]], 1, (2, 12))
    difference = differences_from(0, PairedLosses.of_draws([first, second]))[1]
    expected = stats.ttest_rel(second, first)
    assert difference.p_value == pytest.approx(expected.pvalue)
    assert (difference.low, difference.high) == pytest.approx(expected.confidence_interval())


def test_folds_get_the_corrected_variance():
    first, second = np.random.default_rng(0).normal([[5], [5.5]], 1, (2, 15))
    difference = differences_from(0, PairedLosses.of_folds([as_folds(first), as_folds(second)]))[1]
    error = np.sqrt((1 / 15 + 20 / 80) * np.var(second - first, ddof=1))
    assert (difference.low, difference.high) == pytest.approx(
        stats.t.interval(0.95, 14, np.mean(second - first), error)
    )


def test_the_difference_is_that_of_the_pooled_losses():
    paired = PairedLosses.of_folds([as_folds([1, 1], [1, 3]), as_folds([5, 2], [1, 3])])
    assert differences_from(0, paired)[1].mean == pytest.approx((4 * 1 + 1 * 3) / 4)


def test_holm_on_a_worked_example():
    corrected, levels = holm(np.array([0.04, 0.001, 0.03, 0.01]))
    assert corrected == pytest.approx([0.06, 0.004, 0.06, 0.03])
    assert levels == pytest.approx([0.025, 0.0125, 0.025, 0.05 / 3])


def test_the_correction_covers_pairs_without_the_reference():
    losses = np.random.default_rng(1).normal([[5], [6], [5.1]], 0.5, (3, 10))
    raw = [stats.ttest_rel(losses[a], losses[b]).pvalue for a, b in [(0, 1), (0, 2), (1, 2)]]
    differences = differences_from(0, PairedLosses.of_draws(losses))
    assert [d.p_value for d in differences.values()] == pytest.approx(holm(np.array(raw))[0][:2])


@pytest.mark.parametrize("offset", [0, 1e-9, 1e-3])
def test_one_model_by_two_solvers_is_no_clear_difference(offset):
    losses = np.arange(1.0, 11.0)
    assert not differences_from(0, PairedLosses.of_draws([losses, losses + offset]))[1].clear


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.integers(0, 10**6), st.integers(2, 6), st.integers(2, 12), st.floats(1e-9, 1e9))
def test_intervals_agree_with_the_test_in_any_units(seed, methods, draws, unit):
    rng = np.random.default_rng(seed)
    losses = 10 + rng.normal(rng.normal(0, 1, (methods, 1)), 0.5, (methods, draws))
    scaled = differences_from(1, PairedLosses.of_draws(unit * losses))
    for row, difference in differences_from(1, PairedLosses.of_draws(losses)).items():
        assert (difference.p_value < LEVEL) == (not difference.low <= 0 <= difference.high)
        assert scaled[row].p_value == pytest.approx(difference.p_value)


# In the simulations each method regresses y on a feature of its own. Where the features matter
# equally, no method is better, and naming a winner or a loser is a false positive.


def draw(rng, slopes):
    X = rng.standard_normal((ROWS, len(slopes)))
    return X, X @ slopes + rng.standard_normal(ROWS)


def fold_losses(rng, X, y):
    folds = rng.permutation(ROWS).reshape(FOLDS, -1)
    xy, xx = (X * y[:, None])[folds].sum(axis=1), (X**2)[folds].sum(axis=1)
    slopes = (xy.sum(axis=0) - xy) / (xx.sum(axis=0) - xx)
    return ((y[folds][..., None] - X[folds] * slopes[:, None]) ** 2).mean(axis=1).T


def fresh_draws(rng, slopes):
    losses = [fold_losses(rng, *draw(rng, slopes)).mean(axis=1) for _ in range(10)]
    return PairedLosses.of_draws(np.transpose(losses))


def reshuffles(rng, slopes, repeats=10):
    table = draw(rng, slopes)
    losses = np.hstack([fold_losses(rng, *table) for _ in range(repeats)])
    return PairedLosses.of_folds([as_folds(method) for method in losses])


def one_seed(rng, slopes):
    return reshuffles(rng, slopes, repeats=1)


def reshuffles_taken_for_draws(rng, slopes):
    table = draw(rng, slopes)
    losses = [fold_losses(rng, *table).mean(axis=1) for _ in range(10)]
    return PairedLosses.of_draws(np.transpose(losses))


def share_called_clear(design, slopes, trials=600):
    rng, clear = np.random.default_rng(0), 0
    for _ in range(trials):
        paired = design(rng, np.array(slopes))
        best = int(np.argmin(paired.losses.mean(axis=1)))
        clear += any(difference.clear for difference in differences_from(best, paired).values())
    return clear / trials


@pytest.mark.parametrize("methods", [2, 4])
@pytest.mark.parametrize("design", [fresh_draws, reshuffles, one_seed])
def test_false_positives_stay_near_the_level(design, methods):
    two_standard_errors = 2 * np.sqrt(LEVEL * (1 - LEVEL) / 600)
    assert share_called_clear(design, [0.5] * methods) <= LEVEL + two_standard_errors


def test_a_plain_t_test_across_reshuffles_would_not():
    assert share_called_clear(reshuffles_taken_for_draws, [0.5, 0.5], trials=100) > 0.7


@pytest.mark.parametrize("design", [fresh_draws, reshuffles])
def test_a_real_difference_is_found(design):
    assert share_called_clear(design, [1.0, 0.2], trials=100) > 0.9
