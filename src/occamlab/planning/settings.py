"""The settings that each experiment reads. A job reruns only when one of its own changes."""

from dataclasses import dataclass, fields
from typing import Any, Literal

from occamlab.planning.selection import Entry

# What a user's table gets, unless told otherwise, once it proves to be this long.
LONG_TABLE_ROWS = 20_000
LONG_TABLE_SETTINGS = {
    "distances": ["hvdm"],
    "reduction_folds": 5,
    "offline_folds": 5,
    "repeats": 1,
}


@dataclass(frozen=True)
class ReductionSettings:
    distances: list[str]
    reduction_folds: int
    repeats: int
    scale_columns: Literal["always", "beside_nominal", "never"]
    label_noise: float


@dataclass(frozen=True)
class OfflineSettings:
    leak_label: bool
    offline_folds: int
    shuffle_folds: bool
    select_parameters: bool


@dataclass(frozen=True)
class IncrementalSettings:
    """The ``gmdl_`` settings reach only a method marked ``takes_gmdl_settings``."""

    leak_label: bool
    warm_up_scale: Literal["own", "whole_dataset"]
    gmdl_queues_every_row: bool = False
    gmdl_warm_up_loses_labels: bool = False
    gmdl_warm_up_moves_weights: bool = False
    gmdl_min_weight: float | None = None


SETTINGS: dict[str, Any] = {
    "reduction": ReductionSettings,
    "offline": OfflineSettings,
    "incremental": IncrementalSettings,
}


def settings_for(experiment: str, protocol: Entry, dataset: str, method: Entry) -> Entry:
    """What a protocol means for one method on one dataset."""
    return {
        field.name: (
            protocol[field.name]
            if field.name in protocol
            else dataset in protocol[f"{field.name}_on"]
        )
        for field in fields(SETTINGS[experiment])
        if method.get("takes_gmdl_settings") or not field.name.startswith("gmdl_")
    }


def scales_columns(scale_columns: str, *, has_nominal: bool) -> bool:
    return {"always": True, "never": False, "beside_nominal": has_nominal}[scale_columns]


def study_settings(study: str, protocol: Entry) -> Entry:
    """The part of a protocol that bears on one study."""
    of_reduction = {field.name for field in fields(ReductionSettings)}
    return {
        key: value
        for key, value in protocol.items()
        if key != "studies" and (key in of_reduction) == (study == "reduction")
    }
