import math
import re

import numpy as np
import pytest

from regbench.report import columns


def formats(cells):
    """The decimals of each number, and whether it has an exponent."""
    found = re.findall(r"\d[\d,]*(?:\.(\d+))?(e-?\d+)?", " ".join(cells))
    return {(len(decimals), bool(exponent)) for decimals, exponent in found}


@pytest.mark.parametrize("seed", range(100))
def test_a_column_has_one_format_and_reads_back(seed):
    rng = np.random.default_rng(seed)
    values = 10 ** (rng.uniform(-12, 12) + rng.uniform(0, rng.choice([1, 4, 30]), 5))
    errors = values * 10 ** rng.uniform(-3, 0, 5)
    written = columns.numbers(values.tolist(), 3)
    assert [float(x.replace(",", "")) for x in written] == pytest.approx(values, rel=5e-3, abs=0)
    intervals = columns.intervals(list(zip(errors, errors - values, errors + values, strict=True)))
    for cells in written, columns.estimates(values, errors), intervals:
        assert len(formats(cells)) == 1


def test_examples():
    assert columns.estimates([10.52, 95.1, math.inf], [0.39, 13.2, math.nan]) == [
        "10.52 ± 0.39",
        "95.10 ± 13.20",
        "not finite",
    ]
    assert columns.intervals([(0.57, 0.003, 1.137)]) == ["+0.570 [0.003, 1.137]"]
    assert columns.mean_counts([14.6, 70, math.nan]) == ["14.6", "70.0", ""]
    assert columns.durations([0.006, 1.3]) == ["6 ms", "1,300 ms"]
    assert columns.numbers([1, 0], 4) == ["1", "0"]
