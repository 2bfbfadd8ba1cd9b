"""What a study declares. Only its title, experiments and metrics are required."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from occamlab.evaluation.experiment import Experiment
from occamlab.evaluation.metrics import Metric
from occamlab.report.figure import Figure, Style
from occamlab.report.formats import ReportTable
from occamlab.report.tables import by_dataset, means, rank_tables
from occamlab.report.view import View
from occamlab.studies.claims import Claim
from occamlab.workflow.config import StudyDesign


class Cause(NamedTuple):
    """``applies`` is a query on the rows of ``replication.replicas``."""

    name: str
    explanation: str
    applies: str


@dataclass(frozen=True, kw_only=True)
class Publication:
    """The figures and claims of the work that a study replicates.

    ``read`` takes the folder of published figures. It returns them in the columns of our scores,
    with the ``slide`` of each, and ``decimals`` says how they were printed. ``with_means`` adds
    the averages that the source prints to our scores.
    """

    read: Callable[[Path], pd.DataFrame]
    decimals: Mapping[Metric, int]
    #: The columns in which the papers' own view keeps to the published values.
    covers: Sequence[str] = ("dataset", "method")
    with_means: Callable[[pd.DataFrame, pd.DataFrame], pd.DataFrame] = lambda ours, _: ours
    claims: Sequence[Claim] = ()
    #: Claims that have no experiment behind them, with their slides.
    unjudged: Mapping[str, int] = field(default_factory=dict)
    #: What a reader of the replication should know.
    remarks: Sequence[str] = ()
    #: Why a figure may lie outside our seed spread. The first that applies is given.
    causes: Sequence[Cause] = ()


def usual_tables(view: View) -> Iterator[ReportTable]:
    for part in view.by_condition.values():
        yield means(part)
        yield from (by_dataset(part, metric, errors=True) for metric in view.metrics)
    yield from rank_tables(view)


@dataclass(frozen=True, kw_only=True)
class Study(StudyDesign):
    """The methods are ranked and tested on ``ranked``; by default on the first of ``metrics``."""

    title: str
    #: A sentence that tells a stranger what it is about, and those on what it found.
    introduction: str = ""
    findings: Callable[[View], Iterable[str]] = lambda view: ()
    metrics: Sequence[Metric]
    ranked: Sequence[Metric] = ()
    #: The functions that make a view's tables, and its figures besides the plots of ranks.
    tables: Sequence[Callable[[View], Iterable[ReportTable]]] = (usual_tables,)
    figures: Sequence[Callable[[View, Mapping[str, Style]], Iterable[Figure]]] = ()
    #: The first columns of ``scores.csv``, and whether it has a row for each fold or each task.
    first_columns: Sequence[str] = ("protocol", "dataset", "method")
    scores_by_fold: bool = True
    #: What a protocol's settings do to its scores. It may unset their ``is_tabulated``.
    adjust: Callable[[pd.DataFrame, Sequence[Experiment]], pd.DataFrame] = lambda scores, _: scores
    publication: Publication | None = None
    #: A figure's name, and the import path of the function that draws it from the methods.
    illustration: tuple[str, str] | None = None
