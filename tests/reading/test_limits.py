"""A small file that stands for a vast table is refused, in a process with little memory."""

import gzip
import subprocess
import sys

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.reading.files import read_rows, saved, write_ods

PROGRAM = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
from occamlab import read_table
for path in sys.argv[1:]:
    try:
        read_table(path, "kind")
    except ValueError as error:
        print(error)
"""


def gzipped(folder, name, top, piece, times):
    """Members of a gzip file follow each other, so one piece is packed once."""
    return saved(folder, gzip.compress(top) + gzip.compress(piece) * times, name)


def workbook_with(folder, cell, value=" "):
    workbook = openpyxl.Workbook()
    for row in (["size", "kind"], [1, "a"], [2, "b"]):
        workbook.active.append(row)
    workbook.active[cell] = value
    workbook.active[cell].number_format = "0.0"
    workbook.save(folder / f"{cell}.xlsx")
    return folder / f"{cell}.xlsx"


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="The cap on memory is Linux's.")
def test_the_limits(tmp_path):
    top, wide = b"size,kind\n", b",".join(b"c%d" % n for n in range(999)) + b",kind\n"
    arff = b"".join(b"@attribute c%d real\n" % n for n in range(1000)) + b"@data\n"
    pq.write_table(pa.table({"kind": pa.nulls(10_000_001)}), tmp_path / "t.parquet")
    long_text = pa.DictionaryArray.from_arrays([0] * 20_000, ["x" * 10**5])
    pq.write_table(pa.table({"kind": long_text}), tmp_path / "u.parquet", store_schema=False)
    far_cell = (
        '<table:table-row><table:table-cell table:number-columns-repeated="60"/>'
        '<table:table-cell office:value-type="float" office:value="1"/></table:table-row>'
    )
    expected = {
        gzipped(tmp_path, "a.csv.gz", top, b"1,a\n" * 10**6, 475): "10,000,000 rows",
        gzipped(tmp_path, "b.csv.gz", top, (b"1" * 997 + b",a\n") * 10**4, 190): "bytes of text",
        gzipped(tmp_path, "c.csv.gz", top, b"1" * 10**6, 200): "bytes in a line",
        gzipped(tmp_path, "d.csv.gz", wide, (b"1," * 999 + b"a\n") * 1000, 201): "000 cells",
        gzipped(tmp_path, "e.arff.gz", arff, b"{}\n" * 10**6, 1): "200,000,000 cells",
        saved(tmp_path, "kind" + ",c" * 10**6 + "\na" + ",1" * 10**6): "100,000 columns",
        tmp_path / "t.parquet": "10,000,000 rows",
        tmp_path / "u.parquet": "bytes of text",
        workbook_with(tmp_path, "Z1048576"): "row 1,048,576 and column 26",
        workbook_with(tmp_path, "XFD5000"): "row 5,000 and column 16,384",
        write_ods(tmp_path / "t.ods", [["size", "kind"]], far_cell): "column 61",
    }
    command = [sys.executable, "-c", PROGRAM, *expected]
    messages = subprocess.check_output(command, text=True).splitlines()
    for (path, limit), message in zip(expected.items(), messages, strict=True):
        assert path.name in message
        assert limit in message


@pytest.mark.parametrize(("cell", "value"), [("Z1048576", None), ("Z5000", " ")])
def test_a_far_cell_that_costs_little_is_passed_over(tmp_path, cell, value):
    assert read_rows(workbook_with(tmp_path, cell, value)) == [[1, "a"], [2, "b"]]
