"""New rows are read as the training rows were, or refused."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.datasets import dump_svmlight_file

from regbench.data.tables.options import ReadOptions
from regbench.errors import InputError
from regbench.prediction.new_rows import rows_from_file
from regbench.prediction.predictor import Predictor
from tests.reference import fit_file


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def trained(target="y", **options):
    """As it comes back from the store."""
    result = fit_file("train", target, **{"penalty": "ridge"} | options)
    return Predictor.from_json(Predictor.of(result).to_json())


def scored(predictor, **options):
    rows = rows_from_file(predictor, "new", ReadOptions(), **options)
    scores = predictor.model.scores(rows.X) + rows.level_effects
    return scores, " ".join(rows.notes)


@pytest.mark.parametrize("n_levels", [2, 5, 600])
@pytest.mark.parametrize("classes", [0, 3])
def test_a_new_level_scores_the_average_over_the_training_rows(n_levels, classes):
    rng = np.random.default_rng(0)
    level = np.append(np.arange(n_levels).repeat(2), rng.integers(2, size=50))
    y = np.sin(level) + rng.normal(size=len(level))
    table = pd.DataFrame({"t": [f"t{one}" for one in level], "x": rng.normal(size=len(y))})
    table.assign(y=np.digitize(y, [0, 1]) if classes else y).to_csv("train", index=False)
    predictor = trained(task="classification" if classes else "auto", penalty="lasso")
    pd.DataFrame({"t": [*table.t, "", "new"], "x": 0.5}).to_csv("new", index=False)
    scores, _ = scored(predictor)
    assert_allclose(scores[-2:], [scores[:-2].mean(axis=0)] * 2, atol=1e-9)


def test_a_level_whose_rows_had_no_weight_is_new():
    table = pd.DataFrame({"t": list("abcd") * 10, "y": np.arange(40) % 4 * 10 + np.arange(40) % 3})
    table.assign(w=(table.t != "d") * 1).to_csv("train", index=False)
    table[:4].to_csv("new", index=False)
    scores, notes = scored(trained(weight="w"))
    assert scores[3] == pytest.approx(scores[:3].mean())
    assert "never saw" in notes


def test_codes_and_missing_codes_are_read_as_in_training():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"g": ["AA", "Aa", "aa"] * 20, "zip": ["01", "02", "10", "10"] * 15})
    table = table.assign(x=np.append([-999] * 4, rng.normal(size=56)), y=rng.normal(size=60))
    table.to_csv("train", index=False)
    pd.DataFrame({"g": ["Aa"], "zip": [2], "x": [-999]}).to_csv("new", index=False)
    rows = rows_from_file(trained(), "new", ReadOptions())
    np.testing.assert_array_equal(rows.X, [[0, 1, 0, 0, 1, 0, np.nan]])


def test_a_model_of_a_file_with_no_header_takes_columns_by_position():
    table = np.random.default_rng(0).normal(size=(30, 4))
    np.savetxt("train", table, delimiter=",")
    predictor = trained("2", header=False, drop=("4",), penalty="none")
    expected = predictor.model.scores(table[:, [0, 2]])
    for columns in [0, 1, 2, 3], [0, 2, 3]:
        np.savetxt("new", table[:, columns], delimiter=",")
        assert_allclose(scored(predictor)[0], expected)
    np.savetxt("new", table[:, [0, 2]], delimiter=",")
    with pytest.raises(InputError, match="needs the training file's 4"):
        scored(predictor)


def counts(n, seed):
    """Word counts, in which some words are far commoner than others."""
    rates = np.random.default_rng(0).uniform(0.05, 1.5, 20)
    X = np.random.default_rng(seed).poisson(rates, size=(n, 20)) * 1.0
    return X, X @ np.cos(np.arange(20)) + np.arange(n) % 2


@pytest.mark.parametrize("is_stored_before", [False, True])
@pytest.mark.parametrize("new_base", [0, 1])
@pytest.mark.parametrize("training_base", [0, 1])
def test_svmlight_in_either_index_base(training_base, new_base, is_stored_before):
    dump_svmlight_file(*counts(80, 1), "train", zero_based=not training_base)
    X, y = counts(60, 2)
    dump_svmlight_file(X, y, "new", zero_based=not new_base)
    predictor = replace(trained(None), index_range=None) if is_stored_before else trained(None)
    assert_allclose(scored(predictor)[0], predictor.model.scores(X))


@pytest.mark.parametrize("training_base", [0, 1])
def test_svmlight_whose_first_and_last_index_do_not_show_its_base(training_base):
    dump_svmlight_file(*counts(80, 1), "train", zero_based=not training_base)
    predictor, (X, y) = trained(None), counts(60, 2)
    X[:, [0, -1]] = 0
    expected = predictor.model.scores(sparse.csr_array(X))
    dump_svmlight_file(X, y, "new", zero_based=not training_base)
    assert_allclose(scored(predictor)[0], expected)
    dump_svmlight_file(X, y, "new", zero_based=bool(training_base))
    with pytest.raises(InputError, match=r"dataset\.index_base"):
        scored(predictor)
    assert_allclose(scored(predictor, index_base=1 - training_base)[0], expected)
