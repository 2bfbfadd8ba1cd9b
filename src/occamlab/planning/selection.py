"""Which datasets, methods and protocols a config asks for."""

from collections.abc import Collection, Mapping
from typing import Any

Entry = dict[str, Any]

EXPERIMENTS = {"reduction": ("reduction",), "gmdl": ("offline", "incremental")}
SMALL_ROWS = 5_000


class ConfigError(ValueError):
    """A config that passes the schema but cannot be run."""


def describe_fault(fault: Any) -> str:
    """A ``jsonschema.ValidationError`` in one line."""
    message = f"In {fault.json_path.replace('$', 'config', 1)}: {fault.message}."
    if fault.validator == "additionalProperties":
        return f"{message} Choose from: {', '.join(fault.schema['properties'])}."
    if fault.validator == "oneOf":
        keys = [key for choice in fault.validator_value for key in choice.get("required", [])]
        return f"{message} It needs exactly one of: {', '.join(keys)}."
    return message


def select_datasets(config: Entry) -> dict[str, Entry]:
    """The chosen entries, each marked ``own`` or not, and ``small`` or not."""
    _refuse_shared_names("dataset", config["catalog"], config["own_datasets"])
    entries = {
        name: entry | {"own": False, "small": entry["rows"] <= SMALL_ROWS}
        for name, entry in config["catalog"].items()
    } | {
        name: {"studies": list(EXPERIMENTS)} | entry | {"own": True, "small": False}
        for name, entry in config["own_datasets"].items()
    }
    groups = {
        "small": [name for name, entry in entries.items() if entry["small"] or entry["own"]],
        "default": [name for name, entry in entries.items() if not entry.get("large")],
        "all": list(entries),
        "own": list(config["own_datasets"]),
    }
    return {name: entries[name] for name in _choose("dataset", config["datasets"], entries, groups)}


def select_methods(config: Entry) -> dict[str, dict[str, Entry]]:
    """The chosen entries of each experiment, each marked ``own`` or not."""
    entries = {}
    for experiment, papers in config["paper_methods"].items():
        own = config["own_methods"][experiment]
        _refuse_shared_names("method", papers, own)
        for entry in own.values():
            _choose("protocol", entry.get("protocols", []), config["protocol_settings"])
        entries[experiment] = {
            name: entry | {"own": name in own} for name, entry in (papers | own).items()
        }
    known = dict.fromkeys(name for methods in entries.values() for name in methods)
    chosen = _choose("method", config["methods"], known)
    return {
        experiment: {name: entry for name, entry in methods.items() if name in chosen}
        for experiment, methods in entries.items()
    }


def select_protocols(config: Entry) -> dict[str, Entry]:
    """The chosen protocols' complete settings, with the run's own overrides applied."""
    definitions = config["protocol_settings"]
    with_roles = [config["protocol_roles"][role] for role in ("replication", "fair", "noise")]
    _choose("protocol", with_roles, definitions)
    # Snakemake puts a user's keys first, but a job that protocols share belongs to the earliest.
    definitions = dict.fromkeys(with_roles) | definitions
    protocols = {}
    for name in _choose("protocol", config["protocols"], definitions):
        settings = _inherit(name, definitions)
        for key in ("leak_label_on", "gmdl_queues_every_row_on"):
            _choose("dataset", settings[key], config["catalog"] | config["own_datasets"])
        overrides = overridden_settings(config)
        if "distances" in overrides:
            chosen = overrides["distances"]
            overrides["distances"] = [one for one in settings["distances"] if one in chosen]
        protocols[name] = settings | overrides
    return protocols


def overridden_settings(choices: Entry) -> Entry:
    """The protocol settings that ``folds``, ``repeats`` and ``distances`` replace."""
    settings = {
        "reduction_folds": choices.get("folds"),
        "offline_folds": choices.get("folds"),
        "repeats": choices.get("repeats"),
        "distances": choices.get("distances"),
    }
    return {
        key: [value] if isinstance(value, str) else value
        for key, value in settings.items()
        if value not in (None, "all")
    }


def _inherit(name: str, definitions: Mapping[str, Entry], heirs: tuple[str, ...] = ()) -> Entry:
    if name in heirs:
        raise ConfigError(f"Protocol {name!r} is based on itself: {' → '.join((*heirs, name))}.")
    settings = dict(definitions[name])
    if "based_on" not in settings:
        return settings
    (base,) = _choose("protocol", [settings.pop("based_on")], definitions)
    return _inherit(base, definitions, (*heirs, name)) | settings


def _choose(
    kind: str,
    choice: str | list[str],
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


def _refuse_shared_names(kind: str, papers: Collection[str], own: Collection[str]) -> None:
    for name in own:
        if name in papers:
            raise ConfigError(f"The papers have a {kind} named {name!r}. Give yours another name.")
