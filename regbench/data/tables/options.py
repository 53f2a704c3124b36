"""What the user may say about a file where the file itself is ambiguous."""

from dataclasses import dataclass

from regbench.errors import InputError, require_choice

AUTO = "auto"
POINT, COMMA = "point", "comma"
DAY_FIRST, MONTH_FIRST = "dmy", "mdy"


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    sheet: str | None = None
    encoding: str | None = None
    header: bool | None = None  # by default there is one, unless it looks like data
    decimal: str = AUTO
    date_order: str = AUTO
    missing: tuple[str, ...] = ()  # more spellings of "missing", such as -999

    def __post_init__(self) -> None:
        require_choice("dataset.decimal", self.decimal, (AUTO, POINT, COMMA))
        require_choice("dataset.date_order", self.date_order, (AUTO, DAY_FIRST, MONTH_FIRST))
        try:
            " ".encode(self.encoding or "utf-8")
        except LookupError:
            raise InputError(
                f"Unknown dataset.encoding {self.encoding!r}. Examples: utf-8, cp1250, shift_jis."
            ) from None
