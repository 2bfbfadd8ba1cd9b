# The runs: some methods on one dataset, with their records.

from occamlab.workflow import plan as needs
from occamlab.workflow.jobs import run_job, warm_up


rule compile:
    output:
        touch(f"{RESULTS}/runs/{{package}}.compiled"),
    log:
        f"{LOGS}/runs/{{package}}.compiled.log",
    priority: 150
    resources:
        mem_mb=needs.BASE_MEGABYTES,
        runtime=needs.SHORT_MINUTES,
    params:
        code=lambda wildcards: code_digest(wildcards.package),
    run:
        POOL.call(log[0], warm_up, wildcards.package)


# `batch` ends in a digest of the job's methods and settings.
rule experiment:
    input:
        table=f"{RESULTS}/datasets/{{dataset}}.parquet",
        status=f"{RESULTS}/datasets/{{dataset}}.json",
        # Not ancient(): Snakemake would then overlook this job's own changed params.
        compiled=lambda wildcards: compiled_files(planned_job(wildcards).modules),
    output:
        f"{RESULTS}/runs/{{dataset}}/{{experiment}}/{{batch}}.json",
    log:
        f"{LOGS}/runs/{{dataset}}/{{experiment}}/{{batch}}.log",
    priority: lambda wildcards: plan().priority(planned_job(wildcards))
    group:
        experiment_group
    threads: lambda wildcards: planned_job(wildcards).threads
    resources:
        mem_mb=lambda wildcards: needs.megabytes(DATASETS[wildcards.dataset]),
        runtime=lambda wildcards: planned_job(wildcards).minutes,
    params:
        seconds=lambda wildcards: planned_job(wildcards).working_seconds,
        code=lambda wildcards: code_digest(
            "occamlab.evaluation.runner", *planned_job(wildcards).modules
        ),
    run:
        files = input.status, input.table, output[0], log[0]
        run_job(POOL, planned_job(wildcards), *files, threads)
