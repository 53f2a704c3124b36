import pickle
import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import linear_model
from sklearn.model_selection import GroupKFold, KFold, ShuffleSplit, TimeSeriesSplit
from sklearn.utils.estimator_checks import parametrize_with_checks

from regbench import PenalizedClassifier, PenalizedRegressor
from regbench.job import PenaltySpec
from tests.reference import dataset, draw, line, run


@parametrize_with_checks([PenalizedRegressor(), PenalizedClassifier()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "cv", [KFold(4), ShuffleSplit(3, test_size=20, random_state=0), TimeSeriesSplit(3)], ids=str
)
def test_tunes_and_refits_as_elastic_net_cv_does(cv):
    X, y = draw(80, 10)
    peer = linear_model.ElasticNetCV(l1_ratio=[0.2, 0.9], cv=cv, tol=1e-12, max_iter=100_000)
    model = PenalizedRegressor(l1_ratio=[0.2, 0.9], cv=cv, standardize=False).fit(X, y)
    peer.fit(X, y)
    row = [0.2, 0.9].index(peer.l1_ratio_)
    assert model.l1_ratio_ == peer.l1_ratio_
    assert_allclose(model.lambdas_, peer.alphas_[row])
    assert_allclose(model.cv_loss_path_, peer.mse_path_[row].mean(axis=1), rtol=1e-5)
    assert_allclose(model.predict(X), peer.predict(X), atol=1e-7)


def test_groups_reach_the_splitter():
    (X, y), groups = draw(60, 4), np.arange(60) // 10
    given = PenalizedRegressor("lasso", cv=GroupKFold(6)).fit(X, y, groups=groups)
    own = PenalizedRegressor("lasso", cv=6).fit(X, y, groups=groups)
    assert_allclose(given.cv_loss_path_, own.cv_loss_path_)


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_gives_the_command_lines_model(classes):
    X, y = draw(70, 5, classes)
    model = (PenalizedClassifier if classes else PenalizedRegressor)().fit(X, y)
    result = run(dataset(X, y, classes=classes), "elastic-net")
    assert_allclose(np.append(model.intercept_, model.coef_), line(result), atol=1e-12)
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict(X), model.predict(X))


def test_factors_by_column_name():
    X, y = draw(50, 3)
    frame = pd.DataFrame(X, columns=["age", "dose", "height"])
    model = PenalizedRegressor("lasso", lam=100, penalty_factors={"dose": 0}).fit(frame, y)
    assert_allclose(model.coef_, [0, np.polyfit(X[:, 1], y, 1)[0], 0])
    shuffled = pd.Series({"DOSE": 0, "height": 1, "age": 1})
    assert_allclose(
        model.coef_.copy(), model.set_params(penalty_factors=shuffled).fit(frame, y).coef_
    )
    with pytest.raises(ValueError, match="Did you mean 'dose'"):
        PenalizedRegressor(penalty_factors={"doze": 0}).fit(frame, y)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"penalty": "laso"}, "Did you mean 'lasso'"),
        ({"solver": "sdv"}, "Unknown solver"),
        ({"lam": -1}, "0 or more"),
        ({"lam": np.nan}, "finite"),
        ({"lam": []}, "empty"),
        ({"lam": "best"}, "'auto'"),
        ({"l1_ratio": 1.5}, "from 0"),
        ({"rule": "max"}, "Unknown cv.rule"),
        ({"cv": 1}, "2 or more"),
        ({"cv": 0}, "2 or more"),
        ({"cv": 100}, "more folds"),
        ({"standardize": "false"}, "True or False"),
        ({"tol": 0}, "between 0 and 1"),
        ({"penalty_factors": [1, 2]}, "one value a feature"),
        ({"solver": "gd", "lr": -1}, "above 0"),
    ],
)
def test_bad_parameters_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        PenalizedRegressor(**options).fit(*draw())


@pytest.mark.parametrize("order", ["C", "F"])
def test_the_callers_arrays_are_left_alone(order):
    X, y = draw()
    arrays = [np.array(X, order=order), y, np.arange(60.0)]
    copies = [array.copy() for array in arrays]
    PenalizedRegressor().fit(*arrays)
    for array, copy in zip(arrays, copies, strict=True):
        assert_array_equal(array, copy)


class TestConversions:
    """The table in docs/objective.md."""

    (X, y), n, lam = draw(), 60, 0.1

    def ours(self, a, kind=PenalizedRegressor, y=y):
        return kind(lam=self.lam, l1_ratio=a, standardize=False).fit(self.X, y).coef_

    @pytest.mark.parametrize("a", [1, 0.4])
    def test_elastic_net_alpha(self, a):
        peer = linear_model.ElasticNet(self.lam, l1_ratio=a, tol=1e-13)
        assert_allclose(self.ours(a), peer.fit(self.X, self.y).coef_, atol=1e-9)

    def test_ridge_alpha(self):
        peer = linear_model.Ridge(self.n * self.lam)
        assert_allclose(self.ours(0), peer.fit(self.X, self.y).coef_)

    @pytest.mark.parametrize("classes", [2, 3])
    def test_logistic_alpha(self, classes):
        y = draw(classes=classes)[1]
        peer = linear_model.LogisticRegression(
            alpha=self.n * self.lam, l1_ratio=0.3, solver="saga", tol=1e-11, max_iter=100_000
        )
        assert_allclose(
            self.ours(0.3, PenalizedClassifier, y), peer.fit(self.X, y).coef_, atol=1e-7
        )

    def test_closed_form_alpha(self):
        X, spare_intercept = np.column_stack([np.ones(self.n), self.X]), np.diag([0] + [1] * 6)
        solution = np.linalg.solve(X.T @ X + self.n * self.lam * spare_intercept, X.T @ self.y)
        assert_allclose(self.ours(0), solution[1:])

    def mse_gradient(self, coef):
        X = self.X - self.X.mean(axis=0)
        return 2 * X.T @ (X @ coef - self.y) / self.n

    def test_mse_plus_half_alpha(self):
        coef = self.ours(0)
        assert_allclose(self.mse_gradient(coef) + 2 * self.lam * coef, 0, atol=1e-10)

    def test_textbook_rates(self):
        lambda1, lambda2 = 2 * self.lam * 0.4, self.lam * (1 - 0.4)
        penalty = PenaltySpec(lambda1=lambda1, lambda2=lambda2)
        coef = run(dataset(self.X, self.y), penalty, standardize=False).model.coef[0]
        assert_allclose(coef, self.ours(0.4))
        slope = self.mse_gradient(coef) + 2 * lambda2 * coef
        assert_allclose(slope[coef != 0], -lambda1 * np.sign(coef[coef != 0]))
        assert (np.abs(slope[coef == 0]) <= lambda1).all()


@pytest.mark.parametrize("kind", [PenalizedRegressor, PenalizedClassifier])
def test_help_names_every_parameter_and_attribute(kind):
    model = kind().fit(*draw(classes=2))
    headings = " ".join(re.findall(r"^(\S.*) : ", kind.__doc__, re.M))
    assert {name for name in vars(model) if name[0] != "_"} <= set(re.findall(r"\w+", headings))
