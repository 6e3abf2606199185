"""How much is read before a file is refused."""

from crowdhawkes.errors import InputError

MAX_ROWS = 20_000_000
MAX_RAGGED_ROWS = 2_000_000
"""Of a text file's rows that have more or fewer cells than its header, and are mended singly."""
MAX_COLUMNS = 1_000
MAX_BYTES = 5_000_000_000
"""Of one file, packed or unpacked."""
MAX_WHOLE_BYTES = 500_000_000
"""Of a workbook or JSON document, unpacked. Those cannot be read a few columns at a time."""


def check_rows(rows: int) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"There are more than {MAX_ROWS:,} rows. Export a shorter period.")


def check_columns(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(f"There are more than {MAX_COLUMNS:,} columns. Export fewer.")


def check_bytes(size: float, *, whole: bool = False) -> None:
    limit = MAX_WHOLE_BYTES if whole else MAX_BYTES
    if size > limit:
        cure = "Save it as CSV or Parquet" if whole else "Export fewer columns or a shorter period"
        raise InputError(f"Unpacked, it is over the limit of {limit / 1e6:,.0f} MB. {cure}.")
