from dataclasses import replace

import numpy as np
import pytest

from regbench.data.synthetic import Synthetic
from regbench.job import Job, PenaltySpec
from regbench.report.studies.decomposition import decompose
from regbench.report.studies.evidence import dense_coefs
from regbench.runner import run_job

ROWS, FEATURES, DRAWS = 40, 5, 200
POPULATION = Synthetic(
    n_samples=ROWS, n_features=FEATURES, n_informative=3, snr=2, correlation=0.6, structure="ar1"
)


@pytest.fixture(scope="module")
def parts():
    """At a λ that leaves only the intercept, two that shrink, and none."""
    job = Job(POPULATION, PenaltySpec("lasso", (100.0, 0.5, 0.05, 0.0)))
    paths = [run_job(job, POPULATION.load(seed)).path for seed in range(DRAWS)]
    return decompose(
        np.array([dense_coefs(path, FEATURES) for path in paths]),
        np.array([path.intercepts[:, 0] for path in paths]),
        replace(POPULATION, n_samples=40_000).load(DRAWS),
    )


def test_the_parts_add_up_to_the_measured_error(parts):
    # The noise of 40,000 rows has a relative standard error of 0.7%.
    total = parts.squared_bias + parts.variance + parts.noise
    assert total == pytest.approx(parts.test_error, rel=0.02)


def test_least_squares_is_unbiased_with_its_known_variance(parts):
    variance = parts.noise * ((1 + 1 / ROWS) * (ROWS - 2) / (ROWS - FEATURES - 2) - 1)
    assert parts.variance[-1] == pytest.approx(variance, rel=0.1)
    assert abs(parts.squared_bias[-1]) < variance / 50


def test_an_intercept_alone_misses_the_whole_signal(parts):
    signal = POPULATION.snr * parts.noise
    assert parts.squared_bias[0] == pytest.approx(signal, rel=0.02)
    assert parts.variance[0] == pytest.approx((signal + parts.noise) / ROWS, rel=0.25)
