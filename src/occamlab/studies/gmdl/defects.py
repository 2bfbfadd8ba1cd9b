"""The defects of the GMDL experiments that a protocol's settings carry, in words."""

from collections.abc import Iterator

from occamlab.evaluation.specs import Settings
from occamlab.report.wording import counted, listed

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
