"""The workflow's config as typed specs: the chosen studies, datasets, methods and protocols."""

import math
import pkgutil
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import MISSING, dataclass, fields, replace
from pathlib import Path
from typing import Any, NamedTuple

from occamlab.catalog.entries import CatalogEntry
from occamlab.evaluation.experiment import Experiment, Task
from occamlab.evaluation.specs import Method, Origin, Sweep
from occamlab.inputs.parameters import DISTANCES, choose
from occamlab.reading.options import ReadOptions
from occamlab.runtime.files import files_at
from occamlab.workflow.fetching import OwnEntry

Section = Mapping[str, Any]

SMALL_ROWS = 5_000
FILE_BYTES_PER_VALUE = 3


class Overrides(NamedTuple):
    """Values for the experiments' fields of these names. None leaves a field as it is."""

    folds: int | None = None
    repeats: int | None = None
    distances: tuple[str, ...] | None = None
    n_neighbors: tuple[int, ...] | None = None


#: What a long table gets in a study whose papers did not have it.
LONG_TABLE_OVERRIDES = Overrides(folds=5, repeats=1, distances=("hvdm",))
#: The keys of a dataset that do not say how to get its table.
ABOUT_RUNNING = {*Overrides._fields, "studies", "protocols", "generated", "large", "ordered"}


@dataclass(frozen=True, kw_only=True)
class StudyDesign:
    """The part of a study that planning needs.

    A benchmark runs only when it is asked for, and has a report of its own. It may have parts,
    which are studies with names such as ``field/gmdl``.
    """

    experiments: Sequence[type[Experiment]]
    overrides: Overrides = Overrides()
    is_benchmark: bool = False


@dataclass(frozen=True)
class Dataset:
    name: str
    entry: CatalogEntry | OwnEntry
    studies: Sequence[str]
    protocols: Collection[str]
    overrides: Overrides
    is_large: bool
    is_generated: bool
    is_ordered: bool  # in time

    @property
    def is_own(self) -> bool:
        return isinstance(self.entry, OwnEntry)

    @property
    def rows(self) -> int:
        """0 for a user's table, which is not yet read."""
        return 0 if isinstance(self.entry, OwnEntry) else self.entry.rows

    @property
    def is_small(self) -> bool:
        return 0 < self.rows <= SMALL_ROWS

    @property
    def path(self) -> str | None:
        return self.entry.path if isinstance(self.entry, OwnEntry) else None

    @property
    def options(self) -> ReadOptions | None:
        return self.entry.options if isinstance(self.entry, OwnEntry) else None

    @property
    def n_values(self) -> int:
        """Rows times columns. For a user's table, its file's size stands in."""
        if isinstance(self.entry, CatalogEntry):
            return self.entry.rows * self.entry.features
        files = files_at(Path(self.path)) if self.path else []
        return sum(file.stat().st_size for file in files) // FILE_BYTES_PER_VALUE or 1_000_000

    def belongs_to(self, study: str) -> bool:
        return study in self.studies and not self.is_own

    @property
    def label(self) -> str:
        return f"{self.name} (generated)" if self.is_generated else self.name


class Protocol(NamedTuple):
    """Each of its studies' experiments with its settings, and the run's overrides of those."""

    experiments: Mapping[str, Sequence[Experiment]]
    overrides: Overrides


class Roles(NamedTuple):
    """The protocols that are set beside the published figures, that count, and that add noise."""

    replication: str
    fair: str
    noise: str


@dataclass(frozen=True)
class Config:
    """``methods`` are by study, then by experiment. Only the ``chosen_methods`` run.

    ``names_datasets`` says that the datasets were chosen one by one, and not as a group.
    ``clashes`` are each study's names that the user has taken, which matter only if it runs.
    """

    studies: Mapping[str, StudyDesign]
    datasets: Mapping[str, Dataset]
    methods: Mapping[str, Mapping[str, Sequence[Method]]]
    conditions: Mapping[str, Sequence[Mapping[str, Sequence[Any]]]]
    clashes: Mapping[str, Sequence[str]]
    chosen_methods: Collection[str]
    protocols: Mapping[str, Protocol]
    roles: Roles
    names_datasets: bool
    seed: int
    reseeds: int
    subset_rows: int | None
    budget_seconds: float
    max_job_minutes: float

    def target_of(self, study: str) -> str:
        """The name that runs a study: its own, or that of the benchmark that it is a part of."""
        return study.partition("/")[0]

    def benchmark_of(self, study: str) -> str | None:
        return self.target_of(study) if self.studies[study].is_benchmark else None

    def experiments(
        self, study: str, protocol: str, dataset: Dataset | None = None, *, is_long: bool = False
    ) -> Iterator[Experiment]:
        """The study's experiments with their settings. Each of these replaces those before it:

        the protocol, the study, the defaults for a long table, the dataset, and the run.
        """
        layers = [self.studies[study].overrides]
        if dataset and is_long and not dataset.belongs_to(study):
            layers.append(LONG_TABLE_OVERRIDES)
        if dataset:
            layers.append(dataset.overrides)
        layers.append(self.protocols[protocol].overrides)
        pairs = (pair for layer in layers for pair in layer._asdict().items())
        given = {name: value for name, value in pairs if value is not None}
        for experiment in self.protocols[protocol].experiments.get(study, ()):
            names = {one.name for one in fields(experiment)} & given.keys()
            yield replace(experiment, **{name: given[name] for name in names})

    def admits(self, study: str, task: Task) -> bool:
        """Whether the task meets one of the study's conditions, if it lists any."""
        method = task.method
        facts = {**vars(task.experiment), **task.axes, "method": method.name}
        facts |= {"origin": method.origin, "curve": bool(task.grid_point and method.curve)}
        return any(
            all(facts.get(name) in values for name, values in condition.items())
            for condition in self.conditions.get(study, [{}])
        )


def read_config(config: Section) -> Config:
    """``config`` has passed the workflow's schema. One that cannot be run raises `ValueError`."""
    studies = {name: _study(name, path) for name, path in config["studies"].items()}
    choose("study", [*config["study_methods"], *config["study_conditions"]], studies)
    datasets = _datasets(config, studies)
    groups = {
        "small": [name for name, one in datasets.items() if one.is_small or one.is_own],
        "default": [name for name, one in datasets.items() if not one.is_large],
        "own": list(config["own_datasets"]),
    }
    methods = {name: dict(_methods(config, studies, name)) for name in studies}
    known = [one.name for each in methods.values() for group in each.values() for one in group]
    return Config(
        studies=studies,
        datasets={one: datasets[one] for one in _selected("dataset", config, datasets, **groups)},
        methods=methods,
        conditions=config["study_conditions"],
        clashes={name: list(_clashes(config, name)) for name in studies},
        chosen_methods=_selected("method", config, dict.fromkeys(known)),
        protocols=dict(_protocols(config, studies, datasets)),
        roles=Roles(**config["protocol_roles"]),
        names_datasets=config["datasets"] not in ["all", *groups],
        seed=config["seed"],
        reseeds=config["reseeds"],
        subset_rows=config["subset_rows"],
        budget_seconds=config["time_budget_hours"] * 3600,
        max_job_minutes=config["max_job_minutes"] or math.inf,
    )


def describe_fault(fault: Any) -> str:
    """A ``jsonschema.ValidationError`` in one line."""
    message = f"In {fault.json_path.replace('$', 'config', 1)}: {fault.message}."
    if fault.validator == "additionalProperties":
        return f"{message} Choose from: {', '.join(fault.schema['properties'])}."
    return message


def _selected(kind: str, config: Section, known: Collection[str], **groups: list[str]) -> list[str]:
    """The config's choice of that kind: a group's name, one name or a list of names."""
    choice = config[f"{kind}s"]
    if isinstance(choice, str):
        choice = {"all": known, **groups}.get(choice, [choice])
    return choose(kind, choice, known)


def _study(name: str, path: str) -> StudyDesign:
    try:
        return pkgutil.resolve_name(path)
    except (ImportError, AttributeError) as error:
        raise ValueError(f"The study {name!r} cannot be imported from {path}: {error}") from error


def _datasets(config: Section, studies: Mapping[str, StudyDesign]) -> dict[str, Dataset]:
    own, protocols = config["own_datasets"], config["protocol_settings"]
    usual = [name for name, study in studies.items() if not study.is_benchmark]
    fair = [config["protocol_roles"]["fair"]]
    datasets = {}
    for name, entry in (config["catalog"] | own).items():
        source = {key: value for key, value in entry.items() if key not in ABOUT_RUNNING}
        datasets[name] = Dataset(
            name,
            (OwnEntry if name in own else CatalogEntry).of(source),
            choose("study", entry.get("studies", usual), studies),
            choose(
                "protocol", fair if name in own else entry.get("protocols", protocols), protocols
            ),
            _overrides(entry),
            is_large=entry.get("large", False),
            is_generated=entry.get("generated", False),
            is_ordered=entry.get("ordered", False) or "time" in entry,
        )
    return datasets


def _methods(
    config: Section, studies: Mapping[str, StudyDesign], study: str
) -> Iterator[tuple[str, list[Method]]]:
    """By experiment: the papers' methods, those that the study adds, ours, and the user's."""
    kinds = {one.name: one for each in studies.values() for one in each.experiments}
    with_methods = [name for name, kind in kinds.items() if not kind.methods_of]
    sections = [config[f"{whose}_methods"] for whose in ("paper", "shipped", "own")]
    sections.append(config["study_methods"].get(study, {}))
    choose("experiment", [name for section in sections for name in section], with_methods)
    for experiment in with_methods:
        papers, shipped, own, added = (section.get(experiment, {}) for section in sections)
        origins: dict[str, Origin] = dict.fromkeys([*papers, *added], "baseline")
        origins |= dict.fromkeys(papers, "papers")
        origins |= dict.fromkeys(shipped, "shipped")
        methods = []
        for name in origins | own:
            entry = (papers | shipped | own | added)[name]
            for key in entry.keys() & {"grid", "curve", "encoding"}:
                if key not in kinds[experiment].method_options:
                    raise ValueError(f"{name!r} has a {key}, but {experiment} methods take none.")
            choose("protocol", entry.get("protocols", []), config["protocol_settings"])
            methods.append(_method(name, entry, origins.get(name, "user")))
        yield experiment, methods


def _method(name: str, entry: Section, origin: Origin) -> Method:
    """The keys that are not named here are those of `Method`."""
    keys = dict(entry)
    estimator = keys.pop("runs_as", keys.pop("class"))
    sweep = Sweep(**keys.pop("sweep")) if "sweep" in keys else None
    takes_missing = keys.pop("keeps_gaps", False)
    return Method(name, estimator, sweep=sweep, takes_missing=takes_missing, origin=origin, **keys)


def _clashes(config: Section, study: str) -> Iterator[str]:
    """The names of the study's own datasets and methods that the user has taken too."""
    for name in config["own_datasets"]:
        if study in config["catalog"].get(name, {}).get("studies", ()):
            yield f"a dataset named {name!r}"
    added = config["study_methods"].get(study, {})
    for experiment, own in config["own_methods"].items():
        for section in (config["paper_methods"], config["shipped_methods"], added):
            yield from (
                f"a method named {one!r}" for one in section.get(experiment, ()) if one in own
            )


def _protocols(
    config: Section, studies: Mapping[str, StudyDesign], datasets: Collection[str]
) -> Iterator[tuple[str, Protocol]]:
    with_roles = [config["protocol_roles"][role] for role in Roles._fields]
    choose("protocol", with_roles, config["protocol_settings"])
    # Snakemake puts a user's keys first, but the tables should open with the papers' protocols.
    definitions = dict.fromkeys(with_roles) | config["protocol_settings"]
    keys = [key for study in studies.values() for one in study.experiments for key in one.keys()]  # noqa: SIM118
    listed = {one for entry in definitions.values() for one in entry.get("distances", ())}
    choose("distance", listed, DISTANCES)
    for name in _selected("protocol", config, definitions):
        settings, overrides = _inherit(name, definitions), _overrides(config)
        its_studies = choose("study", settings.pop("studies"), studies)
        choose("protocol setting", settings, dict.fromkeys(keys))
        if chosen := overrides.distances:
            # A choice of distances narrows a protocol's own, and adds those that none lists.
            narrowed = [one for one in settings.get("distances", []) if one in chosen]
            added = [one for one in chosen if one not in listed]
            overrides = overrides._replace(distances=(*narrowed, *added))
        experiments = {
            study: [
                _experiment(one, name, settings, datasets) for one in studies[study].experiments
            ]
            for study in its_studies
        }
        yield name, Protocol(experiments, overrides)


def _experiment(
    kind: type[Experiment], protocol: str, settings: Section, datasets: Collection[str]
) -> Experiment:
    values = {}
    for key, field in kind.keys().items():
        value = settings.get(key, field.default)
        if value is MISSING:
            raise ValueError(f"Protocol {protocol!r} needs {key}, or based_on.")
        if field.metadata.get("lists_datasets"):
            choose("dataset", value, datasets)
        values[field.name] = tuple(value) if isinstance(value, list) else value
    return kind(**values)


def _inherit(name: str, definitions: Section, heirs: tuple[str, ...] = ()) -> dict[str, Any]:
    if name in heirs:
        raise ValueError(f"Protocol {name!r} is based on itself: {' → '.join((*heirs, name))}.")
    settings = dict(definitions[name])
    if "based_on" not in settings:
        return settings
    (base,) = choose("protocol", [settings.pop("based_on")], definitions)
    return _inherit(base, definitions, (*heirs, name)) | settings


def _overrides(entry: Section) -> Overrides:
    given = {key: entry[key] for key in Overrides._fields if entry.get(key) not in (None, "all")}
    for key, kind in (("distances", str), ("n_neighbors", int)):
        if values := given.get(key):
            given[key] = tuple(map(kind, values if isinstance(values, list) else [values]))
    choose("distance", given.get("distances", ()), DISTANCES)
    return Overrides(**given)
