"""What each column is taken for, and what is said of it."""

import numpy as np
import pandas as pd
import pytest

from occamlab.reading import read_own
from tests.reading.files import message_for, read_rows, saved


def file_of(folder, values, delimiter=",", **more):
    frame = pd.DataFrame({"c": values, **more, "kind": np.resize(["a", "b"], len(values))})
    return saved(folder, frame.to_csv(index=False, sep=delimiter))


def first_column(path, **keys):
    return [row[0] for row in read_rows(path, **keys)]


def test_nominal_columns_keep_their_spelling(tmp_path):
    codes = ["250", "250.0", "250.00", "007", "7", str(2**53), str(2**53 + 1)]
    assert first_column(file_of(tmp_path, [*codes, ""]), nominal="c") == [*codes, None]
    assert "`nominal`" in message_for(file_of(tmp_path, ["250", "250.0", "V45", "V58", "E88"]))
    path = saved(tmp_path, "c,kind\n1,250\n2,250.0\n3,7\n")
    assert [row[1] for row in read_rows(path, nominal="kind")] == ["250", "250.0", "7"]
    assert [row[1] for row in read_rows(path)] == ["250", "250", "7"]


@pytest.mark.parametrize(
    "form",
    [
        *("{} months", "{} mmol/L", "{}mmol/L", "{}.5 kg/m2", "{} m2", "{} beats per minute"),
        *("{} °C", "{},5 €", "US${}", "EUR {}", "{} %", "5'{}\"", "{}h 30m", "{} µg/dL"),
    ],
)
def test_units_are_refused(tmp_path, form):
    values = [form.format(n) for n in (3, 11, 6)]
    assert f"row 2 (and 2 more): {values[0]!r} is a number with a unit" in message_for(
        file_of(tmp_path, values)
    )
    assert first_column(tmp_path / "table.csv", nominal="c") == values


@pytest.mark.parametrize(
    "form",
    [
        *("%Y-%m-%d", "%Y-%m-%dT%H:%M:%SZ", "%b %d, %Y", "%B %d %Y", "%d %B %Y", "%d-%b-%y"),
        *("%d/%m/%Y", "%d.%m.%y %H:%M", "%a, %d %b %Y", "%b %Y", "%b-%y", "%Y-%m", "%H:%M"),
    ],
)
def test_dates_are_refused_as_dates(tmp_path, form):
    values = pd.date_range("2020-01-05", periods=3, freq="1000h").strftime(form)
    assert f"{values[0]!r} is a date" in message_for(file_of(tmp_path, values))


@pytest.mark.parametrize(
    "values",
    [
        ["10-19", "20-29"],
        ["1st class", "2nd class"],
        ["<=50K", ">50K"],
        ["May", "June"],
        ["A1", "B2"],
        ["1 - low", "2 - high"],
    ],
)
def test_categories_with_digits_are_not(tmp_path, values):
    assert first_column(file_of(tmp_path, values)) == values


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
@pytest.mark.parametrize("values", [["1,2", "2,3", "1,3"], ["1", "3", "1,2"]])
def test_a_pair_of_codes_among_points_is_no_number(tmp_path, delimiter, values):
    path = file_of(tmp_path, values, delimiter, weight=[0.5, 70.25, 3])
    assert "'1,2' is not a plain number" in message_for(path)
    assert first_column(path, nominal="c") == values


def test_decimal_commas_in_quotes(tmp_path):
    assert first_column(file_of(tmp_path, ["1,2", "3"], count=[1, 2])) == [1.2, 3]


@pytest.mark.parametrize("sign", ["", "-", "+", "−"])
def test_a_leading_zero_shows_the_decimal_mark(tmp_path, sign):
    path = file_of(tmp_path, ["1,234", f"{sign}0,125"], ";")
    assert first_column(path) == [1.234, 0.125 if sign in "+" else -0.125]


@pytest.mark.parametrize("stray", ["NAN", "1.5.2", "0x10", "1_000", "tall"])
def test_one_stray_value_far_down_a_long_column(tmp_path, stray):
    values = [*np.random.default_rng(0).random(5000).astype(str), stray]
    assert f"row 5002: {stray!r}" in message_for(file_of(tmp_path, values))


def test_all_faulty_columns_are_named_at_once(tmp_path):
    text = "n,day,dose,ok,size,kind\n1,2024-01-02,5 mg,1,1,a\n2,2024-01-03,6 mg,2,inf,\nx,,,3,1,b\n"
    lines = message_for(saved(tmp_path, text)).splitlines()
    faults = {"kind": "missing", "n": "plain", "day": "a date", "dose": "unit", "size": "infinite"}
    assert [line.split("'")[1] for line in lines] == list(faults)
    assert all(fault in line for fault, line in zip(faults.values(), lines, strict=True))
    assert "plain number" not in lines[2]
    many = file_of(tmp_path, ["5%", "6%"], **{f"c{n}": ["5%", "6%"] for n in range(50)})
    assert all(f"'c{n}'" in message_for(many) for n in range(50))


def test_ids_that_repeat_or_restart_get_the_warning(tmp_path):
    random = np.random.default_rng(0)
    ids = {
        "bird": random.permutation(np.resize([f"N{n}A" for n in range(190)], 344)),
        "sample": [*range(1, 153), *range(1, 125), *range(1, 69)],
        "patient_id": random.integers(1000, 1060, 344),
    }
    honest = {
        "age": np.sort(random.integers(18, 90, 344)),
        "month": np.resize(range(1, 13), 344),
        "state": random.choice([f"s{n}" for n in range(50)], 344),
    }
    _, notes = read_own(file_of(tmp_path, random.random(344), **ids, **honest), label="kind")
    assert [note.split("'")[1] for note in notes if "like an id" in note] == list(ids)
