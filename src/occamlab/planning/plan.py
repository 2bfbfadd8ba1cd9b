"""The jobs that a config asks for."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

from occamlab.planning.selection import (
    EXPERIMENTS,
    ConfigError,
    Entry,
    overridden_settings,
    select_datasets,
    select_methods,
    select_protocols,
)
from occamlab.planning.settings import LONG_TABLE_SETTINGS, settings_for, study_settings

METHOD_KEYS = ("parameters", "grid", "sweep", "keeps_gaps")


@dataclass(frozen=True)
class Job:
    """Some methods on one dataset. ``task`` holds all that decides its records, as plain data."""

    study: str
    protocol: str
    dataset: str
    experiment: str
    batch: str
    task: Entry


class Plan:
    """The selection, and the jobs of each study and protocol.

    Where a protocol asks for the very task of an earlier one, it shares that job. A protocol that
    turns one setting therefore costs only the runs which that setting touches.
    """

    def __init__(self, config: Entry) -> None:
        self.config = config
        self.protocols = select_protocols(config)
        self.methods = select_methods(config)
        self.datasets = select_datasets(config)
        self.runs: dict[str, list[tuple[str, Job]]] = {}
        first_asked: dict[str, Job] = {}
        for study, protocol, dataset in product(EXPERIMENTS, self.protocols, self.datasets):
            for job in self._jobs(study, protocol, dataset):
                shared = first_asked.setdefault(repr(job.task), job)
                self.runs.setdefault(study, []).append((protocol, shared))
        self.jobs = list(first_asked.values())
        if not self.jobs:
            raise ConfigError(
                "Nothing to run: the chosen datasets, methods, distances and protocols share no "
                f"experiment. Your own datasets run under {config['protocol_roles']['fair']!r}."
            )

    def design(self, study: str) -> Entry:
        """What the analysis of a study needs to know about its runs, as plain data."""
        runs = self.runs[study]
        methods = {(job.experiment, name) for _, job in runs for name in job.task["methods"]}
        return {
            "study": study,
            "subset_rows": self.config["subset_rows"],
            "roles": self.config["protocol_roles"],
            "protocols": {name: study_settings(study, self.protocols[name]) for name, _ in runs},
            "datasets": {job.dataset: self.datasets[job.dataset] for _, job in runs},
            "methods": {
                experiment: {
                    name: entry
                    for name, entry in self.methods[experiment].items()
                    if (experiment, name) in methods
                }
                for experiment in EXPERIMENTS[study]
            },
        }

    def _jobs(self, study: str, protocol: str, dataset: str) -> Iterator[Job]:
        entry, roles = self.datasets[dataset], self.config["protocol_roles"]
        if study not in entry["studies"] or study not in self.protocols[protocol]["studies"]:
            return
        if entry["own"] and protocol != roles["fair"]:
            return
        if study == "reduction" and not self.protocols[protocol]["distances"]:
            return
        reseeds = list(range(1, self.config["reseeds"] + 1))
        measures_spread = reseeds and entry["small"] and protocol == roles["replication"]
        for experiment in EXPERIMENTS[study]:
            for batch, names in self._batches(experiment, protocol, entry).items():
                task = {
                    "experiment": experiment,
                    "dataset": dataset,
                    "methods": {
                        name: self._method(experiment, protocol, dataset, name) for name in names
                    },
                    "seed": self.config["seed"],
                    "reseeds": [0],
                    "subset_rows": self.config["subset_rows"],
                    "budget_seconds": self.config["time_budget_hours"] * 3600,
                }
                yield Job(study, protocol, dataset, experiment, batch, task)
                if measures_spread and not self.methods[experiment][names[0]]["own"]:
                    reseeded = task | {"reseeds": reseeds}
                    yield Job(study, protocol, dataset, experiment, f"reseeded-{batch}", reseeded)

    def _batches(self, experiment: str, protocol: str, dataset: Entry) -> dict[str, list[str]]:
        batches = defaultdict(list)
        for name, method in self.methods[experiment].items():
            if protocol not in method.get("protocols", self.protocols):
                continue
            if method["own"]:
                batches[f"own-{name}"].append(name)
            else:
                batches[method.get("batch", name) if dataset["small"] else name].append(name)
        return batches

    def _method(self, experiment: str, protocol: str, dataset: str, name: str) -> Entry:
        method, entry = self.methods[experiment][name], self.datasets[dataset]
        chosen = overridden_settings(entry) | overridden_settings(self.config)
        variants: dict[str, Entry] = {"settings": {}}
        if entry["own"]:
            variants = {"settings": chosen, "long_table_settings": LONG_TABLE_SETTINGS | chosen}
        return {
            "class": method.get("runs_as", method["class"]),
            **{key: method[key] for key in METHOD_KEYS if key in method},
        } | {
            key: settings_for(experiment, self.protocols[protocol] | changes, dataset, method)
            for key, changes in variants.items()
        }
