"""What a protocol's settings mean: in words, as defects, and beside another protocol's."""

from collections.abc import Collection, Iterator

from occamlab.analysis.wording import counted, listed
from occamlab.planning.selection import Entry


def procedure(settings: Entry, experiments: Collection[str]) -> list[str]:
    """How the data was split and altered, as phrases."""
    phrases = []
    if "reduction" in experiments:
        repeats = settings["repeats"]
        phrases.append(f"{settings['reduction_folds']} folds" + f" × {repeats}" * (repeats > 1))
        if settings["label_noise"]:
            phrases.append(f"{100 * settings['label_noise']:g}% of training labels flipped")
    if "offline" in experiments:
        phrases.append(f"{settings['offline_folds']} folds offline")
    return phrases


def defects(settings: Entry, experiments: Collection[str]) -> list[str]:
    """The defects that these experiments carry under the settings."""
    finders = {
        "reduction": _reduction_defects,
        "offline": _offline_defects,
        "incremental": _incremental_defects,
    }
    found = (defect for experiment in experiments for defect in finders[experiment](settings))
    return list(dict.fromkeys(found))


def differing_settings(first: Entry, second: Entry) -> list[str]:
    return [name for name in first if _unordered(first[name]) != _unordered(second[name])]


def _unordered(value: object) -> object:
    return set(value) if isinstance(value, list) else value


def _reduction_defects(settings: Entry) -> Iterator[str]:
    if settings["scale_columns"] != "always":
        where = " in the all-numeric datasets" * (settings["scale_columns"] == "beside_nominal")
        yield f"the Euclidean and adaptive distances use unscaled columns{where}"


def _shared_defects(settings: Entry) -> Iterator[str]:
    if settings["leak_label_on"]:
        yield f"the label is among the features of {listed(settings['leak_label_on'])}"
    if settings["unfinished_scores_zero"]:
        yield "an unfinished run scores 0"


def _offline_defects(settings: Entry) -> Iterator[str]:
    yield from _shared_defects(settings)
    if not settings["shuffle_folds"]:
        yield "folds are not shuffled"
    if not settings["select_parameters"]:
        yield "parameters are fixed, not selected"


def _incremental_defects(settings: Entry) -> Iterator[str]:
    yield from _shared_defects(settings)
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
