# One checked table for each dataset, and a status that says where it came from.

from occamlab.planning import resources as needs

EVERY_CORE = 10_000  # Snakemake lowers it to what there is.
# These keys choose experiments; the table does not depend on them.
NOT_ABOUT_READING = {"studies", "distances", "folds", "repeats", "generated", "small"}


# Where the data comes from is no param: the table is the same, so a change reruns nothing.
rule fetch:
    input:
        own_file,
    output:
        table=TABLE,
        status=STATUS,
    log:
        f"{LOGS}/datasets/{{dataset}}.log",
    # A user's table is read first and alone, so that a fault in it shows before any long job.
    priority: lambda wildcards: 200 if dataset_entry(wildcards)["own"] else 100
    localrule: True  # Compute nodes often have no network.
    threads: lambda wildcards: EVERY_CORE if dataset_entry(wildcards)["own"] else 1
    resources:
        mem_mb=lambda wildcards: needs.megabytes(dataset_entry(wildcards)),
        runtime=lambda wildcards: needs.reading_minutes(dataset_entry(wildcards)),
    params:
        name=lambda wildcards: DATASETS[wildcards.dataset],
        entry=lambda wildcards: {
            key: value
            for key, value in dataset_entry(wildcards).items()
            if key not in NOT_ABOUT_READING
        },
        code=lambda wildcards: code_digest(
            f"occamlab.datasets.{'own' if dataset_entry(wildcards)['own'] else 'fetch'}"
        ),
    script:
        "../scripts/fetch.py"
