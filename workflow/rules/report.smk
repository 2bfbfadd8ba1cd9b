# The recommended models, the verdicts and the report, and on request the docs' page of results.

from occamlab.studies.docs import write_docs


report: "../report/workflow.rst"


localrules:
    report,
    benchmark_report,
    docs,


rule model:
    input:
        table=f"{RESULTS}/datasets/{{dataset}}.parquet",
        records=lambda wildcards: [
            records_file(job)
            for job in outputs.candidate_jobs(plan(), DATASETS[wildcards.dataset])
        ],
    output:
        touch(f"{RESULTS}/models/{{dataset}}/.complete"),
    log:
        f"{LOGS}/analysis/{{dataset}}.model.log",
    resources:
        mem_mb=lambda wildcards: needs.megabytes(DATASETS[wildcards.dataset]),
        runtime=lambda wildcards: needs.refitting_minutes(
            DATASETS[wildcards.dataset], LIMIT
        ),
    params:
        code=code_digest("occamlab.studies.outputs"),
    run:
        save_model(wildcards.dataset, input.table, output[0], log[0])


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
        save_report(wildcards.get("benchmark"), output, log[0])


use rule report as benchmark_report with:
    output:
        page=f"{RESULTS}/{{benchmark}}/report.html",
        claims=f"{RESULTS}/{{benchmark}}/claims.csv",
        headlines=f"{RESULTS}/{{benchmark}}/{HEADLINES}",
    log:
        f"{LOGS}/analysis/{{benchmark}}.report.log",


rule docs:
    input:
        files_behind_report,
        f"{RESULTS}/report.html",
        partial(target_files, "field"),
    output:
        page="docs/results.md",
        figures=directory("docs/figures"),
    log:
        f"{LOGS}/analysis/docs.log",
    params:
        code=code_digest("occamlab.studies.docs"),
    run:
        files = Path(output.page), Path(output.figures)
        POOL.call(log[0], write_docs, contents(), contents("field"), *files)
