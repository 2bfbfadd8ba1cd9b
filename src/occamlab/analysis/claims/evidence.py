"""The figures that a claim is judged on: the slides', or those of one protocol."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from occamlab.analysis.grid import Grid, distance_grid, method_grid
from occamlab.analysis.measures import ACCURACY, MACRO_F, REDUCTION_TIME, STORAGE, Measure
from occamlab.analysis.results import (
    BETTER_SCALING,
    DISTANCE_NAMES,
    FEEDBACK,
    HVDM,
    OFFLINE,
    SCALINGS,
    Condition,
)
from occamlab.analysis.significance import FEWEST_DATASETS
from occamlab.analysis.slides import Slides
from occamlab.analysis.views import View
from occamlab.analysis.wording import counted, listed

# A grid's name: a condition or a measure. The reduction study's measures are under HVDM.
Topic = Condition | Measure | str
BY_DISTANCE = "accuracy by distance"


class InsufficientError(Exception):
    """The figures at hand cannot settle a claim. The message says what they lack."""

    def __init__(self, reason: str, datasets: Sequence[str] = ()) -> None:
        super().__init__(reason)
        self.datasets = list(datasets)


@dataclass(frozen=True)
class Figures:
    """Means over ``datasets``, and the values behind them where those are known."""

    datasets: list[str]
    means: dict[str, float]
    grid: Grid | None = None

    @classmethod
    def of(cls, grid: Grid) -> "Figures":
        return cls(grid.datasets, grid.means(), grid)


@dataclass(frozen=True)
class Evidence:
    """``scalings`` are those of the incremental tables. ``averages`` come without their grids."""

    grids: dict[Topic, Grid]
    scalings: Sequence[str] = ()
    averages: dict[Topic, Figures] = field(default_factory=dict)

    def on(self, datasets: Collection[str]) -> "Evidence":
        grids = {topic: grid.on(datasets) for topic, grid in self.grids.items()}
        averages = {
            topic: figures
            for topic, figures in self.averages.items()
            if set(figures.datasets) <= set(datasets)
        }
        return replace(self, grids=grids, averages=averages)

    def figures(self, topics: Sequence[Topic], names: Sequence[str]) -> list[Figures]:
        """One for each topic, on the datasets that have all these names' results in all of them."""
        if all(topic in self.averages for topic in topics):
            return [self.averages[topic] for topic in topics]
        grids = self.complete_grids(topics, names)
        return list(map(Figures.of, grids))

    def complete_grids(self, topics: Sequence[Topic], names: Sequence[str]) -> list[Grid]:
        if any(topic not in self.grids for topic in topics):
            raise InsufficientError("The slides give no figures that could settle it.")
        grids = [self.grids[topic].of(names).complete() for topic in topics]
        if lacking := [name for name in names if any(name not in grid.names for grid in grids)]:
            raise InsufficientError(f"The results that it needs are missing for {listed(lacking)}.")
        shared = [name for name in grids[0].datasets if all(name in one.datasets for one in grids)]
        if len(shared) < FEWEST_DATASETS:
            found = counted(len(shared), "dataset")
            raise InsufficientError(f"Only {found}; a verdict needs {FEWEST_DATASETS}.", shared)
        return [grid.on(shared) for grid in grids]


def slides_evidence(slides: Slides) -> Evidence:
    if not slides.method_means:
        conditions = dict.fromkeys(key.condition for key in slides.cells)
        grids: dict[Topic, Grid] = {
            one: method_grid(
                slides.cells, one, MACRO_F, slides.datasets, slides.methods(one.experiment)
            )
            for one in conditions
        }
        return Evidence(grids, [BETTER_SCALING])
    # The slides time two datasets only. Those times stand for all ten.
    times = method_grid(
        slides.cells, HVDM, REDUCTION_TIME, slides.datasets, slides.methods("reduction")
    )
    means = slides.method_means | {REDUCTION_TIME: times.complete().means()}
    return Evidence(
        {BY_DISTANCE: slides.distance_means[ACCURACY]},
        averages={measure: Figures(slides.datasets, one) for measure, one in means.items()},
    )


def protocol_evidence(view: View) -> Evidence:
    slides, results = view.study.slides, view.results

    def grid(condition: Condition, measure: Measure) -> Grid:
        return view.grid(condition, measure, slides.methods(condition.experiment))

    grids: dict[Topic, Grid]
    if view.study.name == "reduction":
        grids = {measure: grid(HVDM, measure) for measure in (ACCURACY, STORAGE, REDUCTION_TIME)}
        distances, methods = list(map(Condition, DISTANCE_NAMES)), slides.methods("reduction")
        grids[BY_DISTANCE] = distance_grid(results, distances, ACCURACY, view.datasets, methods)
        return Evidence(grids)
    streams = [
        Condition(scenario=scenario, scaling=scaling)
        for scenario in FEEDBACK
        for scaling in (*SCALINGS, BETTER_SCALING)
    ]
    grids = {condition: grid(condition, MACRO_F) for condition in (OFFLINE, *streams)}
    return Evidence(grids, view.scalings)
