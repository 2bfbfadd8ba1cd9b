"""The verdicts and gaps of a run, arranged for a reader."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from occamlab.analysis.claims.findings import Verdict
from occamlab.analysis.claims.verdicts import Judgement
from occamlab.analysis.replication import replicas
from occamlab.analysis.results import BETTER_SCALING, STATUS_NAMES
from occamlab.analysis.study import Study
from occamlab.analysis.wording import counted, listed

VERBS: dict[Verdict, tuple[str, str]] = {
    "holds": ("holds", "hold"),
    "fails": ("fails", "fail"),
    "inconclusive": ("is inconclusive", "are inconclusive"),
}


class LostCells(NamedTuple):
    """The cells of one method that ended in the same way."""

    study: str
    method: str
    status: str
    detail: str
    protocols: list[str]
    datasets: list[str]


def main_protocols(judged: Sequence[Judgement]) -> list[str]:
    """Those that get a column of verdicts. The noise protocol judges one claim, in its details."""
    names = (
        protocol
        for judgement in judged
        for protocol in judgement.findings
        if not judgement.study.is_minor(protocol)
    )
    counts = Counter(names)
    return [name for name in counts if counts[name] > 1] or list(counts)


def tallies(judged: Sequence[Judgement], studies: Sequence[Study]) -> Iterator[str]:
    """The run's headlines."""
    for protocol in main_protocols(judged):
        verdicts = [one.findings[protocol].verdict for one in judged if protocol in one.findings]
        counts = Counter(verdicts)
        parts = (f"{counts[one]} {forms[counts[one] != 1]}" for one, forms in VERBS.items())
        yield f"Under {protocol}, of {counted(len(verdicts), 'claim')}: {listed(parts)}."
    for study in studies:
        is_replicated = study.roles["replication"] in study.protocols
        figures = replicas(study) if is_replicated else []
        if within := [one.is_within_spread for one in figures if one.spread]:
            yield (
                f"{study.title}: of {counted(len(within), 'published figure')} with a measured "
                f"seed spread, {within.count(True)} lie within it."
            )


def lost_cells(study: Study) -> list[LostCells]:
    """The runs that failed or did not finish. Unavailable datasets are reported once, elsewhere."""
    places = defaultdict(list)
    for protocol in study.protocols:
        for key, result in study.results[protocol][0].items():
            if (
                result.status in ("failed", "unfinished")
                and key.condition.scaling != BETTER_SCALING
            ):
                places[key.method, result.status, result.detail].append((protocol, key.dataset))
    return [
        LostCells(
            *(study.title, method, STATUS_NAMES[status], detail),
            protocols=list(dict.fromkeys(protocol for protocol, _ in found)),
            datasets=list(dict.fromkeys(study.label(dataset) for _, dataset in found)),
        )
        for (method, status, detail), found in places.items()
    ]
