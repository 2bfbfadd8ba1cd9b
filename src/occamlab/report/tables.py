"""Tables of scores, of mean ranks, and of the tests on them."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from occamlab.evaluation.metrics import Metric
from occamlab.report.formats import Column, ReportTable, Value, columns_of, mark_best
from occamlab.report.statistics import ALPHA, Ranking, rank
from occamlab.report.view import MEAN, STATUS_NAMES, View, pivot
from occamlab.runtime.files import file_name
from occamlab.wording import counted, slug

ERROR_NOTE = "± is the standard error over the folds."
NOT_RUN = Value("not run")
PUBLISHED_DECIMALS = 3  # at most
P_FORMAT = ".4g"
_FORMATS = dict.fromkeys(("wins", "ties", "losses"), "")
_FORMATS |= dict.fromkeys(("p", "Holm p", "Nemenyi p"), P_FORMAT)
_HEADINGS = {"holm_p": "Holm p", "nemenyi_p": "Nemenyi p"}
_CONCLUSIONS = (
    f"Each conclusion follows from the p on its left, at the {ALPHA} level. Wilcoxon's tests are "
    "exact and two-sided, and Holm's p allows for all {} in this table."
)


def by_dataset(
    view: View, metric: Metric, *, errors: bool = False, methods_down: bool = False
) -> ReportTable:
    """The view has one condition. Each dataset, and their mean, has its best method marked."""
    (condition,), whole = view.by_condition, view.complete(metric)
    ours, theirs = _by_place(view.scores, metric, errors), _published(view, metric, errors)
    mean = f"mean of {len(whole)}"
    for method, value in whole.mean().reindex(view.methods).items():
        ours[mean, method] = Value.of(value, metric.format)
    labels, methods = [*view.datasets, mean], view.methods
    lines = [
        [ours.get((label, one), NOT_RUN).beside(theirs.get((label, one))) for one in methods]
        for label in labels
    ]
    marked = [mark_best(line, higher_is_better=metric.higher_is_better) for line in lines]
    columns: list[Column]
    if methods_down:
        columns = [("method", methods), *zip(labels, marked, strict=True)]
    else:
        columns = [("dataset", labels), *zip(methods, zip(*marked, strict=True), strict=True)]
    values, notes = [value for line in lines for value in line], []
    if any(value.error is not None for value in values):
        notes.append(ERROR_NOTE)
    if any(value.published for value in values):
        notes.append("In brackets, the published figure.")
    title = ", ".join(filter(None, [str(metric), condition]))
    return ReportTable(slug(f"{metric.name} {condition}"), title, view.labels, notes, columns)


def means(view: View) -> ReportTable:
    """The view has one condition. Each method's means over the datasets."""
    (condition,), notes = view.by_condition, []
    columns = columns_of({"method": view.methods})
    for metric in view.metrics:
        ours, theirs = view.complete(metric).mean().reindex(view.methods), _published(view, metric)
        values = [
            Value.of(mean, metric.format).beside(theirs.get((MEAN, method)))
            for method, mean in ours.items()
        ]
        if any(value.published for value in values):
            notes = ["In brackets, the published mean over all of the study's datasets."]
        columns.append((str(metric), mark_best(values, higher_is_better=metric.higher_is_better)))
    over = f"Means over {counted(len(view.complete(view.metrics[0])), 'dataset')}"
    title = ", ".join(filter(None, [over, condition]))
    return ReportTable(slug(f"means {condition}"), title, view.labels, notes, columns)


def every_model(view: View, heading: str) -> ReportTable:
    """The view has one dataset. ``heading`` is that of the column of conditions."""
    parts = [part.scores for part in view.by_condition.values()]
    scores, notes = pd.concat(parts), [ERROR_NOTE]
    columns = columns_of({heading: scores["condition"], "method": scores["method"]})
    for same in zip(
        *(metric_columns(one, view.metrics, view.metrics) for one in parts), strict=True
    ):
        columns.append((same[0][0], [entry for _, entries in same for entry in entries]))
    chosen = [
        json.dumps(one) if isinstance(one, dict) and one else "" for one in scores["parameters"]
    ]
    if any(chosen):
        columns.append(("parameters", chosen))
        notes.append("The parameters are those selected in most folds.")
    return ReportTable("means", f"Every model on {view.datasets[0]}", view.labels, notes, columns)


def metric_columns(
    scores: pd.DataFrame, metrics: Sequence[Metric], with_errors: Sequence[Metric] = ()
) -> Iterator[Column]:
    """A column for each metric, with its best row marked."""
    for metric in metrics:
        values = _values(scores, metric, errors=metric in with_errors)
        yield str(metric), mark_best(values, higher_is_better=metric.higher_is_better)


def _by_place(scores: pd.DataFrame, metric: Metric, errors: bool) -> dict[tuple[str, str], Value]:
    places = zip(scores["dataset"], scores["method"], strict=True)
    return dict(zip(places, _values(scores, metric, errors), strict=True))


def _values(scores: pd.DataFrame, metric: Metric, errors: bool) -> list[Value]:
    rows = scores.reindex(columns=["status", metric.key, f"{metric.key}_error" if errors else ""])
    return [
        Value(STATUS_NAMES[status])
        if status in STATUS_NAMES
        else Value.of(value, metric.format, error)
        for status, value, error in rows.itertuples(index=False)
    ]


def _published(view: View, metric: Metric, errors: bool = False) -> dict[tuple[str, str], Value]:
    """With as many decimals as the source printed."""
    if view.published is None or metric.key not in view.published:
        return {}
    printed = replace(metric, decimals=min(metric.decimals, PUBLISHED_DECIMALS))
    return _by_place(view.published.dropna(subset=metric.key), printed, errors)


def rank_tables(view: View, others: Sequence[Ranking] = ()) -> Iterator[ReportTable]:
    """``others`` rank something else than the methods, and are tested beside them."""
    if view.rankings:
        yield mean_ranks(view)
    if view.rankings or others:
        yield friedman(view, [*view.rankings.values(), *others])
    for (condition, _), ranking in view.rankings.items():
        yield pairs(view.by_condition[condition], ranking)
    yield from (pairs(view, ranking) for ranking in others)


def mean_ranks(view: View) -> ReportTable:
    methods = [
        name for name in view.methods if any(name in one.values for one in view.rankings.values())
    ]
    columns = columns_of({"method": methods})
    notes = ["Rank 1 is the best; n is the number of datasets."]
    for (condition, _), ranking in view.rankings.items():
        theirs = _published_ranks(view.by_condition[condition], ranking)
        values = (
            Value.of(ours, ".2f").beside(Value.of(theirs.get(name, np.nan), ".2f"))
            for name, ours in ranking.mean_ranks.reindex(methods).items()
        )
        heading = f"{ranking.title} (n = {len(ranking.values)})"
        columns.append((heading, mark_best(values, higher_is_better=False)))
        if theirs:
            notes[1:] = ["In brackets, the rank by the published figures for the same datasets."]
    return ReportTable("mean-ranks", "Mean ranks", view.labels, notes, columns)


def friedman(view: View, rankings: Sequence[Ranking]) -> ReportTable:
    def row(ranking: Ranking) -> dict[str, object]:
        statistic, p = ranking.friedman
        return {
            "comparison": ranking.title,
            "datasets": len(ranking.values),
            "chi-squared": statistic,
            "p": p,
            "conclusion": "they differ" if p < ALPHA else "inconclusive",
            "critical difference": ranking.critical_difference,
            "left out": ", ".join(ranking.left_out),
        }

    formats = {"datasets": "", "chi-squared": ".2f", "p": P_FORMAT, "critical difference": ".2f"}
    notes = [
        f"The conclusion follows from Friedman's p, at the {ALPHA} level. The critical difference "
        "between mean ranks is Nemenyi's, at the same level.",
        "Left out are methods with no result at all, and datasets that lack a result.",
    ]
    columns = columns_of(pd.DataFrame(map(row, rankings)), formats)
    return ReportTable("friedman", "Friedman tests", view.labels, notes, columns)


def pairs(view: View, ranking: Ranking) -> ReportTable:
    tests = _concluded(ranking.pairs)
    return ReportTable(
        slug(f"wilcoxon {ranking.title}"),
        f"Wilcoxon tests on {counted(len(ranking.values), 'dataset')}: {ranking.title}",
        view.labels,
        [_CONCLUSIONS.format(counted(len(tests), "comparison"))],
        columns_of(tests, _FORMATS),
        "pairs",
    )


def versus(view: View, method: str) -> Iterator[ReportTable]:
    """One method against all the rest, wherever it is ranked."""
    for (condition, metric), ranking in view.rankings.items():
        if method not in ranking.values:
            continue
        tests = _concluded(ranking.versus(method)).drop(columns="first")
        headings = {"second": "against", "difference": "mean difference"}
        headings |= {"low": "95% interval from", "high": "to"}
        formats = dict.fromkeys(list(headings.values())[1:], f"+{metric.format}")
        yield ReportTable(
            f"versus-{file_name(method)}-{slug(ranking.title)}",
            f"{method} against each other method on {counted(len(ranking.values), 'dataset')}: "
            f"{ranking.title}",
            view.by_condition[condition].labels,
            [
                f"Wins and differences are those of {method}, in {metric}.",
                _CONCLUSIONS.format(counted(len(tests), "comparison")),
            ],
            columns_of(tests.rename(columns=headings), _FORMATS | formats),
            "versus",
        )


def _concluded(tests: pd.DataFrame) -> pd.DataFrame:
    """With a conclusion right after each p of Wilcoxon's."""
    shown = tests.drop(columns="leader").rename(columns=_HEADINGS)
    for p in ("p", "Holm p"):
        conclusion = np.where(shown[p] < ALPHA, tests["leader"] + " is better", "inconclusive")
        shown.insert(list(shown).index(p) + 1, f"conclusion by {p}", conclusion)
    return shown


def _published_ranks(view: View, ours: Ranking) -> dict[str, float]:
    """Only where the source has a figure for each of our results."""
    if view.published is None or ours.metric.key not in view.published:
        return {}
    figures = view.published.dropna(subset=ours.metric.key)
    values = pivot(figures, ours.metric.key).reindex_like(ours.values)
    theirs = rank("", ours.metric, values)
    return theirs.mean_ranks.to_dict() if theirs and not theirs.left_out else {}
