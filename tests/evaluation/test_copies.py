import numpy as np
import pandas as pd
import pytest

from occamlab.evaluation.splits import find_originals, keep_copies_together
from tests.tables import as_table


def copies(X):
    return np.count_nonzero(find_originals(pd.DataFrame(X)) != np.arange(len(X)))


@pytest.mark.parametrize("seed", range(5))
def test_copies_are_traced_to_their_first_row_in_any_order(seed):
    generator = np.random.default_rng(seed)
    distinct = generator.normal(size=(100, 4)).round(2)
    distinct[::7, 1] = np.nan
    source = generator.integers(0, 100, 300)
    firsts = [list(source).index(one) for one in source]
    assert find_originals(pd.DataFrame(distinct[source])).tolist() == firsts


def test_a_single_copy_counts():
    X = np.random.default_rng(0).normal(size=(500, 3))
    assert copies(np.vstack([X, X[:1]])) == 1


def test_copies_of_rows_of_few_levels_are_found_too():
    X = np.random.default_rng(0).integers(0, 2, (100, 11))
    assert copies(np.tile(X, (4, 1))) >= 300


@pytest.mark.parametrize(("rows", "columns", "levels"), [(500, 3, 2), (400, 10, 2), (3000, 3, 20)])
@pytest.mark.parametrize("seed", range(5))
def test_repeats_that_shuffled_columns_would_give_are_left_alone(rows, columns, levels, seed):
    X = np.random.default_rng(seed).integers(0, levels, (rows, columns))
    assert pd.DataFrame(X).duplicated().sum() > 20
    assert copies(X) == 0


def test_the_indicators_of_one_column_are_no_copies():
    assert copies(np.eye(10)[np.random.default_rng(0).integers(0, 10, 1000)]) == 0


def test_groups_that_share_a_copy_become_one():
    X = np.random.default_rng(0).normal(size=(40, 3))
    X[39] = X[0]
    groups = pd.Series(pd.Categorical(np.arange(40) // 4))
    table, (note,) = keep_copies_together(as_table(X, np.arange(40) % 2, groups=groups))
    assert note.startswith("1 of 40 rows are copies")
    assert table.groups.nunique() == 9
    assert table.groups[:4].tolist() == table.groups[36:].tolist()


def test_a_row_that_comes_again_in_time_is_no_copy():
    X = np.tile(np.random.default_rng(0).normal(size=(20, 3)), (2, 1))
    table = as_table(X, np.arange(40) % 2, times=pd.Series(np.arange(40.0)))
    assert keep_copies_together(table) == (table, [])
