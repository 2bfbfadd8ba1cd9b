import numpy as np
import pandas as pd

from occamlab.datasets.table import Table
from occamlab.experiments.encoding import MOST_LEVELS, level_codes, one_hot

TABLE = Table(
    pd.DataFrame({"colour": pd.Categorical(["red", None, "blue"]), "size": [1.5, 2.5, np.nan]}),
    pd.Series(pd.Categorical(["b", "a", "b"])),
)


def test_level_codes_keep_columns_and_gaps():
    data = level_codes(TABLE)
    np.testing.assert_array_equal(data.X, [[1, 1.5], [np.nan, 2.5], [0, np.nan]])
    assert (list(data.y), data.n_classes, data.nominal) == ([1, 0, 1], 2, (0,))


def test_one_hot_puts_numbers_first_then_the_gap_and_the_levels_then_the_leak():
    expected = np.array([[1.5, 0, 0, 1, 1], [2.5, 1, 0, 0, 0], [np.nan, 0, 1, 0, 1]])
    np.testing.assert_array_equal(one_hot(TABLE, leak_label=True).X, expected)
    np.testing.assert_array_equal(one_hot(TABLE).X, expected[:, :-1])


def test_an_id_column_does_not_become_a_column_a_row():
    names = [*map(str, range(1000)), "z", "z"]
    labels = pd.Series(pd.Categorical(["a", "b"] * 501))
    X = one_hot(Table(pd.DataFrame({"id": pd.Categorical(names)}), labels)).X
    assert X.shape == (1002, MOST_LEVELS)
    assert X[:, -1].sum() == 2
