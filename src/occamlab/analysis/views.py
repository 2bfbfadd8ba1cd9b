"""The slices of a study that get tables and figures of their own."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath
from typing import Literal

from occamlab.analysis.comparison import Comparison, compare
from occamlab.analysis.grid import Grid, distance_grid, method_grid
from occamlab.analysis.measures import COMPARED, MACRO_F, Measure
from occamlab.analysis.protocols import defects, procedure
from occamlab.analysis.results import (
    BETTER_SCALING,
    DISTANCE_NAMES,
    FEEDBACK,
    OFFLINE,
    SCALINGS,
    Condition,
    Key,
    Results,
)
from occamlab.analysis.slides import averaged_methods
from occamlab.analysis.study import Study
from occamlab.planning.names import file_name
from occamlab.planning.selection import Entry


@dataclass(frozen=True)
class View:
    """One protocol's results.

    The ``papers`` scope has the papers' methods on their datasets, ``extended`` adds the user's,
    and ``dataset`` has every method on a single dataset.
    """

    study: Study
    protocol: str
    scope: Literal["papers", "extended", "dataset"]
    results: Results

    @property
    def settings(self) -> Entry:
        return self.study.protocols[self.protocol]

    @property
    def is_replica(self) -> bool:
        return self.scope == "papers" and self.protocol == self.study.roles["replication"]

    @property
    def folder(self) -> PurePosixPath:
        inner = {
            "papers": "",
            "extended": "extended",
            "dataset": f"datasets/{file_name(self.datasets[0])}",
        }
        return PurePosixPath(file_name(self.protocol), inner[self.scope])

    @cached_property
    def datasets(self) -> list[str]:
        present = {key.dataset for key in self.results}
        return [name for name in self.study.datasets if name in present]

    @property
    def scalings(self) -> Sequence[str]:
        """Those of the incremental tables."""
        return [BETTER_SCALING] if self.settings.get("table_cell") == "best_scaling" else SCALINGS

    @cached_property
    def conditions(self) -> list[Condition]:
        """Those that the protocol's tables show."""
        streams = [
            Condition(scenario=scenario, scaling=scaling)
            for scaling in self.scalings
            for scenario in FEEDBACK
        ]
        present = {key.condition for key in self.results}
        return [
            one for one in (*map(Condition, DISTANCE_NAMES), OFFLINE, *streams) if one in present
        ]

    def methods(self, condition: Condition) -> list[str]:
        return [
            method
            for method in self.study.methods[condition.experiment]
            if any(Key(condition, dataset, method) in self.results for dataset in self.datasets)
        ]

    def grid(self, condition: Condition, measure: Measure, methods: Sequence[str] = ()) -> Grid:
        return method_grid(
            self.results,
            condition,
            measure,
            self.datasets,
            methods or self.methods(condition),
            unfinished_scores_zero=measure == MACRO_F and self.settings["unfinished_scores_zero"],
        )

    def averaged_methods(self, measure: Measure) -> list[str]:
        """Those behind a distance's mean: the ones with some result under every distance."""
        present = [self.grid(condition, measure).complete().names for condition in self.conditions]
        shared = [method for method in present[0] if all(method in names for names in present)]
        return averaged_methods(shared, measure)

    def distance_grid(self, measure: Measure) -> Grid:
        methods = self.averaged_methods(measure)
        return distance_grid(self.results, self.conditions, measure, self.datasets, methods)

    @cached_property
    def comparisons(self) -> dict[tuple[Condition, Measure], Comparison]:
        """The methods compared, wherever there is enough to compare."""
        measures, found = COMPARED[self.study.name], {}
        for condition in self.conditions:
            for measure in measures:
                title = f"{condition}, {measure.name}" if len(measures) > 1 else str(condition)
                if comparison := compare(title, measure, self.grid(condition, measure)):
                    found[condition, measure] = comparison
        return found

    def notes(self, conditions: Collection[Condition] = ()) -> list[str]:
        """What a table or figure of these conditions (by default all) must say about itself."""
        experiments = dict.fromkeys(one.experiment for one in conditions or self.conditions)
        # A user's table may have folds of its own, and gets fewer if it is long.
        steps = procedure(self.settings, experiments) if self.scope == "papers" else []
        notes = [f"Protocol: {self.protocol}" + f" ({', '.join(steps)})" * bool(steps) + "."]
        if carried := defects(self.settings, experiments):
            notes.append(f"Its defects: {'; '.join(carried)}.")
        if self.scope == "extended":
            notes.append("Second comparison: with methods or datasets that are not the papers'.")
        notes += [
            f"{name} is generated data."
            for name in self.datasets
            if self.study.datasets[name].get("generated")
        ]
        if rows := self.study.subset_rows:
            notes.insert(0, f"SMOKE RUN on at most {rows} rows a dataset: not a result.")
        return notes


def papers_view(study: Study, protocol: str, reseed: int = 0) -> View:
    results = {
        key: result
        for key, result in study.results[protocol][reseed].items()
        if not study.datasets[key.dataset]["own"]
        and not study.methods[key.condition.experiment][key.method]["own"]
    }
    return View(study, protocol, "papers", results)


def views(study: Study) -> Iterator[View]:
    for protocol in study.protocols:
        papers, everything = papers_view(study, protocol), study.results[protocol][0]
        if papers.results:
            yield papers
        if len(everything) > len(papers.results) and len(study.datasets) > 1:
            yield View(study, protocol, "extended", everything)
    yield from _dataset_views(study)


def _dataset_views(study: Study) -> Iterator[View]:
    """One for each of the user's datasets, and for a dataset that is alone in the run."""
    fair = study.roles["fair"]
    protocol = fair if fair in study.protocols else next(iter(study.protocols))
    for name, entry in study.datasets.items():
        results = {
            key: one for key, one in study.results[protocol][0].items() if key.dataset == name
        }
        if results and (entry["own"] or len(study.datasets) == 1):
            yield View(study, protocol, "dataset", results)
