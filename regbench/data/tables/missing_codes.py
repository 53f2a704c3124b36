"""Numbers that stand for a missing value by so wide a convention that no one need say so."""

from dataclasses import replace

import numpy as np

from regbench.data.tables.table import Table
from regbench.data.tables.words import counted, quoted
from regbench.schema import NUMBER

MISSING_CODES = (-999.0, -9999.0, -99999.0, -999999.0)


def blank_missing_codes(table: Table, position: int) -> tuple[float, ...]:
    """Blank the codes that no other value of this column comes halfway to, and return them."""
    column = table.columns[position]
    parsed = column.parsed
    if not (parsed and parsed.kind == NUMBER and (parsed.values <= MISSING_CODES[0]).any()):
        return ()
    least = np.fmin.reduce(parsed.values, initial=0, where=~np.isin(parsed.values, MISSING_CODES))
    codes = tuple(code for code in MISSING_CODES if code / 2 < least and code in parsed.values)
    if codes:
        is_code = np.isin(parsed.values, codes)
        values = np.where(is_code, np.nan, parsed.values)
        table.columns[position] = replace(column, parsed=replace(parsed, values=values))
        table.notes.append(
            f"Took {' and '.join(f'{code:.0f}' for code in codes)} for missing in "
            f"{counted(int(is_code.sum()), 'row')} of {quoted(column.name)} "
            "(dataset.numeric keeps it)."
        )
    return codes
