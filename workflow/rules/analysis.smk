"""From the records to scores, tables, figures, verdicts and the report."""

SCORES = RESULTS + "/{study}/scores.csv"
SUMMARY = RESULTS + "/runs/{study}.summary.parquet"
REPORT_OUTPUTS = []


def study_outputs(study):
    return [SCORES.format(study=study)] if study in STUDIES else []


rule scores:
    input:
        lambda wildcards: sorted({path for _, path in study_runs(wildcards.study)}),
    output:
        scores=SCORES,
        summary=SUMMARY,
    log:
        LOGS + "/analysis/{study}.scores.log",
    wildcard_constraints:
        study="reduction|gmdl",
    conda:
        "../../environment.yml"
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        design=lambda wildcards: PLAN.design(wildcards.study),
        runs=lambda wildcards: study_runs(wildcards.study),
        code=code_digest("occamlab.analysis.scores"),
    script:
        "../scripts/scores.py"
