# The verdicts and the report, and on request the docs' page of results.


report: "../report/workflow.rst"


REPORT_INPUTS = {
    "studies": [path for study in STUDIES for path in study_files(study)],
    "figures": [f"{FIGURES}/{study}" for study in STUDIES],
    "explanations": [explanation(study, "png") for study in STUDIES],
}
REPORT_PARAMS = {
    "studies": [study_source(study) for study in STUDIES],
    "code": code_digest("occamlab.analysis.report"),
}


rule report:
    input:
        **REPORT_INPUTS,
    output:
        claims=report(
            REPORT_OUTPUTS[0], caption="../report/claims.rst", category="Verdicts"
        ),
        page=report(
            REPORT_OUTPUTS[1], caption="../report/report.rst", category="Verdicts"
        ),
    log:
        f"{LOGS}/analysis/report.log",
    resources:
        **ANALYSIS_RESOURCES,
    params:
        **REPORT_PARAMS,
    script:
        "../scripts/report.py"


rule docs:
    input:
        [study_inputs(study) for study in STUDIES],
        **REPORT_INPUTS,
    output:
        page="docs/results.md",
        figures=directory("docs/figures"),
    log:
        f"{LOGS}/analysis/docs.log",
    resources:
        **ANALYSIS_RESOURCES,
    params:
        **REPORT_PARAMS,
    script:
        "../scripts/docs.py"
