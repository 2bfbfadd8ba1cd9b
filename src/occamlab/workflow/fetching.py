"""The job that leaves a dataset's checked table and its status for the experiments."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from occamlab.catalog.entries import Sources
from occamlab.catalog.fetch import fetch
from occamlab.evaluation.copies import keep_copies_together
from occamlab.reading import load_own
from occamlab.table import DataError, write_status, write_table
from occamlab.workflow.config import Dataset


def fetch_dataset(
    dataset: Dataset, sources: Sources, is_required: bool, table_file: str, status_file: str
) -> str | None:
    """Return why the run must stop, if it must. An unavailable dataset leaves an empty file."""
    try:
        table, status = (load_own if dataset.is_own else fetch)(
            dataset.name, dataset.entry, sources
        )
    except DataError as error:
        return str(error)
    if table is not None and dataset.is_own:
        if dataset.is_ordered and table.times is None:
            table = replace(
                table, times=pd.Series(range(len(table.labels)), name="row", dtype=float)
            )
        table, notes = keep_copies_together(table)
        status = replace(status, notes=[*status.notes, *notes])
    print(*status.problems, *status.notes, f"Source: {status.source}", sep="\n")
    if table is not None:
        write_table(table, table_file)
    elif is_required:
        return f"{dataset.name} is unavailable, and require_all is set. {status.remedy}"
    else:
        Path(table_file).touch()
    write_status(status, status_file)
    return None
