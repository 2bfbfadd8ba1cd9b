"""The settings with which a user's file is read."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

from occamlab.table import DataError, suggestion

Key = str | int  # A column, by name or by position.


@dataclass(frozen=True)
class ReadOptions:
    """`occamlab.read_table` explains each."""

    label: Key | None = None
    header: bool | None = None
    nominal: tuple[Key, ...] = ()
    ignore: tuple[Key, ...] = ()
    group: Key | None = None
    time: Key | None = None
    missing: tuple[str | float, ...] = ()
    not_missing: tuple[str, ...] = ()
    encoding: str = "UTF-8"
    delimiter: str | None = None
    decimal: str | None = None
    sheet: str | None = None

    @classmethod
    def of(cls, settings: Mapping[str, Any], *, needs_label: bool = True) -> Self:
        """The checked settings. None stands for the default, and one value for a list of it."""
        defaults = {field.name: field.default for field in fields(cls)}
        given = {name: value for name, value in settings.items() if value is not None}
        for name, value in settings.items():
            if name not in defaults:
                raise DataError(f"There is no setting {name!r}. {suggestion(name, [*defaults])}")
            if name in given and defaults[name] == ():
                is_list = isinstance(value, Iterable) and not isinstance(value, str)
                given[name] = tuple(value) if is_list else (value,)
        delimiter = given.get("delimiter", ",")
        if needs_label and "label" not in given:
            raise DataError("`label` must give the column of classes.")
        if not isinstance(given.get("header", True), bool):
            raise DataError("`header` must be True or False.")
        if given.get("decimal", ".") not in (".", ","):
            raise DataError('`decimal` must be "." or ",".')
        if not isinstance(delimiter, str) or len(delimiter) != 1 or delimiter in '"\r\n\0':
            raise DataError("`delimiter` must be one character.")
        return cls(**given)
