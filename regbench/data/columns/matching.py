"""Another table, read as the training table was: a test set, or rows to predict."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from regbench.arrays import Floats
from regbench.data.columns.encode import level_codes
from regbench.data.tables.kinds import recognise
from regbench.data.tables.options import ReadOptions
from regbench.data.tables.rows import drop_non_data, drop_repeated_headers
from regbench.data.tables.source import Source
from regbench.data.tables.table import Column, Mask, Names, Table
from regbench.data.tables.words import counted, listed, quoted
from regbench.errors import InputError
from regbench.schema import BLANK, Category, Encoding

_MISSING_TO_PANDAS = {"", "NA", "N/A", "n/a", "#N/A", "<NA>", "None", "NULL", "null", "NaN", "nan"}


def table_like(encoding: Encoding, source: Source, options: ReadOptions) -> Table:
    header = not encoding.numbered if options.header is None else options.header
    table = source.table([one.name for one in encoding.inputs], replace(options, header=header))
    if not header:
        _name_by_position(table, encoding)
    drop_repeated_headers(table)
    return table


def parse_like(
    encoding: Encoding, table: Table, options: ReadOptions, keep_text: Collection[int] = ()
) -> None:
    """Parse the columns in place, each input as the kind that it was in training."""
    inputs = dict(zip(_positions(table, encoding), encoding.inputs, strict=True))
    labels = {at for at, source in inputs.items() if isinstance(source, Category)}
    kinds = {at: source.kind for at, source in inputs.items()}
    options = replace(options, missing=(*options.missing, *encoding.missing))
    recognise(table, options, {*labels, *keep_text}, kinds, encoding.formats)


def drop_totals(encoding: Encoding, table: Table) -> None:
    """Of a parsed file. A row in doubt is kept: its prediction harms no other row."""
    familiar = [
        at
        for at, source in _label_columns(table, encoding).items()
        if level_codes(source, table.columns[at]).min() >= 0
    ]
    drop_non_data(table, declared=familiar, refuse_doubtful=False)


def input_columns(encoding: Encoding, table: Table) -> list[Column]:
    return [table.columns[position] for position in _positions(table, encoding)]


def restore_lost_levels(encoding: Encoding, table: Table, means: Floats) -> None:
    """pandas reads labels such as None and NA as missing. Give them back."""
    shares = dict(zip(encoding.feature_names, means, strict=True))
    for position, category in _label_columns(table, encoding).items():
        _restore_lost_level(table, position, category, shares)


def _label_columns(table: Table, encoding: Encoding) -> dict[int, Category]:
    pairs = zip(_positions(table, encoding), encoding.inputs, strict=True)
    return {position: source for position, source in pairs if isinstance(source, Category)}


def _name_by_position(table: Table, encoding: Encoding) -> None:
    """A file with no header has the training file's columns, with or without the target."""
    if not encoding.numbered:
        raise InputError("The model takes its columns by name. Give the file a header.")
    width, target = encoding.numbered
    if len(table.columns) not in (width, width - 1):
        raise InputError(
            f"The file has {counted(len(table.columns), 'column')}. With no header, it needs the "
            f"training file's {width}, or all of those but the target."
        )
    numbers = [n for n in range(1, width + 1) if n != target or len(table.columns) == width]
    table.columns[:] = [
        replace(column, name=str(n)) for column, n in zip(table.columns, numbers, strict=True)
    ]


def _positions(table: Table, encoding: Encoding) -> list[int]:
    names = Names(table)
    if absent := [source.name for source in encoding.inputs if not names.matches(source.name)]:
        raise InputError(
            f"The table lacks {counted(len(absent), 'column')} that the model needs: "
            f"{listed(absent)}. Add {'it' if len(absent) == 1 else 'them'}; cells may be blank."
        )
    return [names.one(source.name, "a feature") for source in encoding.inputs]


def _restore_lost_level(
    table: Table, position: int, category: Category, means: Mapping[str, float]
) -> None:
    column = table.columns[position]
    lost = [level for level in category.levels if level in _MISSING_TO_PANDAS]
    # If one such label is still there, the frame was not read that way.
    if not (lost and column.cells.null_count) or set(column.spellings[0]) & (set(lost) - {""}):
        return
    shares = [means[name] for name in category.feature_names]
    by_level = [1 - shares[0], *shares] if len(category.levels) == 2 else shares
    likeliest = max(lost, key=lambda level: by_level[category.levels.index(level)])
    if len(lost) > 1:
        table.notes.append(
            f"A missing value in {quoted(column.name)} could be any of the levels "
            f"{listed([level or BLANK for level in lost])}, and was taken as the commonest. "
            "To tell them apart, read the table with keep_default_na=False."
        )
    table.columns[position] = replace(
        column, cells=column.cells.cast("string").fill_null(likeliest)
    )


def new_level_notes(column: Column, is_new: Mask) -> list[str]:
    if not is_new.any():
        return []
    texts, codes = column.spellings
    labels = [texts[code] or BLANK for code in np.unique(codes[is_new])]
    return [
        f"{quoted(column.name)} has a level that training never saw in "
        f"{counted(int(is_new.sum()), 'row')}: {listed(labels)}. "
        "The average over the training rows' levels stands in."
    ]
