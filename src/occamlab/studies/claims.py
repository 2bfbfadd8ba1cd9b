"""What a claim is, the figures that it is judged on, and the tests that its rule is built from."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import pandas as pd

from occamlab.evaluation.experiment import Axis
from occamlab.evaluation.metrics import Metric
from occamlab.report.statistics import (
    ALPHA,
    FEWEST_DATASETS,
    complete,
    signed_ranks,
    wilcoxon,
    wilcoxon_above,
)
from occamlab.report.view import MEAN, pivot
from occamlab.wording import counted, listed, p_text


class Topic(NamedTuple):
    """The methods where the axes have these values; or an axis's values, by their mean method."""

    metric: Metric
    where: Mapping[str, str] = {}
    across: Axis | None = None


class InsufficientError(Exception):
    """The figures at hand cannot settle a claim. The message says what they lack."""

    def __init__(self, reason: str, datasets: Sequence[str] = ()) -> None:
        super().__init__(reason)
        self.datasets = list(datasets)


@dataclass(frozen=True)
class Sample:
    """Means over ``datasets``, and the values behind them where those are known."""

    datasets: list[str]
    means: pd.Series
    values: pd.DataFrame | None = None

    @classmethod
    def of(cls, values: pd.DataFrame) -> "Sample":
        return cls(list(values.index), values.mean(), values)


@dataclass(frozen=True)
class Evidence:
    """A row of ``scores`` whose dataset is ``MEAN`` is a published mean over all the others."""

    scores: pd.DataFrame
    is_published: bool = False

    @property
    def datasets(self) -> list[str]:
        return [
            name for name in self.scores["dataset"].drop_duplicates(keep="last") if name != MEAN
        ]

    def on(self, datasets: Collection[str]) -> "Evidence":
        kept = [*datasets, MEAN] if set(self.datasets) <= set(datasets) else datasets
        return replace(self, scores=self.scores[self.scores["dataset"].isin(kept)])

    def samples(self, topics: Sequence[Topic], names: Sequence[str]) -> list[Sample]:
        """One for each topic, on the datasets that have all these names' results in all of them."""
        tables = [self._table(topic).reindex(columns=names) for topic in topics]
        if any(MEAN in table.index for table in tables):
            # A topic with no printed mean takes that of the datasets which the source does give.
            means = (table.loc[MEAN] if MEAN in table.index else table.mean() for table in tables)
            return [Sample(self.datasets, one) for one in means]
        if self.is_published and any(table.empty for table in tables):
            raise InsufficientError("The slides give no figures that could settle it.")
        tables = list(map(complete, tables))
        if lacking := [name for name in names if any(name not in table for table in tables)]:
            raise InsufficientError(f"The results that it needs are missing for {listed(lacking)}.")
        shared = [name for name in tables[0].index if all(name in one.index for one in tables)]
        if len(shared) < FEWEST_DATASETS:
            found = counted(len(shared), "dataset")
            raise InsufficientError(f"Only {found}; a verdict needs {FEWEST_DATASETS}.", shared)
        return [Sample.of(table.loc[shared]) for table in tables]

    def _table(self, topic: Topic) -> pd.DataFrame:
        rows = self.scores.dropna(subset=topic.metric.key)
        for axis, value in topic.where.items():
            rows = rows[rows[axis] == value]
        if not topic.across:
            return pivot(rows, topic.metric.key)
        means = pivot(rows[rows["method"] == MEAN], topic.metric.key, topic.across.name)
        return means.rename(columns=topic.across.label)


Verdict = Literal["holds", "fails", "inconclusive"]


class Finding(NamedTuple):
    verdict: Verdict
    detail: str
    datasets: list[str]


@dataclass(frozen=True)
class Claim:
    """``rule`` says in words what ``judge`` does. Only ``settings`` can move its figures."""

    text: str
    slide: int
    rule: str
    judge: Callable[[Evidence], Finding]
    settings: tuple[str, ...]
    also_under_noise: bool = False

    def on(self, evidence: Evidence) -> Finding:
        try:
            return self.judge(evidence)
        except InsufficientError as lack:
            return Finding("inconclusive", str(lack), lack.datasets)


class PairedTest(NamedTuple):
    """``lead`` is 1 or -1 where the first is significantly better or worse, and else 0."""

    lead: int
    text: str


def paired_test(sample: Sample, metric: Metric, first: str, second: str) -> PairedTest:
    if sample.values is None:
        return PairedTest(0, "means only")
    signed = signed_ranks((sample.values[first] - sample.values[second]).to_numpy())
    p = wilcoxon(signed)
    is_better = (signed.sum() > 0) == metric.higher_is_better
    return PairedTest(0 if p >= ALPHA else 1 if is_better else -1, p_text(p))


def within_margin(
    sample: Sample, first: str, second: str, margin: float, *, may_be_higher: bool = False
) -> Finding:
    """Whether the first lies within ``margin`` of the second, by two one-sided Wilcoxon tests.

    It holds if the differences are shown to lie inside that region, and fails if outside.
    """
    if sample.values is None:
        return Finding("inconclusive", "means only", sample.datasets)
    differences = (sample.values[first] - sample.values[second]).to_numpy()
    sides = [differences] if may_be_higher else [differences, -differences]
    from_edges = [signed_ranks(side + margin) for side in sides]
    inside = max(map(wilcoxon_above, from_edges))
    # The differences could lie beyond either edge, which doubles the chance of a false alarm.
    outside = min(1.0, len(sides) * min(wilcoxon_above(-one) for one in from_edges))
    verdict = decide(holds=inside < ALPHA, fails=outside < ALPHA)
    detail = {
        "holds": f"within the margin, {p_text(inside)}",
        "fails": f"beyond the margin, {p_text(outside)}",
        "inconclusive": f"not shown to be within the margin, {p_text(inside)}",
    }
    return Finding(verdict, detail[verdict], sample.datasets)


def mean_text(sample: Sample, metric: Metric, name: str) -> str:
    return f"{name} {sample.means[name]:{metric.format}}"


def decide(*, holds: bool, fails: bool) -> Verdict:
    return "fails" if fails else "holds" if holds else "inconclusive"


def beats(
    sample: Sample, metric: Metric, champion: str, rivals: Sequence[str], about: str
) -> Finding:
    """Holds if it is significantly better than every rival; fails if worse than one."""
    tests = {rival: paired_test(sample, metric, champion, rival) for rival in rivals}
    leads = [one.lead for one in tests.values()]
    sign = -1 if metric.higher_is_better else 1
    closest = sorted(rivals, key=lambda rival: (tests[rival].lead, sign * sample.means[rival]))[:3]
    against = ", ".join(f"{mean_text(sample, metric, one)} ({tests[one].text})" for one in closest)
    strongest = " its strongest rivals," if len(closest) < len(rivals) else ""
    detail = f"{about}: {mean_text(sample, metric, champion)} against{strongest} {against}."
    return Finding(decide(holds=min(leads) == 1, fails=min(leads) == -1), detail, sample.datasets)


def all_of(findings: Iterable[Finding]) -> Finding:
    """Holds if every part does; fails if one does."""
    verdicts, details, datasets = zip(*findings, strict=True)
    verdict = decide(holds=set(verdicts) == {"holds"}, fails="fails" in verdicts)
    return Finding(verdict, " ".join(details), datasets[0])
