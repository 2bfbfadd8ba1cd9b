"""Why a verdict changes between protocols. A setting is blamed only on equal sets of datasets."""

import json
from collections.abc import Iterator

from occamlab.evaluation.experiment import BY_DATASET
from occamlab.evaluation.specs import Settings
from occamlab.report.wording import listed
from occamlab.studies.claims.evidence import Evidence
from occamlab.studies.claims.findings import Claim, Verdict
from occamlab.studies.results import Results, differing


def causes(results: Results, claim: Claim, evidence: dict[str, Evidence]) -> list[str]:
    """A sentence for each setting that changes the verdict, and for a change that none explains."""
    sentences, tried = [], set()
    for base, turned, setting in _ablations(results, claim, evidence):
        tried.add(setting)
        before, after = _on_shared_datasets(claim, evidence[base], evidence[turned])
        if before != after:
            value = json.dumps(results.protocols[turned][setting], ensure_ascii=False)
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
            for base, turned in results.turned_settings(protocol).items():
                if base in evidence and len(turned) == 1 and turned[0] in claim.settings:
                    yield base, protocol, turned[0]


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
    return listed((results.study.setting_names.get(one, one) for one in settings), conjunction)


def _on_shared_datasets(claim: Claim, first: Evidence, second: Evidence) -> tuple[Verdict, Verdict]:
    shared = set(claim.on(first).datasets) & set(claim.on(second).datasets)
    return claim.on(first.on(shared)).verdict, claim.on(second.on(shared)).verdict


def _as_applied(results: Results, protocol: str) -> Settings:
    """Its settings, less what they say about datasets and outcomes that the run does not have."""
    datasets, statuses = results.statuses, set(results.scores["status"])
    return {
        name: [one for one in value if one in datasets] if name.endswith(BY_DATASET) else value
        for name, value in results.protocols[protocol].items()
        if name != "unfinished_scores_zero" or "unfinished" in statuses
    }
