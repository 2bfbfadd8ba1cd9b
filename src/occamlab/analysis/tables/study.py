"""Which tables each view of a study gets."""

from pathlib import Path

from occamlab.analysis.study import Study
from occamlab.analysis.tables.dataset import dataset_table
from occamlab.analysis.tables.formats import write_table
from occamlab.analysis.tables.replication import replication_tables
from occamlab.analysis.tables.scores import score_tables
from occamlab.analysis.tables.significance import significance_tables
from occamlab.analysis.tables.table import Table
from occamlab.analysis.views import View, views


def view_tables(view: View) -> list[Table]:
    if view.scope == "dataset":
        return [dataset_table(view)]
    replication = replication_tables(view) if view.is_replica else []
    return [*replication, *score_tables(view), *significance_tables(view)]


def write_tables(study: Study, folder: Path) -> None:
    for view in views(study):
        for table in view_tables(view):
            write_table(table, folder / view.folder)
