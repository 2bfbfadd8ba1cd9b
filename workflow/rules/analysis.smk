# From the records to scores, tables and figures, and on to the verdicts and the report.


include: "analysis_files.smk"


wildcard_constraints:
    study="reduction|gmdl",


rule scores:
    input:
        lambda wildcards: sorted({path for _, path in study_runs(wildcards.study)}),
    output:
        scores=report(
            f"{RESULTS}/{{study}}/scores.csv",
            caption="../report/scores.rst",
            category="Scores",
            labels={"study": "{study}"},
        ),
        summary=SUMMARY,
    log:
        f"{LOGS}/analysis/{{study}}.scores.log",
    resources:
        **ANALYSIS_RESOURCES,
    params:
        design=lambda wildcards: PLAN.design(wildcards.study),
        runs=lambda wildcards: study_runs(wildcards.study),
        code=code_digest("occamlab.analysis.scores"),
    script:
        "../scripts/scores.py"


rule tables:
    input:
        lambda wildcards: study_files(wildcards.study),
    output:
        directory(f"{RESULTS}/{{study}}/tables"),
    log:
        f"{LOGS}/analysis/{{study}}.tables.log",
    resources:
        **ANALYSIS_RESOURCES,
    params:
        study=lambda wildcards: study_source(wildcards.study),
        code=code_digest("occamlab.analysis.tables.study"),
    script:
        "../scripts/tables.py"


rule figures:
    input:
        lambda wildcards: study_files(wildcards.study),
    output:
        report(
            directory(f"{FIGURES}/{{study}}"),
            patterns=["{view}/{figure,[^/]+}.png"],
            caption="../report/figures.rst",
            category="Figures",
            subcategory="{study}",
            labels={"protocol": "{view}", "figure": "{figure}"},
        ),
    log:
        f"{LOGS}/analysis/{{study}}.figures.log",
    priority: 1  # The longest of this stage.
    resources:
        **ANALYSIS_RESOURCES,
    params:
        study=lambda wildcards: study_source(wildcards.study),
        code=code_digest("occamlab.analysis.figures.study"),
    script:
        "../scripts/figures.py"


rule kept_rows:
    input:
        COMPILED.format(package="reduction"),
    output:
        report(
            explanation("reduction", "png"),
            caption="../report/kept_rows.rst",
            category="Methods",
        ),
        explanation("reduction", "pdf"),
    log:
        f"{LOGS}/analysis/kept_rows.log",
    resources:
        **ANALYSIS_RESOURCES,
    params:
        methods=config["paper_methods"]["reduction"],
        code=code_digest("occamlab.analysis.figures.kept_rows", "occamlab.reduction"),
    script:
        "../scripts/kept_rows.py"


rule densities:
    input:
        COMPILED.format(package="gmdl"),
    output:
        report(
            explanation("gmdl", "png"),
            caption="../report/densities.rst",
            category="Methods",
        ),
        explanation("gmdl", "pdf"),
    log:
        f"{LOGS}/analysis/densities.log",
    resources:
        **ANALYSIS_RESOURCES,
    params:
        code=code_digest("occamlab.analysis.figures.densities"),
    script:
        "../scripts/densities.py"


include: "report.smk"
