"""The claims of the reduction slides. Those about methods rest on HVDM, as slide 17 does."""

from dataclasses import replace

from occamlab.evaluation.cross_validation import DISTANCE
from occamlab.evaluation.metrics import ACCURACY, REDUCTION_TIME, STORAGE, Metric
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
from occamlab.studies.reduction.slides import UNREDUCED
from occamlab.wording import listed

CONDENSERS = ("CNN", "RNN")
FILTERS = ("ENN", "RENN", "AllKNN")
LATER_DROPS = ("DROP2", "DROP3", "DROP4", "DROP5")
REDUCERS = (*CONDENSERS, *FILTERS, "IB2", "IB3", "DEL", "DROP1", *LATER_DROPS)

TRADE = replace(ACCURACY, name="trade", unit="accuracy × share of rows removed")
TIME_TIE = 2
FILTER_MARGIN = 1
DEL_MARGIN = 2
STRONG_REDUCTION = 100 / 3
LITTLE_REDUCTION = 50

HVDM_SETTINGS = ("reduction_folds", "repeats", "label_noise", "inferred_reducers")


def drop1_keeps_fewest(evidence: Evidence) -> Finding:
    (storage,) = evidence.samples(_under_hvdm(STORAGE), REDUCERS)
    return beats(storage, STORAGE, "DROP1", _others("DROP1"), "Mean % of rows kept")


def later_drops_trade_best(evidence: Evidence) -> Finding:
    accuracy, storage = evidence.samples(_under_hvdm(ACCURACY, STORAGE), REDUCERS)
    trade, outsiders = _trade(accuracy, storage), _others(*LATER_DROPS)
    best, rival = (max(names, key=trade.means.__getitem__) for names in (LATER_DROPS, outsiders))
    outdone = [
        f"{other} outdoes {drop}"
        for drop in LATER_DROPS
        for other in outsiders
        if _outdoes(accuracy, storage, other, drop)
    ]
    is_beaten = any(
        all(paired_test(trade, TRADE, other, drop).lead == 1 for drop in LATER_DROPS)
        for other in outsiders
    )
    is_ahead = trade.means[best] > trade.means[rival]
    detail = (
        f"Mean {TRADE.unit}: {listed(mean_text(trade, TRADE, drop) for drop in LATER_DROPS)}; "
        f"the best of the rest is {mean_text(trade, TRADE, rival)}. In both accuracy and storage, "
        f"{listed(outdone) or 'no other method outdoes any of the four'}."
    )
    return Finding(decide(holds=is_ahead and not outdone, fails=is_beaten), detail, trade.datasets)


def condensers_trade_best(evidence: Evidence) -> Finding:
    accuracy, storage, time = evidence.samples(
        _under_hvdm(ACCURACY, STORAGE, REDUCTION_TIME), REDUCERS
    )

    def profile(name: str) -> str:
        return f"{name} ({accuracy.means[name]:.2f}% right, {storage.means[name]:.2f}% kept)"

    def judge(method: str) -> Finding:
        better = [
            other
            for other in _others(*CONDENSERS)
            if _outdoes(accuracy, storage, other, method)
            and time.means[other] <= TIME_TIE * time.means[method]
        ]
        clearly = [
            other
            for other in better
            if paired_test(accuracy, ACCURACY, other, method).lead == 1
            or paired_test(storage, STORAGE, other, method).lead == 1
        ]
        detail = f"Nothing outdoes {profile(method)} in at most twice its time."
        if better:
            rival = min(clearly or better, key=time.means.__getitem__)
            how = "significantly" if clearly else "though not significantly"
            detail = f"{profile(rival)} outdoes {profile(method)} in at most twice its time, {how}."
        return Finding(decide(holds=not better, fails=bool(clearly)), detail, accuracy.datasets)

    return all_of(map(judge, CONDENSERS))


def filters_lose_nothing(evidence: Evidence) -> Finding:
    (accuracy,) = evidence.samples(_under_hvdm(ACCURACY), (UNREDUCED, *FILTERS))
    tests = {
        name: within_margin(accuracy, name, UNREDUCED, FILTER_MARGIN, may_be_higher=True)
        for name in FILTERS
    }
    filters = [f"{mean_text(accuracy, ACCURACY, name)} ({tests[name].detail})" for name in FILTERS]
    detail = f"Mean accuracy: {mean_text(accuracy, ACCURACY, UNREDUCED)} against {listed(filters)}."
    return all_of(tests.values())._replace(detail=detail)


def ib_reduces_and_del_keeps(evidence: Evidence) -> Finding:
    accuracy, storage = evidence.samples(
        _under_hvdm(ACCURACY, STORAGE), (UNREDUCED, "IB2", "IB3", "DEL")
    )
    kept, against_knn = storage.means, paired_test(accuracy, ACCURACY, "DEL", UNREDUCED)
    sizes_fit = max(kept["IB2"], kept["IB3"]) < STRONG_REDUCTION and kept["DEL"] > LITTLE_REDUCTION
    is_accurate = accuracy.means[UNREDUCED] - accuracy.means["DEL"] <= DEL_MARGIN
    verdict = decide(
        holds=is_accurate, fails=not sizes_fit or (not is_accurate and against_knn.lead < 0)
    )
    sizes = ", ".join(mean_text(storage, STORAGE, name) for name in ("IB2", "IB3", "DEL"))
    detail = (
        f"Mean % of rows kept: {sizes}. Mean accuracy: {mean_text(accuracy, ACCURACY, 'DEL')} "
        f"against {mean_text(accuracy, ACCURACY, UNREDUCED)} ({against_knn.text})."
    )
    return Finding(verdict, detail, accuracy.datasets)


def hvdm_is_most_accurate(evidence: Evidence) -> Finding:
    *rivals, hvdm = map(DISTANCE.label, ("euclidean", "adaptive", "hvdm"))
    (accuracy,) = evidence.samples([Topic(ACCURACY, across=DISTANCE)], (*rivals, hvdm))
    return beats(accuracy, ACCURACY, hvdm, rivals, "Mean accuracy of the 14 methods")


def _under_hvdm(*metrics: Metric) -> list[Topic]:
    return [Topic(metric, {"distance": "hvdm"}) for metric in metrics]


def _others(*methods: str) -> list[str]:
    return [method for method in REDUCERS if method not in methods]


def _outdoes(accuracy: Sample, storage: Sample, first: str, second: str) -> bool:
    """At least as good in both means, and better in one."""
    gains = (
        accuracy.means[first] - accuracy.means[second],
        storage.means[second] - storage.means[first],
    )
    return min(gains) >= 0 and max(gains) > 0


def _trade(accuracy: Sample, storage: Sample) -> Sample:
    if accuracy.values is None or storage.values is None:
        return Sample(accuracy.datasets, accuracy.means * (1 - storage.means / 100))
    return Sample.of(accuracy.values * (1 - storage.values / 100))


CLAIMS = (
    Claim(
        "DROP1 keeps the fewest rows",
        22,
        "Holds if DROP1 keeps significantly fewer rows than each other reducer. Fails if one keeps "
        "significantly fewer than DROP1.",
        drop1_keeps_fewest,
        HVDM_SETTINGS,
    ),
    Claim(
        "DROP2 to DROP5 give the best trade of accuracy against storage",
        22,
        "The trade is accuracy times the share of rows removed. Holds if one of the four has the "
        "best mean trade, and no other reducer outdoes any of them in both mean accuracy and mean "
        "storage. Fails if another reducer's trade is significantly better than that of all four.",
        later_drops_trade_best,
        HVDM_SETTINGS,
    ),
    Claim(
        "CNN and RNN give the best trade of accuracy, storage and time",
        21,
        "Holds if no other reducer outdoes either in both mean accuracy and mean storage while "
        "taking at most twice its time. Fails if one does, with a significant lead in accuracy or "
        "storage. Times compare implementations as much as methods.",
        condensers_trade_best,
        HVDM_SETTINGS,
    ),
    Claim(
        "ENN, RENN and All-kNN are good filters",
        21,
        "The margin is 1 point of accuracy below kNN. Holds if each of the three is shown to lose "
        "less than that, by a one-sided test. Fails if one is shown to lose more.",
        filters_lose_nothing,
        HVDM_SETTINGS,
        also_under_noise=True,
    ),
    Claim(
        "IB2 and IB3 reduce strongly; DEL reduces little and stays accurate",
        21,
        "Holds if on average IB2 and IB3 keep under a third of the rows, DEL keeps over half, and "
        "DEL is at most 2 points below kNN in accuracy. Fails if a share is on the wrong side, or "
        "if DEL loses more than that, significantly.",
        ib_reduces_and_del_keeps,
        HVDM_SETTINGS,
    ),
    Claim(
        "HVDM is the most accurate distance",
        19,
        "A distance's accuracy on a dataset is the mean of the 14 methods. Holds if HVDM is "
        "significantly better than both other distances. Fails if one is significantly better.",
        hvdm_is_most_accurate,
        (*HVDM_SETTINGS, "scale_columns"),
    ),
)
