import numpy as np
import pytest

from regbench.data.file import File


@pytest.fixture
def read(tmp_path):
    """Save text or bytes as a file, and load it as `dataset=file` does."""

    def load(content, target="y", fold_column=None, name="table.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return File(path=str(path), target=target, **options).load(0, fold_column)

    return load


@pytest.fixture
def column(read):
    """Load cells as the column `x` of a table, beside a plain feature and a target."""

    def load(cells, separator="\t", **options):
        rows = [("x", "other", "y")]
        rows += [(cell, str(row % 3 * 7), str(row * row % 11)) for row, cell in enumerate(cells)]
        quote = '"{}"'.format if separator == "," else str
        return read("\n".join(separator.join(map(quote, row)) for row in rows), **options)

    return load


@pytest.fixture
def same():
    def check(dataset, expected):
        assert dataset.schema.feature_names == expected.schema.feature_names
        assert dataset.schema.classes == expected.schema.classes
        np.testing.assert_array_equal(dataset.X, expected.X)
        np.testing.assert_array_equal(dataset.y, expected.y)

    return check
