"""Reads the dates of the column that orders the rows, if they have one meaning."""

import datetime
import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from occamlab.reading.columns import MONTHS, WEEKDAY, Column, distinct

_ADVICE = "Write the dates as year-month-day, such as 2024-02-01 or 2024-02-01 13:30."
_ISO = r"^\d{4}-\d\d(-\d\d([T ]\d\d(:\d\d[-+:.\d ]*Z?)?)?)?$"
_ZONE = r":\d\d(\.\d+)? ?(Z|[-+]\d\d(:?\d\d)?)$"
_MONTH_DOT_YEAR = r"^(0?[1-9]|1[0-2])\.(19|20)\d\d$"
_DAY_AND_CLOCK = r"(?s)^(?P<day>.*?)(?:(?:^|[ ,T_]+)(?P<clock>\d+:.*))?$"
_CLOCK = re.compile(r"([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?\s?(?:([ap])\.?m\.?)?")
_FILLER = re.compile(rf"^{WEEKDAY}|(?<=\d)(?:st|nd|rd|th)\b|\bof\b|[年月日]")
_ORDERS = ("ymd", "dmy", "mdy")


def is_month_and_year(column: Column) -> bool:
    """As 03.2024, which would also pass for a number."""
    if column.holds_numbers:
        return False
    return pc.all(pc.match_substring_regex(column.values, _MONTH_DOT_YEAR)).as_py()


def read_dates(column: Column) -> np.ndarray:
    """Datetimes without a zone. Those that had one are in UTC."""
    kind = column.stored.type
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        return column.stored.to_numpy(zero_copy_only=False).astype("M8[us]")
    if pa.types.is_duration(kind):
        return np.datetime64(0, "us") + column.stored.to_numpy().astype("m8[us]")
    is_iso = pc.all(pc.match_substring_regex(column.values, _ISO)).as_py()
    dates = (_iso_dates(column) if is_iso else _local_dates(column))[column.codes]
    if np.isnat(dates).any():
        problem = f"{{}} cannot be read as a date like the others, or as a number. {_ADVICE}"
        raise column.error(np.isnat(dates), problem)
    return dates


def _iso_dates(column: Column) -> np.ndarray:
    has_zone = pc.match_substring_regex(column.values, _ZONE).to_numpy(zero_copy_only=False)
    if has_zone.any() and not has_zone.all():
        problem = "{} has no time zone, while other rows have one. Give all of them one, or none."
        raise column.error(~has_zone[column.codes], problem)
    dates = pd.to_datetime(column.values.to_pandas(), format="ISO8601", utc=True, errors="coerce")
    return dates.dt.tz_localize(None).to_numpy("M8[us]")


def _local_dates(column: Column) -> np.ndarray:
    """The whole column takes one order of day, month and year: the only one that fits it."""
    parts = pc.extract_regex(column.values, _DAY_AND_CLOCK)
    (days, day_codes), (clocks, clock_codes) = (distinct(parts.field(n)) for n in range(2))
    texts = [_FILLER.sub(" ", text.lower()) for text in days.to_pylist()]
    fields = [re.findall(r"[^\W\d]+|\d+", text) for text in texts]
    readings = [np.array([_day(day, order) for day in fields], "M8[us]") for order in _ORDERS]
    if texts == [""]:  # Times of day alone.
        readings = [np.zeros(1, "M8[us]")]
    best, *others = sorted(readings, key=lambda dates: np.isnat(dates).sum())
    for other in others:
        if not np.isnat(other).any() and (other != best).any():
            problem = f"{{}} has two meanings, and no row shows which part is the day. {_ADVICE}"
            raise column.error((other != best)[day_codes][column.codes], problem)
    short_years = not any(len(field) == 4 for day in fields for field in day)
    if short_years and best.max() - best.min() > np.timedelta64(50 * 365, "D"):
        problem = f"the century of {{}} is unclear. {_ADVICE}"
        raise column.error((best == best.max())[day_codes][column.codes], problem)
    since_midnight = np.array([_microseconds(clock) for clock in clocks.to_pylist()], "m8[us]")
    return best[day_codes] + since_midnight[clock_codes]


def _day(fields: list[str], order: str) -> datetime.date | None:
    """The date whose fields stand in this order, unless a year of four digits or a name decides."""
    if len(fields) == 2 and any(len(field) == 4 and field.isdecimal() for field in fields):
        year_last = len(fields[1]) == 4 and fields[1].isdecimal()
        fields, order = [*fields[:: -1 if year_last else 1], "1"], "ymd"
    if len(fields) != 3:
        return None
    if len(fields[0]) == 4 and fields[0].isdecimal():
        order = "ymd"
    elif not fields[0].isdecimal():
        order = "mdy"
    elif not fields[1].isdecimal():
        order = "dmy"
    year, month, day = (fields[order.index(letter)] for letter in "ymd")
    named = (number for number, name in enumerate(MONTHS, 1) if re.fullmatch(name, month))
    try:
        century = {4: 0, 2: 2000 if int(year) < 69 else 1900}[len(year)]  # As POSIX has it.
        number = int(month) if month.isdecimal() else next(named, 0)
        return datetime.date(century + int(year), number, int(day))
    except (KeyError, ValueError, OverflowError):
        return None


def _microseconds(clock: str) -> int | None:
    if not (found := _CLOCK.fullmatch(clock.lower() or "0:00")):
        return None
    hours, minutes, seconds, half = found.groups()
    hour = int(hours) % 12 + 12 * (half == "p") if half else int(hours)
    return round(1e6 * (3600 * hour + 60 * int(minutes) + float(seconds or 0)))
