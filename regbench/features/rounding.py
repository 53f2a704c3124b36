"""Round numbers in place of the data's own, for ranges and knots that are stored and read."""

import numpy as np
from scipy import sparse

from regbench.arrays import Floats, Matrix

FEWEST_ROWS = 5  # behind any stored figure: the usual threshold for a published table's cells


def column_ranges(X: Matrix) -> tuple[Floats, Floats]:
    """Each column's least and greatest value. Gaps are ignored."""
    if sparse.issparse(X):
        columns = sparse.csc_array(X)
        return columns.nanmin(axis=0).toarray(), columns.nanmax(axis=0).toarray()
    values = np.asarray(X, float)
    return np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)


@np.errstate(all="ignore")
def rounded_outwards(low: Floats, high: Floats) -> Floats:
    """To the second digit of their distance, so as to keep no row's own. Equal ends give 0."""
    step = 10 ** np.floor(np.log10(high - low) - 1)
    return np.nan_to_num([np.floor(low / step) * step, np.ceil(high / step) * step])


def roundest(low: float, high: float) -> float:
    """The number with the fewest digits from `low` to `high`, and of those the most central."""
    middle = low + (high - low) / 2
    if low < high:
        finest = -int(np.floor(np.log10(high - low)))
        for decimals in range(finest - 1, finest + 2):
            if low <= (rounded := round(float(middle), decimals)) <= high:
                return rounded + 0.0
    return float(middle)


def written(value: float, is_date: bool) -> str:
    """A round number, or the date that it stands for."""
    if is_date:
        return str(np.datetime_as_string(np.datetime64(round(value * 86_400), "s"), "auto"))
    return f"{value:.12g}"
