"""What a column's cells mean, and which part the column plays."""

from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from regbench.data.columns import inputs
from regbench.data.tables.numbers import parse_numbers, written_number
from regbench.errors import InputError

nan = np.nan


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "12", "1,000"], [1234.5, 12, 1000]),
        (["1.234,5", "12", "1.000"], [1234.5, 12, 1000]),
        (["1\xa0234,5", "12", "1 000"], [1234.5, 12, 1000]),
        (["1'234.5", "1’000", "12,34,567"], [1234.5, 1000, 1234567]),
        (["1.234.567", "1.234", "5"], [1234567, 1234, 5]),
        (["0,125", "1,234", "5"], [0.125, 1.234, 5]),
        (["1.234", "5.678", "9.100"], [1.234, 5.678, 9.1]),
        (["−3", "(4.5)", "5-", "+6"], [-3, -4.5, -5, 6]),
        (["1e3", "2.5E-2", ".5", "１２", "١٢"], [1000, 0.025, 0.5, 12, 12]),
        (["$1,200.50", "-$3", "($4)", "5"], [1200.5, -3, -4, 5]),
        (["12,5 €", "3 €", "4€"], [12.5, 3, 4]),
        (["'12", "'13.5", "7"], [12, 13.5, 7]),
        (["15%", "7.5 %", "0"], [0.15, 0.075, 0]),
        (["1 year", "2 years", "3 years", "9 years"], [1, 2, 3, 9]),
        (["50m²", "62 m2", "7 m²", "8 m²"], [50, 62, 7, 8]),
        (["1", "NA", "n/a", " ? ", "None", "#DIV/0!", "-", "", "NULL", "."], [1, *[nan] * 9]),
    ],
)
def test_numbers_as_people_write_them(column, cells, values):
    data = column(cells)
    assert data.schema.feature_names[0] == "x"
    np.testing.assert_array_equal(data.X[:, 0], values)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1", "2", "about 3", "4"], "line 4: 'about 3' is not a number"),
        (["oops", "2", "3", "4"], "line 2: 'oops' is not a number"),
        (["1", "2", "<0.5", "<0.5"], r"line 4 \(and 1 more\)"),
        (["1", "2", "3", "4", "5", *["not done"] * 20], "'not done' is not a number"),
        (["1", "2", "3", "5 million"], "'5 million' stands among numbers without a unit"),
        (["1 kg", "2 kg", "3 kg", "4 kg", "5 kg", "6 kg", "7 g"], "'7 g' stands among"),
        (["$1", "$2", "€3"], "'€3' stands among"),
        (["15%", "20%", "30"], "'30' stands among"),
        (["0.5", "1.5", "2.5", "3,5"], "'3,5' does not fit"),
        (["1,234", "950", "2,500"], "could be 1234 or 1.234.*dataset.decimal"),
        (["1.234", "950", "12.500"], "could be 1.234 or 1234"),
        ([f"{'<' * (n % 3 == 0)}{n}" for n in range(90)], "'<0' is not a number"),
        ([f"{n}.5{' est' * (n % 3 == 0)}" for n in range(90)], "'0.5 est' stands among"),
        (["1", "inf", "3"], "line 3: 'inf' is infinity"),
        (["2024-01-05", "soon", "2024-03-01"], "'soon' is not a date"),
        (["2024-01-05", "2024-02-30", "2024-03-01"], "'2024-02-30' is not a date"),
        (["01/02/2024", "03/04/2024", "05/06/2024"], r"line 2.*dataset\.date_order"),
        (["13/02/2024", "14/02/2024", "02/15/2024"], "line 4.*order dmy"),
    ],
)
def test_a_stray_or_ambiguous_cell_is_refused_by_line(column, cells, message):
    with pytest.raises(InputError, match=f"Column 'x'.*{message}"):
        column(cells)


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(
    texts=st.lists(
        st.from_regex(r"-?[$€]?[0-9]{1,4}([.,][0-9]{1,3}){0,2} ?(%|€|kg)?", fullmatch=True),
        min_size=1,
        max_size=8,
    ),
    mark=st.sampled_from(["point", "comma"]),
    unit=st.sampled_from(["", "$", "€", "%", "kg"]),
)
def test_a_column_at_once_reads_as_its_cells_do_one_by_one(texts, mark, unit):
    parsed = parse_numbers(pa.chunked_array([texts]), mark, unit)
    for text, value, stray in zip(texts, parsed.values, parsed.invalid, strict=True):
        assert stray or value == written_number(text).value(mark)


@pytest.mark.parametrize("zone", ["", "Z", "+02:00"])
def test_iso_times_read_alike_with_and_without_another_form_among_them(column, zone):
    cells = [f"2024-02-{day:02}T{day:02}:30:15.25{zone}" for day in range(1, 9)]
    days = [pd.Timestamp(cell).timestamp() / 86400 for cell in cells]
    assert column(cells).X[:, 0].tolist() == days
    assert column([*cells, "1 Jan 1970"]).X[:, 0].tolist() == [*days, 0]


def test_the_remedies_work(column):
    assert column(["1,234", "950", "2,500"], decimal="comma").X[0, 0] == 1.234
    assert column(["1,234", "950", "2,500"], decimal="point").X[0, 0] == 1234
    assert column(["01/02/1970", "03/04/1970", "05/06/1970"], date_order="dmy").X[0, 0] == 31
    gaps = column(["1", "Not done", "-999.0", "4"], missing=("not done", "-999")).X[:, 0]
    np.testing.assert_array_equal(gaps, [1, nan, nan, 4])
    names = column(["1", "2", "3+", "02", "1.0"], categorical=("x",)).schema.feature_names
    assert names == ("x=1", "x=1.0", "x=02", "x=2", "x=3+", "other")
    assert column(["1", "2", "oops"], drop=("x",)).schema.feature_names == ("other",)


def test_the_rest_of_the_file_settles_an_ambiguous_mark(read, column):
    assert column(["1,234", "950", "2,500"], separator=",").X[0, 0] == 1234
    assert read("x;y\n1.234;0,5\n950;2\n7;3").X[0, 0] == 1234
    assert read("x;y\n1.234;0.5\n950;2\n7;3").X[0, 0] == 1.234
    with pytest.raises(InputError, match=r"dataset\.decimal"):
        read("x;y\n1.234;5\n9.501;2\n7.111;3")


def test_a_few_numbers_in_a_long_empty_column_are_found(column):
    cells = ["NA"] * 2000
    cells[1001], cells[1502] = "2,5", "3"
    assert np.nansum(column(cells).X[:, 0]) == 5.5


@pytest.mark.parametrize(
    "form",
    ["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d-%b-%y", "%A, %B %d, %Y"],
)
def test_dates_become_days(column, form):
    days = [date(1999, 12, 31), date(2024, 2, 1), date(2024, 7, 4)]
    expected = [(day - date(1970, 1, 1)).days for day in days]
    data = column([*(day.strftime(form) for day in days), "NA"])
    np.testing.assert_array_equal(data.X[:, 0], [*expected, nan])


def test_times_and_zones_are_fractions_of_a_day(column):
    cells = ["1970-01-02T06:00:00Z", "1970-01-02 14:00+02:00", "2 Jan 1970 6:00 PM", "1970-02"]
    assert column(cells).X[:, 0].tolist() == [1.25, 1.5, 1.75, 31]


@pytest.mark.parametrize(
    "levels",
    [
        ["EU", "NA", "None"],
        ["1st", "2nd", "3rd"],
        ["3G", "4G", "5G"],
        ["1 Low", "2 Medium", "3 High"],
        ["1.2.0", "1.2.10", "1.3.1"],
        ["Average", "Good", "Total loss"],
        ["Partial", "Revision", "Total"],
        ["A1", "A2", "A3"],
    ],
)
def test_real_levels_stay_levels(column, levels):
    data = column(levels * 3)
    assert data.schema.feature_names == (*(f"x={level}" for level in levels), "other")
    np.testing.assert_array_equal(data.X[:, :3], np.tile(np.eye(3), (3, 1)))


def test_labels_ignore_spaces_and_case_and_a_blank_is_a_level(column):
    data = column(["New York", " new  york", "New York", "Bern", "", "BERN ", "Bern"])
    assert data.schema.feature_names[:3] == ("x=(blank)", "x=Bern", "x=New York")
    assert data.X[:, :3].argmax(axis=1).tolist() == [2, 2, 2, 1, 0, 1, 1]
    assert "letter case" in " ".join(data.schema.notes)


def test_control_characters_never_reach_a_name(read):
    data = read('"a\nb",y\n\x1b[31mred\x1b[0m,1\nred\0,2\n"dark\tblue",4\nred,3\nred,5\n')
    assert data.schema.feature_names == ("a b=red",)


def test_identifiers_are_left_out_unless_asked_for(column):
    codes = [f"PC {n}" if n % 3 == 0 else str(1000 + n) for n in range(90)]
    assert column(codes).schema.feature_names == ("other",)
    assert len(column(codes, categorical=("x",)).schema.feature_names) == 91


def test_padded_codes_with_one_letter_are_no_measurements(column):
    assert column([f"{n:03}m" for n in range(30)]).schema.feature_names == ("other",)


@pytest.mark.parametrize("header", ["day,a,y", "year,a,y", "X,Z,y", "x,a,y"])
def test_a_named_number_column_is_kept(read, header):
    text = "\n".join([header, *(f"{n},{n % 4},{n % 7}" for n in range(1, 30))])
    data = read(text)
    assert data.X[:, 0].tolist() == list(range(1, 30))
    assert "may only number the rows" in " ".join(data.schema.notes)


def test_a_real_row_that_says_total_can_be_vouched_for(read):
    text = "firm,y\nShell,5\nTotal,3\nBP,9\nShell,4\n"
    with pytest.raises(InputError, match=r"dataset\.categorical"):
        read(text)
    assert read(text, categorical=("firm",)).schema.n_samples == 4


def test_many_levels_make_a_sparse_matrix(read):
    frame = pd.DataFrame({"t": [f"t{n % 600:03}" for n in range(1800)], "x": [nan, 0, 2.5] * 600})
    data = read(frame.assign(y=np.arange(1800) % 5).to_csv(index=False))
    assert sparse.issparse(data.X)
    expected = np.column_stack([pd.get_dummies(frame["t"]), frame["x"]])
    np.testing.assert_array_equal(data.X.toarray(), expected)


def test_too_many_levels_are_refused(column, monkeypatch):
    monkeypatch.setattr(inputs, "MAX_LEVELS", 2)
    with pytest.raises(InputError, match=r"'x' has 3 levels.*dataset\.drop"):
        column(["a", "b", "c"] * 2)


def test_columns_are_found_whatever_their_case_spaces_and_commas(read):
    text = 'a,A,"size, m2",W ,Sale  Price\n1,2,3,4,5\n2,4,1,0,7\n3,1,1,2,9\n'
    data = read(text, "sale price", weight="w", drop=("size", " m2", " A"))
    assert (data.schema.feature_names, data.schema.target_name) == (("a",), "Sale Price")
    assert data.weights.tolist() == [4, 0, 2]


@pytest.mark.parametrize(
    ("cells", "options", "classes", "y"),
    [
        (["1.5", "NA", "3", "", "2"], {}, None, [1.5, 3, 2]),
        (["10", "9.0", "9", "?"], {}, ("9", "10"), [1, 0, 0]),
        (["10", "9", "9"], {"task": "regression"}, None, [10, 9, 9]),
        (["10", "9", "3+"], {"task": "classification"}, ("9", "10", "3+"), [1, 0, 2]),
        (["Yes", "no", "NA", "yes ", "Yes"], {}, ("no", "Yes"), [1, 0, 1, 1]),
        (["None", "Mild", "", "N/A", "Severe"], {}, ("Mild", "None", "Severe"), [1, 0, 2]),
        (["EU", "NA", "APAC"], {"categorical": ("y",)}, ("APAC", "EU", "NA"), [1, 2, 0]),
        (["EU", "NA", "APAC"], {"missing": ("NA",)}, ("APAC", "EU"), [1, 0]),
    ],
)
def test_the_target(read, cells, options, classes, y):
    data = read("\n".join(["x,y", *(f"{n},{cell}" for n, cell in enumerate(cells))]), **options)
    assert (data.schema.classes, data.y.tolist()) == (classes, y)
    if dropped := len(cells) - len(y):
        assert f"Dropped {dropped} row" in " ".join(data.schema.notes)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("x,y\n1,1\n2,two\n3,3", {}, r"line 3: 'two' is not a number.*task=classification"),
        ("x,y\n1,a\n2,b\n3,a", {"task": "regression"}, "line 2.*'a' is not a number"),
        ("x,y\n1,EU\n2,NA\n3,APAC", {}, "'NA' could be a class"),
        ("x,y\n1,\n2,NA", {}, "missing in every row"),
        ("x,y\n1,2024-01-01\n2,2024-02-01", {}, "holds dates"),
        ("x,w,y\n1,1,1\n2,,2", {"weight": "w"}, "Column 'w', line 3: a blank cell"),
        ("x,w,y\n1,1,1\n2,-1,2", {"weight": "w"}, "line 3.*negative weight"),
        ("x,g,y\n1,a,1\n2,,2", {"fold_column": "g"}, "Column 'g', line 3"),
        ("x,y\n1,1\n2,2", {"drop": ("y",)}, "is the target"),
        ("area,y\n1,1\n2,2", {"drop": ("aera",)}, "dataset.drop.*Did you mean 'area'"),
        ("area,y\n1,1\n2,2", {"target": None}, "dataset.target.*'area', 'y'"),
        ("id,y\na,1\nb,2\nc,4", {}, "No column is left.*identifiers.*'id'"),
        ("x,y\n1,1\n2,2", {"encoding": "utf-9"}, "Unknown dataset.encoding"),
    ],
)
def test_a_column_that_does_not_suit_its_part_is_refused(read, text, options, message):
    with pytest.raises(InputError, match=message):
        read(text, **options)


@pytest.mark.parametrize(
    ("cells", "ranks", "ordered"),
    [
        (["10", "9", "10.0", "-1"], [2, 1, 2, 0], True),
        (["13/01/2024", "01/02/2023", "02/02/2024"], [1, 0, 2], True),
        (["2024Q1", "2023Q4", "2024 Q2"], [1, 0, 2], True),
        (["9007199254740993", "9007199254740992", "1"], [2, 1, 0], True),
        (["Jan", "Feb", "jan"], [1, 0, 1], False),
        (["17", "17b", "17", "2"], [1, 2, 1, 0], False),
    ],
)
def test_fold_labels_are_ranks_and_no_feature(column, cells, ranks, ordered):
    data = column(cells, fold_column="x")
    assert (data.fold_labels.tolist(), data.fold_labels_ordered) == (ranks, ordered)
    assert data.schema.feature_names == ("other",)
