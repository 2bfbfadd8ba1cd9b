"""What a run found for one study: its tidy frame of scores, and the views of that frame."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import cast

import pandas as pd

from occamlab.evaluation.experiment import Experiment, Record, Setting, read_records
from occamlab.evaluation.metrics import task_scores
from occamlab.report.view import View, procedures, with_conditions
from occamlab.runtime.files import file_name
from occamlab.studies.replication import replicas
from occamlab.studies.study import Study
from occamlab.table import Status, read_status
from occamlab.workflow.config import Dataset, Roles
from occamlab.workflow.plan import Job, Plan


@dataclass(frozen=True)
class Results:
    """The files are by job and by dataset. Nothing is read until it is needed."""

    name: str
    plan: Plan
    record_files: Mapping[str, str]
    status_files: Mapping[str, str]
    published_folder: str
    #: In the folder of its figures, the file that lists each image with its kind.
    figure_index: Path

    @property
    def study(self) -> Study:
        return cast(Study, self.plan.config.studies[self.name])

    @property
    def roles(self) -> Roles:
        return self.plan.config.roles

    @cached_property
    def datasets(self) -> dict[str, Dataset]:
        return self.plan.datasets(self.name)

    @cached_property
    def protocols(self) -> dict[str, list[Experiment]]:
        """Those that were run, each with this study's experiments."""
        names = dict.fromkeys(name for name, _ in self.plan.runs[self.name])
        return {name: list(self.plan.config.experiments(self.name, name)) for name in names}

    def settings(self, protocol: str) -> dict[str, Setting]:
        return {key: one for each in self.protocols[protocol] for key, one in each.settings.items()}

    @property
    def digest(self) -> str:
        """It changes with whatever the study's files show of the plan."""
        runs = self.plan.runs[self.name]
        jobs = [(name, job.name, job.short_table_tasks[0].method.origin) for name, job in runs]
        shown = jobs, list(map(self.settings, self.protocols)), self.roles, self.datasets
        return hashlib.sha256(repr(shown).encode()).hexdigest()[:16]

    @cached_property
    def statuses(self) -> dict[str, Status]:
        return {name: read_status(self.status_files[name]) for name in self.datasets}

    def records(self, protocol: str) -> list[Record]:
        jobs = (job for name, job in self.plan.runs[self.name] if name == protocol)
        return [record for job in jobs for record in self.read(job)]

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
        """A row for each task of each protocol, reruns with other seeds included."""
        study = self.study
        frames = [
            study.adjust(task_scores(self.records(name), study.metrics), settings).assign(
                protocol=name
            )
            for name, settings in self.protocols.items()
        ]
        scores = pd.concat(frames, ignore_index=True)
        is_papers = pd.Series(True, scores.index)
        if study.publication and self.published is not None:
            theirs = [name for name, one in self.datasets.items() if one.belongs_to(self.name)]
            is_papers = (scores["origin"] == "papers") & (scores["grid_point"] == "")
            is_papers &= scores["dataset"].isin(theirs)
            for column in study.publication.covers:
                is_papers &= scores[column].isin(self.published[column])
        datasets = scores["dataset"].map(self.datasets.get)
        return scores.assign(
            is_papers=is_papers,
            is_users=(scores["origin"] == "user") | datasets.map(lambda one: one.is_own),
            dataset=[one.label for one in datasets],
            dataset_rows=[one.rows for one in datasets],
        )

    def papers_scores(self, protocol: str) -> pd.DataFrame:
        rows = self.scores[(self.scores["protocol"] == protocol) & self.scores["is_papers"]]
        return with_conditions(rows, self.study.experiments)

    @cached_property
    def replicas(self) -> pd.DataFrame:
        """Each published figure beside ours. Some view must have published figures."""
        assert self.study.publication
        scores = self.papers_scores(self.roles.replication)
        return replicas(self.study.publication, self.published, scores)

    def changed_settings(self, protocol: str) -> dict[str, list[str]]:
        """The settings in which it differs from the replication protocol, and from the fair one."""
        bases = (one for one in (self.roles.replication, self.roles.fair) if one in self.protocols)
        return {one: differing(self.settings(one), self.settings(protocol)) for one in bases}

    def is_ablation(self, protocol: str) -> bool:
        """Whether it has no role, and is within one setting of the replication or the fair one."""
        changed = self.changed_settings(protocol).values()
        return protocol not in self.roles and any(len(settings) <= 1 for settings in changed)

    @cached_property
    def views(self) -> list[View]:
        """Under each protocol, what the papers had and then everything; last, single datasets."""
        by_protocol = dict(list(self.scores.query("reseed == 0").groupby("protocol", sort=False)))
        views = []
        for protocol, rows in by_protocol.items():
            if rows["is_papers"].any():
                published = self.published if protocol == self.roles.replication else None
                views.append(self._view(rows[rows["is_papers"]], published=published))
            if not rows["is_papers"].all() and len(self.datasets) > 1:
                views += self._extended_views(rows)
        fair = by_protocol.get(self.roles.fair, next(iter(by_protocol.values())))
        for name, dataset in self.datasets.items():
            rows = fair[fair["dataset"] == dataset.label]
            if len(rows) and (dataset.is_own or len(self.datasets) == 1):
                views.append(self._view(rows, f"/datasets/{file_name(name)}", section="datasets"))
        return views

    @property
    def shown_views(self) -> list[View]:
        """An ablation gets tables and verdicts, but no figures and no place on the page."""
        return [view for view in self.views if not self.is_ablation(view.protocol)]

    def _extended_views(self, rows: pd.DataFrame) -> Iterator[View]:
        """A method that skips the large datasets is compared in a view of the others."""
        if self.study.is_benchmark:  # It runs some conditions for the papers' methods alone.
            conditions = with_conditions(rows, self.study.experiments)["condition"]
            rows = rows[conditions.isin(conditions[~rows["is_papers"]])]
        skips, limit = rows["most_rows"] < rows["dataset_rows"].max(), rows["most_rows"].min()
        if not skips.any():
            yield self._view(rows, "/extended", ": all methods and datasets")
            return
        yield self._view(rows[~skips], "/extended", ": the methods that ran on all datasets")
        subject = f": all methods, on the datasets of up to {limit:,.0f} rows"
        yield self._view(rows[rows["dataset_rows"] <= limit], "/extended/small-datasets", subject)

    def _view(
        self,
        rows: pd.DataFrame,
        subfolder: str = "",
        subject: str = "",
        *,
        published: pd.DataFrame | None = None,
        section: str = "",
    ) -> View:
        study, protocol = self.study, rows["protocol"].iloc[0]
        return View(
            with_conditions(rows, study.experiments),
            study.metrics,
            study.ranked or study.metrics[:1],
            partial(self._describe, protocol),
            published,
            title=f"{study.title}, {protocol}{subject}",
            folder=file_name(protocol) + subfolder,
            section=section or ("yours" if rows["is_users"].any() else "tables"),
        )

    def _describe(self, protocol: str, rows: pd.DataFrame) -> list[str]:
        """What a table or figure of these rows must say about itself."""
        notes = []
        if most := self.plan.config.subset_rows:
            notes.append(f"SMOKE RUN on at most {most} rows a dataset: not a result.")
        steps = procedures(rows)
        notes.append(f"Protocol: {protocol} ({steps})." if steps else f"Protocol: {protocol}.")
        shown = (one for one in self.protocols[protocol] if one.name in set(rows["experiment"]))
        defects = (setting.defect for one in shown for setting in one.settings.values())
        if found := "; ".join(filter(None, dict.fromkeys(defects))):
            notes.append(f"Its defects: {found}.")
        return notes + [
            f"{name} is generated data."
            for name, dataset in self.datasets.items()
            if dataset.is_generated and dataset.label in set(rows["dataset"])
        ]


def differing(first: Mapping[str, Setting], second: Mapping[str, Setting]) -> list[str]:
    def unordered(setting: Setting) -> object:
        return set(setting.value) if isinstance(setting.value, tuple) else setting.value

    return [key for key in first if unordered(first[key]) != unordered(second[key])]
