"""Mean ranks, and the tests on them."""

from collections.abc import Iterator, Sequence

from occamlab.analysis.comparison import Comparison, compare
from occamlab.analysis.grid import method_grid
from occamlab.analysis.measures import ACCURACY, MACRO_F, STORAGE
from occamlab.analysis.results import Condition
from occamlab.analysis.significance import ALPHA, FEWEST_DATASETS
from occamlab.analysis.tables.table import BLANK, Cell, Table, Value, mark_best, transposed
from occamlab.analysis.views import View
from occamlab.analysis.wording import counted, slug

P_FORMAT = ".3g"
TOO_FEW = f"inconclusive: under {FEWEST_DATASETS} datasets"


def significance_tables(view: View) -> Iterator[Table]:
    tested = [([condition], one) for (condition, _), one in view.comparisons.items()]
    if tested:
        yield _mean_ranks(view)
    if view.study.name == "reduction":
        by_distance = (
            compare(f"distances, {measure.name}", measure, view.distance_grid(measure))
            for measure in (ACCURACY, STORAGE)
        )
        tested += [(view.conditions, one) for one in by_distance if one]
    if tested:
        yield _friedman(view, [comparison for _, comparison in tested])
    yield from (_pairs(view, conditions, comparison) for conditions, comparison in tested)


def _mean_ranks(view: View) -> Table:
    names = (name for comparison in view.comparisons.values() for name in comparison.grid.names)
    methods, columns = list(dict.fromkeys(names)), list[Sequence[Cell]]()
    for (condition, _), comparison in view.comparisons.items():
        ours, theirs = comparison.mean_ranks, _published_ranks(view, condition, comparison)
        values = (
            Value(ours[name], ".2f", published=theirs.get(name)) if name in ours else BLANK
            for name in methods
        )
        columns.append(mark_best(values, higher_is_better=False))
    notes = ["Rank 1 is the best; n is the number of datasets."]
    if view.is_replica and view.study.name == "gmdl":
        notes.append("In brackets, the rank by the slides' figures for the same datasets.")
    header = [
        "method",
        *(f"{one.title} (n = {one.n_datasets})" for one in view.comparisons.values()),
    ]
    rows = transposed([methods, *columns])
    return Table("mean-ranks", "Mean ranks", view.notes(), notes, header, rows)


def _published_ranks(view: View, condition: Condition, ours: Comparison) -> dict[str, Value]:
    cells, grid = view.study.slides.cells, ours.grid
    theirs = compare("", MACRO_F, method_grid(cells, condition, MACRO_F, grid.datasets, grid.names))
    if not (view.is_replica and theirs):
        return {}
    return {name: Value(rank, ".2f") for name, rank in theirs.mean_ranks.items()}


def _friedman(view: View, comparisons: list[Comparison]) -> Table:
    def row(comparison: Comparison) -> list[Cell]:
        statistic, p = comparison.friedman
        conclusion = "they differ" if p < ALPHA else "no significant difference"
        return [
            comparison.title,
            Value(comparison.n_datasets),
            Value(statistic, ".2f"),
            Value(p, P_FORMAT),
            Value(comparison.critical_difference, ".2f"),
            conclusion if comparison.can_conclude else TOO_FEW,
            ", ".join(map(view.study.label, comparison.left_out)),
        ]

    header = [
        "comparison",
        "datasets",
        "chi-squared",
        "p",
        "critical difference",
        "conclusion",
        "left out",
    ]
    notes = [
        f"The critical difference between mean ranks is Nemenyi's, at the {ALPHA} level.",
        "Left out are methods with no result at all, and datasets that lack a result.",
    ]
    rows = list(map(row, comparisons))
    return Table("friedman", "Friedman tests", view.notes(), notes, header, rows)


def _pairs(view: View, conditions: list[Condition], comparison: Comparison) -> Table:
    rows: list[list[Cell]] = []
    for pair in comparison.pairs:
        counts = map(Value, (pair.wins, pair.ties, pair.losses))
        p_values = (Value(p, P_FORMAT) for p in (pair.wilcoxon_p, pair.holm_p, pair.nemenyi_p))
        conclusion = f"{pair.winner} is better" if pair.winner else "inconclusive"
        rows.append([pair.first, pair.second, *counts, *p_values, conclusion])
    return Table(
        slug(f"wilcoxon {comparison.title}"),
        f"Wilcoxon tests on {counted(comparison.n_datasets, 'dataset')}: {comparison.title}",
        view.notes(conditions),
        [f"Exact and two-sided. The conclusion is by the unadjusted p, at the {ALPHA} level."],
        ["first", "second", "wins", "ties", "losses", "p", "Holm p", "Nemenyi p", "conclusion"],
        rows,
    )
