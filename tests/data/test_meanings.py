"""Ids, codes, labels and headers: cells that look like one thing and are another."""

import gzip
import io
import pickle

import numpy as np
import pandas as pd
import pytest

from regbench.errors import InputError

N = 40
RNG = np.random.default_rng(0)
SCATTERED = RNG.choice(np.arange(100_000, 999_999), N, replace=False)
TABLE = pd.DataFrame({"a": RNG.normal(size=N).round(3), "y": RNG.normal(size=N).round(3)})


@pytest.mark.parametrize(
    ("name", "values", "is_kept"),
    [
        *(
            (name, SCATTERED, False)
            for name in ("ID", "PassengerId", "id_client", "Invoice No.", "userid")
        ),
        *((name, np.arange(N) + 501, False) for name in ("customerid", "Order", "invoice", "#")),
        *((name, np.arange(N) + 1980, True) for name in ("year", "area", "number of staff")),
        *((name, SCATTERED, True) for name in ("paid", "width", "cost_per_patient")),
        *((name, np.arange(N) + 1, True) for name in ("week_number", "price index", "amount_paid")),
        ("Reynolds number", np.arange(1, N + 1) ** 3, True),
        ("id", SCATTERED / 8, True),
        ("store_id", np.arange(N) % 8, True),
    ],
)
def test_whole_distinct_numbers_under_an_ids_name_are_left_out(read, name, values, is_kept):
    text = TABLE.assign(**{name: values}).to_csv(index=False)
    assert (name in read(text).schema.feature_names) == is_kept
    np.testing.assert_array_equal(read(text, numeric=(name,)).X[:, 1], values)


@pytest.mark.parametrize(
    ("cells", "levels"),
    [
        (["Oak", "oak", "OAK", "Elm", "Ash"] * 4, ["Ash", "Elm", "OAK"]),
        (["No", "no", "Yes", "yes", "maybe"] * 4, ["maybe", "No", "Yes"]),
        (["M", "m", "F", "f", ""] * 4, ["(blank)", "F", "M"]),
        (["NY"] * 15 + ["ny", "CA", "CA", "TX", "TX"], ["CA", "NY", "TX"]),
        (["BB"] * 12 + ["Bb"] * 7 + ["bb"], ["BB", "Bb", "bb"]),
        (["AA"] * 186 + ["Aa"] * 12 + ["aa"] * 2, ["AA", "Aa", "aa"]),
        (["AAA", "Aaa", "aaa"] * 5, ["AAA", "Aaa", "aaa"]),
        (["AaBb", "AABB", "aabb", "AaBb"] * 5, ["AABB", "AaBb", "aabb"]),
        (["1.1", "1.10", "beta", "rc", "dev"] * 4, ["1.1", "1.10", "beta", "dev", "rc"]),
        (["007", "07", "7", "120"] * 5, ["007", "07", "7", "120"]),
    ],
)
def test_words_merge_and_codes_stay_apart(column, cells, levels):
    assert column(cells).schema.feature_names == (*(f"x={one}" for one in levels), "other")
    assert len(column(cells, categorical=("x",)).schema.feature_names) == len(set(cells)) + 1


@pytest.mark.parametrize(
    "cells", [["07", "12", "31", "45"], ["007.5", "012.0", "003", "004"], ["0", "0", "10", "5"]]
)
def test_a_slip_or_a_padded_amount_is_a_number(column, cells):
    assert column(cells).X[:, 0].tolist() == list(map(float, cells))


def test_numbers_that_would_be_lost_as_labels_stay_numbers(read):
    amounts = np.arange(N) * 37
    padded = [f"{amount:04}" for amount in amounts]
    data = read(TABLE.assign(departs=padded, zip=padded).to_csv(index=False))
    assert (data.schema.feature_names, data.X[:, 1].tolist()) == (("a", "departs"), list(amounts))
    np.testing.assert_array_equal(read(TABLE.astype(str).to_parquet()).X[:, 0], TABLE.a)


def test_padded_codes_can_be_amounts_weights_or_times(column, read):
    cells = ["01", "02", "10", "02"]
    assert column(cells, numeric=("x",)).X[:, 0].tolist() == [1, 2, 10, 2]
    assert column(cells, weight="x").weights.tolist() == [1, 2, 10, 2]
    assert column(cells, fold_column="x").fold_labels_ordered
    text = "a,y\n" + "".join(f"{row},{cell}\n" for row, cell in enumerate(cells * 2))
    assert read(text).schema.classes == ("01", "02", "10")
    assert read(text, task="regression").y.tolist() == [1, 2, 10, 2] * 2


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["3", "-999", "-9999.0", "-40"], [3, np.nan, np.nan, -40]),
        (["250000", "-999", "90000", "1"], [250000, np.nan, 90000, 1]),
        (["-1200", "-999", "-700", "300"], [-1200, -999, -700, 300]),
    ],
)
def test_minus_999_is_missing_unless_real_values_come_near_it(column, cells, values):
    np.testing.assert_array_equal(column(cells).X[:, 0], values)
    assert column(cells, numeric=("x",)).X[:, 0].tolist() == list(map(float, cells))


def test_a_target_of_minus_999_is_missing(read):
    assert read("a,y\n1,5\n2,-999\n3,7\n4,1").y.tolist() == [5, 7, 1]


@pytest.mark.parametrize("separator", [",", ";", "\t", " "])
@pytest.mark.parametrize("title", ["", "Trial\n\n"])
def test_a_file_with_no_header(read, separator, title):
    rows = [["7", "1.5", "3", "ash"], ["2", "2.5", "9", "elm"], ["3", "0.5", "4", "ash"]]
    rows += [["5", "0.1", "8", "elm"]]
    text = title + "\n".join(map(separator.join, rows))
    for target in "3", "2", "ash", "elm":
        with pytest.raises(InputError, match=r"dataset\.header=false"):
            read(text, target)
    data = read(text, "3", header=False)
    assert (data.schema.feature_names, data.y.tolist()) == (("1", "2", "4=elm"), [3, 9, 4, 8])


def test_a_workbook_with_no_header(read):
    pd.DataFrame([[5, 2, 1], [2, 3, 8], [4, 1, 3]]).to_excel(
        book := io.BytesIO(), header=False, index=False
    )
    with pytest.raises(InputError, match=r"dataset\.header=false"):
        read(book.getvalue(), "2")
    assert read(book.getvalue(), "2", header=False).y.tolist() == [2, 3, 1]


@pytest.mark.parametrize(
    ("header", "options"),
    [("0,1,2", {}), ("2019,2020,2022", {}), ("a,b,1.50", {}), ("9.5,3,7", {"header": True})],
)
def test_numbers_can_be_names(read, header, options):
    data = read(f"{header}\n5,2,1\n2,3,8\n4,1,3", header.split(",")[-1], **options)
    assert data.y.tolist() == [1, 8, 3]


@pytest.mark.parametrize("write", [pd.DataFrame.to_parquet, pd.DataFrame.to_feather])
def test_a_typed_file_keeps_its_types(read, write):
    codes = np.arange(N) % 3
    frame = TABLE.assign(zip=(codes + 10).astype(str), grade=pd.Categorical(codes), rooms=codes)
    write(frame.set_axis(pd.Index(SCATTERED / 7, name="depth")), content := io.BytesIO())
    levels = "zip=10", "zip=11", "zip=12", "grade=0", "grade=1", "grade=2"
    assert read(content.getvalue()).schema.feature_names == ("a", *levels, "rooms")
    names = read(content.getvalue(), numeric=("zip", "grade", "depth")).schema.feature_names
    assert names == ("a", "zip", "grade", "rooms", "depth")
    assert read(content.getvalue(), "grade").schema.classes == ("0", "1", "2")


def test_json_and_arff_with_labels_and_gaps(read, same):
    frame = pd.DataFrame({"a": [1.5, None, 3, 2], "t": list("uvuw"), "y": [4, 5, 7, 1]})
    text = frame.to_csv(index=False, na_rep="?")
    arff = "% note\n@RELATION r\n@attribute a real\n@attribute t {u,v,w}\n@attribute y real\n@data"
    for content in (
        frame.to_json(orient="records"),
        frame.to_json(orient="records", lines=True),
        frame.astype({"y": str}).to_json(orient="records", lines=True),
        arff + text.removeprefix("a,t,y"),
    ):
        same(read(content), read(text))


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (pickle.dumps(TABLE), "pickle"),
        (gzip.compress(b"X\n\0\0\0\3"), "R data"),
        (b"$FL2@(#) IBM", "SPSS"),
        (b"\x89HDF\r\n", "HDF5"),
        (b"@relation r\n@attribute s string\n@data\nabc", "ARFF"),
        (TABLE.to_json(), "JSON"),
    ],
    ids=lambda value: value if len(value) < 9 and isinstance(value, str) else "",
)
def test_a_format_that_cannot_be_read_is_named(read, content, name):
    with pytest.raises(InputError, match=f"{name}.*CSV or Parquet"):
        read(content)


def test_an_accent_far_down_a_file_sets_its_encoding(read):
    text = "t,y\n" + "Bern,1\nBern,2\nBern,4\n" * 20_000 + "Zürich,3\n" * 2
    for encoding in "utf-8", "cp1252":
        assert read(text.encode(encoding)).schema.feature_names == ("t=Zürich",)
