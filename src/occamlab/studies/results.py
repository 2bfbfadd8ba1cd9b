"""What a run found for one study: its tidy frame of scores, and the views of that frame."""

import hashlib
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import cast

import pandas as pd

from occamlab.evaluation.experiment import Record, read_records
from occamlab.evaluation.scores import cell_scores
from occamlab.evaluation.specs import Dataset, Roles, Settings
from occamlab.report.view import procedures, with_conditions
from occamlab.runtime.files import file_name
from occamlab.studies.study import Scope, Study, StudyView
from occamlab.table import Status, read_status
from occamlab.workflow.plan import Job, Plan


@dataclass(frozen=True)
class Results:
    """The files are by job and by dataset. Nothing is read until it is needed."""

    name: str
    plan: Plan
    record_files: Mapping[str, str]
    status_files: Mapping[str, str]
    published_folder: str

    @property
    def study(self) -> Study:
        return cast(Study, self.plan.config.studies[self.name])

    @property
    def roles(self) -> Roles:
        return self.plan.config.roles

    @cached_property
    def datasets(self) -> dict[str, Dataset]:
        return self.plan.datasets(self.name)

    @property
    def digest(self) -> str:
        """It changes with whatever the study's files show of the plan."""
        runs = self.plan.runs[self.name]
        jobs = [(name, job.name, job.short_table_tasks[0].method.origin) for name, job in runs]
        shown = jobs, self.protocols, self.roles, self.datasets
        return hashlib.sha256(repr(shown).encode()).hexdigest()[:16]

    @cached_property
    def protocols(self) -> dict[str, Settings]:
        """Those that were run, each with its settings that bear on this study."""
        keys, settings = self.study.settings, partial(self.plan.config.settings, self.name)
        return {
            name: {key: value for key, value in settings(name).items() if key in keys}
            for name in dict.fromkeys(name for name, _ in self.plan.runs[self.name])
        }

    @cached_property
    def statuses(self) -> dict[str, Status]:
        return {name: read_status(self.status_files[name]) for name in self.datasets}

    @cached_property
    def records(self) -> dict[str, list[Record]]:
        """By protocol."""
        found: dict[str, list[Record]] = {name: [] for name in self.protocols}
        for protocol, job in self.plan.runs[self.name]:
            found[protocol] += self.read(job)
        return found

    def read(self, job: Job) -> list[Record]:
        rows = read_status(self.status_files[job.dataset.name]).rows
        return read_records(self.record_files[job.name], job.tasks(rows))

    @cached_property
    def published(self) -> pd.DataFrame | None:
        if self.study.publication is None:
            return None
        figures = self.study.publication.read(Path(self.published_folder))
        return with_conditions(figures, self.study.experiments)

    @cached_property
    def scores(self) -> pd.DataFrame:
        """A row for each cell of each protocol, reruns with other seeds included."""
        frames = [
            self.study.adjust(
                cell_scores(records, self.study.metrics).assign(protocol=name, is_tabulated=True),
                self.protocols[name],
            )
            for name, records in self.records.items()
        ]
        scores = pd.concat(frames, ignore_index=True)
        is_papers = pd.Series(True, scores.index)
        if self.study.publication and self.published is not None:
            at_home = [name for name, one in self.datasets.items() if one.is_at_home_in(self.name)]
            is_papers = (scores["origin"] == "papers") & (scores["grid_point"] == "")
            is_papers &= scores["dataset"].isin(at_home)
            for column in self.study.publication.covers:
                is_papers &= scores[column].isin(self.published[column])
        labels = {name: dataset.label for name, dataset in self.datasets.items()}
        return scores.assign(is_papers=is_papers, dataset=scores["dataset"].map(labels))

    def papers_scores(self, protocol: str) -> pd.DataFrame:
        rows = self.scores[(self.scores["protocol"] == protocol) & self.scores["is_papers"]]
        return with_conditions(rows, self.study.experiments)

    @cached_property
    def views(self) -> list[StudyView]:
        return list(self._views())

    def turned_settings(self, protocol: str) -> dict[str, list[str]]:
        """The settings in which it differs from the replication protocol, and from the fair one."""
        bases = (one for one in (self.roles.replication, self.roles.fair) if one in self.protocols)
        return {one: differing(self.protocols[one], self.protocols[protocol]) for one in bases}

    def is_minor(self, protocol: str) -> bool:
        """Whether it has no role, and is within one setting of the replication or the fair one."""
        turned = self.turned_settings(protocol).values()
        return protocol not in self.roles and any(len(settings) <= 1 for settings in turned)

    def _views(self) -> Iterator[StudyView]:
        by_protocol = dict(list(self.scores.query("reseed == 0").groupby("protocol", sort=False)))
        for protocol, rows in by_protocol.items():
            if rows["is_papers"].any():
                yield self._view(protocol, "papers", "", rows[rows["is_papers"]])
            if not rows["is_papers"].all() and len(self.datasets) > 1:
                yield from self._extended_views(protocol, rows)
        protocol = self.roles.fair if self.roles.fair in by_protocol else next(iter(by_protocol))
        for name, dataset in self.datasets.items():
            rows = by_protocol[protocol].query("dataset == @dataset.label")
            if len(rows) and (dataset.is_own or len(self.datasets) == 1):
                yield self._view(protocol, "dataset", f"/datasets/{file_name(name)}", rows)

    def _extended_views(self, protocol: str, rows: pd.DataFrame) -> Iterator[StudyView]:
        """A method that skips the large datasets is compared in a view of the others."""
        if self.study.is_benchmark:  # It runs some conditions for the papers' methods alone.
            conditions = with_conditions(rows, self.study.experiments)["condition"]
            rows = rows[conditions.isin(conditions[~rows["is_papers"]])]
        limits = rows["record"].map(lambda record: record.task.method.most_rows or math.inf)
        sizes = {one.label: one.source.get("rows", 0) for one in self.datasets.values()}
        n_rows = rows["dataset"].map(sizes)
        skips = limits < n_rows.max()
        subject = (
            "the methods that ran on all datasets" if skips.any() else "all methods and datasets"
        )
        yield self._view(protocol, "extended", "/extended", rows[~skips], subject)
        if skips.any():
            subject = f"all methods, on the datasets of up to {limits.min():,.0f} rows"
            small = rows[n_rows <= limits.min()]
            yield self._view(protocol, "extended", "/extended/small-datasets", small, subject)

    def _view(
        self, protocol: str, scope: Scope, subfolder: str, rows: pd.DataFrame, subject: str = ""
    ) -> StudyView:
        rows = with_conditions(rows, self.study.experiments)
        cells = rows[rows["grid_point"] == ""]
        is_replica = scope == "papers" and protocol == self.roles.replication
        return StudyView(
            scores=cells[cells["is_tabulated"]],
            ranked=self.study.ranked or self.study.metrics[:1],
            describe=partial(self.describe, protocol),
            published=self.published if is_replica else None,
            grid_points=rows[rows["grid_point"] != ""],
            protocol=protocol,
            scope=scope,
            folder=file_name(protocol) + subfolder,
            subject=subject,
            metrics=self.study.metrics,
            untabulated=cells[~cells["is_tabulated"]],
        )

    def describe(self, protocol: str, rows: pd.DataFrame) -> list[str]:
        """What a table or figure of these rows must say about itself."""
        steps = procedures(rows)
        notes = [f"Protocol: {protocol}" + f" ({steps})" * bool(steps) + "."]
        found = (
            defect
            for experiment in rows["experiment"].unique()
            for defect in self.study.defects(experiment, self.protocols[protocol])
        )
        if defects := dict.fromkeys(found):
            notes.append(f"Its defects: {'; '.join(defects)}.")
        notes += [
            f"{name} is generated data."
            for name, dataset in self.datasets.items()
            if dataset.is_generated and dataset.label in set(rows["dataset"])
        ]
        if most := self.plan.config.subset_rows:
            notes.insert(0, f"SMOKE RUN on at most {most} rows a dataset: not a result.")
        return notes


def differing(first: Settings, second: Settings) -> list[str]:
    def unordered(value: object) -> object:
        return set(value) if isinstance(value, list | tuple) else value

    return [key for key in first if unordered(first[key]) != unordered(second[key])]
