# One checked table for each dataset, and a status that says where it came from.

from occamlab.catalog.entries import SourceSettings
from occamlab.workflow import plan as needs

EVERY_CORE = 10_000  # Snakemake lowers it to what there is.
REFUSALS = []

# Where the data comes from is no param: the table is the same, so a change reruns nothing.
SOURCES = SourceSettings(
    order=config["sources"],
    mirror=Path(config["mirror"]).expanduser() if config["mirror"] else None,
    bundled=Path("data/bundled"),
    cache_dir=Path(config["cache_dir"]).expanduser(),
    openml_server=config["openml_server"],
    uci_server=config["uci_server"],
    timeout_seconds=config["timeout_seconds"],
)


rule fetch:
    output:
        table=f"{RESULTS}/datasets/{{dataset}}.parquet",
        status=f"{RESULTS}/datasets/{{dataset}}.json",
    log:
        f"{LOGS}/datasets/{{dataset}}.log",
    # A user's table is read first and alone, so that a fault in it shows before any long job.
    priority: lambda wildcards: 200 if DATASETS[wildcards.dataset].is_own else 100
    localrule: True  # Compute nodes often have no network.
    threads: lambda wildcards: EVERY_CORE if DATASETS[wildcards.dataset].is_own else 1
    resources:
        mem_mb=lambda wildcards: needs.megabytes(DATASETS[wildcards.dataset]),
        runtime=lambda wildcards: needs.reading_minutes(DATASETS[wildcards.dataset]),
    params:
        inputs=lambda wildcards: table_inputs(wildcards.dataset),
        code=code_digest("occamlab.workflow.fetching"),
    run:
        run_fetch(DATASETS[wildcards.dataset], output, log[0])
