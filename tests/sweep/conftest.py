import os
import time
from pathlib import Path

import pytest

OWN = Path(__file__).with_name("own")


@pytest.fixture
def unruly(monkeypatch):
    """The words of a quick sweep over the dataset in own/, which workers can import too."""
    monkeypatch.syspath_prepend(OWN)
    monkeypatch.setenv("PYTHONPATH", str(OWN), prepend=os.pathsep)
    return ("-m", "--config-dir", OWN, "dataset=unruly", "penalty=lasso", "lambda=0.1")


@pytest.fixture
def wait_until():
    def wait(condition, seconds=180):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, "It never happened."
            time.sleep(0.02)

    return wait


@pytest.fixture
def finished_seeds():
    """The seeds of the finished fits in a store, each checked to be whole."""

    def seeds(store):
        runs = list(store.search("tags.`regbench.kind` = 'fit'"))
        for run in runs:
            assert {"cv_mse", "path/cv_loss"} <= run.data.metrics.keys()
            for name in ("config.yaml", "coefficients.csv", "folds.csv", "path.npz", "model.json"):
                assert store.read_artifact(run, name)
        return sorted(int(run.data.params["seed"]) for run in runs)

    return seeds
