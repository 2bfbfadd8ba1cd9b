"""The opening of a report: what was tested and what was found, in a few sentences and a figure."""

from collections import Counter
from collections.abc import Iterator

from occamlab.report.page import Block, Image
from occamlab.report.wording import counted
from occamlab.studies.contents import Chapter, Contents
from occamlab.studies.replication import by_chance

STUDIES = {1: "a published study", 2: "two published studies"}


def summary(contents: Contents) -> Iterator[Block]:
    if found := sentences(contents):
        yield " ".join(found)
    figures = (one.lead_figure for one in _fair_chapters(contents) if one.lead_figure)
    if figure := next(figures, None):
        yield Image(figure)


def sentences(contents: Contents) -> list[str]:
    studies = [results.study for results in contents.studies]
    found = [
        *_purpose(contents),
        *(study.introduction for study in studies),
        *_verdicts(contents),
        *_replication(contents),
    ]
    found += [one.results.study.finding(one.view) for one in _fair_chapters(contents)[:1]]
    return list(filter(None, found))


def _fair_chapters(contents: Contents) -> list[Chapter]:
    """A replication leads with the papers' methods, and a benchmark with all methods."""
    return [
        one
        for one in contents.chapters
        if one.view.protocol == one.results.roles.fair
        and one.view.scope == ("extended" if one.results.study.is_benchmark else "papers")
    ]


def _purpose(contents: Contents) -> Iterator[str]:
    replicated = [results for results in contents.studies if results.study.publication]
    if not replicated:
        return
    studies = STUDIES.get(len(replicated), f"{len(replicated)} published studies")
    if replicated[0].study.is_benchmark:
        tables = counted(len({name for one in replicated for name in one.datasets}), "dataset")
        yield f"This benchmark tests the methods of {studies}, and later ones, on {tables}."
    else:
        yield (
            f"This project repeats {studies} in machine learning, and asks whether the conclusions "
            "survive a fair experiment."
        )


def _verdicts(contents: Contents) -> Iterator[str]:
    fair = contents.studies[0].roles.fair
    findings = [one.findings[fair] for one in contents.judged if fair in one.findings]
    if not findings:
        return
    counts = Counter(finding.verdict for finding in findings)
    datasets = {name for finding in findings for name in finding.datasets}
    on = f" on {counted(len(datasets), 'dataset')}" * bool(datasets)
    yield (
        f"Of the authors' {counted(len(findings), 'claim')}, a fair experiment{on} confirms "
        f"{counts['holds']}, refutes {counts['fails']}, and cannot settle {counts['inconclusive']}."
    )


def _replication(contents: Contents) -> Iterator[str]:
    measured = contents.measured_replicas
    if len(measured):
        yield (
            f"When the experiments are run the authors' way, {measured['is_within'].sum()} of "
            f"{counted(len(measured), 'published figure')} come back within the range that random "
            f"seeds produce, where chance alone would miss about {by_chance(measured)}."
        )
