# What the rules that fetch data and run experiments need to know.

import math

from occamlab.catalog.entries import Sources
from occamlab.workflow import plan as needs
from occamlab.workflow.fetching import fetch_dataset
from occamlab.workflow.jobs import COMPILED_PACKAGES
from occamlab.runtime.files import content_digest

LIMIT = CONFIG.max_job_minutes
REFUSALS = []

# Where the data comes from is no param: the table is the same, so a change reruns nothing.
SOURCES = Sources(
    order=config["sources"],
    mirror=Path(config["mirror"]).expanduser() if config["mirror"] else None,
    bundled=Path("data/bundled"),
    cache_dir=Path(config["cache_dir"]).expanduser(),
    openml_server=config["openml_server"],
    uci_server=config["uci_server"],
    timeout_seconds=config["timeout_seconds"],
)


@cache
def table_inputs(name):
    """A user's file counts by its content, whatever its date."""
    source = DATASETS[name].source
    return (
        repr(source),
        DATASETS[name].is_ordered,
        "path" in source and content_digest(Path(source["path"])),
    )


def fetch_or_refuse(dataset, output, log):
    files = output.table, output.status
    refusal = POOL.call(
        log, fetch_dataset, dataset, SOURCES, config["require_all"], *files
    )
    if refusal:
        REFUSALS.append(f"Refused: {refusal}")
        raise WorkflowError(f"{dataset.name} cannot be used.")


def compiled_files(modules):
    return [
        f"{RESULTS}/runs/{one}.compiled" for one in COMPILED_PACKAGES if one in modules
    ]


def experiment_priority(wildcards):
    """One study after another, so that its figures are drawn while the next one runs.

    Within each, the largest tables first, so that no core is left alone with one at the end.
    """
    job = planned_job(wildcards)
    kinds = [study.experiments for study in CONFIG.studies.values()]
    place = next(n for n, each in enumerate(kinds) if type(job.experiment) in each)
    return 10 * (len(kinds) - place) + math.log10(1 + needs.values(job.dataset))


def experiment_group(wildcards):
    # Snakemake fills group_settings only after it has read the rules.
    jobs_in_group = workflow.group_settings.group_components.get("short", 1)
    return needs.group(planned_job(wildcards), jobs_in_group, LIMIT)
