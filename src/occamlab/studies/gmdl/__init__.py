"""The GMDL study of Freitas and Almeida."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import pandas as pd

from occamlab.evaluation.cross_validation import Offline
from occamlab.evaluation.metrics import (
    ACCURACY,
    BALANCED_ACCURACY,
    LOG_LOSS,
    MACRO_F,
    PREDICTION_TIME,
    RUN_TIME,
)
from occamlab.evaluation.specs import Settings
from occamlab.evaluation.streams import SCALINGS, Incremental, Prequential
from occamlab.report.figure import Figure, Style
from occamlab.report.formats import Table
from occamlab.report.plots import learning_curves, over_time
from occamlab.report.tables import by_dataset, rank_tables
from occamlab.report.wording import counted, listed
from occamlab.studies.gmdl import claims
from occamlab.studies.study import Cause, Publication, Study, StudyView

SETTING_NAMES = {
    "leak_label_on": "whether the label leaks into the features",
    "unfinished_scores_zero": "whether an unfinished run scores 0",
    "offline_folds": "the number of folds",
    "shuffle_folds": "whether the folds are shuffled",
    "select_parameters": "whether parameters are selected",
    "gmdl_queues_every_row_on": "whether GMDL gets more feedback than its rivals",
    "gmdl_warm_up_loses_labels": "whether GMDL's warm-up loses its labels",
    "gmdl_warm_up_moves_weights": "whether GMDL's warm-up moves its feature weights",
    "gmdl_min_weight": "the floor of GMDL's feature weights",
    "warm_up_scale": "which rows the warm-up is scaled by",
    "table_cell": "whether raw and standardised features are judged apart",
}


def defects(experiment: str, settings: Settings) -> Iterator[str]:
    if settings["leak_label_on"]:
        yield f"the label is among the features of {listed(settings['leak_label_on'])}"
    if settings["unfinished_scores_zero"]:
        yield "an unfinished run scores 0"
    if experiment == "offline":
        yield from _offline(settings)
    if experiment == "incremental":
        yield from _incremental(settings)


def _offline(settings: Settings) -> Iterator[str]:
    if not settings["shuffle_folds"]:
        yield "folds are not shuffled"
    if not settings["select_parameters"]:
        yield "parameters are fixed, not selected"


def _incremental(settings: Settings) -> Iterator[str]:
    if datasets := settings["gmdl_queues_every_row_on"]:
        where = counted(len(datasets), "dataset")
        yield f"on {where} GMDL gets feedback on every row, the baselines only on mistakes"
    if settings["gmdl_warm_up_loses_labels"]:
        yield "GMDL's standardised warm-up loses its labels"
    if settings["gmdl_warm_up_moves_weights"]:
        yield "GMDL's warm-up moves its feature weights"
    if settings["gmdl_min_weight"] is not None:
        yield f"GMDL's weights may sink to {settings['gmdl_min_weight']:.1e}"
    if settings["warm_up_scale"] == "whole_dataset":
        yield "the warm-up is scaled by the whole dataset's statistics"
    if settings["table_cell"] == "best_scaling":
        yield "tables take the better of raw and standardised"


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


def adjust(scores: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    """Put the streams in the tables' order, and apply the two settings that act on scores."""
    is_stream = scores["experiment"] == Incremental.name
    streams = scores[is_stream].sort_values("scaling", kind="stable")
    parts = [scores[~is_stream], streams]
    if settings["table_cell"] == "best_scaling":
        best_first = streams.sort_values("macro_f", ascending=False, kind="stable")
        better = best_first.drop_duplicates(
            ["reseed", "dataset", "method", "scenario"]
        ).sort_index()
        parts[1:] = streams.assign(is_tabulated=False), better.assign(scaling=BETTER_SCALING)
    scores = pd.concat(parts, ignore_index=True)
    if settings["unfinished_scores_zero"]:
        scores.loc[scores["status"] == "unfinished", "macro_f"] = 0.0
    return scores


def tables(view: StudyView) -> Iterator[Table]:
    for metric in (MACRO_F, RUN_TIME):
        for part in view.by_condition.values():
            yield by_dataset(part, metric, methods_down=False, errors=False)
    if (offline := view.by_condition.get("offline")) and offline.scores["log_loss"].notna().any():
        yield by_dataset(offline, LOG_LOSS, methods_down=False, errors=False)
    for condition, part in view.by_condition.items():
        if condition.startswith(Prequential.name):
            yield by_dataset(part, ACCURACY, methods_down=False, errors=False)
    yield from rank_tables(view)


def figures(view: StudyView, styles: Mapping[str, Style]) -> Iterator[Figure]:
    yield from learning_curves(_only(view, Incremental.name), styles, MACRO_F)
    yield from over_time(_only(view, Prequential.name), styles, ACCURACY)


def _only(view: StudyView, experiment: str) -> StudyView:
    """The streams of one experiment that ran to their end, tabulated or not."""
    rows = pd.concat([view.scores, view.untabulated]).query("status != 'unfinished'")
    return replace(
        view, scores=rows[(rows["experiment"] == experiment) & rows["scaling"].isin(SCALINGS)]
    )


STUDY = Study(
    title="GMDL",
    introduction=(
        "Freitas and Almeida proposed GMDL (Gaussian Mixture Descriptor Learner), a classifier "
        "that learns one row at a time and picks the class that describes a row in the fewest bits."
    ),
    lead_figure="mean-ranks",
    experiments=[Offline, Incremental, Prequential],
    report_settings={"unfinished_scores_zero": False, "table_cell": "each_scaling"},
    metrics=[
        MACRO_F,
        ACCURACY.pooled(),
        BALANCED_ACCURACY,
        RUN_TIME,
        PREDICTION_TIME.pooled(),
        LOG_LOSS,
    ],
    tables=tables,
    figures=figures,
    first_columns=[
        *("protocol", "scenario", "dataset", "method", "scaling", "macro_f", "seconds", "status"),
        *("accuracy", "balanced_accuracy", "predict_seconds", "parameters", "data", "detail"),
    ],
    scores_by_fold=False,
    adjust=adjust,
    defects=defects,
    setting_names=SETTING_NAMES,
    publication=Publication(
        read=read_slides,
        decimals={MACRO_F: 3},
        covers=("experiment", "dataset", "method"),
        claims=claims.CLAIMS,
        causes=CAUSES,
        unjudged={"GMDL resists overfitting": 82},
    ),
    illustration=("densities", "occamlab.studies.gmdl.densities.draw"),
)
