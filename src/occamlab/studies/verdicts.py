"""Every claim judged on the published figures and under each protocol, and why verdicts differ."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from occamlab.evaluation.experiment import Setting
from occamlab.report.formats import write_csv
from occamlab.report.view import MEAN
from occamlab.studies.claims import Claim, Evidence, Finding, Verdict
from occamlab.studies.results import Results, differing
from occamlab.studies.study import Study
from occamlab.wording import counted, listed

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
    """``findings`` are by protocol, and ``ablations`` are the protocols that change one setting.

    ``slides_as_run`` is the slides' verdict on the datasets that we could judge.
    """

    study_name: str
    study: Study
    claim: Claim
    slides: Finding
    slides_as_run: Verdict
    findings: dict[str, Finding]
    ablations: set[str]
    causes: list[str]


def judgements(studies: Iterable[Results]) -> list[Judgement]:
    """None for a smoke run, or where the papers' methods never met the papers' datasets."""
    judged = []
    for results in studies:
        publication, published = results.study.publication, results.published
        if publication is None or published is None or results.plan.config.subset_rows:
            continue
        evidence = {}
        for protocol in results.protocols:
            if len(ours := results.papers_scores(protocol).query("reseed == 0")):
                scores = publication.with_means(ours, published)
                evidence[protocol] = Evidence(scores[scores["dataset"] != MEAN])
        slides = Evidence(published.assign(is_tabulated=True), is_published=True)
        judged += [_judge(results, one, slides, evidence) for one in publication.claims if evidence]
    return judged


def main_protocols(judged: Sequence[Judgement]) -> list[str]:
    """Those that get a column of verdicts. The noise protocol judges one claim, in its details."""
    counts = Counter(name for one in judged for name in one.findings if name not in one.ablations)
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
    whole = claim.on(slides)
    if as_run.datasets != whole.datasets and results.datasets.keys() & slides.datasets:
        where = (
            f"the {counted(len(as_run.datasets), 'dataset')}" if as_run.datasets else "the datasets"
        )
        detail = f"{whole.detail} On {where} of this run: {as_run.verdict}. {as_run.detail}"
        whole = whole._replace(detail=detail)
    ablations, why = set(filter(results.is_ablation, findings)), _causes(results, claim, evidence)
    return Judgement(
        results.name, results.study, claim, whole, as_run.verdict, findings, ablations, why
    )


def _rows(judged: Judgement) -> Iterator[tuple[object, ...]]:
    claim = judged.claim
    for name, (verdict, detail, datasets) in {SLIDES: judged.slides, **judged.findings}.items():
        as_run = judged.slides_as_run if name == SLIDES else verdict
        changed_by = "" if name in (SLIDES, *judged.ablations) else " ".join(judged.causes)
        yield (
            *(judged.study_name, claim.text, name, verdict, detail),
            *(claim.slide, len(datasets), " ".join(datasets), as_run, changed_by),
        )


def _causes(results: Results, claim: Claim, evidence: dict[str, Evidence]) -> list[str]:
    """A sentence for each setting that changes the verdict, and for a change that none explains."""
    sentences, tried = [], set()
    for base, changed, setting in _ablations(results, claim, evidence):
        tried.add(setting)
        before, after = _on_shared_datasets(claim, evidence[base], evidence[changed])
        if before != after:
            value = json.dumps(results.settings(changed)[setting].value, ensure_ascii=False)
            sentences.append(
                f"The verdict depends on {_in_words(results, [setting])}. If that alone is changed "
                f"({setting}: {value}), the {base} protocol's “{before}” becomes “{after}”."
            )
    return sentences or list(_unexplained(results, claim, evidence, tried))


def _ablations(
    results: Results, claim: Claim, evidence: dict[str, Evidence]
) -> Iterator[tuple[str, str, str]]:
    for protocol in evidence:
        if protocol != results.roles.replication:
            for base, changed in results.changed_settings(protocol).items():
                if base in evidence and len(changed) == 1 and changed[0] in claim.settings:
                    yield base, protocol, changed[0]


def _unexplained(
    results: Results, claim: Claim, evidence: dict[str, Evidence], tried: set[str]
) -> Iterator[str]:
    first, second = results.roles.replication, results.roles.fair
    if not {first, second} <= evidence.keys():
        return
    if claim.on(evidence[first]).verdict == claim.on(evidence[second]).verdict:
        return
    before, after = _on_shared_datasets(claim, evidence[first], evidence[second])
    changed = differing(_as_applied(results, first), _as_applied(results, second))
    candidates = [name for name in changed if name in claim.settings]
    untried = [setting for setting in candidates if setting not in tried]
    if before == after:
        yield (
            f"The {first} and {second} protocols disagree only because their datasets differ. On "
            f"those in common, both give “{after}”."
        )
    elif len(candidates) == 1:
        yield (
            f"The {first} and {second} protocols disagree because of "
            f"{_in_words(results, candidates)}. No other difference bears on this claim."
        )
    elif untried:
        yield (
            f"The {first} and {second} protocols disagree, perhaps because of "
            f"{_in_words(results, untried, 'or')}. To change each alone and find out, run with "
            "--configfile config/single-settings.yaml."
        )
    elif candidates:
        yield (
            f"No single setting explains why the {first} and {second} protocols disagree. It takes "
            f"two or more of these: {'; '.join(_in_words(results, [one]) for one in candidates)}."
        )


def _in_words(results: Results, settings: list[str], conjunction: str = "and") -> str:
    known = results.settings(next(iter(results.protocols)))
    return listed((known[one].about for one in settings), conjunction)


def _on_shared_datasets(claim: Claim, first: Evidence, second: Evidence) -> tuple[Verdict, Verdict]:
    shared = set(claim.on(first).datasets) & set(claim.on(second).datasets)
    return claim.on(first.on(shared)).verdict, claim.on(second.on(shared)).verdict


def _as_applied(results: Results, protocol: str) -> dict[str, Setting]:
    """Its settings, less what they say about datasets and outcomes that the run does not have."""
    settings = results.settings(protocol)
    for key, one in settings.items():
        if one.lists_datasets:
            settings[key] = one._replace(value=results.datasets.keys() & one.value)
    if "unfinished" not in set(results.scores["status"]):
        settings.pop("unfinished_scores_zero", None)
    return settings
