"""Tables of mean ranks, and of the tests on them."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from occamlab.report.ranking import Ranking, rank
from occamlab.report.statistics import ALPHA
from occamlab.report.table import Cell, Table, Value, columns_of, mark_best
from occamlab.report.view import View, pivot
from occamlab.report.wording import counted, slug
from occamlab.runtime.files import file_name

P_FORMAT = ".4g"
_FORMATS = dict.fromkeys(("wins", "ties", "losses"), "")
_FORMATS |= dict.fromkeys(("p", "Holm p", "Nemenyi p"), P_FORMAT)
_HEADINGS = {"holm_p": "Holm p", "nemenyi_p": "Nemenyi p"}
_CONCLUSIONS = (
    f"Each conclusion follows from the p on its left, at the {ALPHA} level. Wilcoxon's tests are "
    "exact and two-sided, and Holm's p allows for all {} in this table."
)


def rank_tables(view: View, others: Sequence[Ranking] = ()) -> Iterator[Table]:
    """``others`` rank something else than the methods, and are tested beside them."""
    if view.rankings:
        yield mean_ranks(view)
    if view.rankings or others:
        yield friedman(view, [*view.rankings.values(), *others])
    for (condition, _), ranking in view.rankings.items():
        yield pairs(view.by_condition[condition], ranking)
    yield from (pairs(view, ranking) for ranking in others)


def mean_ranks(view: View) -> Table:
    methods = [
        name for name in view.methods if any(name in one.values for one in view.rankings.values())
    ]
    columns: list[tuple[str, list[Cell]]] = [("method", [*methods])]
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
    return Table("mean-ranks", "Mean ranks", view.labels, notes, columns)


def friedman(view: View, rankings: Sequence[Ranking]) -> Table:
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
    return Table("friedman", "Friedman tests", view.labels, notes, columns)


def pairs(view: View, ranking: Ranking) -> Table:
    tests = _concluded(ranking.pairs)
    return Table(
        slug(f"wilcoxon {ranking.title}"),
        f"Wilcoxon tests on {counted(len(ranking.values), 'dataset')}: {ranking.title}",
        view.labels,
        [_CONCLUSIONS.format(counted(len(tests), "comparison"))],
        columns_of(tests, _FORMATS),
    )


def versus(view: View, method: str) -> Iterator[Table]:
    """One method against all the rest, wherever it is ranked."""
    for (condition, metric), ranking in view.rankings.items():
        if method not in ranking.values:
            continue
        tests = _concluded(ranking.versus(method)).drop(columns="first")
        headings = {"second": "against", "difference": "mean difference"}
        headings |= {"low": "95% interval from", "high": "to"}
        formats = dict.fromkeys(list(headings.values())[1:], f"+{metric.format}")
        yield Table(
            f"versus-{file_name(method)}-{slug(ranking.title)}",
            f"{method} against each other method on {counted(len(ranking.values), 'dataset')}: "
            f"{ranking.title}",
            view.by_condition[condition].labels,
            [
                f"Wins and differences are those of {method}, in {metric}.",
                _CONCLUSIONS.format(counted(len(tests), "comparison")),
            ],
            columns_of(tests.rename(columns=headings), _FORMATS | formats),
        )


def _concluded(tests: pd.DataFrame) -> pd.DataFrame:
    """With a conclusion right after each p of Wilcoxon's."""
    shown = tests.drop(columns="leader").rename(columns=_HEADINGS)
    for p in ("p", "Holm p"):
        conclusion = np.where(shown[p] < ALPHA, tests["leader"] + " is better", "inconclusive")
        shown.insert(list(shown).index(p) + 1, f"conclusion by {p}", conclusion)
    return shown


def _published_ranks(view: View, ours: Ranking) -> dict[str, float]:
    """Only where the source has a figure for each of our cells."""
    if view.published is None or ours.metric.key not in view.published:
        return {}
    figures = view.published.dropna(subset=ours.metric.key)
    values = pivot(figures, ours.metric.key).reindex_like(ours.values)
    theirs = rank("", ours.metric, values)
    return theirs.mean_ranks.to_dict() if theirs and not theirs.left_out else {}
