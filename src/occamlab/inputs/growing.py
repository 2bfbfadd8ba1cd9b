"""An encoding for a stream, in which a nominal column may bring a new level at any time."""

import sys
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from occamlab.inputs.encoding import Encoding
from occamlab.inputs.levels import UNKNOWN, Levels, distinct_levels
from occamlab.inputs.numeric import all_numbers, numbers_beside
from occamlab.inputs.tables import NUMERIC_KINDS, Table, column_of

#: In one column. Later ones get no code, so that a column of ids cannot make a model grow forever.
MOST_LEVELS = 16_384


class GrowingEncoding(Encoding):
    """Codes are given in reading order, so they do not depend on how rows are split among calls."""

    @classmethod
    def blank(cls, n_columns: int, nominal: Sequence[int]) -> Self:
        return cls({column: Levels([], UNKNOWN + 1) for column in nominal}, np.arange(n_columns))

    def rows(self, table: Table) -> np.ndarray:
        if not self.levels and type(table) is np.ndarray and table.dtype.kind in NUMERIC_KINDS:
            return all_numbers(table)
        rows = numbers_beside(table, self.levels, sys.float_info.max)
        if self.levels:
            self._fill_codes(table, rows)
        return rows

    def admit(self, table: Table, rows: np.ndarray) -> bool:
        """Give codes to the unknown levels in the table's ``rows``. Return whether there were any.

        A level that is past the limit becomes a missing value.
        """
        found, arrivals = {}, []
        for column, levels in self.levels.items():
            if (rows[:, column] != UNKNOWN).all():
                continue
            unknown = np.flatnonzero(rows[:, column] == UNKNOWN)
            positions, values = distinct_levels(column_of(table, column)[unknown])
            found[column] = unknown, positions, values
            firsts = unknown[np.unique(positions, return_index=True)[1]]
            room = MOST_LEVELS - len(levels.codes)
            arrivals += [
                (row, column, value)
                for row, value in zip(firsts[:room].tolist(), values, strict=False)
            ]
        for code, (_, column, value) in enumerate(sorted(arrivals), self.n_codes):
            self.levels[column].add(value, code)
        for column, (unknown, positions, values) in found.items():
            codes = [self.levels[column].codes.get(value, np.nan) for value in values]
            rows[unknown, column] = np.array(codes)[positions]
        return bool(arrivals)

    def stored(self) -> dict[str, Any]:
        codes = {column: list(levels.codes.values()) for column, levels in self.levels.items()}
        return super().stored() | {"codes": codes}

    @classmethod
    def restored(cls, stored: dict[str, Any]) -> Self:
        encoding = cls.blank(len(stored["varying"]), list(stored["levels"]))
        for column, levels in encoding.levels.items():
            for value, code in zip(stored["levels"][column], stored["codes"][column], strict=True):
                levels.add(value, code)
        return encoding
