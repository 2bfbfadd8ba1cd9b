"""Every published figure beside ours, and whether seeds alone could explain the difference."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
import scipy

from occamlab.evaluation.metrics import Metric
from occamlab.report.figure import MUTED, Figure, Style, in_rows
from occamlab.report.formats import Column, Entry, ReportTable, Value, columns_of
from occamlab.report.view import MEAN, STATUS_NAMES, View
from occamlab.studies.study import Cause, Publication
from occamlab.wording import counted

COVERAGE = 0.95
PLACE = ["condition", "dataset", "method", "measure"]
#: A published time comes from another machine, so no seed of ours could give it back.
TIME_UNIT = "s"
UNEXPLAINED = "unexplained"
MEAN_STYLE = Style("#7788aa", "*")
SPREAD_NOTE = (
    f"The seed spread is where a run with another seed lands {COVERAGE:.0%} of the time. It is "
    "measured on the small datasets."
)


def replicas(
    publication: Publication, published: pd.DataFrame, scores: pd.DataFrame
) -> pd.DataFrame:
    """A row for each published figure. Where ``ours`` is NaN, ``why_not`` says why."""
    runs = scores.groupby("reseed")
    ours = pd.concat(publication.with_means(run, published).assign(reseed=n) for n, run in runs)
    ours = _by_metric(ours, publication.decimals, "ours").reset_index(drop=True)
    ours.loc[ours["status"].isin(STATUS_NAMES), "ours"] = np.nan  # even where it counts as 0
    reported = ours[ours["reseed"] == 0].groupby(PLACE)[["ours", "status"]].first()
    seeds = ours.groupby(PLACE)["ours"].agg(["mean", "std", "count"])
    theirs = _by_metric(published, publication.decimals, "published").dropna(subset="published")
    figures = theirs.sort_index(kind="stable", ignore_index=True)
    figures = figures.join(reported, on=PLACE).join(seeds, on=PLACE)

    decimals = figures["metric"].map(publication.decimals)
    is_time = figures["metric"].map(lambda metric: metric.unit == TIME_UNIT)
    reach = prediction_reach(figures["std"], figures["count"]) + 10.0**-decimals / 2
    reach = reach.where(figures["ours"].notna() & ~is_time)
    least, most = np.transpose([metric.bounds for metric in figures["metric"]])
    low, high = (np.clip(figures["mean"] + side * reach, least, most) for side in (-1, 1))
    is_mean = (figures[["dataset", "method"]] == MEAN).any(axis=1)
    # A mean over fewer datasets or methods than the source's would be another quantity.
    why_not = figures["status"].map(STATUS_NAMES).fillna("not run").mask(is_mean, "incomplete")
    figures = figures.assign(
        why_not=why_not,
        difference=figures["ours"] - figures["published"],
        decimals=decimals,
        is_time=is_time,
        low=low,
        high=high,
        has_spread=reach.notna(),
        is_within=figures["published"].between(low, high),
    )
    applying = [figures.eval(cause.applies, engine="python") for cause in publication.causes]
    is_miss = figures["has_spread"] & ~figures["is_within"]
    names = [cause.name for cause in publication.causes]
    return figures.assign(cause=np.select([~is_miss, *applying], ["", *names], UNEXPLAINED))


def _by_metric(scores: pd.DataFrame, metrics: Iterable[Metric], column: str) -> pd.DataFrame:
    """A row for each result and metric, with the value in ``column``."""
    return pd.concat(
        scores.assign(measure=one.name, metric=one, **{column: scores[one.key]}) for one in metrics
    )


def prediction_reach(deviation: pd.Series, runs: pd.Series) -> pd.Series:
    """How far from the mean of these runs one more should land."""
    return scipy.stats.t.ppf((1 + COVERAGE) / 2, runs - 1) * deviation * np.sqrt(1 + 1 / runs)


def replication_tables(
    view: View, figures: pd.DataFrame, causes: Sequence[Cause]
) -> Iterator[ReportTable]:
    """The one of every figure comes last."""
    yield _summary_table(view, figures)
    if len(measured := figures[figures["has_spread"]]):
        yield _causes_table(view, measured, causes)
    yield _figures_table(view, figures)


def _summary_table(view: View, figures: pd.DataFrame) -> ReportTable:
    scored = figures[~figures["is_time"]]
    rows = []
    for (slide, measure), group in scored.groupby(["slide", scored["metric"].map(str)]):
        conditions, differences = group["condition"].unique(), group["difference"].abs()
        sizes = (differences.mean(), differences.max())
        rows.append(
            [
                f"{slide}: {conditions[0] if len(conditions) == 1 else 'all conditions'}",
                measure,
                *map(Value, (len(group), int(differences.count()))),
                *(Value.of(size, group["metric"].iloc[0].format) for size in sizes),
                *(Value(int(group[column].sum())) for column in ("has_spread", "is_within")),
            ]
        )
    header = ["slide", "measure", "figures", "rerun", "mean difference", "largest difference"]
    header += ["spread measured", "within it"]
    columns = list(zip(header, map(list, zip(*rows, strict=True)), strict=True))
    title = "How far the published figures come back"
    return ReportTable(
        "replication-summary", title, view.labels, [SPREAD_NOTE], columns, "replication"
    )


def _causes_table(view: View, measured: pd.DataFrame, causes: Sequence[Cause]) -> ReportTable:
    """How many figures lie outside their spread, for each cause."""
    explanations = {cause.name: cause.explanation for cause in causes}
    explanations[UNEXPLAINED] = "None of the known causes applies. It may be chance."
    counts = measured["cause"].value_counts().reindex(list(explanations), fill_value=0)
    note = (
        f"Of {counted(len(measured), 'figure')} with a measured spread, {counts.sum()} lie outside "
        f"it. Chance alone would put {1 - COVERAGE:.0%} outside, or about {by_chance(measured)}."
    )
    columns: list[Column] = [
        ("cause", list(explanations)),
        ("figures", [Value(int(count)) for count in counts]),
        ("what is known", list(explanations.values())),
    ]
    title = "Why figures lie outside the seed spread"
    return ReportTable("replication-causes", title, view.labels, [note], columns, "replication")


def by_chance(measured: pd.DataFrame) -> int:
    return round((1 - COVERAGE) * len(measured))


def _figures_table(view: View, figures: pd.DataFrame) -> ReportTable:
    rows = list(figures.itertuples())

    def numbers(column: str, sign: str = "") -> list[Entry]:
        return [Value.of(getattr(row, column), sign + row.metric.format) for row in rows]

    within = np.select(
        [figures["ours"].isna(), figures["is_time"], figures["is_within"], figures["has_spread"]],
        ["", "another machine", "yes", "no"],
        "not measured",
    )
    ours = [
        Value(row.why_not if pd.isna(row.ours) else row.ours, row.metric.format) for row in rows
    ]
    columns: list[Column] = [
        *columns_of(figures[["slide", *PLACE]]),
        ("published", [Value(row.published, f".{row.decimals}f") for row in rows]),
        ("ours", ours),
        ("difference", numbers("difference", "+")),
        ("spread from", numbers("low")),
        ("spread to", numbers("high")),
        ("within spread", within.tolist()),
        ("cause", figures["cause"].tolist()),
    ]
    notes = [SPREAD_NOTE, "A mean is incomplete unless all that the slides average was run."]
    return ReportTable(
        "replication",
        "Every published figure beside ours",
        view.labels,
        notes,
        columns,
        "replication",
    )


def published_against_ours(
    view: View, styles: Mapping[str, Style], figures: pd.DataFrame
) -> Iterator[Figure]:
    """A panel for each metric or, where there is only one, for each slide."""
    figures = figures[figures["ours"].notna() & ~figures["is_time"]]
    subjects = figures["metric"].map(str)
    if subjects.empty:
        return
    if subjects.nunique() == 1:
        subjects = subjects + ", " + figures["condition"].str.partition(",")[0]
    panels = dict(list(figures.groupby(subjects, sort=False)))
    legend = {method: styles.get(method, MEAN_STYLE) for method in figures["method"]}
    caption = (
        "A figure that comes back lies on the diagonal. Filled marks are within the spread that "
        "seeds alone produce; open ones are outside it, or it was not measured."
    )
    figure = Figure(
        "replication",
        "The published figures against ours",
        [*view.labels, caption],
        in_rows([f"{name}: {counted(len(group), 'figure')}" for name, group in panels.items()], 2),
        height=3.3 if len(panels) <= 2 else 2.7,
        legend={("mean of the methods" if name == MEAN else name): legend[name] for name in legend},
        kind="replication",
    )
    for panel, group in zip(figure.panels, panels.values(), strict=True):
        for (method, is_within), marks in group.groupby(["method", "is_within"], sort=False):
            points, fill = (marks["published"], marks["ours"]), "full" if is_within else "none"
            panel.plot(*points, **legend[method]._asdict(), fillstyle=fill, ls="", ms=5, mew=0.9)
        low, high = np.percentile([*panel.get_xlim(), *panel.get_ylim()], [0, 100])
        panel.plot([low, high], [low, high], color=MUTED, lw=0.6, zorder=0)
        panel.set(xlim=(low, high), ylim=(low, high), xlabel="Published", ylabel="Ours")
        panel.locator_params(nbins=6)
    yield figure
