"""The columns of `group` and `time`."""

import datetime

import numpy as np
import pandas as pd
import pytest

from occamlab import read_table
from occamlab.reading import read_own
from tests.reading.files import message_for, saved

MOMENTS = pd.to_datetime(["2024-02-13 21:05", "2023-12-01 00:30", "2024-01-02 12:00"])


def file_of(folder, times, delimiter=","):
    frame = pd.DataFrame({"t": times, "size": 1, "kind": np.resize(["a", "b"], len(times))})
    return saved(folder, frame.to_csv(index=False, sep=delimiter))


def times_in(path):
    return read_own(path, label="kind", time="t")[0].times.tolist()


def test_they_are_no_features(tmp_path):
    path = saved(tmp_path, "who;t;size;kind\n07;2,5;1;a\n7;10;2;b\n07;1;3;b\n7;1;3;a\n")
    table, _ = read_own(path, label="kind", group="WHO", time=1)
    assert (list(table.groups), list(table.times)) == (["07", "7", "07", "7"], [2.5, 10, 1, 1])
    assert list(read_table(path, "kind", group=0, time="t")[0]) == list(table.features) == ["size"]
    assert "cannot also be the `group`" in message_for(path, group=-1)


@pytest.mark.parametrize("key", ["group", "time"])
@pytest.mark.parametrize("values", [["1", "", "3"], ["2024-01-02", "NA", "2024-01-03"]])
def test_they_have_no_missing_values(tmp_path, key, values):
    assert f"row 3: the {key} is missing" in message_for(file_of(tmp_path, values), **{key: "t"})


@pytest.mark.parametrize(
    "form",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%m/%d/%y", "%d-%b-%y"),
        *("%b %d, %Y", "%d %B %Y", "%A, %B %d, %Y", "%Y年%m月%d日"),
    ],
)
@pytest.mark.parametrize("clock", ["", " %H:%M", " %I:%M:%S %p"])
def test_dates(tmp_path, form, clock):
    expected = MOMENTS if clock else MOMENTS.normalize()
    assert times_in(file_of(tmp_path, MOMENTS.strftime(form + clock))) == list(expected)


@pytest.mark.parametrize("form", ["%Y-%m", "%b %Y", "%m/%Y", "%m.%Y"])
def test_months(tmp_path, form):
    expected = MOMENTS.to_period("M").to_timestamp()
    assert times_in(file_of(tmp_path, MOMENTS.strftime(form))) == list(expected)


def test_zones(tmp_path):
    times = times_in(file_of(tmp_path, ["2024-01-02T10:00+02:00", "2024-01-02T09:00:00.5Z"]))
    assert times == [pd.Timestamp("2024-01-02 08:00"), pd.Timestamp("2024-01-02 09:00:00.5")]


def test_typed_dates(tmp_path):
    frame = pd.DataFrame({"t": MOMENTS, "size": 1, "kind": ["a", "b", "a"]})
    frame.to_excel(tmp_path / "t.xlsx", index=False)
    zoned = MOMENTS.tz_localize("UTC").tz_convert(datetime.timezone(datetime.timedelta(hours=9)))
    frame.assign(t=zoned).to_parquet(tmp_path / "t.parquet")
    header = '@attribute t date "dd/MM/yy HH:mm"\n@attribute size real\n@attribute kind {a,b}\n'
    rows = "".join(f"'{t:%d/%m/%y %H:%M}',1,{kind}\n" for t, _, kind in frame.to_numpy())
    saved(tmp_path, f"{header}@data\n{rows}", "t.arff")
    for name in ("t.xlsx", "t.parquet", "t.arff"):
        assert times_in(tmp_path / name) == list(MOMENTS)


@pytest.mark.parametrize(
    ("values", "problem"),
    [
        (["01/01/2024", "01/02/2024"], "row 3: '01/02/2024' has two meanings"),
        (["13/02/24", "14/02/24"], "'13/02/24' has two meanings"),
        (["13/02/2024", "14/02/2024", "02/15/2024"], "row 4: '02/15/2024' cannot be read"),
        (["2024-02-28", "2024-02-30"], "row 3: '2024-02-30' cannot be read"),
        (["2024-02-28", "today"], "row 3: 'today' cannot be read"),
        (["early", "late"], "'early' cannot be read"),
        (["2024-01-02 10:00Z", "2024-01-02 11:00"], "row 3: '2024-01-02 11:00' has no time zone"),
        (["13 Jan 65", "13 Jan 72"], "the century of '13 Jan 65'"),
    ],
)
def test_unclear_dates_are_refused(tmp_path, values, problem):
    assert problem in message_for(file_of(tmp_path, values), time="t")
