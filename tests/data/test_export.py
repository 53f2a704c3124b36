import csv
import io

import pytest

from regbench.data.tables.export import csv_text


def cells(text):
    return list(csv.reader(io.StringIO(text, newline="")))


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "-1\n=2"])
def test_a_formula_stays_text(text):
    assert cells(csv_text([text], [[text]])) == [[f"'{text}"]] * 2


def test_all_else_is_written_as_it_is():
    row = ["-1", 'a,"b"', "x=1", -0.1, float("nan"), None]
    assert cells(csv_text("abcdef", [row]))[1] == ["-1", 'a,"b"', "x=1", "-0.1", "", ""]
