import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from regbench.report.text import listed, number, printable, shortened, with_error


@pytest.mark.parametrize(
    ("value", "written"),
    [
        (-0.0, "0"),
        (0.012345, "0.01235"),
        (9999.7, "10,000"),
        (115_432.1, "115,432"),
        (8.4e8, "8.4e8"),
        (1e-6, "1e-6"),
        (-2.5e-14, "-2.5e-14"),
        (1e100, "1e100"),
    ],
)
def test_numbers(value, written):
    assert number(value) == written


@settings(derandomize=True)
@given(st.floats(-1e300, 1e300, allow_subnormal=False))
def test_a_number_reads_back_as_itself(value):
    assert float(number(value).replace(",", "")) == pytest.approx(value, rel=1e-3, abs=0)


@pytest.mark.parametrize(
    ("value", "error", "written"),
    [
        (12.3456, 1.234, "12.3 ± 1.2"),
        (2976.4, 148.2, "2,976 ± 148"),
        (0.0812, 0.0131, "0.081 ± 0.013"),
        (8.4e8, 1.21e8, "8.4e8 ± 1.2e8"),
        (1.2e7, 3e5, "1.2e7 ± 3e5"),
        (3.0, math.nan, "3"),
        (math.inf, 1, "not finite"),
    ],
)
def test_an_estimate_has_the_digits_of_its_error(value, error, written):
    assert with_error(value, error) == written


def test_only_what_could_steer_a_terminal_is_escaped():
    assert printable("año 価格 [b] \x1b[2J\n\u202e\x9b") == "año 価格 [b] \\x1b[2J\\n\\u202e\\x9b"


def test_long_names_keep_both_ends():
    assert shortened("Neighborhood=Northridge", 12) == "Neighb…ridge"


def test_lists():
    assert [listed("abcde"[:n], most=3) for n in (1, 2, 3, 5)] == [
        "a",
        "a and b",
        "a, b and c",
        "a, b and 3 others",
    ]
