"""One table, saved in every usual way, is one dataset."""

import bz2
import csv
import gzip
import hashlib
import io
import lzma
import unicodedata
import zipfile
from datetime import date

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy import sparse

from regbench.data import limits
from regbench.data.file import File
from regbench.data.tables import grid
from regbench.errors import InputError

HEADER = ["area", "town", "sold", "garage", "y"]
ROWS = [
    [1250.5, "Zürich", date(2024, 1, 15), "yes", 250.5],
    [980.25, "Genève", date(2024, 2, 3), "no", 180.0],
    [1.125, "None", date(2024, 3, 28), "yes", 320.75],
    [None, "Zürich", date(2024, 4, 9), "no", 150.0],
    [-2100.0, "Genève", date(2024, 5, 30), "yes", 410.0],
    [760.5, "None", date(2024, 6, 11), "no", 99.25],
]
FRAME = pd.DataFrame(ROWS, columns=HEADER)
CLEAN = FRAME.to_csv(index=False, lineterminator="\n")
FIRST, *BODY = CLEAN.splitlines()


def lines(*parts):
    return "\n".join(parts) + "\n"


def workbook(sheets, merge=None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        if merge:
            sheet.merge_cells(merge)
    book.save(content := io.BytesIO())
    return content.getvalue()


def zipped(*texts):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for number, text in enumerate(texts):
            archive.writestr(f"{number}.csv", text)
    return content.getvalue()


def test_the_clean_file(read):
    data = read(CLEAN)
    names = "area", "town=Genève", "town=None", "town=Zürich", "sold", "garage=yes"
    assert data.schema.feature_names == names
    np.testing.assert_array_equal(data.X[0], [1250.5, 0, 0, 1, 19737, 1])
    np.testing.assert_array_equal(data.X[:, 0], FRAME["area"])
    np.testing.assert_array_equal(data.y, FRAME["y"])
    assert data.schema.digest == hashlib.sha256(CLEAN.encode()).hexdigest()
    assert data.schema.notes[0].startswith("Read 6 rows from table.csv: 6 features")


SAVED = {
    **{f"sep {mark!r}": FRAME.to_csv(index=False, sep=mark) for mark in ";\t|"},
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-32", "cp1252")},
    **{pack.__name__: pack.compress(CLEAN.encode()) for pack in (gzip, bz2, lzma)},
    "spaces": FRAME.to_csv(index=False, sep=" ", na_rep="NA"),
    "aligned": FRAME.to_string(index=False),
    "numpy header": "# " + FRAME.to_csv(index=False, sep=" ", na_rep="nan"),
    "decimal comma": FRAME.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal comma": FRAME.to_csv(index=False, decimal=","),
    "all quoted, with a mark": FRAME.to_csv(index=False, quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
    "space, then quote": FRAME.to_csv(index=False, quoting=csv.QUOTE_ALL).replace(",", ", "),
    "spaces around": CLEAN.replace(",", " , "),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "decomposed accents": unicodedata.normalize("NFD", CLEAN),
    "pandas index": FRAME.to_csv(),
    "pandas index twice": pd.read_csv(io.StringIO(FRAME.to_csv()), keep_default_na=False).to_csv(),
    "reset index": FRAME.reset_index().to_csv(index=False),
    "R row names": lines(FIRST, *(f"{n},{row}" for n, row in enumerate(BODY, 1))).replace(
        ",", "\t"
    ),
    "R's X": lines(f"X,{FIRST}", *(f"{n},{row}" for n, row in enumerate(BODY, 1))),
    "identifiers": lines(f"id,{FIRST}", *(f"A{n},{row}" for n, row in enumerate(BODY))),
    "title": lines("Sales, 2024", "", CLEAN),
    "title that names the target": lines("y,,,,", "Target,y", CLEAN),
    "sep line": lines("sep=;", CLEAN.replace(",", ";")),
    "group names": lines("House,,Sale,,Result", CLEAN),
    "code fence": lines("```csv", CLEAN, "```"),
    "comments": lines("# made, with care", FIRST, "# a, b", *BODY),
    "empty rows": lines(FIRST, "", *BODY[:2], ",,,,", "  ", *BODY[2:], ",,,,"),
    "empty columns": lines(*(f",{row},," for row in CLEAN.splitlines())),
    "separator after rows": lines(FIRST, *(f"{row}," for row in BODY)),
    "separator after header": lines(f"{FIRST},", *BODY),
    "side note": lines(f"{FIRST},", f"{BODY[0]},check this", *BODY[1:]),
    "units": lines(FIRST, "m²,,date,,EUR", *BODY),
    "footnote": lines(CLEAN, "Source: the land registry,,,,"),
    "joined files": lines(FIRST, *BODY[:3], FIRST, *BODY[3:]),
    "labelled total": lines(CLEAN, "892.375,Total,,,1410.5"),
    "total in a number column": lines(CLEAN, "TOTAL:,,,,1410.5"),
    "bare total": lines(CLEAN, "892.375,,,,1410.5"),
    "total on top": lines(FIRST, "892.375,Grand total,,,1410.5", *BODY),
    "subtotals": lines(
        FIRST, *BODY[:3], "2231.875,Q1 Total,,,751.25", *BODY[3:], "-1339.5,Q2 Total,,,659.25"
    ),
    "statistics": lines(CLEAN, "178.475,Mean,,,235.08", "1250.5,Max,,,410"),
    "bare total of rounded cells": lines(CLEAN, "892,,,,1411"),
    "ruled": lines(FIRST, "---,---,:-:,,===", *BODY),
    "zip": zipped(CLEAN),
    "parquet": FRAME.to_parquet(),
    "typed parquet": FRAME.astype({"town": "category", "sold": "datetime64[ns]"})
    .set_axis([9, 4, 7, 1, 3, 8])
    .to_parquet(),
    "excel": workbook({"data": [HEADER, *ROWS]}),
    "excel, offset": workbook(
        {"data": [["Sales"], [], *([None, *row] for row in [HEADER, *ROWS])]}
    ),
    "excel, notes first": workbook(
        {"notes": [["name", "meaning"], ["y", "price"]], "data": [HEADER, *ROWS], "empty": []}
    ),
    "excel, all text": workbook({"data": csv.reader(CLEAN.splitlines())}),
}


@pytest.mark.parametrize("form", SAVED)
def test_every_way_of_saving_gives_the_same_data(read, same, form):
    same(read(SAVED[form], name="any name.dat"), read(CLEAN))


@pytest.mark.parametrize("form", ["units", "bare total", "title", "footnote", "identifiers"])
def test_what_is_skipped_is_told(read, form):
    assert len(read(SAVED[form]).schema.notes) == len(read(CLEAN).schema.notes) + 1


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1251", ["цена", "город", "Казань", "Москва"]),
        ("cp932", ["価格", "都市", "おおさか", "東京"]),
        ("cp1252", ["Größe", "€ µ °C", "£a", "£b"]),
        ("utf-8", ["y", "£", "£a", "£b"]),
        ("utf-8", ["şehir", "t", "b", "İzmir"]),
        ("utf-8", ["wartość", "miasto", "Kraków", "Łódź"]),
    ],
)
def test_code_pages(read, encoding, words):
    target, name, first, second = words
    text = lines(f"{name},{target}", f"{first},1", f"{second},2", f"{first},4")
    assert read(text.encode(encoding), target).schema.feature_names == (f"{name}={second}",)


@pytest.mark.parametrize(
    "body",
    [
        "t,a,b,y\nu,1,2,3\nv,2,3,5\nu,4,1,2\nv,5,6,6\n,3,3,4",  # at the means, with a blank label
        "t,a,y\nu,1,2\nv,2,3\nu,4,1\nv,3,3\nu,10,9",  # the sums, with a label
        "a,y\n10,9\n1,2\n2,3\n4,1\n3,3",  # the sums, on top
        "a,b,y\n1,2,5\n2,3,1\n4,1,2\n3,3,3\n10,9,4",  # sums in two columns of three
        "a,y\n1,3\n1,3\n2,6\n4,12\n8,24",  # a doubling series
        "a,y\n8,24\n4,12\n2,6\n1,3\n1,3",
    ],
)
def test_a_real_row_is_never_dropped_as_a_total(read, body):
    assert read(body).schema.n_samples == 5


def test_a_target_behind_numpys_comment_sign(read):
    assert read("# y,a\n1,2\n2,3\n4,1").y.tolist() == [1, 2, 4]
    assert read("# of rooms,y\n1,2\n2,3\n4,1").schema.feature_names == ("# of rooms",)


def test_a_very_long_cell(read):
    assert read(f'a,t,y\n1,"{"x," * 100_000}",3\n2,v,5\n4,u,2').y.tolist() == [3, 5, 2]


def test_an_encoding_can_be_given(read):
    text = lines("town,y", "Plzeň,1", "Łódź,2", "Plzeň,4").encode("cp1250")
    assert "dataset.encoding" in " ".join(read(text).schema.notes)
    assert read(text, encoding="cp1250").schema.feature_names == ("town=Łódź",)


def test_a_name_lost_to_a_wrong_guess_points_to_the_encoding(read):
    text = lines("x,Größe", "1,1", "2,2", "3,4").encode("mac_roman")
    with pytest.raises(InputError, match=r"read as (cp|gb).*dataset\.encoding"):
        read(text, "Größe")
    assert read(text, "Größe", encoding="mac_roman").y.tolist() == [1, 2, 4]


def test_merged_cells_give_each_row_their_value(read):
    rows = [["group", "x", "y"], ["a", 1, 5], [None, 2, 3], ["b", 4, 9], ["b", 3, 1]]
    assert read(workbook({"data": rows}, merge="A2:A3")).X[:, 0].tolist() == [0, 0, 1, 1]


def test_a_number_in_excel_is_never_thousands(read):
    rows = [["a", "b", "y"], [1.234, "0,5", 1], [12.345, "1,5", 2], [2.468, "2,25", 4]]
    assert read(workbook({"data": rows})).X.tolist() == [[1.234, 0.5], [12.345, 1.5], [2.468, 2.25]]


def test_a_sheet_is_asked_for_when_several_could_be_it(read):
    content = workbook({"2023": [HEADER, *ROWS[:4]], "2024": [HEADER, *ROWS]})
    with pytest.raises(InputError, match=r"'2023', '2024'.*dataset\.sheet"):
        read(content)
    assert read(content, sheet="2023").schema.n_samples == 4


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_svmlight_stays_sparse(read, pack):
    text = b"# comment\n+1 qid:7 1:0.5 4:2\n-1 qid:3 2:1\n+1 qid:7\n"
    data = read(pack(text), target=None, fold_column="qid", drop=("x3",))
    assert sparse.issparse(data.X)
    assert data.X.toarray().tolist() == [[0.5, 0, 2], [0, 1, 0], [0, 0, 0]]
    assert (data.schema.feature_names, data.schema.classes) == (("x1", "x2", "x4"), ("-1", "1"))
    assert (data.y.tolist(), data.fold_labels.tolist()) == ([1, 0, 1], [1, 0, 1])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no table"),
        (FIRST, "no rows of data"),
        (lines(FIRST, *BODY, "1,Bern"), "Line 8 has 2 cells"),
        (lines(FIRST, *BODY, "1,250.5,Bern,2024-07-01,no,7"), "Line 8 has 6 cells"),
        (lines("id,x,y", "a,1,250,3", "b,2,500,4", "c,7,100,9"), "Line 2 has 4 cells"),
        (lines("x,y,", "1,250,3", "2,5,", "4,7,"), "Column 3 has no name.*line 2"),
        (lines(FIRST, '1,"Bern,2024-07-01,no,7', *BODY), "Line 2 opens a quote"),
        (lines("x,t,y", '1,",2', '2,",3', "3,b,5"), "Line 2 opens a quote"),
        (lines(CLEAN.strip(), "5,Total,,,7"), "line 8: 'Total' looks like a row of totals"),
        (lines(CLEAN.strip(), "5,Average,,,7"), "line 8: 'Average' looks like"),
        (lines("x,x,y", "1,2,3", "4,5,7"), "2 columns are named 'x'"),
        (lines("x,y,y", "1,2,3", "4,5,7"), "2 columns are named 'y'"),
        (lines("5.1,3.5,a", "4.9,3,b", "7,3.2,a"), r"dataset\.header=false"),
        (lines("x,price", "1,2"), "no column 'y'.*x, price"),
        (CLEAN.encode("utf-16-le"), r"dataset\.encoding"),
        (gzip.compress(CLEAN.encode())[:-20], "Cannot read"),
        (FRAME.to_parquet()[:200], "Parquet file is damaged"),
        (b"PK\x03\x04 not a workbook", "no workbook"),
        (zipped(CLEAN, CLEAN), "several files, unpack it"),
        ("1 2:1 1:3\n", "not valid svmlight"),
        ("1 1:1 2000000000:3\n2 1:1\n", "past the limit"),
    ],
    ids=lambda value: value if len(value) < 45 and isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_refused_by_name(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_missing_file_is_refused_with_its_neighbour(tmp_path):
    (tmp_path / "houses.csv").touch()
    with pytest.raises(InputError, match=r"Did you mean 'houses\.csv'"):
        File(path=str(tmp_path / "house.csv"), target="y").load(0)
    with pytest.raises(InputError, match="is not a file"):
        File(path=str(tmp_path), target="y").load(0)


@pytest.mark.parametrize(
    "content", [CLEAN, FRAME.to_parquet(), "1 1:2 2:3 3:4 4:5 5:6\n" * 9], ids=len
)
def test_a_file_past_the_memory_at_hand_is_refused(read, monkeypatch, content):
    monkeypatch.setattr(limits, "available_memory", lambda: 100)
    with pytest.raises(InputError, match="GB of memory"):
        read(content)


def test_a_long_file_is_read_in_blocks_and_exactly(read, monkeypatch):
    monkeypatch.setattr(grid, "_BLOCK_CHARACTERS", 1)
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(5000, 3)), columns=["a", "b", "y"])
    text = frame.to_csv(index=False)
    X = read(text).X
    np.testing.assert_array_equal(X, frame[["a", "b"]])
    assert X.flags.c_contiguous  # or the engine would copy it
    with pytest.raises(InputError, match="Column 'b', line 5002: 'oops'"):
        read(text + "1,oops,2\n")


@settings(
    max_examples=60,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(
    numbers=st.lists(st.floats(-1e12, 1e12), min_size=6, max_size=6),
    label=st.text(alphabet="ab,;|\"'é£€ß語", min_size=1, max_size=6),
    dialect=st.sampled_from(
        [(",", "."), (",", ","), (";", ","), (";", "."), ("\t", ","), ("|", ".")]
    ),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_pandas_writes_comes_back(read, numbers, label, dialect, encoding, quoting):
    frame = pd.DataFrame({"x": numbers, "t": ["A", f"z{label}"] * 3, "y": [0.5, 3, 1, 9, 4, 2]})
    separator, decimal = dialect
    text = frame.to_csv(index=False, sep=separator, decimal=decimal, quoting=quoting)
    data = read(text.encode(encoding))
    assert data.schema.feature_names == ("x", f"t=z{label}")
    assert data.X[:, 0].tolist() == numbers
