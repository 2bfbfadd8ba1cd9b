"""The GMDL study of Freitas and Almeida."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from occamlab.evaluation.cross_validation import Offline
from occamlab.evaluation.experiment import Experiment
from occamlab.evaluation.metrics import (
    ACCURACY,
    BALANCED_ACCURACY,
    LOG_LOSS,
    MACRO_F,
    PREDICTION_TIME,
    RUN_TIME,
)
from occamlab.evaluation.streams import SCALINGS, Incremental, Prequential
from occamlab.report.figure import Figure, Style
from occamlab.report.formats import ReportTable
from occamlab.report.plots import learning_curves, over_time
from occamlab.report.tables import by_dataset, rank_tables
from occamlab.report.view import View
from occamlab.studies.gmdl import claims
from occamlab.studies.study import Cause, Publication, Study

BETTER_SCALING = "better scaling"
SLIDES = {"offline": 70, "immediate": 75, "limited": 77, "delayed": 79}
CAUSES = (
    Cause(
        "row order",
        "The authors' copies of iris, wdbc and skin seem to have had their rows in another order.",
        "dataset in ['iris', 'wdbc', 'skin']",
    ),
    Cause(
        "scikit-learn's version",
        "The authors used version 0.18. Since then, PA and SGD shuffle differently, and LinearSVC "
        "solves the primal problem where it solved the dual.",
        "method in ['SVM', 'PA', 'SGD']",
    ),
    Cause(
        "column order",
        "The order of the authors' one-hot columns of fertility is unknown, and the random draws "
        "of MLP and GMDL follow it.",
        "dataset == 'fertility' and method in ['MLP', 'GMDL']",
    ),
    Cause(
        "equal distances",
        "Many rows of contrac are equally near, and the search decides which of them vote.",
        "dataset == 'contrac' and method == 'kNN'",
    ),
)


def read_slides(folder: Path) -> pd.DataFrame:
    figures = pd.read_csv(folder / "gmdl_macro_f.csv")
    is_offline = figures["scenario"] == "offline"
    return figures.assign(
        slide=figures["scenario"].map(SLIDES),
        experiment=is_offline.map({True: Offline.name, False: Incremental.name}),
        scaling=is_offline.map({True: "standardised", False: BETTER_SCALING}),
    )


def adjust(scores: pd.DataFrame, experiments: Sequence[Experiment]) -> pd.DataFrame:
    """Put the streams in the tables' order, and apply the two settings that act on scores."""
    (settings,) = (one for one in experiments if isinstance(one, Incremental))
    is_stream = scores["experiment"] == Incremental.name
    streams = scores[is_stream].sort_values("scaling", kind="stable")
    parts = [scores[~is_stream], streams]
    if settings.table_cell == "best_scaling":
        best_first = streams.sort_values("macro_f", ascending=False, kind="stable")
        better = best_first.drop_duplicates(
            ["reseed", "dataset", "method", "scenario"]
        ).sort_index()
        parts[1:] = streams.assign(is_tabulated=False), better.assign(scaling=BETTER_SCALING)
    scores = pd.concat(parts, ignore_index=True)
    if settings.unfinished_scores_zero:
        scores.loc[scores["status"] == "unfinished", "macro_f"] = 0.0
    return scores


def tables(view: View) -> Iterator[ReportTable]:
    parts = view.by_condition.values()
    yield from (by_dataset(part, metric) for metric in (MACRO_F, RUN_TIME) for part in parts)
    for part in parts:
        if part.scores["log_loss"].notna().any():
            yield by_dataset(part, LOG_LOSS)
        if (part.scores["experiment"] == Prequential.name).all():
            yield by_dataset(part, ACCURACY)
    yield from rank_tables(view)


def curves(view: View, styles: Mapping[str, Style]) -> Iterator[Figure]:
    """Of the streams that ran to their end, tabulated or not."""
    rows = view.rows[(view.rows["status"] != "unfinished") & view.rows["scaling"].isin(SCALINGS)]
    for experiment, draw in ((Incremental, learning_curves), (Prequential, over_time)):
        streams = rows[rows["experiment"] == experiment.name].assign(is_tabulated=True)
        yield from draw(replace(view, rows=streams), styles)


STUDY = Study(
    title="GMDL",
    introduction=(
        "Freitas and Almeida proposed GMDL (Gaussian Mixture Descriptor Learner), a classifier "
        "that learns one row at a time and picks the class that describes a row in the fewest bits."
    ),
    experiments=[Offline, Incremental, Prequential],
    metrics=[
        MACRO_F,
        ACCURACY.pooled(),
        BALANCED_ACCURACY,
        RUN_TIME,
        PREDICTION_TIME.pooled(),
        LOG_LOSS,
    ],
    tables=[tables],
    figures=[curves],
    first_columns=[
        *("protocol", "scenario", "dataset", "method", "scaling", "macro_f", "seconds", "status"),
        *("accuracy", "balanced_accuracy", "predict_seconds", "parameters", "data", "detail"),
    ],
    scores_by_fold=False,
    adjust=adjust,
    publication=Publication(
        read=read_slides,
        decimals={MACRO_F: 3},
        covers=("experiment", "dataset", "method"),
        claims=claims.CLAIMS,
        causes=CAUSES,
        unjudged={"GMDL resists overfitting": 82},
    ),
    illustration=("densities", "occamlab.studies.illustrations.densities"),
)
