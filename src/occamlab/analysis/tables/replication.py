"""The published figures beside ours, one by one and in summary."""

from collections import defaultdict

import numpy as np

from occamlab.analysis.measures import REDUCTION_TIME
from occamlab.analysis.replication import COVERAGE, Replica, replicas
from occamlab.analysis.slides import DECIMALS
from occamlab.analysis.tables.table import BLANK, Cell, Table, Value
from occamlab.analysis.views import View

SPREAD_NOTE = (
    f"The seed spread is where a run with another seed lands {COVERAGE:.0%} of the time. It is "
    "measured on the small datasets."
)


def replication_tables(view: View) -> list[Table]:
    figures = replicas(view.study)
    return [_summary(view, figures), _cells(view, figures)]


def _summary(view: View, figures: list[Replica]) -> Table:
    groups = defaultdict(list)
    for figure in figures:
        if figure.place.measure != REDUCTION_TIME:
            groups[figure.place.slide, figure.place.measure].append(figure)
    rows: list[list[Cell]] = []
    for (slide, measure), group in sorted(groups.items()):
        gaps = np.abs([one.difference for one in group if one.difference is not None])
        within = [one.is_within_spread for one in group if one.spread is not None]
        conditions = {figure.place.condition for figure in group}
        rows.append(
            [
                f"{slide}: {conditions.pop() if len(conditions) == 1 else 'by distance'}",
                str(measure),
                *map(Value, (len(group), len(gaps))),
                *(
                    Value(float(statistic(gaps)), measure.format) if len(gaps) else BLANK
                    for statistic in (np.mean, np.max)
                ),
                *map(Value, (len(within), within.count(True))),
            ]
        )
    header = [
        *("slide", "measure", "figures", "rerun", "mean gap", "largest gap"),
        *("spread measured", "within it"),
    ]
    title = "How far the published figures come back"
    return Table("replication-summary", title, view.notes(), [SPREAD_NOTE], header, rows)


def _cells(view: View, figures: list[Replica]) -> Table:
    header = [
        *("slide", "condition", "dataset", "method", "measure"),
        *("published", "ours", "difference", "spread from", "spread to", "within spread"),
    ]
    notes = [SPREAD_NOTE, "A mean is incomplete unless all that the slides average was run."]
    title = "Every published figure beside ours"
    return Table("replication", title, view.notes(), notes, header, list(map(_row, figures)))


def _row(figure: Replica) -> list[Cell]:
    slide, condition, dataset, method, measure = figure.place
    if figure.difference is None:
        within = ""
    elif measure == REDUCTION_TIME:
        within = "another machine"
    else:
        within = {True: "yes", False: "no", None: "not measured"}[figure.is_within_spread]
    return [
        *(str(slide), str(condition), dataset, method, measure.name),
        Value(figure.published, f".{DECIMALS[measure]}f"),
        Value(figure.ours, measure.format),
        BLANK if figure.difference is None else Value(figure.difference, f"+{measure.format}"),
        *(Value(end, measure.format) for end in figure.spread or ("", "")),
        within,
    ]
