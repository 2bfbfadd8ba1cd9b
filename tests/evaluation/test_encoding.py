import numpy as np
import pandas as pd
import pytest

from occamlab.evaluation.splits import encoded
from occamlab.inputs import preparation as encoding
from occamlab.table import Table

TABLE = Table(
    pd.DataFrame({"colour": pd.Categorical(["red", None, "blue"]), "size": [1.5, 2.5, np.nan]}),
    pd.Series(pd.Categorical(["b", "a", "b"])),
)
IDS = Table(
    pd.DataFrame({"id": pd.Categorical([*map(str, range(1000)), "z", "z"])}),
    pd.Series(pd.Categorical(["a", "b"] * 501)),
)


def test_level_codes_keep_columns_and_missing_values():
    data = encoded(TABLE, "codes")
    np.testing.assert_array_equal(data.X, [[1, 1.5], [np.nan, 2.5], [0, np.nan]])
    assert (list(data.y), data.n_classes, data.nominal) == ([1, 0, 1], 2, (0,))


def test_one_hot_puts_numbers_first_then_the_missing_value_and_the_levels_then_the_leak():
    expected = np.array([[1.5, 0, 0, 1, 1], [2.5, 1, 0, 0, 0], [np.nan, 0, 1, 0, 1]])
    np.testing.assert_array_equal(encoded(TABLE, "one-hot", leak_label=True).X, expected)
    np.testing.assert_array_equal(encoded(TABLE, "one-hot").X, expected[:, :-1])


def test_an_id_column_does_not_become_a_column_a_row():
    for_folds, for_streams = encoded(IDS, "one-hot"), encoded(IDS, "one-hot", encode_all=True)
    assert (for_folds.X.shape, for_folds.nominal) == ((1002, 1), (0,))
    assert (for_streams.X.shape, for_streams.nominal, for_streams.X.sum()) == ((1002, 1), (), 2)


def test_indicators_past_the_limit_are_refused_before_they_are_made(monkeypatch):
    monkeypatch.setattr(encoding, "MOST_ONE_HOT_VALUES", 11)
    with pytest.raises(ValueError, match="3 × 4 values, past the limit"):
        encoded(Table(TABLE.features, TABLE.labels), "one-hot")
