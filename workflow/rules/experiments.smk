# The runs: some methods on one dataset under one protocol, with their records.

import math
import multiprocessing

from occamlab.experiments.records import write_records
from occamlab.experiments.tasks import run_task
from occamlab.planning import resources as needs

# Each child process would otherwise import both: the second is its parent's main module.
multiprocessing.set_forkserver_preload(
    ["occamlab.experiments.preload", "snakemake.cli"]
)


rule compile:
    output:
        touch(COMPILED),
    log:
        f"{LOGS}/runs/{{package}}.compiled.log",
    priority: 50
    resources:
        mem_mb=needs.BASE_MEGABYTES,
        runtime=needs.SHORT_MINUTES,
    params:
        code=lambda wildcards: code_digest(f"occamlab.{wildcards.package}"),
    script:
        "../scripts/compile.py"


# No script: starting Python would cost more than most jobs do. The work happens in a child process.
rule experiment:
    input:
        table=TABLE,
        status=STATUS,
        # Not ancient(): Snakemake would then overlook this job's own changed params.
        compiled=compiled_code,
    output:
        f"{RESULTS}/runs/{JOB}.json",
    log:
        f"{LOGS}/runs/{JOB}.log",
    # The largest tables first, so that no core is left alone with one at the end.
    priority: lambda wildcards: math.log10(1 + needs.values(planned_dataset(wildcards)))
    group:
        experiment_group
    threads: lambda wildcards: needs.threads(planned(wildcards), planned_dataset(wildcards))
    resources:
        mem_mb=lambda wildcards: needs.megabytes(planned_dataset(wildcards)),
        runtime=lambda wildcards: needs.minutes(
            planned(wildcards), planned_dataset(wildcards), LIMIT
        ),
    params:
        task=timed_task,
        code=lambda wildcards: code_digest(
            "occamlab.experiments.tasks",
            f"occamlab.experiments.{wildcards.experiment}",
            *method_modules(wildcards),
        ),
    run:
        write_records(
            run_task(params.task, input.status, input.table, log[0], threads),
            output[0],
        )
