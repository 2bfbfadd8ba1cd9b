"""Raw rows, as pandas gives them, get the values that the file's own rows got."""

import io
import json

import pandas as pd
import pytest

from occamlab.reading import read_columns, read_own
from occamlab.table import load_table, write_table
from tests.reading.files import saved

TEXT = """id;kind; Dose ;cost;ward;code;city;ok;care;mass
1;a;1,5;1.200,5;007;1.50; a ;TRUE;None;-999
2;b;?;3;;2.5;b;FALSE;some;2
3;a;2;NA;12;1.50;?;;some;3
4;b;-0,25;7,25;007;3;a;TRUE;None;4
"""
KEYS = {"label": "kind", "ignore": "id", "nominal": ["ward", "code"], "missing": -999}


@pytest.fixture
def table(tmp_path):
    return read_own(saved(tmp_path, TEXT), **KEYS)[0]


def raw(**options):
    return pd.read_csv(io.StringIO(TEXT), sep=";", **options)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"decimal": ","},
        {"dtype": str},
        {"dtype": str, "keep_default_na": False},
        {"dtype_backend": "pyarrow"},
        {"dtype_backend": "numpy_nullable"},
    ],
)
def test_the_file_as_pandas_reads_it(table, options):
    reading = json.loads(json.dumps(table.reading))
    frame = raw(**options)
    for rows in (frame, frame.drop(columns=["kind", "id"]).iloc[:, ::-1], table.features):
        pd.testing.assert_frame_equal(read_columns(rows, reading), table.features)


@pytest.mark.parametrize("row", range(4))
def test_one_row_alone(table, row):
    """pandas then gives the columns other types."""
    lines = TEXT.splitlines()
    frame = pd.read_csv(io.StringIO(f"{lines[0]}\n{lines[row + 1]}"), sep=";").set_axis([row])
    pd.testing.assert_frame_equal(read_columns(frame, table.reading), table.features.iloc[[row]])


def test_rows_without_names(table):
    frame = raw(header=None, skiprows=1)
    for rows in (frame, frame.drop(columns=1).to_numpy(), frame.drop(columns=[0, 1]).to_numpy()):
        pd.testing.assert_frame_equal(read_columns(rows, table.reading), table.features)


@pytest.mark.parametrize("ending", ["xlsx", "parquet"])
def test_typed_formats(tmp_path, ending):
    frame = pd.DataFrame(
        {
            "size": [1.5, None, 3],
            "zone": [10, None, 2.5],
            "ok": [True, False, True],
            "day": pd.to_datetime(["2024-01-02", "2024-01-03", "2024-01-02"]),
            "kind": ["a", "b", "a"],
        }
    )
    path = tmp_path / f"t.{ending}"
    (frame.to_excel if ending == "xlsx" else frame.to_parquet)(path, index=False)
    table, _ = read_own(path, label="kind", nominal=["zone", "day"])
    pd.testing.assert_frame_equal(read_columns(frame, table.reading), table.features)


def test_new_levels_follow_the_known_ones(table):
    wards = read_columns(raw().assign(ward=[1, 7, 12, 1]), table.reading)["ward"]
    assert list(wards) == ["1", "007", "12", "1"]
    assert list(wards.cat.categories) == ["007", "12", "1"]


def test_faults_are_named(table):
    with pytest.raises(ValueError, match="lack the columns 'cost', 'city'"):
        read_columns(raw().drop(columns=["cost", "city"]), table.reading)
    with pytest.raises(ValueError, match=r"(?s)'cost', data row 1.*'free'.*'mass'.*'2 kg'"):
        read_columns(raw().assign(cost="free", mass="2 kg"), table.reading)


@pytest.mark.parametrize(
    ("values", "keys"), [(("250", "250.0"), {"nominal": "c"}), (("1.200", "5"), {"decimal": ","})]
)
def test_what_pandas_has_lost_is_not_guessed(tmp_path, values, keys):
    path = saved(tmp_path, "c,kind\n{},a\n{},b\n".format(*values))
    table, _ = read_own(path, label="kind", **keys)
    with pytest.raises(ValueError, match="dtype=str"):
        read_columns(pd.read_csv(path), table.reading)
    as_text = pd.read_csv(path, dtype=str)
    pd.testing.assert_frame_equal(read_columns(as_text, table.reading), table.features)


def test_the_reading_survives_the_tables_file(table, tmp_path):
    write_table(table, tmp_path / "table.parquet")
    assert load_table(tmp_path / "table.parquet").reading == table.reading
