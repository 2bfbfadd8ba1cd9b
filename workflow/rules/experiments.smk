# The runs: some methods on one dataset under one protocol, with their records.

import math

from occamlab.experiments.budget import share_imports
from occamlab.experiments.records import write_records
from occamlab.experiments.tasks import run_task
from occamlab.planning import resources as needs

share_imports("snakemake.cli")  # A child imports its parent's main module too.

JOBS = {job_name(job): job for job in PLAN.jobs}
COMPILED_EXPERIMENT = {"reduction": "reduction", "gmdl": "incremental"}


def planned(wildcards):
    return JOBS[JOB.format(**wildcards)]


def planned_dataset(wildcards):
    return PLAN.datasets[planned(wildcards).dataset]


def methods_digest(experiment, methods):
    return code_digest(
        "occamlab.experiments.tasks",
        f"occamlab.experiments.{experiment}",
        *(method["class"].rpartition(".")[0] for method in methods),
    )


def methods_to_compile(wildcards):
    return list(config["paper_methods"][COMPILED_EXPERIMENT[wildcards.study]].values())


rule compile:
    input:
        # Every experiment waits for this rule, so a fault in a user's file shows before any starts.
        [status_path(name) for name, entry in PLAN.datasets.items() if entry["own"]],
    output:
        touch(RESULTS + "/runs/{study}.compiled"),
    log:
        LOGS + "/runs/{study}.compiled.log",
    priority: 50
    conda:
        "../envs/occamlab.yaml"
    resources:
        mem_mb=needs.BASE_MEGABYTES,
        runtime=needs.SHORT_MINUTES,
    params:
        methods=methods_to_compile,
        code=lambda wildcards: methods_digest(
            COMPILED_EXPERIMENT[wildcards.study], methods_to_compile(wildcards)
        ),
    script:
        "../scripts/compile.py"


# No script: starting Python would cost more than most jobs do. The work happens in a child process.
rule experiment:
    input:
        table=TABLE,
        status=STATUS,
        # Only an order: each job's own `code` says whether an edit concerns it.
        compiled=ancient(RESULTS + "/runs/{study}.compiled"),
    output:
        RESULTS + "/runs/" + JOB + ".json",
    log:
        LOGS + "/runs/" + JOB + ".log",
    # The largest tables first, so that no core is left alone with one at the end.
    priority: lambda wildcards: math.log10(1 + needs.values(planned_dataset(wildcards)))
    group:
        lambda wildcards: "short" if planned_dataset(wildcards)["small"] else None
    threads: lambda wildcards: needs.threads(planned(wildcards), planned_dataset(wildcards))
    resources:
        mem_mb=lambda wildcards: needs.megabytes(planned_dataset(wildcards)),
        runtime=lambda wildcards: needs.minutes(
            planned(wildcards), planned_dataset(wildcards)
        ),
    params:
        task=lambda wildcards: planned(wildcards).task,
        code=lambda wildcards: methods_digest(
            wildcards.experiment, planned(wildcards).task["methods"].values()
        ),
    run:
        write_records(
            run_task(params.task, input.status, input.table, log[0], threads),
            output[0],
        )
