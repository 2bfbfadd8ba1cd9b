"""A file as people save it gives the table that a clean one gives."""

import csv
import gzip
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

CLEAN = """age,weight,city,kind
34,1071.5,São Paulo,None
51,,Köln,NA
29,-0.25,,well
62,80.125,Köln,None
"""
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
FORMS = {
    "clean": CLEAN,
    "semicolons and decimal commas": SEMICOLONS,
    "thousands points": SEMICOLONS.replace("1071", "1.071"),
    "thousands commas": CLEAN.replace("1071.5", '"1,071.5"'),
    "thousands spaces": SEMICOLONS.replace("1071", "1\u202f071"),
    "tabs": CLEAN.replace(",", "\t"),
    "byte-order mark": "\ufeff" + CLEAN,
    "Windows": CLEAN.replace("\n", "\r\n"),
    "DOS": CLEAN.replace("\n", "\r\n") + "\x1a",
    "old Mac": CLEAN.replace("\n", "\r"),
    "quoted": "".join('"' + line.replace(",", '", "') + '"\n' for line in CLEAN.splitlines()),
    "spaces": CLEAN.replace(",", " ,  ").replace("\n", "\xa0\n"),
    "inner spaces and split accents": CLEAN.replace("ão ", "a\u0303o\xa0"),
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n,,,\n  \n"),
    "title": "Patients by kind, 2024\nkind,,,\n\n" + CLEAN,
    "title with another delimiter": "Patients, by kind\nsep=;\n" + SEMICOLONS,
    "label's case": CLEAN.replace("kind", "KIND"),
    "question marks": CLEAN.replace(",,", ",?,"),
    "NA": CLEAN.replace(",,", ",NA,"),
    "empty columns": "".join(f",{line},\n" for line in CLEAN.splitlines()),
    "row names": "".join(f"{n or ''},{line}\n" for n, line in enumerate(CLEAN.splitlines())),
    "other spellings": CLEAN.replace("-0.25", "−.25").replace("34", "+3.4E1").replace("51", "51."),
}


def assert_is_the_table(table):
    assert list(table.features) == ["age", "weight", "city"]
    numbers = [[34, 1071.5], [51, np.nan], [29, -0.25], [62, 80.125]]
    np.testing.assert_array_equal(table.features[["age", "weight"]], numbers)
    assert list(table.features.dtypes.astype(str)) == ["float64", "float64", "category"]
    assert list(table.features["city"].cat.categories) == ["Köln", "São Paulo"]
    assert list(table.features["city"].cat.codes) == [1, 0, -1, 0]
    assert list(table.labels) == ["None", "NA", "well", "None"]
    assert list(table.features.index) == list(table.labels.index) == [0, 1, 2, 3]


def clean_frame():
    return pd.read_csv(io.StringIO(CLEAN), keep_default_na=False, na_values=[""])


@pytest.mark.parametrize("form", FORMS)
def test_text_forms(load, form):
    assert_is_the_table(load(FORMS[form])[0])


def test_gzip(load):
    assert_is_the_table(load(gzip.compress(CLEAN.encode()), "table.CSV.gz")[0])


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_needs_its_setting(load, refusal, encoding):
    assert "`encoding`" in refusal(CLEAN.encode(encoding))
    assert_is_the_table(load(encoding=encoding)[0])


def test_parquet(load, tmp_path):
    frame = clean_frame().astype({"age": "uint8", "weight": "Float32", "city": "category"})
    frame.set_axis([9, 3, 4, 1]).to_parquet(tmp_path / "table.parquet")
    assert_is_the_table(load(name="table.parquet")[0])


def test_parquet_keeps_what_pandas_knew(load, tmp_path):
    columns = {"zone": pd.Categorical([10, None, 2]), "photo": [b"\xff"] * 3, "kind": [1, 2, 1]}
    pd.DataFrame(columns).set_index("kind").to_parquet(tmp_path / "table.parquet")
    table, status = load(name="table.parquet")
    assert list(table.features["zone"].cat.categories) == ["2", "10"]
    assert list(table.labels) == ["1", "2", "1"]
    assert "'photo'" in status.notes[0]


def test_arff(load):
    header = (
        "% A comment\n@RELATION r\n@ATTRIBUTE\tage NUMERIC\n@attribute 'weight' integer\n"
        "@attribute city {Köln,'São Paulo'}\n@attribute kind string\n@data\n"
    )
    rows = CLEAN.split("\n", 1)[1].replace(",,", ",?,").replace("São Paulo", "'São Paulo'")
    assert_is_the_table(load(header + rows, "table.arff")[0])


def test_excel_finds_its_sheet_unless_two_fit(load, refusal, tmp_path):
    def save(*sheets):
        with pd.ExcelWriter(tmp_path / "table.xlsx") as workbook:
            pd.DataFrame({"About": ["A survey"]}).to_excel(workbook, sheet_name="Notes")
            for sheet in sheets:
                clean_frame().to_excel(workbook, sheet_name=sheet, startrow=2, startcol=1)

    save("2023")
    assert_is_the_table(load(name="table.xlsx")[0])
    assert_is_the_table(load(name="table.xlsx", decimal=",")[0])
    save("2023", "2024")
    assert "`sheet`" in refusal(name="table.xlsx")
    assert "'2023'" in refusal(name="table.xlsx", sheet="2025")
    assert_is_the_table(load(name="table.xlsx", sheet=2024)[0])


def test_a_merged_cell_fills_its_rows(load, tmp_path):
    workbook = openpyxl.Workbook()
    for row in (["Title"], ["site", "kind"], ["north", 1], [None, 2], ["south", 1]):
        workbook.active.append(row)
    workbook.active.merge_cells("A1:B1")
    workbook.active.merge_cells("A3:A4")
    workbook.save(tmp_path / "table.xlsx")
    table, _ = load(name="table.xlsx")
    assert list(table.features["site"]) == ["north", "north", "south"]
    assert list(table.labels) == ["1", "2", "1"]


def test_settings_for_columns_and_missing_values(load):
    text = "id,zone,dose,region,kind\n1,10,-999.0,NA,1.0\n2,2.0,-,EU,1\n3,2,5,NA,10\n4,2,6,EU,2\n"
    table, _ = load(text, nominal=["Zone"], ignore=["id"], missing=[-999, "-"], not_missing=["NA"])
    assert list(table.features["zone"].cat.categories) == ["2", "2.0", "10"]
    np.testing.assert_array_equal(table.features["dose"], [np.nan, np.nan, 5, 6])
    assert list(table.features["region"]) == ["NA", "EU", "NA", "EU"]
    assert list(table.classes.items()) == [("1", 2), ("2", 1), ("10", 1)]
    assert "id" not in table.features


@pytest.mark.parametrize("seed", range(12))
def test_random_tables_come_back_exactly(load, seed):
    random = np.random.default_rng(seed)
    delimiter, mark = ",;\t|"[seed % 4], ".,"[seed % 3 == 0]
    numbers = random.normal(size=30) * 10.0 ** random.integers(-300, 300, 30)
    words = random.choice(['say "x"', "a,b;c", "=1+1", "None", "10-19", "1st"], 30)
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter)
    writer.writerow(["number", "word", "kind"])
    for number, word in zip(numbers, words, strict=True):
        writer.writerow([str(number).replace(".", mark), word, "ab"[int(number > 0)]])
    table, _ = load(text.getvalue())
    np.testing.assert_array_equal(table.features["number"], numbers)
    assert list(table.features["word"]) == list(words)
