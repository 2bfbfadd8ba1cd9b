"""The claims of the GMDL slides."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from occamlab.analysis.claims.evidence import Evidence, Figures
from occamlab.analysis.claims.findings import Claim, Finding, all_of, beats, decide, duel
from occamlab.analysis.comparison import Comparison
from occamlab.analysis.grid import Grid
from occamlab.analysis.measures import MACRO_F, Measure
from occamlab.analysis.results import FEEDBACK, OFFLINE, SCALINGS, Condition
from occamlab.analysis.wording import p_text

OFFLINE_RIVALS = ("GNB", "RF", "SVM", "kNN")
INCREMENTAL_RIVALS = ("MLP", "PA", "SGD")
LOSS = Measure("loss", "macro-F lost on raw features", "", 3, False)

ANY_SETTINGS = ("leak_label_on", "unfinished_scores_zero")
OFFLINE_SETTINGS = (*ANY_SETTINGS, "offline_folds", "shuffle_folds", "select_parameters")
RAW_SETTINGS = (
    *ANY_SETTINGS,
    *("gmdl_queues_every_row_on", "gmdl_warm_up_moves_weights", "gmdl_min_weight"),
)
STREAM_SETTINGS = (*RAW_SETTINGS, "gmdl_warm_up_loses_labels", "warm_up_scale")


def forest_leads_and_gmdl_keeps_up(evidence: Evidence) -> Finding:
    (grid,) = evidence.complete_grids([OFFLINE], ("GMDL", *OFFLINE_RIVALS))
    scores, comparison = Figures.of(grid), Comparison(str(OFFLINE), MACRO_F, grid, [])
    ranks = comparison.mean_ranks
    ahead_of_forest = [method for method in ranks if ranks[method] < ranks["RF"]]
    duels = {rival: duel(scores, MACRO_F, "GMDL", rival) for rival in OFFLINE_RIVALS}
    verdict = decide(
        holds=not ahead_of_forest,
        fails=any(one.lead for one in duels.values())
        or any(duel(scores, MACRO_F, method, "RF").lead == 1 for method in ahead_of_forest),
    )
    order = ", ".join(f"{method} {rank:.2f}" for method, rank in ranks.items())
    tests = ", ".join(f"{rival} {one.test}" for rival, one in duels.items())
    detail = (
        f"Mean ranks: {order} (Friedman {p_text(comparison.friedman[1])}). GMDL against {tests}."
    )
    return Finding(verdict, detail, grid.datasets)


def gmdl_beats(
    evidence: Evidence, *, scenario: str, rivals: Sequence[str], scalings: Sequence[str] = ()
) -> Finding:
    """In each of these scalings, by default those of the evidence's own tables."""
    conditions = [Condition("", scenario, scaling) for scaling in scalings or evidence.scalings]
    tables = evidence.figures(conditions, ("GMDL", *rivals))
    return all_of(
        beats(scores, MACRO_F, "GMDL", rivals, f"Mean macro-F, {condition.scaling}")
        for condition, scores in zip(conditions, tables, strict=True)
    )


def gmdl_needs_scaling_least(evidence: Evidence) -> Finding:
    conditions = [Condition("", scenario, scaling) for scaling in SCALINGS for scenario in FEEDBACK]
    grids = evidence.complete_grids(conditions, ("GMDL", *INCREMENTAL_RIVALS))
    raw, standardised = np.split(np.array([grid.values for grid in grids]), 2)
    losses = Grid(grids[0].datasets, grids[0].names, (standardised - raw).mean(axis=0))
    return beats(Figures.of(losses), LOSS, "GMDL", INCREMENTAL_RIVALS, f"Mean {LOSS.name}")


def _feedback_claim(scenario: str, slide: int) -> Claim:
    return Claim(
        f"With {scenario} feedback GMDL beats PA and SGD",
        slide,
        "Holds if GMDL is significantly better than both, in every table of the protocol: the "
        "better scaling, or else both raw and standardised. Fails if one is significantly better "
        "than GMDL in any of them.",
        partial(gmdl_beats, scenario=scenario, rivals=("PA", "SGD")),
        (*STREAM_SETTINGS, "table_cell"),
    )


CLAIMS = (
    Claim(
        "Offline, RF ranks first and no method differs significantly from GMDL",
        71,
        "Holds if no method has a better mean rank than RF, and none differs significantly from "
        "GMDL. Fails if one differs from GMDL, or outranks RF and is significantly better than it.",
        forest_leads_and_gmdl_keeps_up,
        OFFLINE_SETTINGS,
    ),
    _feedback_claim("immediate", 76),
    _feedback_claim("limited", 78),
    Claim(
        "With delayed feedback and raw features GMDL beats MLP and PA",
        80,
        "Holds if GMDL is significantly better than both. Fails if one is significantly better "
        "than GMDL.",
        partial(gmdl_beats, scenario="delayed", rivals=("MLP", "PA"), scalings=["raw"]),
        RAW_SETTINGS,
    ),
    Claim(
        "GMDL suffers less than the baselines from unscaled features",
        83,
        "A method's loss on a dataset is its standardised macro-F less its raw one, averaged over "
        "the three scenarios. Holds if GMDL's loss is significantly smaller than each baseline's. "
        "Fails if a baseline's is significantly smaller.",
        gmdl_needs_scaling_least,
        STREAM_SETTINGS,
    ),
)
