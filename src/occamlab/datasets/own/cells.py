"""A user's table as its file has it, before any column is given a type."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches

import pandas as pd

from occamlab.datasets.errors import DataError

_NAMES_SHOWN = 30
_CHARACTERS_SHOWN = 60
# Spaces that a spreadsheet or a web page leaves around a value, the invisible ones too.
SPACES = " \t\r\n\xa0\u2007\u2009\u200b\u202f\u3000\ufeff"


@dataclass(frozen=True)
class Cells:
    """Columns of text, or of numbers where the format stores them so.

    The frame's index holds the row numbers that messages quote. ``numeric`` has the columns
    whose type the file declares, and ``decimal`` the decimal mark where the format implies one.
    """

    origin: str
    frame: pd.DataFrame
    numeric: dict[str, bool] = field(default_factory=dict)
    decimal: str | None = "."
    row_word: str = "row"
    notes: list[str] = field(default_factory=list)

    def error(self, column: str, faulty: pd.Series, problem: str) -> DataError:
        """The error for the first of the ``faulty`` rows. ``{}`` in ``problem`` is its value."""
        rows = faulty.index[faulty]
        others = f" (and {len(rows) - 1:,} more)" if len(rows) > 1 else ""
        place = f"{self.origin}, column {column!r}, {self.row_word} {rows[0]}{others}"
        return DataError(f"{place}: {problem.replace('{}', shown(self.frame[column][rows[0]]), 1)}")

    def named(self, setting: str, names: Iterable[object]) -> list[str]:
        """The columns that a setting names, in any letter case."""
        return [self._named(setting, str(name)) for name in names]

    def _named(self, setting: str, name: str) -> str:
        columns = list(self.frame)
        if name in columns:
            return name
        alike = [column for column in columns if name_key(column) == name_key(name)]
        if len(alike) == 1:
            return alike[0]
        raise DataError(
            f"{self.origin}: `{setting}` names {name!r}, but no column has exactly that name. "
            + suggestion(name, alike or columns)
        )


def tidy(text: str) -> str:
    """With one plain space between words, and one spelling of each accented letter."""
    return " ".join(unicodedata.normalize("NFC", text.strip(SPACES)).split())


def name_key(name: str) -> str:
    """What two spellings of one column's name have in common."""
    return tidy(name).casefold()


def shown(value: object) -> str:
    """A cell, quoted and short enough for a message."""
    text = tidy(str(value))
    return repr(text if len(text) <= _CHARACTERS_SHOWN else text[:_CHARACTERS_SHOWN] + "…")


def suggestion(wanted: str, names: list[str]) -> str:
    """A sentence with the nearest of ``names``, or else with all of them."""
    if close := get_close_matches(wanted, names):
        return f"Did you mean {' or '.join(map(shown, close))}?"
    more = ", …" if len(names) > _NAMES_SHOWN else ""
    return f"Found: {', '.join(map(shown, names[:_NAMES_SHOWN])) or 'nothing'}{more}."
