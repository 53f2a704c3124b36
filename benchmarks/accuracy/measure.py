"""Held-out loss and time. A contender is fitted to a frame, and gives a function from rows to
numbers or probabilities."""

import time

import numpy as np
from sklearn.metrics import log_loss, mean_squared_error
from threadpoolctl import threadpool_limits

FOLDS = 3


def fitted(kinds, X, y, has_classes, **options):
    model = kinds[has_classes](**options).fit(X, y)
    return model.predict_proba if has_classes else model.predict


@threadpool_limits.wrap(limits=1)
def measure(contender, X, target, seed):
    """The loss over all held-out rows, and the mean time of a fit."""
    has_classes = target.dtype.kind not in "iuf" or target.nunique() == 2
    y = (target.factorize(sort=True)[0] if has_classes else target.to_numpy()).astype(float)
    folds, total, seconds = np.random.default_rng(seed).permutation(len(y)) % FOLDS, 0.0, 0.0
    for fold in range(FOLDS):
        is_test, started = folds == fold, time.process_time()
        predict = contender(X[~is_test], y[~is_test], has_classes)
        seconds += time.process_time() - started
        score = log_loss if has_classes else mean_squared_error
        total += score(y[is_test], predict(X[is_test])) * is_test.mean()
    return total, seconds / FOLDS
