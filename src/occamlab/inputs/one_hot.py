"""Plain numeric rows, for methods that know neither nominal columns nor missing values.

An indicator for every level would take rows × levels of memory. So past a limit, a column's rarer
levels share 32 columns, in which each has its own pattern of signs: its *signature*. Two
signatures lie about as far apart as two indicators do.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from occamlab.inputs.encoding import Encoding, fit_encoding
from occamlab.inputs.validation import TableLike

#: A column with up to so many levels has an indicator for each, whatever the size of the table.
FEW_LEVELS = 100
MOST_INDICATORS = 1024
#: The indicators of the columns with more levels share this many cells of the training table.
MOST_CELLS = 2**25
#: A column is an id if this share of its rows have a level to themselves.
ID_SHARE = 0.9
SIGNATURE_BITS = 32


@dataclass(frozen=True)
class OneHot:
    """The numeric columns, then indicators, then signatures. Constant columns add nothing."""

    encoding: Encoding
    #: For each encoded column, what fills a missing value: the mean, or the commonest level.
    filling: np.ndarray
    origin: np.ndarray
    unit: np.ndarray
    #: For each indicator, the code of its level.
    level_codes: np.ndarray
    #: The encoded columns that have signatures; and for each code its signature's bits, or 0.
    signed_columns: np.ndarray
    signatures: np.ndarray

    def rows(self, table: TableLike) -> np.ndarray:
        values, nominal = self.encoding.rows(table), self.encoding.nominal
        values = np.where(np.isnan(values), self.filling, values)
        n_numbers, n_indicators = int(np.count_nonzero(~nominal)), len(self.level_codes)
        start = n_numbers + n_indicators
        rows = np.zeros((len(values), max(start + SIGNATURE_BITS * len(self.signed_columns), 1)))
        rows[:, :n_numbers] = ((values - self.origin) / self.unit)[:, ~nominal]

        place_of_code = np.full(len(self.signatures), -1)
        place_of_code[self.level_codes] = n_numbers + np.arange(n_indicators)
        places = place_of_code[values[:, nominal].astype(np.intp)]
        rows[np.nonzero(places >= 0)[0], places[places >= 0]] = 1

        for column in self.signed_columns:
            signatures = self.signatures[values[:, column].astype(np.intp), None]
            signs = 2 * (signatures >> np.arange(SIGNATURE_BITS) & 1) - 1
            rows[:, start : start + SIGNATURE_BITS] = (signatures > 0) * signs / SIGNATURE_BITS**0.5
            start += SIGNATURE_BITS
        return rows

    def stored(self) -> dict[str, Any]:
        return vars(self) | {"encoding": self.encoding.stored()}

    @classmethod
    def restored(cls, stored: dict[str, Any]) -> Self:
        arrays = dict(stored)
        return cls(Encoding.restored(arrays.pop("encoding")), **arrays)


def fit_one_hot(table: TableLike, nominal: Sequence[int], *, scale: bool) -> OneHot:
    """With ``scale``, numeric columns are mapped to [0, 1]."""
    encoding, values = fit_encoding(table, nominal)
    filling = np.nanmean(values, axis=0)
    levels = {}
    for column in np.flatnonzero(encoding.nominal):
        known = values[~np.isnan(values[:, column]), column].astype(np.intp)
        codes, counts = np.unique(known, return_counts=True)
        ranking = np.argsort(-counts, kind="stable")
        filling[column] = codes[ranking[0]]
        if len(codes) > FEW_LEVELS and np.count_nonzero(counts == 1) >= ID_SHARE * len(known):
            ranking = ranking[counts[ranking] > 1]  # No new row is likely to have the others.
        levels[column] = codes[ranking]

    n_long = sum(len(codes) > FEW_LEVELS for codes in levels.values())
    room = min(max(MOST_CELLS // (len(values) * max(n_long, 1)), FEW_LEVELS), MOST_INDICATORS)
    signed_columns = [column for column, codes in levels.items() if len(codes) > room]
    signatures = np.zeros(encoding.n_codes, np.int64)
    for column in signed_columns:
        rare, generator = levels[column][room:], np.random.default_rng(0)
        signatures[rare] = 1 + generator.choice(2**SIGNATURE_BITS - 1, len(rare), replace=False)

    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    origin, unit = (low, high - low) if scale else (np.zeros_like(low), np.ones_like(low))
    level_codes = np.array([code for codes in levels.values() for code in codes[:room]], np.intp)
    return OneHot(
        encoding, filling, origin, unit, level_codes, np.array(signed_columns, np.intp), signatures
    )
