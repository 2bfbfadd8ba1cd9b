# The recommended models, the verdicts and the report.

from occamlab.workflow import plan as needs


report: "../report/workflow.rst"


localrules:
    report,
    benchmark_report,


rule model:
    input:
        table=f"{RESULTS}/datasets/{{dataset}}.parquet",
        status=f"{RESULTS}/datasets/{{dataset}}.json",
        records=lambda wildcards: [
            records_file(job)
            for job in plan().candidate_jobs(DATASETS[wildcards.dataset])
        ],
    output:
        touch(f"{RESULTS}/models/{{dataset}}/.complete"),
    log:
        f"{LOGS}/analysis/{{dataset}}.model.log",
    resources:
        mem_mb=lambda wildcards: needs.megabytes(DATASETS[wildcards.dataset]),
        runtime=lambda wildcards: needs.refitting_minutes(
            DATASETS[wildcards.dataset], CONFIG.max_job_minutes
        ),
    params:
        code=code_digest("occamlab.studies.outputs"),
    run:
        run_model(DATASETS[wildcards.dataset], input.table, Path(output[0]), log[0])


rule report:
    input:
        files_behind_report,
    output:
        page=report(
            f"{RESULTS}/report.html",
            caption="../report/report.rst",
            category="Verdicts",
        ),
        claims=report(
            f"{RESULTS}/claims.csv",
            caption="../report/claims.rst",
            category="Verdicts",
        ),
        headlines=f"{RESULTS}/{HEADLINES}",
    log:
        f"{LOGS}/analysis/report.log",
    params:
        code=code_digest("occamlab.studies.report"),
    run:
        run_report(wildcards.get("benchmark"), output, log[0])


use rule report as benchmark_report with:
    output:
        page=f"{RESULTS}/{{benchmark}}/report.html",
        claims=f"{RESULTS}/{{benchmark}}/claims.csv",
        headlines=f"{RESULTS}/{{benchmark}}/{HEADLINES}",
    log:
        f"{LOGS}/analysis/{{benchmark}}.report.log",
