"""The kept rows are written as the user had them, and nothing is lost on the way."""

import datetime
import gzip

import openpyxl
import pandas as pd
import pyarrow.parquet as pq
import pytest

from occamlab.reading import write_rows, writing
from tests.reading.files import read_rows, saved, write_ods
from tests.reading.test_formats import ARFF_FORMS
from tests.reading.test_forms import FORMS

TOP = "Survey é\r\n\r\nid;dose;note;kind\r\n"
ROWS = ['007;1,50;"a;\r\nb";x\r\n', "008;?; c\u2028d ;y\r\n", '009;2;"=1+1";x\r\n', "010;3,0;e;y"]


@pytest.mark.parametrize(
    ("encoding", "mark", "key"),
    [
        ("utf-8", "", None),
        ("utf-8", "\ufeff", None),
        ("utf-8", "", "utf-8-sig"),
        ("utf-16-le", "\ufeff", "utf-16"),
        ("utf-16-be", "\ufeff", "utf-16"),
        ("gb18030", "", "gb18030"),
    ],
)
@pytest.mark.parametrize("header", [True, False])
def test_text_is_copied_byte_for_byte(tmp_path, encoding, mark, key, header):
    top = mark + TOP * header
    path = saved(tmp_path, (top + ROWS[0] + "\r\n" + "".join(ROWS[1:])).encode(encoding))
    keys = {"label": -1, "header": header, "ignore": 0, "encoding": key}
    assert write_rows(path, [3, 0, 1], tmp_path / "out.csv", **keys) == []
    expected = top + ROWS[3] + "\r\n" + ROWS[0] + ROWS[1]
    assert (tmp_path / "out.csv").read_bytes() == expected.encode(encoding)


@pytest.mark.parametrize(
    ("name", "text"),
    [*(("t.csv", text) for text in FORMS.values()), *(("t.dat", t) for t in ARFF_FORMS.values())],
)
def test_the_output_reads_as_the_kept_rows(tmp_path, name, text):
    path, out = saved(tmp_path, text, name), tmp_path / f"{name}.gz"
    write_rows(path, [0, 1], out, label="kind")
    assert read_rows(out) == read_rows(path)[:2]
    assert text.encode().startswith(gzip.decompress(out.read_bytes())[:20])


def test_parquet_keeps_its_schema(tmp_path):
    frame = pd.DataFrame(
        {
            "zone": pd.Categorical([10, 2, 2]),
            "size": pd.array([1, None, 3], "Int8"),
            "photo": [b"\xff", b"", b"a"],
            "kind": ["a", "a", "b"],
        }
    )
    path, out = tmp_path / "t.parquet", tmp_path / "out.parquet"
    frame.to_parquet(path)
    write_rows(path, [0, 2], out, label="kind")
    assert pq.read_table(out).equals(pq.read_table(path).take([0, 2]), check_metadata=True)
    assert read_rows(out) == read_rows(path)[::2]


def test_a_workbook_keeps_its_values_and_their_types(tmp_path):
    day, moment = datetime.datetime(2024, 1, 2), datetime.datetime(2024, 1, 2, 3, 4, 5)
    rows = [
        ["Title", None, None, None, None],
        ["site", "text", "any", "day", "kind"],
        ["north", "x", 1, day, "a"],
        [None, "=1+1", "#DIV/0!", day, "a"],
        ["south", "007", True, moment, "b"],
        ["south", " #N/A_x005F_x0041_", 0.1, datetime.time(3, 4), "b"],
    ]
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    workbook.active.merge_cells("A3:A4")
    workbook.active["B4"].data_type = "s"
    workbook.active["C6"] = repr(0.1 + 0.2)
    workbook.active["C6"].data_type = "n"
    path, out = tmp_path / "t.xlsx", tmp_path / "out.xlsx"
    workbook.save(path)
    keys = {"nominal": ["text", "any", "day"]}
    write_rows(path, [1, 2, 3], out, label="kind", **keys)
    assert read_rows(out, **keys) == read_rows(path, **keys)[1:]
    sheet = openpyxl.load_workbook(out).active
    rows[3][0], rows[5][2] = "north", 0.1 + 0.2
    assert [list(row) for row in sheet.values] == rows[:2] + rows[3:]
    assert [sheet[cell].data_type for cell in ("B3", "C3", "B4", "C4")] == ["s", "e", "s", "b"]


def test_the_output_has_the_inputs_format(tmp_path):
    path = write_ods(tmp_path / "t.ods", [["size", "kind"], [1.5, "a"], [2, "b"], [3, "b"]])
    with pytest.raises(ValueError, match=r"must end in \.xlsx"):
        write_rows(path, [0, 2], tmp_path / "out.ods", label="kind")
    write_rows(path, [0, 2], tmp_path / "out.xlsx", label="kind")
    assert read_rows(tmp_path / "out.xlsx") == [[1.5, "a"], [3, "b"]]
    with pytest.raises(ValueError, match=r"must end in \.csv or \.csv\.gz"):
        write_rows(saved(tmp_path, FORMS["clean"]), [0], tmp_path / "out.arff", label="kind")


def test_the_input_is_never_overwritten(tmp_path):
    path = saved(tmp_path, FORMS["clean"])
    (tmp_path / "soft.csv").symlink_to(path)
    (tmp_path / "hard.csv").hardlink_to(path)
    (tmp_path / "here").symlink_to(tmp_path)
    for out in ("table.csv", "soft.csv", "hard.csv", "here/table.csv"):
        for source in (path, tmp_path / "soft.csv"):
            with pytest.raises(ValueError, match="is the input"):
                write_rows(source, [0, 1], tmp_path / out, label="kind")
    assert path.read_text("utf-8") == FORMS["clean"]
    pd.DataFrame({"size": 1, "kind": ["a", "b"]}).to_parquet(tmp_path / "p", partition_cols="kind")
    with pytest.raises(ValueError, match="part of it"):
        write_rows(tmp_path / "p", [0, 1], tmp_path / "p/out.parquet", label="kind")


def test_a_failure_leaves_no_part_and_keeps_the_earlier_output(tmp_path, monkeypatch):
    def fill_the_disk(source, cells, kept, out, entry):
        out.write_text("half")
        raise OSError(28, "No space left on device")

    path, out = saved(tmp_path, FORMS["clean"]), saved(tmp_path, "earlier", "out.csv")
    for rows in ([], [4], [-1], [True, False]):
        with pytest.raises(ValueError, match="positions from 0 to 3"):
            write_rows(path, rows, out, label="kind")
    monkeypatch.setattr(writing, "_write_lines", fill_the_disk)
    with pytest.raises(ValueError, match="No space left"):
        write_rows(path, [0, 1], out, label="kind")
    assert (sorted(tmp_path.iterdir()), out.read_text()) == ([out, path], "earlier")


def test_a_note_says_when_the_kept_rows_no_longer_show_how_to_read_them(tmp_path):
    text = "c;n;kind\n1;1,234;a\n2;2,345;b\nx;0,5;a\ny;1;b\nz;1;a\n"
    path, out = saved(tmp_path, text), tmp_path / "out.csv"
    assert "`decimal`" in write_rows(path, [0, 1], out, label="kind")[0]
    assert "`nominal`" in write_rows(path, [0, 1], out, label="kind", decimal=",")[0]
    assert read_rows(out, decimal=",", nominal="c") == read_rows(path)[:2]
