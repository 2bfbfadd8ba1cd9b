"""The parts that every page has: a table's result, the runs that were lost, and provenance."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from occamlab.datasets.status import Status
from occamlab.report import provenance
from occamlab.report.page import Block, Folded, Section, Text, folded
from occamlab.report.recommendation import Recommendation
from occamlab.report.table import Table, columns_of
from occamlab.report.view import lost_runs


def result_blocks(
    recommendation: Recommendation, notes: Sequence[str], code: str
) -> Iterator[Block]:
    """The answer for one table. ``notes`` are the warnings from reading it."""
    headline, *rest = recommendation.sentences()
    yield Text(headline, "lead")
    yield from rest
    yield from (Text(note, "warning") for note in notes)
    yield folded(recommendation.table(), is_open=True)
    if recommendation.exists:
        yield Text("The best of many models scores a little higher here than on new rows.", "note")
        yield folded(recommendation.recall_table())
    if code:
        yield Folded("The Python that builds the recommended model", [Text(code, "pre")], True)


def problems(scores: pd.DataFrame, statuses: Mapping[str, Status]) -> Section:
    blocks: list[Block] = []
    for name, status in statuses.items():
        if not status.available:
            blocks.append(f"{name} was unavailable, so no mean or test has it. {status.remedy}")
            blocks += [Text(problem, "note") for problem in status.problems]
        blocks += [Text(f"{name}: {note}", "warning") for note in status.notes]
    for sentence, traceback in lost_runs(scores):
        blocks.append(Folded(sentence, [Text(traceback, "pre")]) if traceback else sentence)
    nothing = ["Every dataset was available, and no run failed or ran out of time."]
    return Section("problems", "Problems and warnings", blocks or nothing)


def origins(statuses: Mapping[str, Status], facts: Mapping[str, str], *more: Block) -> Section:
    versions = ", ".join(map(" ".join, provenance.versions().items()))
    facts = {
        **facts,
        "Versions": versions,
        "Hardware that built this report": provenance.hardware(),
    }
    datasets = pd.DataFrame(
        [
            (
                name,
                one.source or "unavailable",
                one.fingerprint or "",
                one.rows,
                one.features,
                len(one.classes) or None,
            )
            for name, one in statuses.items()
        ],
        columns=["dataset", "source", "fingerprint", "rows", "features", "classes"],
    )
    columns = columns_of(datasets, dict.fromkeys(datasets.columns[3:], ",.0f"))
    blocks: list[Block] = [
        *(f"{name}: {fact}" for name, fact in facts.items()),
        Table("", "", [], [], columns),
    ]
    summary = "The software, the machine and the data behind this report"
    return Section("provenance", "Provenance", [Folded(summary, [*blocks, *more])])
