# One checked table for each dataset, and a status that says where it came from.

EVERY_CORE = 10_000  # Snakemake lowers it to what there is.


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
        fetch_or_refuse(DATASETS[wildcards.dataset], output, log[0])
