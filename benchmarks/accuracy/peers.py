"""CatBoost and EBM. This imports nothing of regbench's, so that an older Python can run it."""

import sys

from benchmarks.accuracy.measure import fitted, measure
from benchmarks.accuracy.tables import SETS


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
    predict = fitted((CatBoostRegressor, CatBoostClassifier), X, y, has_classes, **options)
    return lambda rows: predict(_with_plain_text(rows)[0])


def ebm(X, y, has_classes):
    """With 4 bags in place of 14, which makes it quicker."""
    from interpret.glassbox import ExplainableBoostingClassifier, ExplainableBoostingRegressor

    kinds = ExplainableBoostingRegressor, ExplainableBoostingClassifier
    predict = fitted(kinds, _with_plain_text(X)[0], y, has_classes, outer_bags=4, n_jobs=1)
    return lambda rows: predict(_with_plain_text(rows)[0])


PEERS = {"catboost": ("catboost", catboost), "ebm": ("interpret", ebm)}  # with their packages

if __name__ == "__main__":
    name, tables, position, seed = sys.argv[1:]
    print(*measure(PEERS[name][1], *SETS[tables][int(position)].load(), int(seed)))
