"""Each rule on scores that make it hold, fail and stay open, and on the slides' own figures."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from occamlab.evaluation.streams import SCALINGS, SCENARIOS
from occamlab.report.view import MEAN, with_conditions
from occamlab.studies import gmdl as gmdl_study
from occamlab.studies import reduction as reduction_study
from occamlab.studies.claims import Evidence, Sample, within_margin
from occamlab.studies.gmdl import claims as gmdl
from occamlab.studies.reduction import claims as reduction
from occamlab.wording import p_text
from tests.studies.runs import PUBLISHED

DATASETS = [f"d{number}" for number in range(8)]
# Ahead on half of the datasets and behind on the rest, with a mean of 0.
SWING = np.array([1, -1] * 4)
FEWEST, TRADE, THREE_WAY, FILTERS, IB_AND_DEL, DISTANCE = reduction.CLAIMS
RANKS, IMMEDIATE, LIMITED, DELAYED, SCALING = gmdl.CLAIMS


def rows(metric, values, across="method", **labels):
    """Tidy scores, from each name's value on every dataset."""
    table = pd.DataFrame(values, index=pd.Index(DATASETS, name="dataset"), dtype=float)
    return table.reset_index().melt("dataset", var_name=across, value_name=metric).assign(**labels)


def on_the_slides(study):
    figures = with_conditions(study.publication.read(PUBLISHED), study.experiments)
    return Evidence(figures.assign(is_tabulated=True), is_published=True)


def reducers(accuracy=(), storage=(), seconds=(), distances=()):
    """A world in which all six claims hold, but for these changes."""
    everyone = dict.fromkeys(("kNN", *reduction.REDUCERS), 80)
    drops = dict.fromkeys(reduction.LATER_DROPS, 12)
    kept = {"CNN": 35, "RNN": 30, "IB2": 25, "IB3": 20, "DROP1": 10} | drops
    slow = dict.fromkeys(("IB3", "DROP1", *drops), 800)
    by_method = {
        "accuracy": everyone | {"DROP1": 70, "IB2": 75} | dict(accuracy),
        "storage": everyone | kept | dict(storage),
        "seconds": everyone | slow | dict(seconds),
    }
    by_distance = {"euclidean": 70, "adaptive": 70, "hvdm": 80} | dict(distances)
    frames = [rows(metric, values, distance="hvdm") for metric, values in by_method.items()]
    return Evidence(pd.concat([*frames, rows("accuracy", by_distance, "distance", method=MEAN)]))


def classifiers(offline=(), raw=(), standardised=()):
    """A world in which all five claims hold, but for these changes."""
    rivals = {"GNB": 0.595, "RF": 0.6, "SVM": 0.595, "kNN": 0.595}
    frames = [rows("macro_f", {"GMDL": 0.597} | rivals | dict(offline), scenario="offline")]
    for scaling, baseline, changes in zip(SCALINGS, (0.3, 0.6), (raw, standardised), strict=True):
        scores = {"GMDL": 0.7} | dict.fromkeys(gmdl.INCREMENTAL_RIVALS, baseline) | dict(changes)
        frames += [rows("macro_f", scores, scenario=one, scaling=scaling) for one in SCENARIOS]
    return Evidence(pd.concat(frames, ignore_index=True).assign(is_tabulated=True))


ALL_CLAIMS = [(claim, reducers()) for claim in reduction.CLAIMS]
ALL_CLAIMS += [(claim, classifiers()) for claim in gmdl.CLAIMS]


@pytest.mark.parametrize(("claim", "evidence"), ALL_CLAIMS)
def test_a_claim_holds_on_scores_that_support_it_but_not_on_too_few(claim, evidence):
    assert claim.on(evidence).verdict == "holds"
    assert claim.on(evidence).datasets == DATASETS
    for count in (0, 1, 5):
        assert claim.on(evidence.on(DATASETS[:count])).verdict == "inconclusive"


@pytest.mark.parametrize(
    ("claim", "evidence"),
    [
        (FEWEST, reducers(storage={"IB3": 9})),
        (TRADE, reducers(accuracy={"DROP1": 80})),
        (THREE_WAY, reducers(seconds={"DROP2": 160})),
        (FILTERS, reducers(accuracy={"RENN": 78.5})),
        (IB_AND_DEL, reducers(storage={"IB2": 40})),
        (IB_AND_DEL, reducers(storage={"DEL": 14})),
        (IB_AND_DEL, reducers(accuracy={"DEL": 77})),
        (DISTANCE, reducers(distances={"adaptive": 81})),
        (RANKS, classifiers(offline={"GNB": 0.1})),
        (RANKS, classifiers(offline={"SVM": 0.601})),
        (RANKS, classifiers(offline={"GMDL": 0.58})),
        (IMMEDIATE, classifiers(standardised={"PA": 0.8})),
        (LIMITED, classifiers(raw={"SGD": 0.8})),
        (DELAYED, classifiers(raw={"MLP": 0.8})),
        (SCALING, classifiers(raw={"GMDL": 0.2})),
    ],
)
def test_a_claim_fails_on_scores_that_contradict_it(claim, evidence):
    assert claim.on(evidence).verdict == "fails"


@pytest.mark.parametrize(
    ("claim", "evidence"),
    [
        (FEWEST, reducers(storage={"IB3": 11 + 5 * SWING})),
        (FEWEST, reducers(storage={"IB3": 9 + 5 * SWING})),
        (FEWEST, reducers(storage={"IB3": np.nan})),
        (TRADE, reducers(accuracy={"DROP1": 79 + 9 * SWING})),
        (TRADE, reducers(accuracy={"DROP2": 60})),
        (THREE_WAY, reducers(storage={"ENN": 29 + 20 * SWING})),
        (FILTERS, reducers(accuracy={"ENN": 78 + 9 * SWING})),
        (IB_AND_DEL, reducers(accuracy={"DEL": 77 + 9 * SWING})),
        (DISTANCE, reducers(distances={"euclidean": 79 + 5 * SWING})),
        (FILTERS, reducers(accuracy={"ENN": 80 + 9 * SWING})),
        (RANKS, classifiers(offline={"SVM": [0.601] * 5 + [0.598] * 3})),
        (RANKS, classifiers(offline={"GMDL": 0.55 + 0.2 * SWING})),
        (IMMEDIATE, classifiers(standardised={"PA": 0.69 + 0.1 * SWING})),
        (LIMITED, classifiers(raw={"SGD": 0.71 + 0.1 * SWING})),
        (DELAYED, classifiers(raw={"PA": 0.7})),
        (SCALING, classifiers(raw={"MLP": 0.59 + 0.1 * SWING})),
    ],
)
def test_a_lead_without_significance_is_inconclusive(claim, evidence):
    assert claim.on(evidence).verdict == "inconclusive"


@pytest.mark.parametrize("accuracy", [79.5, 90])
def test_a_filter_may_lose_less_than_the_margin_or_gain_any_amount(accuracy):
    assert FILTERS.on(reducers(accuracy={"RENN": accuracy})).verdict == "holds"


@pytest.mark.parametrize("seed", range(12))
def test_equivalence_is_two_one_sided_tests_as_scipy_makes_them(seed):
    differences = np.random.default_rng(seed).normal([0, 0.8, 2, -2][seed % 4], 1.2, 15)
    figures = Sample.of(pd.DataFrame({"a": differences, "b": 0.0}))

    def p(shift, side):
        return stats.wilcoxon(differences + shift, alternative=side, method="exact").pvalue

    inside, outside = max(p(1, "greater"), p(-1, "less")), 2 * min(p(1, "less"), p(-1, "greater"))
    expected = "holds" if inside < 0.05 else "fails" if outside < 0.05 else "inconclusive"
    found = within_margin(figures, "a", "b", 1)
    assert found.verdict == expected
    assert found.detail.endswith(p_text(outside if expected == "fails" else inside))


def test_only_times_within_a_factor_of_two_tie():
    assert THREE_WAY.on(reducers(seconds={"DROP2": 161})).verdict == "holds"


def test_the_delayed_claim_ignores_standardised_scores():
    assert DELAYED.on(classifiers(standardised={"MLP": 0.9})).verdict == "holds"


def test_the_gmdl_slides_give_their_known_ranks_and_p_values():
    """The figures were worked out apart from this code, from the same tables."""
    slides = on_the_slides(gmdl_study.STUDY)
    ranks, immediate, limited, delayed, scaling = (claim.on(slides) for claim in gmdl.CLAIMS)
    assert "RF 2.19, SVM 3.03, GMDL 3.09, kNN 3.22, GNB 3.47 (Friedman p = 0.178)" in ranks.detail
    assert (immediate.verdict, len(immediate.datasets)) == ("holds", 16)
    assert {ranks.verdict, limited.verdict, delayed.verdict, scaling.verdict} == {"inconclusive"}
    default = set(immediate.datasets) - {"covertype", "ht-sensor", "miniboone", "susy"}
    assert IMMEDIATE.on(slides.on(default)).verdict == "inconclusive"


def test_the_reduction_slides_means_allow_no_test_and_no_subset():
    slides = on_the_slides(reduction_study.STUDY)
    verdicts = [claim.on(slides).verdict for claim in reduction.CLAIMS]
    assert verdicts == ["inconclusive", "holds", "holds", "inconclusive", "holds", "inconclusive"]
    assert TRADE.on(slides.on(TRADE.on(slides).datasets[1:])).verdict == "inconclusive"
