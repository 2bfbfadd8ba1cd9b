"""The field benchmark: both studies again on 40 other tables, with the later methods too."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from occamlab.evaluation.experiment import Task
from occamlab.evaluation.experiments.incremental import Incremental
from occamlab.evaluation.experiments.offline import Offline
from occamlab.evaluation.metrics import ACCURACY, STORAGE
from occamlab.report.plots.figure import Figure
from occamlab.report.plots.storage import against_storage
from occamlab.report.plots.style import Style
from occamlab.report.table import Table
from occamlab.studies import gmdl, reduction
from occamlab.studies.field import leaders
from occamlab.studies.reduction.claims import FILTERS
from occamlab.studies.reduction.slides import UNREDUCED
from occamlab.studies.study import Study, StudyView

PAPERS_K = 3


def admits(task: Task) -> bool:
    """Every reducer runs under HVDM, and the curves for k = 1. The rest serves the claims."""
    if task.grid_point and task.method.curve and task.axes["n_neighbors"] != 1:
        return False
    is_papers = task.method.origin == "papers" and task.axes["n_neighbors"] == PAPERS_K
    if getattr(task.experiment, "label_noise", 0):
        return is_papers and task.method.name in (UNREDUCED, *FILTERS)
    return is_papers or task.axes["distance"] == "hvdm"


def tables(view: StudyView) -> Iterator[Table]:
    if view.scope == "extended":
        yield from leaders.leaderboard(view)
    yield from reduction.STUDY.tables(view)


def figures(view: StudyView, styles: Mapping[str, Style]) -> Iterator[Figure]:
    yield from against_storage(view, styles, ACCURACY)
    yield from against_storage(view, styles, ACCURACY, single=True)


def _on_other_datasets(study: Study) -> Study:
    """The same claims and rules, for the papers' methods on whichever datasets it has."""
    assert study.publication
    covers = [column for column in study.publication.covers if column != "dataset"]
    publication = replace(study.publication, covers=covers)
    return replace(study, is_benchmark=True, publication=publication, illustration=None)


REDUCERS = replace(
    _on_other_datasets(reduction.STUDY),
    overrides={"repeats": 1, "n_neighbors": [1, PAPERS_K]},
    admits=admits,
    finding=leaders.front_in_words,
    lead_figure="accuracy-storage-hvdm-k-1",
    ranked=[ACCURACY, STORAGE],
    tables=tables,
    figures=figures,
)
CLASSIFIERS = replace(_on_other_datasets(gmdl.STUDY), experiments=[Offline, Incremental])
