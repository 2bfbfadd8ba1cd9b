"""Every claim judged on the published figures and under each protocol, and ``claims.csv``."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from occamlab.report.formats import write_csv
from occamlab.report.view import MEAN
from occamlab.report.wording import counted, listed
from occamlab.studies.claims.causes import causes
from occamlab.studies.claims.evidence import Evidence
from occamlab.studies.claims.findings import Claim, Finding, Verdict
from occamlab.studies.results import Results

SLIDES = "slides"
COLUMNS = (
    *("study", "claim", "evidence", "verdict", "detail"),
    *("slide", "n_datasets", "datasets", "verdict_on_datasets_run", "changed_by"),
)
VERBS: dict[Verdict, tuple[str, str]] = {
    "holds": ("holds", "hold"),
    "fails": ("fails", "fail"),
    "inconclusive": ("is inconclusive", "are inconclusive"),
}


@dataclass(frozen=True)
class Judgement:
    """``findings`` are by protocol. ``slides_as_run`` keeps to the datasets that we could judge."""

    results: Results
    claim: Claim
    slides: Finding
    slides_as_run: Finding
    findings: dict[str, Finding]
    causes: list[str]

    @property
    def slides_detail(self) -> str:
        if self.slides_as_run.datasets == self.slides.datasets or self.results.study.is_benchmark:
            return self.slides.detail
        verdict, detail, datasets = self.slides_as_run
        where = f"the {counted(len(datasets), 'dataset')}" if datasets else "the datasets"
        return f"{self.slides.detail} On {where} of this run: {verdict}. {detail}"


def judgements(results: Results) -> list[Judgement]:
    """None for a smoke run, or where the papers' methods never met the papers' datasets."""
    publication, published = results.study.publication, results.published
    if publication is None or published is None or results.plan.config.subset_rows:
        return []
    evidence = {}
    for protocol in results.protocols:
        if len(ours := results.papers_scores(protocol).query("reseed == 0")):
            scores = publication.with_means(ours, published)
            evidence[protocol] = Evidence(scores[scores["dataset"] != MEAN])
    slides = Evidence(published.assign(is_tabulated=True), is_published=True)
    return [_judge(results, claim, slides, evidence) for claim in publication.claims if evidence]


def main_protocols(judged: Sequence[Judgement]) -> list[str]:
    """Those that get a column of verdicts. The noise protocol judges one claim, in its details."""
    counts = Counter(
        protocol
        for one in judged
        for protocol in one.findings
        if not one.results.is_minor(protocol)
    )
    return [name for name in counts if counts[name] > 1] or list(counts)


def tallies(judged: Sequence[Judgement]) -> Iterator[str]:
    for protocol in main_protocols(judged):
        counts = Counter(
            one.findings[protocol].verdict for one in judged if protocol in one.findings
        )
        parts = (f"{counts[one]} {forms[counts[one] != 1]}" for one, forms in VERBS.items())
        yield f"Under {protocol}, of {counted(counts.total(), 'claim')}: {listed(parts)}."


def write_claims(judged: Iterable[Judgement], path: Path) -> None:
    write_csv(pd.DataFrame([row for one in judged for row in _rows(one)], columns=COLUMNS), path)


def _judge(
    results: Results, claim: Claim, slides: Evidence, evidence: dict[str, Evidence]
) -> Judgement:
    roles = results.roles
    for_noise_alone = {roles.noise} - {roles.replication, roles.fair}
    evidence = {
        protocol: figures
        for protocol, figures in evidence.items()
        if claim.also_under_noise or protocol not in for_noise_alone
    }
    findings = {protocol: claim.on(figures) for protocol, figures in evidence.items()}
    ours = findings.get(roles.replication) or findings.get(roles.fair)
    available = [name for name, status in results.statuses.items() if status.available]
    as_run = claim.on(slides.on(ours.datasets if ours and ours.datasets else available))
    why = causes(results, claim, evidence)
    return Judgement(results, claim, claim.on(slides), as_run, findings, why)


def _rows(judgement: Judgement) -> Iterator[tuple[object, ...]]:
    results, claim = judgement.results, judgement.claim
    slides = judgement.slides._replace(detail=judgement.slides_detail)
    for name, (verdict, detail, datasets) in {SLIDES: slides, **judgement.findings}.items():
        as_run = judgement.slides_as_run.verdict if name == SLIDES else verdict
        changed_by = "" if name == SLIDES or results.is_minor(name) else " ".join(judgement.causes)
        yield (
            *(results.name, claim.text, name, verdict, detail),
            *(claim.slide, len(datasets), " ".join(datasets), as_run, changed_by),
        )
