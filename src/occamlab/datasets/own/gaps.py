"""Which cells are gaps."""

import pandas as pd

from occamlab.datasets.own.cells import SPACES
from occamlab.datasets.sources import Entry

_NEVER_VALUES = ("", "?", "#N/A", "<NA>")
# These can also be real: NA is North America, and null a kind of hypothesis.
GAP_WORDS = ("NA", "N/A", "n/a", "NaN", "nan", "NULL", "null")


def with_gaps(column: pd.Series, entry: Entry, words: tuple[str, ...]) -> pd.Series:
    """``column`` trimmed, with NaN for plain gaps, the user's markers and ``words``."""
    markers = {*_NEVER_VALUES, *words, *map(str, entry.get("missing", ()))}
    markers -= set(map(str, entry.get("not_missing", ())))
    if column.dtype == "str":
        column = column.str.strip(SPACES)
        return column.mask(column.isin(markers))
    return without_marker_numbers(column, entry)


def without_marker_numbers(numbers: pd.Series, entry: Entry) -> pd.Series:
    """NaN in place of markers such as -999, however the file wrote them."""
    markers = pd.to_numeric(pd.Series(entry.get("missing", ()), dtype=object), errors="coerce")
    return numbers.mask(numbers.isin(markers.dropna())) if markers.notna().any() else numbers
