"""The large datasets' layouts, on a few made-up rows and a catalog entry cut to match."""

import gzip
from dataclasses import replace

import numpy as np
import pytest

from occamlab.catalog.fetch import fetch
from tests.catalog.server import zipped

VALUES = np.random.default_rng(0).normal(size=(3, 54))


def lines(rows, delimiter, start=""):
    return "".join(start + delimiter.join(f"{v:.18e}" for v in row) + "\n" for row in rows).encode()


@pytest.fixture
def read(catalog, sources):
    def read_files(name, classes, files):
        for called, content in files.items():
            (sources().mirror / called).write_bytes(content)
        entry = replace(
            catalog[name], rows=sum(classes.values()), classes=classes, fingerprint=None
        )
        return fetch(name, entry, sources("mirror"))

    return read_files


def assert_holds(table, features, labels):
    np.testing.assert_array_equal(table.features, VALUES[:, :features])
    assert list(table.labels) == labels


@pytest.mark.parametrize("packing", ["plain", "gzip", "zip"])
def test_susy_has_its_label_first_as_a_float(read, packing):
    text = lines(np.c_[[1, 0, 1], VALUES[:, :18]], ",")
    files = {
        "plain": {"SUSY.csv": text},
        "gzip": {"SUSY.csv.gz": gzip.compress(text)},
        "zip": {"susy.zip": zipped({"SUSY.csv.gz": gzip.compress(text)})},
    }
    assert_holds(read("susy", {"0": 1, "1": 2}, files[packing])[0], 18, ["1", "0", "1"])


def test_a_file_of_many_blocks_keeps_its_order(read):
    rows = np.zeros((60_000, 19), int)
    rows[:40_000, 0], rows[:, 1] = 1, np.arange(60_000)
    text = "\n".join(",".join(map(str, row)) for row in rows.tolist()).encode()
    table, _ = read("susy", {"0": 20_000, "1": 40_000}, {"SUSY.csv": text})
    np.testing.assert_array_equal(np.c_[table.labels.astype(int), table.features], rows)


def test_covertype_keeps_its_first_ten_columns(read):
    files = {"covtype.data.gz": gzip.compress(lines(np.c_[VALUES, [5, 2, 5]], ","))}
    assert_holds(read("covertype", {"2": 1, "5": 2}, files)[0], 10, ["5", "2", "5"])


def test_miniboone_takes_its_labels_from_the_first_line(read):
    rows, classes = lines(VALUES[:, :50], "  ", start="  "), {"background": 2, "signal": 1}
    table, _ = read("miniboone", classes, {"MiniBooNE_PID.txt": b" 1 2\n" + rows})
    assert_holds(table, 50, ["signal", "background", "background"])
    _, status = read("miniboone", classes, {"MiniBooNE_PID.txt": b" 1 3\n" + rows})
    assert "announces 4 rows, but 3 follow" in status.problems[0]


@pytest.mark.parametrize("packing", ["unpacked", "nested", "nested twice"])
def test_ht_sensor_joins_readings_to_their_recordings(read, packing):
    readings = b"id time R1 R2 R3 R4 R5 R6 R7 R8 Temp. Humidity\n" + b"".join(
        b"%d  " % key + lines([row], "  ")
        for key, row in zip([7, 0, 7], VALUES[:, :11], strict=True)
    )
    recordings = (
        b"id\tdate\t\tclass\tt0\tdt\n0\t01-02-15\twine\t1.5\t0.5 \n"
        b"3\t01-03-15\tbackground\t2.5\t0.5 \n7\t01-04-15\tbanana\t3.5\t0.5 \n"
    )
    submission = zipped(
        {
            "__MACOSX/._HT_Sensor_dataset.zip": b"no archive",
            "HT/HT_Sensor_dataset.zip": zipped({"HT_Sensor_dataset.dat": readings}),
            "HT/HT_Sensor_metadata.dat": recordings,
        }
    )
    files = {
        "unpacked": {"HT_Sensor_dataset.dat": readings, "HT_Sensor_metadata.dat": recordings},
        "nested": {"HT_Sensor_UCIsubmission.zip": submission},
        "nested twice": {
            "gas+sensors+for+home+activity+monitoring.zip": zipped({"inner.zip": submission})
        },
    }
    table, _ = read("ht-sensor", {"banana": 2, "wine": 1}, files[packing])
    assert_holds(table, 11, ["banana", "wine", "banana"])
