"""The models that regbench has built in."""

from functools import partial

import numpy as np

from benchmarks.accuracy.measure import fitted
from regbench import PenalizedClassifier, PenalizedRegressor
from regbench.data.columns import matching
from regbench.data.columns.encode import feature_matrix
from regbench.data.tables.frames import frame_table
from regbench.data.tables.options import ReadOptions
from regbench.estimators.frames import encode_frame
from regbench.features.rows import TrainingRows, as_taken_by
from regbench.losses.choice import chosen_loss
from regbench.models.scikit import Boosting


def lasso(features, X, y, has_classes):
    kinds = PenalizedRegressor, PenalizedClassifier
    return fitted(kinds, X, y, has_classes, penalty="lasso", features=features)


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


CONTENDERS = {
    **{features: partial(lasso, features) for features in ("linear", "curves", "interactions")},
    "boosting": boosting,
}
