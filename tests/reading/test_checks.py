"""What cannot be read safely is refused with its place, and what may mislead gets a warning."""

import gzip

import jsonschema
import numpy as np
import pandas as pd
import pytest
import yaml

from occamlab.catalog.entries import SourceSettings
from occamlab.catalog.fetch import fetch
from tests.catalog.conftest import CATALOG, ROOT

BUNDLED = SourceSettings(["bundled"], None, ROOT / "data/bundled", ROOT, "", "", 0)


def column_of(*values, delimiter=","):
    rows = [("size", "kind"), *((value, "ab"[n % 2]) for n, value in enumerate(values))]
    return "".join(delimiter.join(row) + "\n" for row in rows)


def labelled(*labels):
    return "size,kind\n" + "".join(f"1,{label}\n" for label in labels)


REFUSED = {
    "stray word": (
        "Title\n\n" + column_of("1", "2", "tall"),
        "'size', row 6",
        "'tall'",
        "`nominal`",
    ),
    "mostly a word": (
        column_of("1", "2", *["none"] * 5),
        "'size', row 4 (and 4 more)",
        "`missing`",
    ),
    "infinite": (column_of("1", "-Inf"), "'size', row 3", "infinite"),
    "overflow": (column_of("1e999", "1"), "'size', row 2", "infinite"),
    "percentages": (column_of("5%", "7.5%"), "'size', row 2", "'5%'"),
    "money": (column_of("$5", "$7"), "'size', row 2", "'$5'"),
    "units": (column_of("5 kg", "7kg"), "'size', row 2", "'5 kg'"),
    "dates": (column_of("2024-01-02", "2024-01-03"), "'size', row 2", "`ignore`"),
    "two marks": (column_of("1,5", "2,5", "3.5", delimiter=";"), "'size', row 4", "'3.5'"),
    "1,234": (column_of("5", "1,234", delimiter=";"), "'size', row 3", "`decimal`"),
    "1.234": (column_of("5", "1.234", delimiter=";"), "'size', row 3", "`decimal`"),
    "1,234 among points": (column_of("0.5", '"1,234"'), "'size', row 3", "`decimal`"),
    "near twins": (column_of("big", "big", "Big"), "'size', row 4", "'big'", "`nominal`"),
    "near twin classes": (labelled("ill", "well", "well", "well."), "'kind', row 5", "'well'"),
    "empty label": (labelled("a", "", "b"), "'kind', row 3", "missing"),
    "? label": (labelled("a", "b", "?"), "'kind', row 4", "missing"),
    "NA among numbers": (labelled(0, 1, "NA"), "'kind', row 4", "missing", "`nominal`"),
    "infinite label": (labelled(0, 1, "inf"), "'kind', row 4", "infinite"),
    "fractional label": (labelled(1, 2.5, 3.1, 4.7), "'kind', row 3", "continuous", "`nominal`"),
    "ages as label": (labelled(*list(range(18, 80)) * 3), "'kind', row 2", "continuous"),
    "id as label": (labelled(*(f"p{n}" for n in range(20))), "'kind', row 2", "like an id"),
    "single class": (labelled("a", "a"), "'kind', rows 2 to 3", "single class"),
    "long row": (column_of("1", "2,5"), "row 3", "has 2 cells, and this row 3"),
    "short row": (column_of("1", "2") + "3\n", "row 4", "and this row 1"),
    "open quote": (labelled("a", "b", '"a', "b", "a"), "row 4", "quote"),
    "open quote, long file": (labelled('"a', *"ab" * 20_000), "row 2", "quote"),
    "second header": (column_of("x", "y") * 2, "row 4", "header appears again"),
    "repeated name": ("a,a,kind\n1,2,x\n", "row 1", "'a'"),
    "mistyped label": ("size,kinds\n1,a\n", "'kind'", "Did you mean 'kinds'"),
    "no header": ("1,a\n2,b\n", "header row"),
    "no rows": ("size,kind\n", "no rows"),
    "no values": (column_of("", "?"), "no column with values"),
    "empty": ("\n", "empty"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_the_message_names_the_place_and_the_way_out(refusal, case):
    content, *parts = REFUSED[case]
    message = refusal(content)
    assert [part for part in ("table.csv", *parts) if part not in message] == []


@pytest.mark.parametrize(
    ("case", "setting", "values"),
    [
        ("stray word", {"nominal": ["size"]}, ["1", "2", "tall"]),
        ("1,234", {"decimal": ","}, [5, 1.234]),
        ("1,234", {"decimal": "."}, [5, 1234]),
        ("1.234", {"decimal": ","}, [5, 1234]),
        ("near twins", {"nominal": ["size"]}, ["big", "big", "Big"]),
        ("NA among numbers", {"nominal": ["kind"]}, [1, 1, 1]),
        ("fractional label", {"nominal": ["kind"]}, [1, 1, 1, 1]),
    ],
)
def test_the_way_out_works(load, case, setting, values):
    assert list(load(REFUSED[case][0], **setting)[0].features["size"]) == values


def test_one_column_settles_the_decimal_mark_of_another(load):
    table, _ = load("a;b;kind\n1,234;0,5;x\n2,345;1;y\n")
    assert list(table.features["a"]) == [1.234, 2.345]


@pytest.mark.parametrize(
    ("entry", "faults"),
    [
        ({"path": "a.csv", "label": "kind", "missing": ["-", -999]}, []),
        ({"openml": 61}, []),
        ({"label": "kind"}, ["path"]),
        ({"path": "a.csv"}, ["label"]),
        ({"path": "a.csv", "openml": 61}, ["path"]),
        ({"openml": 61, "nominals": []}, ["nominals"]),
    ],
)
def test_the_schema_names_the_key_at_fault(entry, faults):
    schema = yaml.safe_load((ROOT / "workflow/schemas/own_dataset.schema.yaml").read_text("utf-8"))
    errors = jsonschema.Draft202012Validator(schema).iter_errors(entry)
    assert [error.message.split("'")[1] for error in errors] == faults


def test_bad_settings_are_named(refusal):
    content = column_of("1", "2")
    assert "Did you mean 'size'" in refusal(content, ignore=["sise"])
    assert "also listed under `ignore`" in refusal(content, ignore=["kind"])
    assert "`encoding`" in refusal(content, encoding="latin-99")
    assert "`path`" in refusal(name="absent.csv")
    assert ".parquet" in refusal(content, "table.sav")


@pytest.mark.parametrize("ending", ["xlsx", "parquet", "arff", "csv.gz"])
@pytest.mark.parametrize(
    "content", [b"", b"size,kind\n1,a\n", gzip.compress(b"a,kind\n" * 99)[:25]]
)
def test_a_damaged_file_is_named(refusal, ending, content):
    assert f"table.{ending}" in refusal(content, f"table.{ending}")


def test_typed_formats_name_the_row_too(refusal, tmp_path):
    pd.DataFrame({"size": [1, np.inf], "kind": [0, 1]}).to_parquet(tmp_path / "table.parquet")
    assert "column 'size', data row 2" in refusal(name="table.parquet")
    arff = "@relation r\n@attribute size real\n@attribute kind {a,b}\n@data\n1,a\ntall,b\n"
    assert "column 'size', data row 2" in refusal(arff, "table.arff")
    assert "line 6" in refusal(arff.replace("tall,b", "2,c"), "table.arff")
    assert "line 6" in refusal(arff.replace("tall,b", "2,b,5%d"), "table.arff")


def test_leaks_and_ids_get_a_warning_and_honest_columns_none(load):
    random = np.random.default_rng(0)
    kind = random.integers(0, 3, 300)
    frame = pd.DataFrame(
        {
            "counter": np.arange(300),
            "patient_id": random.integers(10**6, 10**7, 300),
            "name": [f"p{n}" for n in range(300)],
            "copy": np.array(["x", "y", "z"])[kind],
            "ward": kind + 3 * random.integers(0, 4, 300),
            "score": kind + random.random(300),
            "salary": random.integers(10**6, 10**7, 300),
            "signal": kind + random.normal(size=300) / 3,
            "constant": 1,
            "kind": kind,
        }
    )
    notes = load(frame.to_csv(index=False))[1].notes
    assert [note.split("'")[1] for note in notes if "an id" in note] == list(frame)[:3]
    assert [note.split("'")[1] for note in notes if "label away" in note] == list(frame)[3:6]


@pytest.mark.parametrize("name", ["iris", "crx", "breast-w", "hepatitis", "wdbc", "adult"])
def test_real_tables_come_back_with_no_warning(load, name):
    table, _ = fetch(name, CATALOG[name], BUNDLED)
    text = table.features.assign(kind=table.labels).to_csv(index=False)
    _, status = load(text, nominal=list(table.features.select_dtypes("category")))
    assert (status.fingerprint, status.notes) == (table.fingerprint, [])
