import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier

from occamlab.inputs import one_hot
from occamlab.inputs.one_hot import OneHot, fit_one_hot


def many_levels(n_levels, n_rows):
    generator = np.random.default_rng(0)
    codes = generator.integers(n_levels, size=n_rows)
    table = pd.DataFrame({"shop": [f"s{code}" for code in codes], "x": generator.random(n_rows)})
    return table, generator.integers(2, size=n_levels)[codes]


@pytest.mark.parametrize(("cells", "width"), [(one_hot.MOST_CELLS, 501), (1000, 133)])
def test_a_column_of_500_levels_keeps_its_signal(cells, width, monkeypatch):
    monkeypatch.setattr(one_hot, "MOST_CELLS", cells)
    table, y = many_levels(500, 6000)
    fitted = OneHot.restored(fit_one_hot(table[:5000], [0], scale=True).stored())
    rows = fitted.rows(table)
    assert rows.shape[1] == width
    assert len(np.unique(rows[:, 1:], axis=0)) == 500
    assert KNeighborsClassifier(1).fit(rows[:5000], y[:5000]).score(rows[5000:], y[5000:]) > 0.99
    assert not fitted.rows(pd.DataFrame({"shop": ["new"], "x": [0.5]}))[0, 1:].any()


def test_an_id_column_takes_no_room():
    table, _ = many_levels(5, 3000)
    table["shop"] = [f"row {row}" for row in range(3000)]
    assert fit_one_hot(table, [0], scale=False).rows(table).shape == (3000, 1)


def test_ids_that_repeat_take_bounded_room():
    table, _ = many_levels(200_000, 400_000)
    assert fit_one_hot(table, [0], scale=False).rows(table[:5]).shape == (5, 133)
