"""A dataset class as docs/architecture.md shows it. The harness works out what is the same data."""

import shutil
import sys
from importlib import invalidate_caches
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import regbench

MODULE = """
from dataclasses import dataclass

import numpy as np

from regbench.data.dataset import Dataset, Schema


@dataclass(frozen=True)
class Own:
    is_fixed = {is_fixed}

    def load(self, seed, fold_column=None):
        table = np.loadtxt("t.csv", delimiter=",", skiprows=1)
        y = table[:, -1] + {noise} * np.random.default_rng(seed).normal(size=len(table))
        return Dataset(Schema(len(y), ("a", "b", "c")), table[:, :-1], y)
"""
SWEEP = ("-m", "workers=1", "penalty=ridge,lasso", "seed=range(3)")
OWN = ("--config-dir", "conf", "dataset=own")
FILE = ("dataset=file", "dataset.target=y")


def write_table(seed):
    table = np.random.default_rng(seed).normal(size=(40, 4))
    table[:, -1] += table[:, 0]
    pd.DataFrame(table, columns=list("abcy")).to_csv("t.csv", index=False)


@pytest.fixture
def write_class(workdir, monkeypatch):
    monkeypatch.syspath_prepend(workdir)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    Path("conf/dataset").mkdir(parents=True)
    Path("conf/dataset/own.yaml").write_text("name: own\n_target_: own_data.Own\n")
    write_table(0)

    def write(is_fixed, noise=0, comment=""):
        Path("own_data.py").write_text(MODULE.format(is_fixed=is_fixed, noise=noise) + comment)
        sys.modules.pop("own_data", None)
        invalidate_caches()

    yield write
    sys.modules.pop("own_data", None)


def boards():
    return regbench.compare().groupby("dataset").seeds.max().tolist()


def test_fixed_data_gets_the_verdict_of_the_same_rows_in_a_file(cli, write_class):
    write_class(is_fixed=True)
    assert "one table" in cli(*SWEEP, *OWN).out
    own = regbench.compare("sweep=last")
    cli(*SWEEP, *FILE, "dataset.path=t.csv")
    columns = ["cv_mse", "cv_mse_se", "p_value"]
    pd.testing.assert_frame_equal(own[columns], regbench.compare("sweep=last")[columns])


@pytest.mark.parametrize("is_fixed", [True, False])
def test_changed_data_is_run_again_and_ranked_apart(cli, write_class, is_fixed):
    write_class(is_fixed, noise=int(not is_fixed))
    cli(*SWEEP, *OWN)
    assert "Skipping 6 of 6" in cli(*SWEEP, *OWN).err
    write_table(1)
    assert "Skipping" not in cli(*SWEEP, *OWN).err
    assert boards() == [3, 3]


@pytest.mark.parametrize("seeds", ["range(2)", "range(5,7)"])
def test_a_changed_generator_gets_a_leaderboard_of_its_own(cli, write_class, seeds):
    write_class(is_fixed=False, noise=1)
    cli(*SWEEP, *OWN)
    write_class(is_fixed=False, noise=2.5)
    cli(*SWEEP, *OWN, "penalty=none", f"seed={seeds}")
    assert sorted(boards()) == [2, 3]


def test_an_edit_that_leaves_the_draws_alone_keeps_one_leaderboard(cli, write_class):
    write_class(is_fixed=False, noise=1)
    cli(*SWEEP, *OWN)
    write_class(is_fixed=False, noise=1, comment="# tidied")
    cli(*SWEEP, *OWN, "penalty=none")
    assert boards() == [3]


def test_a_paths_spelling_does_not_matter(cli, workdir):
    write_table(0)
    cli(*SWEEP, *FILE, "dataset.path=t.csv")
    for path in "./t.csv", workdir / "t.csv":
        assert "Skipping 6 of 6" in cli(*SWEEP, *FILE, f"dataset.path={path}").err
    shutil.copy("t.csv", "copy.csv")
    cli(*SWEEP, *FILE, "dataset.path=copy.csv", "penalty=none")
    assert boards() == [3]
