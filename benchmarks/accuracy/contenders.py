"""Each is fitted to a frame, and gives a function from rows to numbers or probabilities."""

from functools import partial
from importlib.util import find_spec

import numpy as np

from regbench import PenalizedClassifier, PenalizedRegressor
from regbench.data.columns import matching
from regbench.data.columns.encode import feature_matrix
from regbench.data.tables.frames import frame_table
from regbench.data.tables.options import ReadOptions
from regbench.estimators.frames import encode_frame
from regbench.features.rows import TrainingRows, as_taken_by
from regbench.losses.choice import chosen_loss
from regbench.models.scikit import Boosting


def _fitted(kinds, X, y, has_classes, **options):
    model = kinds[has_classes](**options).fit(X, y)
    return model.predict_proba if has_classes else model.predict


def lasso(features, X, y, has_classes):
    kinds = PenalizedRegressor, PenalizedClassifier
    return _fitted(kinds, X, y, has_classes, penalty="lasso", features=features)


def boosting(X, y, has_classes):
    """scikit-learn's, as `model=boosting` runs it."""
    (encoding, matrix), model = encode_frame(X), Boosting()
    loss = chosen_loss(None, [str(label) for label in np.unique(y)] if has_classes else None)
    dense = as_taken_by(model, matrix)
    predict = model.fit(TrainingRows(dense, y, np.ones(len(y)), encoding.feature_names, loss))

    def predict_frame(rows):
        matching.parse_like(encoding, table := frame_table(rows), ReadOptions())
        columns = matching.input_columns(encoding, table)
        return predict(as_taken_by(model, feature_matrix(encoding, columns)))

    return predict_frame


def _with_plain_text(X):
    """The peers take text only as objects, and with no gaps."""
    text = [name for name, dtype in X.dtypes.items() if dtype.kind not in "biuf"]
    return X.assign(
        **{name: X[name].astype(object).fillna("").astype(object) for name in text}
    ), text


def catboost(X, y, has_classes):
    from catboost import CatBoostClassifier, CatBoostRegressor

    X, text = _with_plain_text(X)
    options = {"cat_features": text, "thread_count": 1, "verbose": 0, "allow_writing_files": False}
    predict = _fitted((CatBoostRegressor, CatBoostClassifier), X, y, has_classes, **options)
    return lambda rows: predict(_with_plain_text(rows)[0])


def ebm(X, y, has_classes):
    """With 4 bags in place of 14, which makes it quicker."""
    from interpret.glassbox import ExplainableBoostingClassifier, ExplainableBoostingRegressor

    kinds = ExplainableBoostingRegressor, ExplainableBoostingClassifier
    predict = _fitted(kinds, _with_plain_text(X)[0], y, has_classes, outer_bags=4, n_jobs=1)
    return lambda rows: predict(_with_plain_text(rows)[0])


CONTENDERS = {
    **{features: partial(lasso, features) for features in ("linear", "curves", "interactions")},
    "boosting": boosting,
    **({"catboost": catboost} if find_spec("catboost") else {}),
    **({"ebm": ebm} if find_spec("interpret") else {}),
}
