"""The workflow's config as typed specs: the chosen studies, datasets, methods and protocols."""

import pkgutil
from collections.abc import Collection, Iterator, Mapping
from dataclasses import MISSING, dataclass
from typing import Any

from occamlab.evaluation.experiment import BY_DATASET, Design
from occamlab.evaluation.specs import Dataset, Method, Origin, Protocol, Roles, Settings, Sweep

Entry = Mapping[str, Any]
Methods = Mapping[str, Mapping[str, Method]]

#: The keys of the config, and of a user's dataset, that replace the protocols' own settings.
OVERRIDES = ("folds", "repeats", "distances", "n_neighbors")
_NOT_ABOUT_READING = {*OVERRIDES, "studies", "protocols", "generated", "large", "ordered"}


class ConfigError(ValueError):
    """A config that passes the schema but cannot be run."""


@dataclass(frozen=True)
class Config:
    """``methods`` are by study, then by experiment. Only the ``chosen_methods`` run.

    ``names_datasets`` says that the datasets were chosen one by one, and not as a group.
    ``clashes`` say why a benchmark cannot run: the user has taken one of its names.
    """

    studies: Mapping[str, Design]
    datasets: Mapping[str, Dataset]
    methods: Mapping[str, Methods]
    clashes: Mapping[str, str]
    chosen_methods: Collection[str]
    protocols: Mapping[str, Protocol]
    roles: Roles
    overrides: Settings
    names_datasets: bool
    seed: int
    reseeds: int
    subset_rows: int | None
    budget_seconds: float
    max_job_minutes: int | None

    def target_of(self, study: str) -> str:
        """The name that runs a study: its own, or that of the benchmark that it is a part of."""
        return study.partition("/")[0]

    def benchmark_of(self, study: str) -> str | None:
        return self.target_of(study) if self.studies[study].is_benchmark else None

    def settings(self, study: str, protocol: str) -> Settings:
        """A study's overrides replace the protocol's settings, but not the user's overrides."""
        design = self.studies[study]
        its_own = {key: one for key, one in design.overrides.items() if key not in self.overrides}
        return design.overriding(self.protocols[protocol].settings, its_own)


def read_config(config: Entry) -> Config:
    """``config`` has passed the workflow's schema."""
    studies = {name: _study(name, path) for name, path in config["studies"].items()}
    datasets = _datasets(config, studies)
    groups = {
        "small": [name for name, one in datasets.items() if one.is_small or one.is_own],
        "default": [name for name, one in datasets.items() if not one.is_large],
        "all": list(datasets),
        "own": list(config["own_datasets"]),
    }
    chosen = choose("dataset", config["datasets"], datasets, groups)
    choose("study", config["study_methods"], studies)
    methods = {name: _methods(config, studies, name) for name in studies}
    known = dict.fromkeys(
        name for by_experiment in methods.values() for one in by_experiment.values() for name in one
    )
    return Config(
        studies=studies,
        datasets={name: datasets[name] for name in chosen},
        methods=methods,
        clashes=dict(_clashes(config)),
        chosen_methods=choose("method", config["methods"], known),
        protocols=_protocols(config, studies, datasets),
        roles=Roles(**config["protocol_roles"]),
        overrides=_overrides(config),
        names_datasets=config["datasets"] not in list(groups),
        seed=config["seed"],
        reseeds=config["reseeds"],
        subset_rows=config["subset_rows"],
        budget_seconds=config["time_budget_hours"] * 3600,
        max_job_minutes=config["max_job_minutes"],
    )


def describe_fault(fault: Any) -> str:
    """A ``jsonschema.ValidationError`` in one line."""
    message = f"In {fault.json_path.replace('$', 'config', 1)}: {fault.message}."
    if fault.validator == "additionalProperties":
        return f"{message} Choose from: {', '.join(fault.schema['properties'])}."
    return message


def choose(
    kind: str,
    choice: str | Collection[str],
    known: Collection[str],
    groups: Mapping[str, list[str]] | None = None,
) -> list[str]:
    """Resolve a group's name, one name or a list of names, in the order of ``known``."""
    groups = groups or {"all": list(known)}
    if isinstance(choice, str):
        choice = groups.get(choice, [choice])
    for name in choice:
        if name not in known:
            raise ConfigError(f"Unknown {kind} {name!r}. Choose from: {', '.join(known)}.")
    return [name for name in known if name in choice]


def _study(name: str, path: str) -> Design:
    try:
        return pkgutil.resolve_name(path)
    except (ImportError, AttributeError) as error:
        raise ConfigError(f"The study {name!r} cannot be imported from {path}: {error}") from error


def _datasets(config: Entry, studies: Mapping[str, Design]) -> dict[str, Dataset]:
    usual = [name for name, study in studies.items() if not study.is_benchmark]
    papers = [name for name, one in config["catalog"].items() if {*one["studies"]} & {*usual}]
    _refuse_shared_names("dataset", papers, config["own_datasets"])
    for entry in config["catalog"].values():
        choose("protocol", entry.get("protocols", []), config["protocol_settings"])
    return {
        name: Dataset(
            name,
            {key: value for key, value in entry.items() if key not in _NOT_ABOUT_READING},
            choose("study", entry.get("studies", usual), studies),
            is_own=name in config["own_datasets"],
            is_large=entry.get("large", False),
            is_generated=entry.get("generated", False),
            is_ordered=entry.get("ordered", False) or "time" in entry,
            overrides=_overrides(entry),
            protocols=entry.get("protocols"),
        )
        for name, entry in (config["catalog"] | config["own_datasets"]).items()
    }


def _methods(config: Entry, studies: Mapping[str, Design], study: str) -> Methods:
    """The papers' methods, those that the study adds, and then the user's."""
    experiments = {one.name: one for design in studies.values() for one in design.experiments}
    with_methods = [name for name, experiment in experiments.items() if not experiment.methods_of]
    sections = (
        config["paper_methods"],
        config["study_methods"].get(study, {}),
        config["own_methods"],
    )
    choose("experiment", [name for section in sections for name in section], with_methods)
    methods: dict[str, dict[str, Method]] = {experiment: {} for experiment in with_methods}
    for experiment in with_methods:
        papers, added, own = (section.get(experiment, {}) for section in sections)
        _refuse_shared_names("method", papers, own)
        takes = {
            "grid": experiments[experiment].takes_grids,
            "curve": experiments[experiment].draws_grids,
        }
        not_replaced = {name: entry for name, entry in own.items() if name not in added}
        for name, entry in (papers | added | not_replaced).items():
            if refused := [key for key in takes if key in entry and not takes[key]]:
                raise ConfigError(
                    f"{name!r} has a {refused[0]}, but {experiment} methods take none."
                )
            choose("protocol", entry.get("protocols", []), config["protocol_settings"])
            origin: Origin = "papers" if name in papers else "baseline" if name in added else "user"
            methods[experiment][name] = _method(name, entry, origin)
    return methods


def _clashes(config: Entry) -> Iterator[tuple[str, str]]:
    advice = "The study {!r} has a {} named {!r}. Give yours another name.".format
    for name in config["own_datasets"].keys() & config["catalog"].keys():
        for study in config["catalog"][name]["studies"]:
            yield study, advice(study, "dataset", name)
    for study, by_experiment in config["study_methods"].items():
        for experiment, added in by_experiment.items():
            for name, entry in config["own_methods"].get(experiment, {}).items():
                if name in added and not entry.get("shipped"):
                    yield study, advice(study, "method", name)


def _method(name: str, entry: Entry, origin: Origin) -> Method:
    return Method(
        name,
        entry.get("runs_as", entry["class"]),
        entry.get("parameters", {}),
        entry.get("grid", {}),
        Sweep(**entry["sweep"]) if "sweep" in entry else None,
        takes_missing=entry.get("keeps_gaps", False),
        takes_gmdl_settings=entry.get("takes_gmdl_settings", False),
        inferred=entry.get("inferred"),
        curve=entry.get("curve", {}),
        most_rows=entry.get("most_rows"),
        protocols=entry.get("protocols"),
        batch=entry.get("batch") if origin != "user" else None,
        origin="shipped" if entry.get("shipped") else origin,
    )


def _protocols(
    config: Entry, studies: Mapping[str, Design], datasets: Collection[str]
) -> dict[str, Protocol]:
    """The chosen protocols' complete settings, with the run's own overrides applied."""
    with_roles = [config["protocol_roles"][role] for role in Roles._fields]
    choose("protocol", with_roles, config["protocol_settings"])
    # Snakemake puts a user's keys first, but the tables should open with the papers' protocols.
    definitions = dict.fromkeys(with_roles) | config["protocol_settings"]
    known_keys = dict.fromkeys(key for study in studies.values() for key in study.settings)
    listed = {one for entry in definitions.values() for one in entry.get("distances", ())}
    protocols = {}
    for name in choose("protocol", config["protocols"], definitions):
        settings = _inherit(name, definitions)
        its_studies = choose("study", settings.pop("studies"), studies)
        choose("protocol setting", settings, known_keys)
        overrides = dict(_overrides(config))
        if chosen := overrides.get("distances"):
            # A choice of distances narrows a protocol's own, and adds those that none lists.
            narrowed = [one for one in settings.get("distances", []) if one in chosen]
            overrides["distances"] = narrowed + [one for one in chosen if one not in listed]
        for study in (studies[one] for one in its_studies):
            settings |= study.overriding({**study.settings, **settings}, overrides)
            if lacking := [key for key, value in settings.items() if value is MISSING]:
                raise ConfigError(f"Protocol {name!r} needs {', '.join(lacking)}, or based_on.")
        for key in filter(lambda key: key.endswith(BY_DATASET), settings):
            choose("dataset", settings[key], datasets)
        protocols[name] = Protocol(its_studies, settings)
    return protocols


def _overrides(entry: Entry) -> Settings:
    given = {key: entry[key] for key in OVERRIDES if entry.get(key) not in (None, "all")}
    for key, kind in (("distances", str), ("n_neighbors", int)):
        if values := given.get(key):
            given[key] = [kind(one) for one in (values if isinstance(values, list) else [values])]
    return given


def _inherit(name: str, definitions: Entry, heirs: tuple[str, ...] = ()) -> dict[str, Any]:
    if name in heirs:
        raise ConfigError(f"Protocol {name!r} is based on itself: {' → '.join((*heirs, name))}.")
    settings = dict(definitions[name])
    if "based_on" not in settings:
        return settings
    (base,) = choose("protocol", [settings.pop("based_on")], definitions)
    return _inherit(base, definitions, (*heirs, name)) | settings


def _refuse_shared_names(kind: str, papers: Collection[str], own: Collection[str]) -> None:
    for name in own:
        if name in papers:
            raise ConfigError(f"The papers have a {kind} named {name!r}. Give yours another name.")
