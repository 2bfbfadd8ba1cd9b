"""What a study declares. Only its title, experiments and metrics are required."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

import pandas as pd

from occamlab.evaluation.experiment import Design
from occamlab.evaluation.metrics import Metric
from occamlab.evaluation.specs import Settings
from occamlab.report.figure import Figure, Style
from occamlab.report.formats import Table
from occamlab.report.tables import by_dataset, means, rank_tables
from occamlab.report.view import View
from occamlab.studies.claims import Claim

Scope = Literal["papers", "extended", "dataset"]
#: A table of this name gets a section of the report, and files beside it.
LEADERBOARD = "leaderboard"


@dataclass(frozen=True, kw_only=True)
class StudyView(View):
    """One protocol's results.

    The ``papers`` scope has the papers' methods on their datasets, ``extended`` adds all others,
    and ``dataset`` has every method on a single dataset. ``untabulated`` has the cells that the
    protocol's tables leave out. ``subject`` says which methods and datasets it has, in words.
    """

    protocol: str
    scope: Scope
    folder: str
    subject: str
    metrics: Sequence[Metric]
    untabulated: pd.DataFrame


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
    #: The columns in which the papers' scope keeps to the published values.
    covers: Sequence[str] = ("dataset", "method")
    with_means: Callable[[pd.DataFrame, pd.DataFrame], pd.DataFrame] = lambda ours, _: ours
    claims: Sequence[Claim] = ()
    #: Claims that have no experiment behind them, with their slides.
    unjudged: Mapping[str, int] = field(default_factory=dict)
    #: What a reader of the replication should know.
    remarks: Sequence[str] = ()
    #: Why a figure may lie outside our seed spread. The first that applies is given.
    causes: Sequence[Cause] = ()


def usual_tables(view: StudyView) -> Iterator[Table]:
    for part in view.by_condition.values():
        yield means(part, view.metrics)
        for metric in view.metrics:
            yield by_dataset(part, metric, methods_down=False, errors=True)
    yield from rank_tables(view)


@dataclass(frozen=True, kw_only=True)
class Study(Design):
    """The methods are ranked and tested on ``ranked``; by default on the first of ``metrics``."""

    title: str
    #: A sentence that tells a stranger what it is about.
    introduction: str = ""
    #: A sentence on what it found, and the name of the figure that shows it.
    finding: Callable[[StudyView], str] = lambda view: ""
    lead_figure: str = ""
    metrics: Sequence[Metric]
    ranked: Sequence[Metric] = ()
    tables: Callable[[StudyView], Iterable[Table]] = usual_tables
    #: Those besides the plots of ranks.
    figures: Callable[[StudyView, Mapping[str, Style]], Iterable[Figure]] = lambda view, styles: ()
    #: The first columns of ``scores.csv``, and whether it has a row for each fold or each cell.
    first_columns: Sequence[str] = ("protocol", "dataset", "method")
    scores_by_fold: bool = True
    #: What its ``report_settings`` do to a protocol's cells. It may unset their ``is_tabulated``.
    adjust: Callable[[pd.DataFrame, Settings], pd.DataFrame] = lambda scores, settings: scores
    #: The defects that an experiment has under a protocol's settings.
    defects: Callable[[str, Settings], Iterable[str]] = lambda experiment, settings: ()
    #: What its protocol settings are about, in plain words.
    setting_names: Mapping[str, str] = field(default_factory=dict)
    publication: Publication | None = None
    #: A figure's name, and the import path of the function that draws it from the methods.
    illustration: tuple[str, str] | None = None
