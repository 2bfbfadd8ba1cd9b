"""The jobs that a config asks for, and what each should ask a scheduler for."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from pathlib import Path

from occamlab.evaluation.experiment import Experiment, Task
from occamlab.evaluation.specs import LONG_ROWS, OWN_ORIGINS, Dataset, Method, Settings
from occamlab.runtime.files import file_name, files_at
from occamlab.workflow.config import Config, ConfigError

#: What a long table gets, unless told otherwise, in a study whose papers did not have it.
LONG_TABLE_OVERRIDES = {"distances": ["hvdm"], "folds": 5, "repeats": 1}


@dataclass(frozen=True)
class Job:
    """Some tasks of one experiment on one dataset.

    A user's table is not yet read when jobs are planned, so there are tasks for either length.
    """

    dataset: Dataset
    batch: str
    short_table_tasks: Sequence[Task]
    long_table_tasks: Sequence[Task]
    budget_seconds: float

    @property
    def experiment(self) -> Experiment:
        return self.short_table_tasks[0].experiment

    @cached_property
    def name(self) -> str:
        """It ends in a digest of the tasks, so no other selection overwrites this job's records.

        Protocols and studies that ask for the same tasks thereby share the job.
        """
        content = repr((self.short_table_tasks, self.long_table_tasks, self.budget_seconds))
        batch = f"{file_name(self.batch)}-{hashlib.sha256(content.encode()).hexdigest()[:12]}"
        return f"{file_name(self.dataset.name)}/{file_name(self.experiment.name)}/{batch}"

    @property
    def modules(self) -> list[str]:
        """The code that decides its records."""
        methods = {task.method.module for task in self.short_table_tasks}
        return [type(self.experiment).__module__, *self.experiment.uses, *sorted(methods)]

    def tasks(self, rows: int | None) -> Sequence[Task]:
        return self.long_table_tasks if (rows or 0) > LONG_ROWS else self.short_table_tasks


class Plan:
    """``runs`` has each study's jobs, each with a protocol that asks for it.

    A benchmark is planned only if it is one of the ``targets``. A catalog dataset that the config
    names joins a study that is not its own if that is a target, or if it would else run nowhere.
    """

    def __init__(self, config: Config, targets: Collection[str] = ()) -> None:
        self.config = config
        asked = [study for study in config.studies if config.target_of(study) in targets]
        runs: dict[str, list[tuple[str, Job]]] = {
            study: []
            for study in config.studies
            if study in asked or not config.benchmark_of(study)
        }
        for dataset in config.datasets.values():
            planned = {study: self._runs(study, dataset) for study in runs.keys() & dataset.studies}
            if config.names_datasets and not dataset.is_own:
                joined = asked if asked or any(planned.values()) else runs
                planned |= {study: self._runs(study, dataset) for study in {*joined} - {*planned}}
            for study, found in planned.items():
                runs[study] += found
        order = list(config.protocols)
        self.runs = {
            study: sorted(found, key=lambda run: order.index(run[0]))
            for study, found in runs.items()
            if found
        }
        self.jobs = {job.name: job for found in self.runs.values() for _, job in found}

    def check(self, targets: Collection[str] = ()) -> None:
        """Refuse a selection that leaves the run, or a study that was asked for, with no job."""
        for study, clash in self.config.clashes.items():
            if self.config.target_of(study) in targets:
                raise ConfigError(clash)
        empty = [one for one in targets if one not in map(self.config.target_of, self.runs)]
        if empty or not self.jobs:
            raise ConfigError(
                f"Nothing to run{f' in the study {empty[0]}' if empty else ''}: the chosen "
                "datasets, methods, distances and protocols share no experiment. Your own "
                f"datasets run under {self.config.roles.fair!r}."
            )

    def studies(self, benchmark: str | None = None) -> list[str]:
        """Those with jobs that share a report: a benchmark's parts, or all that are in none."""
        return [study for study in self.runs if self.config.benchmark_of(study) == benchmark]

    def datasets(self, study: str) -> dict[str, Dataset]:
        return {job.dataset.name: job.dataset for _, job in self.runs[study]}

    def _runs(self, study: str, dataset: Dataset) -> list[tuple[str, Job]]:
        return [
            (name, job)
            for name, protocol in self.config.protocols.items()
            if study in protocol.studies and (name == self.config.roles.fair or not dataset.is_own)
            if dataset.protocols is None or name in dataset.protocols
            for experiment in self.config.studies[study].experiments
            for job in self._jobs(study, name, dataset, experiment)
            if job.short_table_tasks
        ]

    def _jobs(
        self, study: str, protocol: str, dataset: Dataset, experiment: type[Experiment]
    ) -> Iterator[Job]:
        config, design = self.config, self.config.studies[study]
        is_at_home = dataset.is_at_home_in(study)
        chosen = {**dataset.overrides, **config.overrides}
        short = design.overriding(
            config.settings(study, protocol), chosen if dataset.is_own else {}
        )
        long = short if is_at_home else design.overriding(short, LONG_TABLE_OVERRIDES | chosen)
        details = {"base_seed": config.seed, "subset_rows": config.subset_rows}

        def tasks(settings: Settings, methods: list[Method], reseeds: range) -> Iterator[Task]:
            for reseed, method in product(reseeds, methods):
                configured = experiment.under(settings, dataset.name, method)
                if configured.suits(dataset):
                    every = configured.tasks(dataset.name, method, reseed=reseed, **details)
                    yield from filter(design.admits, every)

        def job(batch: str, methods: list[Method], reseeds: range) -> Job:
            if_short, if_long = (list(tasks(one, methods, reseeds)) for one in (short, long))
            return Job(dataset, batch, if_short, if_long, config.budget_seconds)

        is_replica = is_at_home and protocol == config.roles.replication
        for batch, methods in self._batches(study, experiment, protocol, dataset).items():
            yield job(batch, methods, range(1))
            if is_replica and dataset.is_small and methods[0].origin == "papers":
                yield job(f"reseeded-{batch}", methods, range(1, config.reseeds + 1))

    def _batches(
        self, study: str, experiment: type[Experiment], protocol: str, dataset: Dataset
    ) -> dict[str, list[Method]]:
        known = self.config.methods[study][experiment.methods_of or experiment.name]
        methods = {
            name: method
            for name, method in known.items()
            if name in self.config.chosen_methods
            and (method.protocols is None or protocol in method.protocols)
            and dataset.source.get("rows", 0) <= (method.most_rows or math.inf)
        }
        baselines = [one for one in experiment.baselines if methods and one.name not in methods]
        batches = defaultdict(list)
        for method in (*methods.values(), *baselines):
            alone = f"own-{method.name}" if method.origin in OWN_ORIGINS else method.name
            batches[method.batch if method.batch and dataset.is_small else alone].append(method)
        return batches


BASE_MEGABYTES = 1_000  # the interpreter, the libraries and a compilation
TABLE_COPIES = 5  # the table, a training fold, a validation split and a model
FILE_BYTES_PER_VALUE = 3
LARGE_TABLE_THREADS = 4
SHORT_MINUTES = 10  # also the lowest max_job_minutes
SPARE_MINUTES = 3  # of an allocation, to start Snakemake and to write the records
VALUES_PER_MINUTE = 4_000  # of the slowest, a forest's search over ten folds, with room to spare


def values(dataset: Dataset) -> int:
    """Rows times columns. A user's table is not yet read, so its file's size stands in."""
    if not dataset.is_own:
        return dataset.source["rows"] * dataset.source["features"]
    files = files_at(Path(dataset.source["path"])) if "path" in dataset.source else []
    return sum(file.stat().st_size for file in files) // FILE_BYTES_PER_VALUE or 1_000_000


def megabytes(dataset: Dataset) -> int:
    return BASE_MEGABYTES + TABLE_COPIES * 8 * values(dataset) // 10**6


def reading_minutes(dataset: Dataset) -> int:
    return SHORT_MINUTES + values(dataset) // 10**6


def refitting_minutes(dataset: Dataset, limit: int | None) -> int:
    """One fit, of the dozens that a cell's estimate allows for."""
    wanted = SHORT_MINUTES + values(dataset) // (10 * VALUES_PER_MINUTE)
    return min(wanted, limit or wanted)


def threads(job: Job) -> int:
    return LARGE_TABLE_THREADS if job.experiment.is_threaded and job.dataset.is_large else 1


def minutes(job: Job, limit: int | None) -> int:
    wanted = _wanted_minutes(job)
    return min(wanted, limit or wanted)


def working_seconds(job: Job, limit: int | None) -> float:
    """When a job that wants more than ``limit`` must stop, or the scheduler would kill it."""
    if limit is None or _wanted_minutes(job) <= limit:
        return math.inf
    return (limit - SPARE_MINUTES) * 60


def group(job: Job, jobs_in_group: int, limit: int | None) -> str | None:
    """Snakemake sums the run times of a group's layers, and at worst each job is a layer."""
    fits = limit is None or jobs_in_group * SHORT_MINUTES <= limit
    return "short" if job.dataset.is_small and fits else None


def _wanted_minutes(job: Job) -> int:
    """The estimate, or the time budget of the job's cells where that is less."""
    if job.dataset.is_small:
        return SHORT_MINUTES
    budget = len(job.short_table_tasks) * job.budget_seconds / 60
    return SHORT_MINUTES + math.ceil(min(budget, values(job.dataset) / VALUES_PER_MINUTE))
