"""Clean lines go straight to pyarrow, and others are split in Python. The routes must agree."""

import io
import random

import pytest

from regbench.data.tables import delimited, grid, lines
from regbench.errors import InputError

PLAIN = ["1", "-2.5", "", "oak", "Zürich", "a b", "NA", "#N/A", "x ", "\\", "語", "\0"]
QUOTED = ['"a,b;c|d\te"', '""', '"7"', '"say ""hi"""', '" x"', '"Smith, John"']
ODD = [
    " x",
    " ",
    ' "a"',
    '"a" ',
    'a"b',
    '"',
    '"a\nb"',
    "\x1f",
    "# x",
    '"# x"',
    "-",
    "\xa0",
    "\ufeff",
]
ODD_LINES = ["", "  ", "# a comment", "a footnote", "1", "---", "\x85"]


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(grid, "_BLOCK_CHARACTERS", 1)
    monkeypatch.setattr(grid, "_FEWEST_BLOCK_ROWS", 3)
    monkeypatch.setattr(delimited, "HEAD_ROWS", 6)


@pytest.fixture
def direct(monkeypatch):
    """The lines that pyarrow took as they were."""
    taken = []

    def spy(block, *arguments):
        cells = lines.clean_cells(block, *arguments)
        taken.extend([] if cells is None else block)
        return cells

    monkeypatch.setattr(delimited, "clean_cells", spy)
    return taken


def random_file(rng):
    separator, width = rng.choice(",,;\t| "), rng.randint(1, 4)
    cells, oddity = PLAIN + QUOTED * rng.randint(0, 1), rng.choice([0, 0.02, 0.1])

    def row():
        if rng.random() < oddity:
            return rng.choice([*ODD_LINES, separator * (width - 1), f"1{separator}" * width])
        return separator.join(
            rng.choice(ODD if rng.random() < oddity else cells) for _ in range(width)
        )

    title = rng.choice(["", "", "Sales\n\n", "\ufeff"])
    header = separator.join(["y", rng.choice(["a", '"a"', '"a\nb"']), "c", "d"][:width])
    text = "\n".join([title + header, *(row() for _ in range(rng.randint(0, 14)))])
    text += rng.choice(["", "\n", "\n\n"])
    return text.replace("\n", rng.choice(["\n", "\r\n", "\r"])).encode()


def outcome(content, has_header=None):
    text = io.TextIOWrapper(io.BytesIO(content), "utf-8")
    try:
        table = delimited.read_delimited(text, ["y"], has_header)
    except InputError as error:
        return str(error)
    # pyarrow drops a byte-order mark from whichever row starts a block; `tidy` drops the others.
    cells = [
        (one.name, [(cell or "").replace("\ufeff", "") or None for cell in one.cells.to_pylist()])
        for one in table.columns
    ]
    return cells, table.lines.tolist(), table.notes, table.separator


@pytest.mark.parametrize("has_header", [None, False])
def test_both_routes_give_the_same_cells_lines_and_messages(has_header, direct, monkeypatch):
    rng = random.Random(0)
    files = [random_file(rng) for _ in range(1500)]
    outcomes = [outcome(content, has_header) for content in files]
    assert sum('"' in line for line in direct) > 300
    assert sum(isinstance(one, str) for one in outcomes) > 50
    monkeypatch.setattr(delimited, "clean_cells", lambda *_: None)
    for content, expected in zip(files, outcomes, strict=True):
        assert outcome(content, has_header) == expected, content


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("cell", ["oak", '"Smith, John"', '"say ""hi"""'])
def test_a_clean_file_goes_straight_to_pyarrow(read, direct, end, cell):
    rows = [f"{n % 3},{cell if n % 2 else 'elm'},{n}" for n in range(10)]
    data = read(end.join(["Sales", "a,t,y", *rows]).encode("utf-8-sig"))
    assert len(direct) == 10
    assert data.lines.tolist() == list(range(3, 13))


def test_a_footnote_slows_only_its_own_block(read, direct):
    data = read("a,y\n" + "".join(f"{n % 4},{n}\n" for n in range(10)) + "From the registry\n")
    assert len(direct) == 9
    assert "Skipped remarks on line 12." in data.schema.notes


@pytest.mark.parametrize(("row", "message"), [(b"1,2,3", "Line 12 has 3"), (b"1,2", "not utf-8")])
def test_the_first_fault_in_the_file_is_the_one_told(read, monkeypatch, row, message):
    monkeypatch.setattr(grid, "_FEWEST_BLOCK_ROWS", 10_000)
    content = b"a,y\n" + b"1,2\n" * 10 + row + b"\n" + b"1,2\n" * 5_000 + b"\xff,2\n"
    with pytest.raises(InputError, match=message):
        read(content, encoding="utf-8")
