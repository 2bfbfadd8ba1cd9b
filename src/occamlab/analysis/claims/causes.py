"""Why a verdict changes between protocols. A setting is blamed only on equal sets of datasets."""

import json
from collections.abc import Iterator

from occamlab.analysis.claims.evidence import Evidence
from occamlab.analysis.claims.findings import Claim, Verdict
from occamlab.analysis.protocols import differing_settings
from occamlab.analysis.study import Study
from occamlab.analysis.wording import listed
from occamlab.planning.selection import Entry


def causes(study: Study, claim: Claim, evidence: dict[str, Evidence]) -> list[str]:
    """A sentence for each setting that changes the verdict, and for a change that none explains."""
    sentences, tried = [], set()
    for base, turned, setting in _single_turns(study, claim, evidence):
        tried.add(setting)
        before, after = _on_shared_datasets(claim, evidence[base], evidence[turned])
        if before != after:
            value = json.dumps(study.protocols[turned][setting], ensure_ascii=False)
            sentences.append(
                f"{setting}: {value} alone turns {base} from {before} to {after} ({turned})."
            )
    return sentences or list(_unexplained(study, claim, evidence, tried))


def _single_turns(
    study: Study, claim: Claim, evidence: dict[str, Evidence]
) -> Iterator[tuple[str, str, str]]:
    for protocol in evidence:
        if protocol != study.roles["replication"]:
            for base, setting in study.turned_settings(protocol).items():
                if base in evidence and setting in claim.settings:
                    yield base, protocol, setting


def _unexplained(
    study: Study, claim: Claim, evidence: dict[str, Evidence], tried: set[str]
) -> Iterator[str]:
    first, second = study.roles["replication"], study.roles["fair"]
    if not {first, second} <= evidence.keys():
        return
    if claim.on(evidence[first]).verdict == claim.on(evidence[second]).verdict:
        return
    before, after = _on_shared_datasets(claim, evidence[first], evidence[second])
    differing = differing_settings(*(_as_applied(study, protocol) for protocol in (first, second)))
    candidates = [name for name in differing if name in claim.settings]
    untried = [setting for setting in candidates if setting not in tried]
    if before == after:
        yield f"The datasets differ: on those in common, {first} and {second} both give {after}."
    elif len(candidates) == 1:
        yield f"{candidates[0]} is the cause: no other difference bears on this claim."
    elif untried:
        yield (
            f"The change from {first} to {second} may come from {listed(untried, 'or')}. To find "
            "out, run with --configfile config/single-settings.yaml, which turns each alone."
        )
    elif candidates:
        yield f"No setting does it alone: it takes several of {listed(candidates)}."


def _on_shared_datasets(claim: Claim, first: Evidence, second: Evidence) -> tuple[Verdict, Verdict]:
    shared = set(claim.on(first).datasets) & set(claim.on(second).datasets)
    return claim.on(first.on(shared)).verdict, claim.on(second.on(shared)).verdict


def _as_applied(study: Study, protocol: str) -> Entry:
    """Its settings, less what they say about datasets and outcomes that the run does not have."""
    statuses = {one.status for runs in study.results.values() for one in runs[0].values()}
    return {
        name: [one for one in value if one in study.datasets] if name.endswith("_on") else value
        for name, value in study.protocols[protocol].items()
        if name != "unfinished_scores_zero" or "unfinished" in statuses
    }
