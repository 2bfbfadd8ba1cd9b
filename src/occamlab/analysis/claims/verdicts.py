"""Every claim judged on the slides and under each protocol, and ``claims.csv``."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from occamlab.analysis.claims import gmdl, reduction
from occamlab.analysis.claims.causes import causes
from occamlab.analysis.claims.evidence import Evidence, protocol_evidence, slides_evidence
from occamlab.analysis.claims.findings import Claim, Finding
from occamlab.analysis.spreadsheet import write_csv
from occamlab.analysis.study import Study
from occamlab.analysis.views import papers_view
from occamlab.analysis.wording import counted

SLIDES = "slides"
CLAIMS = {"reduction": reduction.CLAIMS, "gmdl": gmdl.CLAIMS}
COLUMNS = (
    *("study", "claim", "evidence", "verdict", "detail"),
    *("slide", "n_datasets", "datasets", "verdict_on_datasets_run", "changed_by"),
)


@dataclass(frozen=True)
class Judgement:
    """``findings`` are by protocol. ``slides_as_run`` keeps to the datasets that we could judge."""

    study: Study
    claim: Claim
    slides: Finding
    slides_as_run: Finding
    findings: dict[str, Finding]
    causes: list[str]

    @property
    def slides_detail(self) -> str:
        if self.slides_as_run.datasets == self.slides.datasets:
            return self.slides.detail
        verdict, detail, datasets = self.slides_as_run
        where = f"the {counted(len(datasets), 'dataset')}" if datasets else "the datasets"
        return f"{self.slides.detail} On {where} of this run: {verdict}. {detail}"


def judgements(study: Study) -> list[Judgement]:
    """None for a smoke run, or where the papers' methods never met the papers' datasets."""
    views = (papers_view(study, protocol) for protocol in study.protocols)
    evidence = {view.protocol: protocol_evidence(view) for view in views if view.results}
    if study.subset_rows or not evidence:
        return []
    slides = slides_evidence(study.slides)
    return [_judge(study, claim, slides, evidence) for claim in CLAIMS[study.name]]


def write_claims(judged: Iterable[Judgement], path: Path) -> None:
    write_csv(path, COLUMNS, (row for judgement in judged for row in _rows(judgement)))


def _judge(
    study: Study, claim: Claim, slides: Evidence, evidence: dict[str, Evidence]
) -> Judgement:
    roles = study.roles
    for_noise_alone = {roles["noise"]} - {roles["replication"], roles["fair"]}
    evidence = {
        protocol: figures
        for protocol, figures in evidence.items()
        if claim.also_under_noise or protocol not in for_noise_alone
    }
    findings = {protocol: claim.on(figures) for protocol, figures in evidence.items()}
    ours = findings.get(roles["replication"]) or findings.get(roles["fair"])
    available = [name for name, status in study.statuses.items() if status.available]
    as_run = claim.on(slides.on(ours.datasets if ours and ours.datasets else available))
    return Judgement(
        study, claim, claim.on(slides), as_run, findings, causes(study, claim, evidence)
    )


def _rows(judgement: Judgement) -> Iterator[tuple[object, ...]]:
    study, claim = judgement.study, judgement.claim

    def row(
        evidence: str, finding: Finding, as_run: Finding, changed_by: str
    ) -> tuple[object, ...]:
        verdict, detail, datasets = finding
        return (
            *(study.name, claim.text, evidence, verdict, detail),
            *(claim.slide, len(datasets), " ".join(datasets), as_run.verdict, changed_by),
        )

    slides = judgement.slides._replace(detail=judgement.slides_detail)
    yield row(SLIDES, slides, judgement.slides_as_run, "")
    for protocol, finding in judgement.findings.items():
        changed_by = "" if study.is_minor(protocol) else " ".join(judgement.causes)
        yield row(protocol, finding, finding, changed_by)
