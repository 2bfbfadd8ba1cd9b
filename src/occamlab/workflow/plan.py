"""The jobs that a config asks for, and what each should ask a scheduler for."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

from occamlab.evaluation.cross_validation import CrossValidation
from occamlab.evaluation.experiment import Experiment, Task
from occamlab.evaluation.specs import OWN_ORIGINS, Method
from occamlab.runtime.files import file_name
from occamlab.workflow.config import Config, Dataset

LONG_ROWS = 20_000

# What to ask a scheduler for. The estimates are generous, and rest on a table's size.
BASE_MEGABYTES = 1_000  # the interpreter, the libraries and a compilation
TABLE_COPIES = 5  # the table, a training fold, a validation split and a model
LARGE_TABLE_THREADS = 4
SHORT_MINUTES = 10  # also the lowest max_job_minutes
SPARE_MINUTES = 3  # of an allocation, to start Snakemake and to write the records
VALUES_PER_MINUTE = 4_000  # of the slowest, a forest's search over ten folds, with room to spare


def megabytes(dataset: Dataset) -> int:
    return BASE_MEGABYTES + TABLE_COPIES * 8 * dataset.n_values // 10**6


def reading_minutes(dataset: Dataset) -> int:
    return SHORT_MINUTES + dataset.n_values // 10**6


def refitting_minutes(dataset: Dataset, limit: float) -> float:
    """One fit, of the dozens that a task's estimate allows for."""
    return min(SHORT_MINUTES + dataset.n_values // (10 * VALUES_PER_MINUTE), limit)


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
    most_minutes: float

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

    @property
    def threads(self) -> int:
        return LARGE_TABLE_THREADS if self.experiment.is_threaded and self.dataset.is_large else 1

    @property
    def minutes(self) -> float:
        return min(self._wanted_minutes, self.most_minutes)

    @property
    def working_seconds(self) -> float:
        """When a job that wants more than it may have must stop, or the scheduler would kill it."""
        is_cut = self._wanted_minutes > self.most_minutes
        return (self.most_minutes - SPARE_MINUTES) * 60 if is_cut else math.inf

    def group(self, jobs_in_group: int) -> str | None:
        """Snakemake sums the run times of a group's layers, and at worst each job is a layer."""
        fits = jobs_in_group * SHORT_MINUTES <= self.most_minutes
        return "short" if self.dataset.is_small and fits else None

    @property
    def _wanted_minutes(self) -> int:
        """The estimate, or the time budget of its tasks where that is less."""
        if self.dataset.is_small:
            return SHORT_MINUTES
        budget = len(self.short_table_tasks) * self.budget_seconds / 60
        return SHORT_MINUTES + math.ceil(min(budget, self.dataset.n_values / VALUES_PER_MINUTE))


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
        for study, clashes in self.config.clashes.items():
            if clashes and self.config.benchmark_of(study) in (None, *targets):
                raise ValueError(f"The study {study!r} has {clashes[0]}. Give yours another name.")
        empty = [one for one in targets if one not in map(self.config.target_of, self.runs)]
        if empty or not self.jobs:
            raise ValueError(
                f"Nothing to run{f' in the study {empty[0]}' if empty else ''}: the chosen "
                "datasets, methods, distances and protocols share no experiment. Your own "
                f"datasets run under {self.config.roles.fair!r}."
            )

    def studies(self, benchmark: str | None = None) -> list[str]:
        """Those with jobs that share a report: a benchmark's parts, or all that are in none."""
        return [study for study in self.runs if self.config.benchmark_of(study) == benchmark]

    def datasets(self, study: str) -> dict[str, Dataset]:
        return {job.dataset.name: job.dataset for _, job in self.runs[study]}

    def priority(self, job: Job) -> float:
        """One study after another, so that its figures are drawn while the next one runs.

        Within each, the largest tables first, so that no core is left alone with one at the end.
        """
        kinds = [study.experiments for study in self.config.studies.values()]
        place = next(n for n, each in enumerate(kinds) if type(job.experiment) in each)
        return 10 * (len(kinds) - place) + math.log10(1 + job.dataset.n_values)

    def candidate_jobs(self, dataset: Dataset) -> list[Job]:
        """Those that cross-validate on it under the fair protocol."""
        return [
            job
            for study in self.studies()
            for protocol, job in self.runs[study]
            if (protocol, job.dataset.name) == (self.config.roles.fair, dataset.name)
            and isinstance(job.experiment, CrossValidation)
        ]

    def recommended_datasets(self) -> list[Dataset]:
        """Those that get a recommendation: the user's, and one that is alone in the run."""
        datasets = self.config.datasets.values()
        single = (one for one in datasets if one.is_own or len(datasets) == 1)
        return list(filter(self.candidate_jobs, single))

    def _runs(self, study: str, dataset: Dataset) -> list[tuple[str, Job]]:
        return [
            (protocol, job)
            for protocol in self.config.protocols
            if protocol in dataset.protocols
            for job in self._jobs(study, protocol, dataset)
            if job.short_table_tasks
        ]

    def _jobs(self, study: str, protocol: str, dataset: Dataset) -> Iterator[Job]:
        config = self.config
        details = {"base_seed": config.seed, "subset_rows": config.subset_rows}
        limits = config.budget_seconds, config.max_job_minutes
        is_replica = dataset.belongs_to(study) and protocol == config.roles.replication

        def tasks(experiment: Experiment, methods: list[Method], reseeds: range) -> list[Task]:
            return [
                task
                for reseed, method in product(reseeds, methods)
                for task in experiment.narrowed(dataset.name, method).tasks(
                    dataset.name, method, reseed=reseed, **details
                )
                if experiment.suits(is_ordered=dataset.is_ordered) and config.admits(study, task)
            ]

        by_length = (
            config.experiments(study, protocol, dataset, is_long=one) for one in (False, True)
        )
        for short, long in zip(*by_length, strict=True):
            for batch, methods in self._batches(study, short, protocol, dataset).items():
                seeds = {batch: range(1)}
                if is_replica and dataset.is_small and methods[0].origin == "papers":
                    seeds[f"reseeded-{batch}"] = range(1, config.reseeds + 1)
                for name, reseeds in seeds.items():
                    if_short, if_long = (tasks(one, methods, reseeds) for one in (short, long))
                    yield Job(dataset, name, if_short, if_long, *limits)

    def _batches(
        self, study: str, experiment: Experiment, protocol: str, dataset: Dataset
    ) -> dict[str, list[Method]]:
        methods = {
            method.name: method
            for method in self.config.methods[study][experiment.methods_of or experiment.name]
            if method.name in self.config.chosen_methods
            and (method.protocols is None or protocol in method.protocols)
            and dataset.rows <= (method.most_rows or math.inf)
        }
        baselines = [one for one in experiment.baselines if methods and one.name not in methods]
        batches = defaultdict(list)
        for method in (*methods.values(), *baselines):
            alone = f"own-{method.name}" if method.origin in OWN_ORIGINS else method.name
            is_shared = method.batch and dataset.is_small and method.origin != "user"
            batches[str(method.batch) if is_shared else alone].append(method)
        return batches
