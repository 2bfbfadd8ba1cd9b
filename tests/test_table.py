import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from occamlab.table import Table, as_nominal, load_table, read_status, write_status, write_table


def make(numbers=(1.5, np.nan, 0.0), levels=("10", None, "2"), labels=("b", "a", "b")):
    features = pd.DataFrame({"size": numbers, "class": as_nominal(pd.Series(levels))})
    return Table(features, as_nominal(pd.Series(labels, name="class")))


@pytest.mark.parametrize(
    ("values", "levels"),
    [
        (["10", "2", "-0.33", "-1"], ["-1", "-0.33", "2", "10"]),
        (["b", "10", "2"], ["10", "2", "b"]),
    ],
)
def test_levels_ascend(values, levels):
    column = as_nominal(pd.Series(values))
    assert list(column.cat.categories) == levels
    assert list(column) == values


def test_a_table_survives_its_file(tmp_path):
    write_table(make(), tmp_path / "table.parquet")
    table = load_table(tmp_path / "table.parquet")
    pd.testing.assert_frame_equal(table.features, make().features)
    pd.testing.assert_series_equal(table.labels, make().labels, check_names=False)


def test_a_status_survives_its_file(tmp_path):
    status = make().status("ñ", "mirror", notes=["a note"])
    write_status(status, tmp_path / "status.json")
    assert read_status(tmp_path / "status.json") == status
    assert (status.rows, status.features, status.classes) == (3, 2, {"a": 1, "b": 2})


def test_the_fingerprint_sees_values_and_order_but_not_bit_patterns():
    tables = [
        make(),
        make(numbers=(np.nextafter(1.5, 2), np.nan, 0.0)),
        make(numbers=(0.0, np.nan, 1.5)),
        make(levels=("11", None, "2")),
        make(labels=("a", "b", "b")),
    ]
    assert len({table.fingerprint for table in tables}) == len(tables)
    assert make(numbers=(1.5, -np.nan, -0.0)).fingerprint == make().fingerprint


def test_imports_are_light():
    code = """
import sys
import occamlab.workflow.fetching
assert "requests" not in sys.modules
import occamlab.catalog.fetch
assert not {"openml", "sklearn", "numba"} & set(sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_groups_and_times_survive_the_file_and_count_in_the_fingerprint(tmp_path):
    groups = as_nominal(pd.Series(["10", "2", "10"], name="ward"))
    dates = pd.Series(pd.to_datetime(["2024-03-01", "2024-01-05", "2024-02-01"]), name="day")
    extras = [
        {},
        {"groups": groups},
        {"times": dates.dt.as_unit("us")},
        {"times": dates[::-1].reset_index(drop=True).dt.as_unit("us")},
        {"groups": groups, "times": pd.Series([3.0, 1.0, 2.0], name="step")},
    ]
    tables = [replace(make(), **extra) for extra in extras]
    assert len({table.fingerprint for table in tables}) == len(tables)
    for table, extra in zip(tables, extras, strict=True):
        write_table(table, tmp_path / "table.parquet")
        loaded = load_table(tmp_path / "table.parquet")
        assert (loaded.fingerprint, list(loaded.split_columns)) == (table.fingerprint, list(extra))
        for role, column in extra.items():
            pd.testing.assert_series_equal(getattr(loaded, role), column)
