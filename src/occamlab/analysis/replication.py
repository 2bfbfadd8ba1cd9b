"""Every published figure beside ours, and whether seeds alone could explain the gap."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from occamlab.analysis import slides as published
from occamlab.analysis.grid import distance_grid, method_grid
from occamlab.analysis.measures import REDUCTION_TIME, Measure
from occamlab.analysis.results import DISTANCE_NAMES, HVDM, STATUS_NAMES, Condition, Results
from occamlab.analysis.slides import Slides
from occamlab.analysis.study import Study

COVERAGE = 0.95
MEAN = "mean"


class Place(NamedTuple):
    """Where a figure stands on the slides. A dataset or method of ``MEAN`` is an average."""

    slide: int
    condition: Condition
    dataset: str
    method: str
    measure: Measure


@dataclass(frozen=True)
class Replica:
    """``ours`` is the reported run's figure, or why there is none. ``reruns`` had other seeds."""

    place: Place
    published: float
    ours: float | str
    reruns: list[float]

    @property
    def difference(self) -> float | None:
        return None if isinstance(self.ours, str) else self.ours - self.published

    @cached_property
    def spread(self) -> tuple[float, float] | None:
        """Where a run with yet another seed should land, widened by the slides' rounding."""
        if isinstance(self.ours, str) or not self.reruns or self.place.measure == REDUCTION_TIME:
            return None
        runs = np.array([self.ours, *self.reruns])
        quantile = stdtrit(len(runs) - 1, (1 + COVERAGE) / 2)
        rounding = 10 ** -published.DECIMALS[self.place.measure] / 2
        reach = quantile * runs.std(ddof=1) * np.sqrt(1 + 1 / len(runs)) + rounding
        return float(runs.mean() - reach), float(runs.mean() + reach)

    @property
    def is_within_spread(self) -> bool | None:
        return None if self.spread is None else self.spread[0] <= self.published <= self.spread[1]


def replicas(study: Study) -> list[Replica]:
    """One for each figure on the slides, under the replication protocol."""
    by_reseed = study.results[study.roles["replication"]]
    runs = [list(_figures(study.slides, by_reseed[reseed])) for reseed in sorted(by_reseed)]
    return [
        Replica(place, theirs, ours, [one for _, _, one in reruns if not isinstance(one, str)])
        for (place, theirs, ours), *reruns in zip(*runs, strict=True)
    ]


def _figures(slides: Slides, results: Results) -> Iterator[tuple[Place, float, float | str]]:
    for key, cell in slides.cells.items():
        slide = published.SLIDE_OF_CELLS[key.condition.distance or key.condition.scenario]
        result = results.get(key)
        for measure in published.DECIMALS:
            if measure.key in cell.values:
                place, theirs = Place(slide, *key, measure), cell.values[measure.key]
                if result is None:
                    yield place, theirs, "not run"
                else:
                    yield (
                        place,
                        theirs,
                        STATUS_NAMES.get(result.status) or result.values[measure.key],
                    )

    methods = slides.methods("reduction")
    for measure, means in slides.method_means.items():
        ours = method_grid(results, HVDM, measure, slides.datasets, methods).means()
        for method, theirs in means.items():
            place = Place(published.SLIDE_OF_METHOD_MEANS, HVDM, MEAN, method, measure)
            yield place, theirs, _if_whole(ours[method])

    distances = list(map(Condition, DISTANCE_NAMES))
    for measure, grid in slides.distance_means.items():
        averaged = published.averaged_methods(methods, measure)
        values = distance_grid(results, distances, measure, grid.datasets, averaged).values
        slide = published.SLIDE_OF_DISTANCE_MEANS[measure]
        for row, column in np.ndindex(values.shape):
            place = Place(slide, distances[column], grid.datasets[row], MEAN, measure)
            yield place, float(grid.values[row, column]), _if_whole(values.item(row, column))


def _if_whole(mean: float) -> float | str:
    """A mean over fewer datasets or methods than the slides' would be another quantity."""
    return "incomplete" if np.isnan(mean) else mean
