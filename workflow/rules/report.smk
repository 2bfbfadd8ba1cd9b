# The recommended models, the verdicts and the report.

from occamlab.studies.outputs import save_model
from occamlab.studies.report import write_report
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
        results, dataset = (
            results_of(plan().studies()[0]),
            DATASETS[wildcards.dataset],
        )
        POOL.call(
            log[0],
            save_model,
            results,
            dataset,
            input.table,
            Path(output[0]).parent,
        )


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
        remove_stale_files(wildcards.get("benchmark"))
        studies = plan().studies(wildcards.get("benchmark"))
        headlines = POOL.call(
            log[0],
            write_report,
            list(map(results_of, studies)),
            Path(output.page),
            Path(output.claims),
            list(map(Path, illustration_files(*studies))),
            Path(RESULTS, "models"),
            config,
        )
        Path(output.headlines).write_text("\n".join(headlines), encoding="utf-8")


use rule report as benchmark_report with:
    output:
        page=f"{RESULTS}/{{benchmark}}/report.html",
        claims=f"{RESULTS}/{{benchmark}}/claims.csv",
        headlines=f"{RESULTS}/{{benchmark}}/{HEADLINES}",
    log:
        f"{LOGS}/analysis/{{benchmark}}.report.log",
