"""The job that leaves a dataset's checked table and its status for the experiments."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import pandas as pd

from occamlab.catalog.entries import CatalogEntry, SourceError, SourceSettings
from occamlab.evaluation.splits import keep_copies_together
from occamlab.reading.formats import read_cells
from occamlab.reading.options import ReadOptions
from occamlab.reading.reader import as_table
from occamlab.table import DataError, Status, Table, write_status, write_table


@dataclass(frozen=True)
class OwnEntry:
    """A user's dataset: the file at ``path``, or the one with the id ``openml``."""

    path: str | None
    openml: int | None
    options: ReadOptions

    @classmethod
    def of(cls, entry: Mapping[str, Any]) -> Self:
        settings = dict(entry)
        path, openml = settings.pop("path", None), settings.pop("openml", None)
        return cls(path, openml, ReadOptions.of(settings, needs_label=openml is None))


def fetch_dataset(
    name: str,
    entry: CatalogEntry | OwnEntry,
    sources: SourceSettings,
    table_file: str,
    status_file: str,
    is_ordered: bool,
    is_required: bool,
) -> str | None:
    """Return why the run must stop, if it must. An unavailable dataset leaves an empty file."""
    from occamlab.catalog.fetch import fetch  # Planning has no use for requests.

    try:
        if isinstance(entry, OwnEntry):
            table, status = load_own(name, entry, sources)
        else:
            table, status = fetch(name, entry, sources)
    except DataError as error:
        return str(error)
    if table is not None and isinstance(entry, OwnEntry):
        if is_ordered and table.times is None:
            rows = pd.Series(range(len(table.labels)), name="row", dtype=float)
            table = replace(table, times=rows)
        table, notes = keep_copies_together(table)
        status = replace(status, notes=[*status.notes, *notes])
    print(*status.problems, *status.notes, f"Source: {status.source}", sep="\n")
    if table is not None:
        write_table(table, table_file)
    elif is_required:
        return f"{name} is unavailable, and require_all is set. {status.remedy}"
    else:
        Path(table_file).touch()
    write_status(status, status_file)
    return None


def load_own(name: str, entry: OwnEntry, sources: SourceSettings) -> tuple[Table | None, Status]:
    """A user's table and its status. None if OpenML cannot supply it.

    Raises `DataError` if the table cannot be used as it is.
    """
    from occamlab.catalog.fetch import read_openml

    options = entry.options
    if entry.openml is None:
        table, notes = as_table(read_cells(Path(str(entry.path)).expanduser(), options), options)
        return table, table.status(name, "file", notes)
    try:
        cells, target = read_openml(entry.openml, sources, accept=lambda *found: found)
    except (SourceError, OSError) as error:
        remedy = (
            "Check the id, and run with the source openml and a network; or download the "
            "ARFF file, and give its `path` in place of `openml`."
        )
        return None, Status(name, available=False, problems=[f"openml: {error}"], remedy=remedy)
    if (label := target if options.label is None else options.label) is None:
        raise DataError(f"{cells.origin} has no default target. Set `label`.")
    table, notes = as_table(cells, replace(options, label=label))
    return table, table.status(name, "openml", notes)
