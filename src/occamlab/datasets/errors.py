"""The two ways in which getting a table fails, and the pieces of their messages."""

from collections.abc import Iterator
from contextlib import contextmanager
from difflib import get_close_matches

_NAMES_SHOWN = 30
_FAULTS_IN_FULL = 30
_CHARACTERS_SHOWN = 60


class DataError(ValueError):
    """A user's table cannot be used as it is. The message says where, why and what to change."""


class SourceError(Exception):
    """One source cannot supply a dataset. Another may."""


class Faults:
    """Gathers what is wrong with each column, so that one run tells it all."""

    def __init__(self) -> None:
        self.messages: dict[str, str] = {}

    @contextmanager
    def of(self, column: str) -> Iterator[None]:
        try:
            yield
        except DataError as error:
            self.messages.setdefault(column, str(error))

    def raise_any(self) -> None:
        lines = list(self.messages.values())[:_FAULTS_IN_FULL]
        if others := list(self.messages)[_FAULTS_IN_FULL:]:
            lines.append(f"These columns have faults too: {', '.join(map(repr, others))}.")
        if lines:
            raise DataError("\n".join(lines))


def shown(value: object) -> str:
    """A cell, quoted and short enough for a message."""
    text = " ".join(str(value).split())
    return repr(text if len(text) <= _CHARACTERS_SHOWN else text[:_CHARACTERS_SHOWN] + "…")


def suggestion(wanted: str, names: list[str]) -> str:
    """A sentence with the nearest of ``names``, or else with all of them."""
    if close := get_close_matches(wanted, names):
        return f"Did you mean {' or '.join(map(shown, close))}?"
    more = ", …" if len(names) > _NAMES_SHOWN else ""
    return f"Found: {', '.join(map(shown, names[:_NAMES_SHOWN])) or 'nothing'}{more}."
