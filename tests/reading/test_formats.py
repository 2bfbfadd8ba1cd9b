"""Headerless text, R's tables, ARFF, KEEL, workbooks and Parquet give the right values."""

import csv
import dataclasses
import datetime
import doctest
import gzip
import inspect
import io
import json
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml
from openpyxl.chart import BarChart, Reference

from occamlab import read_table
from occamlab.reading import read_own, reader
from occamlab.reading.options import ReadOptions
from tests.conftest import ROOT
from tests.reading.files import message_for, read_rows, saved, write_ods

CASES = Path(__file__).parent / "cases"
EXPECTED = json.loads((CASES / "expected.json").read_text("utf-8"))


@pytest.mark.parametrize("name", [name for name in EXPECTED if "columns" in EXPECTED[name]])
def test_the_sample_files(name):
    table, _ = read_own(CASES / name, label=EXPECTED[name]["label"])
    assert table.features.to_dict("list") == EXPECTED[name]["columns"]
    assert table.classes == EXPECTED[name]["classes"]


def test_read_table_returns_x_and_y_and_warns(tmp_path):
    path = saved(tmp_path, ",size,ward,kind\n0,1.5,7,a\n1,?,8,b\n2,3,7,b\n3,3,7,a\n")
    with pytest.warns(UserWarning, match="only names the rows") as caught:
        X, y = read_table(path, label="kind", nominal="ward")
    assert caught[0].filename == __file__
    assert list(X.dtypes.astype(str).items()) == [("size", "float64"), ("ward", "category")]
    assert (y.name, list(y)) == ("kind", ["a", "b", "b", "a"])
    X.loc[0, "size"] = 2
    assert X["size"].sum() == 8


def test_the_function_and_the_workflow_take_the_same_settings():
    names = {field.name for field in dataclasses.fields(ReadOptions)}
    assert set(inspect.signature(reader.read_table).parameters) == {"path", *names}
    schema = yaml.safe_load((ROOT / "workflow/schemas/own_dataset.schema.yaml").read_text("utf-8"))
    assert names < set(schema["properties"])


def test_the_example_in_the_help_runs():
    assert doctest.testmod(reader) == (0, 6)


def test_the_reader_needs_neither_the_estimators_nor_the_workflow():
    code = "import sys; from occamlab import read_table; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not loaded & {"numba", "sklearn", "openml", "requests", "yaml", "snakemake"}


@pytest.mark.parametrize(
    "keys",
    [{"header": 0}, {"decimal": ";"}, {"delimiter": ", "}, {"label": None}, {"nominals": []}],
)
def test_a_bad_key_is_named(tmp_path, keys):
    assert next(iter(keys)) in message_for(saved(tmp_path, "a,kind\n1,x\n2,y\n"), **keys)


@pytest.mark.parametrize("label", [4, "4", 3, -1, "-1", 0, 1, 26.19, "kind"])
def test_no_row_of_data_is_taken_for_the_header(label):
    assert "`header: false`" in message_for(CASES / "no-header-a.csv", label)


@pytest.mark.parametrize("label", ["p", 0, -1])
@pytest.mark.parametrize(
    "text", ["p,x,s\ne,x,y\ne,b,s\np,b,y\n", "p,ann,1\ne,bob,2\np,eve,1\n", "p,?,s\ne,1,s\np,2,y\n"]
)
def test_nor_is_a_row_of_words(tmp_path, text, label):
    assert "`header: false`" in message_for(saved(tmp_path, text), label)


@pytest.mark.parametrize("delimiter", [",", ", ", ";", "\t", "|", " ", "   "])
@pytest.mark.parametrize("label", [-1, 3, "x3"])
def test_a_file_without_a_header(tmp_path, delimiter, label):
    text = (CASES / "no-header-a.csv").read_text().replace(",", delimiter)
    text = text.replace(".", ",") if delimiter == ";" else text
    table, _ = read_own(saved(tmp_path, text, "t.data"), label=label, header=False)
    numbers = np.loadtxt(CASES / "no-header-a.csv", delimiter=",")
    assert list(table.features) == ["x0", "x1", "x2"]
    np.testing.assert_array_equal(table.features, numbers[:, :3])
    np.testing.assert_array_equal(table.labels.astype(int), numbers[:, 3])


@pytest.mark.parametrize(
    ("top", "keys"),
    [
        ("a,b,kind", {"label": -1}),
        ("a,b,kind", {"label": 2}),
        ("Survey, 2024\n\na,b,kind", {"label": 2}),
        ("0,1,2", {"label": 2}),
        ("2019,2020,2021", {"label": 2021}),
        ("a,b,1", {"label": 1}),
        ("400,410,kind", {"label": "kind"}),
        ("400,410,kind", {"label": -1, "header": True}),
    ],
)
def test_a_number_is_a_name_first_and_else_a_position(tmp_path, top, keys):
    path = saved(tmp_path, f"{top}\n2,5,x\n1,2,y\n2,7,x\n")
    assert read_rows(path, **keys) == [[2, 5, "x"], [1, 2, "y"], [2, 7, "x"]]


def test_other_keys_take_positions(tmp_path):
    path = saved(tmp_path, "7,1,5,x\n8,2,6,y\n")
    rows = read_rows(path, -1, header=False, ignore=[0], nominal=[1])
    assert rows == [["1", 5, "x"], ["2", 6, "y"]]
    assert "0 to 3" in message_for(path, 4, header=False)


@pytest.mark.parametrize("delimiter", ["\t", " ", ",", ";"])
@pytest.mark.parametrize("quote", ['"', ""])
def test_the_row_names_of_r(tmp_path, delimiter, quote):
    text = "'size'|'kind'\n'Mazda'|NA|'a'\n'Fiat'|2.5|'b'\n"
    path = saved(tmp_path, text.replace("|", delimiter).replace("'", quote), "t.txt")
    assert read_rows(path) == read_rows(path, -1) == [[None, "a"], [2.5, "b"]]


def test_rows_may_differ_in_their_empty_ends(tmp_path):
    path = saved(tmp_path, "size,kind,\n1,a\n2,b,,\n \n3,a,\n4,b\n")
    assert read_rows(path) == [[1, "a"], [2, "b"], [3, "a"], [4, "b"]]
    assert "row 7" in message_for(saved(tmp_path, path.read_text() + "tall,a,\n"))


@pytest.mark.parametrize("seed", range(20))
def test_quoted_cells_are_read_as_pythons_parser_reads_them(tmp_path, seed):
    random = np.random.default_rng(seed)
    pieces = ["w", "w", ",", ", ", "\n", '"', ";"]
    rows = [
        [
            "w" + "".join(random.choice(pieces, 5)),
            float(n),
            "ab"[n % 2],
            "v" + random.choice(pieces),
        ]
        for n in range(12)
    ]
    text = io.StringIO()
    csv.writer(text, delimiter=",;"[seed % 2]).writerows([["p", "q", "kind", "r"], *rows])
    path = saved(tmp_path, text.getvalue())
    assert read_rows(path) == [[" ".join(p.split()), q, r.strip(), k] for p, q, k, r in rows]
    line = text.getvalue().count("\n") + 1
    for last_row in ("w,tall,a,v\n", "w,1\n"):
        faulty = text.getvalue() + last_row.replace(",", ",;"[seed % 2])
        assert f"row {line}:" in message_for(saved(tmp_path, faulty))


@pytest.mark.parametrize("closing", ['6" ', '6"', '6" nail'])
@pytest.mark.parametrize("between", ["", "x,3,b\n"])
@pytest.mark.parametrize(("n", "kind"), [("1", "a"), ("1", "rare"), ("one", "a")])
def test_stray_quotes_do_not_merge_rows(tmp_path, closing, between, n, kind):
    text = f'item,n,kind\nx,{n},a\n"5 inch,{n},{kind}\n{between}{closing},{n},b\ny,{n},b\n'
    assert "row 3: a quote" in message_for(saved(tmp_path, text))


def test_a_cell_whose_lines_have_as_many_commas_as_rows(tmp_path):
    path = saved(tmp_path, 'n,note,kind\n1,"red, big\nold, dry",a\n2,x,b\n')
    assert read_rows(path) == [[1, "red, big old, dry", "a"], [2, "x", "b"]]


ARFF = """@relation r
@attribute size numeric
@attribute city {Oslo,'New York'}
@attribute kind {a,b}
@data
"""
ARFF_ROWS = "1.5,Oslo,a\n?,'New York',b\n0,?,a\n"
# Weka 3.6 reads each form before KEEL's as the same three rows.
ARFF_FORMS = {
    "clean": ARFF + ARFF_ROWS,
    "trailing commas": ARFF + ARFF_ROWS.replace("\n", ",\n"),
    "comments": (ARFF + ARFF_ROWS).replace("\n", " % it's {5}, a\n% more\n"),
    "tabs": (ARFF + ARFF_ROWS).replace(",", "\t").replace("@relation ", "@relation\t"),
    "spaces": (ARFF + ARFF_ROWS).replace(",", "  "),
    "double quotes": (ARFF + ARFF_ROWS).replace("'", '"'),
    "backslashes": ARFF + ARFF_ROWS.replace("New York", r"N\ew\040York"),
    "no space before a brace": ARFF.replace(" {", "{") + ARFF_ROWS,
    "capitals": ARFF.replace("@attribute", "@ATTRIBUTE").replace("numeric", "REAL") + ARFF_ROWS,
    "sparse": ARFF + "{0 1.5}\n{0 ?, 1 'New York', 2 b}\n{1 ?}\n",
    "KEEL": ARFF.replace("numeric", "real[0.0, 1.5]")
    .replace(" {", "{")
    .replace("@data", "@inputs size, city\n@output kind\n@data")
    + ARFF_ROWS.replace("?", "<null>").replace(",", ", "),
    "KEEL, unquoted": (ARFF + ARFF_ROWS).replace("'", ""),
    "no-break spaces": ARFF.replace(" ", "\xa0") + ARFF_ROWS,
    "empty values": ARFF + ARFF_ROWS.replace("?", ""),
}


@pytest.mark.parametrize("name", ["t.arff", "t.dat", "t.arff.gz"])
@pytest.mark.parametrize("form", ARFF_FORMS)
def test_arff_and_keel(tmp_path, form, name):
    content = ARFF_FORMS[form].encode()
    path = saved(tmp_path, gzip.compress(content) if name.endswith("gz") else content, name)
    assert read_rows(path) == [[1.5, "Oslo", "a"], [None, "New York", "b"], [0, None, "a"]]


def test_keel_leaves_out_what_is_no_input(tmp_path):
    text = ARFF.replace("@data", "@inputs size\n@outputs kind\n@data") + ARFF_ROWS
    assert read_rows(saved(tmp_path, text, "t.dat")) == [[1.5, "a"], [None, "b"], [0, "a"]]


@pytest.mark.parametrize("row", ["1,Oslo,b,{5}", "1,Oslo,b {0.5}", "{0 1}, {5}"])
def test_row_weights_are_refused(tmp_path, row):
    path = saved(tmp_path, f"{ARFF}{ARFF_ROWS}{row}\n", "t.arff")
    assert "line 9: the row has a weight" in message_for(path)


def test_arff_keeps_the_types_and_the_levels_that_it_declares(tmp_path):
    text = (
        "@relation r\n@attribute 'a\\'s b' numeric\n@attribute code {250,250.0,250.00,'?'}\n"
        "@attribute day date yyyyMMdd\n@attribute kind {1,1.0}\n@data\n"
        "1,250,20240102,1\n2,250.0,20240103,1.0\n3,250.00,20240104,1\n4,'?',20240105,1\n"
    )
    path = saved(tmp_path, text, "t.arff")
    assert "column 'day', data row 1 (and 3 more): '2024-01-02' is a date" in message_for(path)
    assert read_own(path, label="kind", ignore="day")[0].features.columns[0] == "a's b"
    expected = [[1, "250", "1"], [2, "250.0", "1.0"], [3, "250.00", "1"], [4, "?", "1"]]
    assert read_rows(path, ignore="day") == expected


def test_ods(tmp_path):
    path = write_ods(tmp_path / "t.ods", [["Title"], ["size", "kind"], [1.5, "a"], [2, "b"]])
    assert read_rows(path) == [[1.5, "a"], [2, "b"]]


def test_a_merged_cell_of_ods_fills_its_rows(tmp_path):
    rows = [["site", "kind"], [("north", 2), "a"], [None, "b"], ["", "a"], ["south", "b"]]
    expected = [["north", "a"], ["north", "b"], [None, "a"], ["south", "b"]]
    assert read_rows(write_ods(tmp_path / "t.ods", rows)) == expected


def test_a_workbook_with_a_chart_sheet_and_no_header(tmp_path):
    workbook = openpyxl.Workbook()
    for row in ([None, 1.5, "a"], [None, 2, "b"], [None, 3, "a"]):
        workbook.active.append(row)
    chart = BarChart()
    chart.add_data(Reference(workbook.active, 2, 1, 2, 3))
    workbook.create_chartsheet("Chart", 0).add_chart(chart)
    workbook.create_sheet("Empty")
    workbook.save(tmp_path / "t.xlsx")
    assert read_rows(tmp_path / "t.xlsx", 2, header=False) == [[1.5, "a"], [2, "b"], [3, "a"]]
    assert "`header: false`" in message_for(tmp_path / "t.xlsx", -1)


def test_a_folder_of_parquet_parts(tmp_path):
    for name in ("parts", "hive"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "_SUCCESS").touch()
    pd.DataFrame({"size": [1, 2], "kind": ["a", "a"]}).to_parquet(tmp_path / "parts/0.parquet")
    pd.DataFrame({"kind": ["b"], "size": [2.5]}).to_parquet(tmp_path / "parts/1.parquet")
    frame = pd.DataFrame({"size": [1, 2, 2.5], "kind": ["a", "a", "b"]})
    frame.to_parquet(tmp_path / "hive", partition_cols=["kind"])
    expected = [[1, "a"], [2, "a"], [2.5, "b"]]
    assert read_rows(tmp_path / "parts") == read_rows(tmp_path / "hive") == expected
    frame.assign(more=1).to_parquet(tmp_path / "parts/2.parquet")
    assert "the same columns" in message_for(tmp_path / "parts")


def test_the_types_of_parquet(tmp_path):
    big = 2**53
    columns = {
        "code": [big, big + 1, None],
        "price": [Decimal("1.250"), None, Decimal("0.100")],
        "ok": [True, None, False],
        "low": pa.array([-99.9, 0.5, 1], pa.float32()),
        "text": pa.array([" 1.5", "?", "2"], pa.large_string()),
        "kind": [1.0, 2.0, 1.0],
    }
    pq.write_table(pa.table(columns), tmp_path / "t.parquet")
    assert read_rows(tmp_path / "t.parquet", nominal="code", missing=-99.9) == [
        [str(big), 1.25, "True", None, 1.5, "1"],
        [str(big + 1), None, None, 0.5, None, "2"],
        [None, 0.1, "False", 1, 2, "1"],
    ]


def test_the_dates_of_parquet(tmp_path):
    dates = {
        "day": [datetime.date(2024, 1, 2), None],
        "moment": pd.to_datetime(["2024-01-02", "2024-01-03"], utc=True),
        "month": pd.period_range("2024-01", periods=2, freq="M"),
        "wait": pd.to_timedelta([1, 2], "D"),
    }
    pd.DataFrame({**dates, "size": 1, "kind": ["a", "b"]}).to_parquet(tmp_path / "t.parquet")
    lines = message_for(tmp_path / "t.parquet").splitlines()
    assert [line.split("'")[1] for line in lines if "is a date" in line] == list(dates)
    rows = read_rows(tmp_path / "t.parquet", nominal=["day", "month"], ignore=["moment", "wait"])
    assert rows == [["2024-01-02", "2024-01", 1, "a"], [None, "2024-02", 1, "b"]]
