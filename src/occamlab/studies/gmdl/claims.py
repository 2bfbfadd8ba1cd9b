"""The claims of the GMDL slides."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import pandas as pd

from occamlab.evaluation.metrics import MACRO_F
from occamlab.evaluation.streams import SCALINGS, SCENARIOS
from occamlab.report.statistics import Ranking
from occamlab.studies.claims import (
    Claim,
    Evidence,
    Finding,
    Sample,
    Topic,
    all_of,
    beats,
    decide,
    mean_text,
    paired_test,
    within_margin,
)
from occamlab.wording import listed, p_text

OFFLINE_RIVALS = ("GNB", "RF", "SVM", "kNN")
INCREMENTAL_RIVALS = ("MLP", "PA", "SGD")
EQUIVALENCE_MARGIN = 0.01
LOSS = replace(MACRO_F, name="macro-F lost on raw features", higher_is_better=False)

ANY_SETTINGS = ("leak_label_on", "unfinished_scores_zero")
OFFLINE_SETTINGS = (*ANY_SETTINGS, "offline_folds", "shuffle_folds", "select_parameters")
RAW_SETTINGS = (
    *ANY_SETTINGS,
    *("gmdl_queues_every_row_on", "gmdl_warm_up_moves_weights", "gmdl_min_weight"),
)
STREAM_SETTINGS = (*RAW_SETTINGS, "gmdl_warm_up_loses_labels", "warm_up_scale")


def forest_leads_and_gmdl_keeps_up(evidence: Evidence) -> Finding:
    (scores,) = evidence.samples(
        [Topic(MACRO_F, {"scenario": "offline"})], ("GMDL", *OFFLINE_RIVALS)
    )
    ranking = Ranking("offline", MACRO_F, scores.values, [])
    ranks = ranking.mean_ranks.to_dict()
    ahead_of_forest = [method for method in ranks if ranks[method] < ranks["RF"]]
    tests = {one: within_margin(scores, "GMDL", one, EQUIVALENCE_MARGIN) for one in OFFLINE_RIVALS}
    equivalence = all_of(tests.values()).verdict
    verdict = decide(
        holds=not ahead_of_forest and equivalence == "holds",
        fails=equivalence == "fails"
        or any(paired_test(scores, MACRO_F, method, "RF").lead == 1 for method in ahead_of_forest),
    )
    order = ", ".join(f"{method} {rank:.2f}" for method, rank in ranks.items())
    against = (f"{mean_text(scores, MACRO_F, name)} ({one.detail})" for name, one in tests.items())
    detail = (
        f"Mean ranks: {order} (Friedman {p_text(ranking.friedman[1])}). Mean macro-F: "
        f"{mean_text(scores, MACRO_F, 'GMDL')} against {listed(against)}."
    )
    return Finding(verdict, detail, scores.datasets)


def gmdl_beats(
    evidence: Evidence, *, scenario: str, rivals: Sequence[str], scalings: Sequence[str] = ()
) -> Finding:
    """In each of these scalings, by default those of the evidence's own tables."""
    tabulated = evidence.scores.query("is_tabulated and scenario == @scenario")["scaling"]
    scalings = scalings or list(tabulated.unique()) or SCALINGS
    topics = [_stream(scenario, scaling) for scaling in scalings]
    tables = evidence.samples(topics, ("GMDL", *rivals))
    return all_of(
        beats(scores, MACRO_F, "GMDL", rivals, f"Mean macro-F, {scaling}")
        for scaling, scores in zip(scalings, tables, strict=True)
    )


def gmdl_needs_scaling_least(evidence: Evidence) -> Finding:
    topics = [_stream(one, scaling) for one in SCENARIOS for scaling in SCALINGS]
    tables = evidence.samples(topics, ("GMDL", *INCREMENTAL_RIVALS))
    raw, standardised = (pd.concat(one.values for one in tables[start::2]) for start in (0, 1))
    losses = (standardised - raw).groupby(level=0, sort=False).mean()
    return beats(Sample.of(losses), LOSS, "GMDL", INCREMENTAL_RIVALS, f"Mean {LOSS.name}")


def _stream(scenario: str, scaling: str) -> Topic:
    return Topic(MACRO_F, {"scenario": scenario, "scaling": scaling})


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
        "Offline, RF ranks first and GMDL is equivalent to the other methods",
        71,
        "Slide 83 calls them equivalent; the margin is 0.01 of macro-F either way. Holds if no "
        "method has a better mean rank than RF, and GMDL is shown to lie within the margin of each "
        "other method. Fails if it is shown to lie beyond the margin of one, or if a method "
        "outranks RF and is significantly better than it.",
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
