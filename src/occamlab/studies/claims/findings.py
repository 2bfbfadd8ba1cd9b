"""What a claim is, what judging it gives, and the tests that its rule is built from."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from occamlab.evaluation.metrics import Metric
from occamlab.report.statistics import ALPHA, signed_ranks, wilcoxon, wilcoxon_above
from occamlab.report.wording import p_text
from occamlab.studies.claims.evidence import Evidence, Figures, InsufficientError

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


def paired_test(figures: Figures, metric: Metric, first: str, second: str) -> PairedTest:
    if figures.values is None:
        return PairedTest(0, "means only")
    signed = signed_ranks((figures.values[first] - figures.values[second]).to_numpy())
    p = wilcoxon(signed)
    is_better = (signed.sum() > 0) == metric.higher_is_better
    return PairedTest(0 if p >= ALPHA else 1 if is_better else -1, p_text(p))


def within_margin(
    figures: Figures, first: str, second: str, margin: float, *, may_be_higher: bool = False
) -> Finding:
    """Whether the first lies within ``margin`` of the second, by two one-sided Wilcoxon tests.

    It holds if the differences are shown to lie inside that region, and fails if outside.
    """
    if figures.values is None:
        return Finding("inconclusive", "means only", figures.datasets)
    differences = (figures.values[first] - figures.values[second]).to_numpy()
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
    return Finding(verdict, detail[verdict], figures.datasets)


def mean_text(figures: Figures, metric: Metric, name: str) -> str:
    return f"{name} {figures.means[name]:{metric.format}}"


def decide(*, holds: bool, fails: bool) -> Verdict:
    return "fails" if fails else "holds" if holds else "inconclusive"


def beats(
    figures: Figures, metric: Metric, champion: str, rivals: Sequence[str], about: str
) -> Finding:
    """Holds if it is significantly better than every rival; fails if worse than one."""
    tests = {rival: paired_test(figures, metric, champion, rival) for rival in rivals}
    leads = [one.lead for one in tests.values()]
    sign = -1 if metric.higher_is_better else 1
    closest = sorted(rivals, key=lambda rival: (tests[rival].lead, sign * figures.means[rival]))[:3]
    against = ", ".join(f"{mean_text(figures, metric, one)} ({tests[one].text})" for one in closest)
    strongest = " its strongest rivals," * (len(closest) < len(rivals))
    detail = f"{about}: {mean_text(figures, metric, champion)} against{strongest} {against}."
    return Finding(decide(holds=min(leads) == 1, fails=min(leads) == -1), detail, figures.datasets)


def all_of(findings: Iterable[Finding]) -> Finding:
    """Holds if every part does; fails if one does."""
    verdicts, details, datasets = zip(*findings, strict=True)
    verdict = decide(holds=set(verdicts) == {"holds"}, fails="fails" in verdicts)
    return Finding(verdict, " ".join(details), datasets[0])
