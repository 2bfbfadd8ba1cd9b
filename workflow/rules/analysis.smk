# From the records to scores, tables and figures, and on to the verdicts and the report.

PUBLISHED = "data/published"
SUMMARY = RESULTS + "/runs/{study}.summary.json"
EXPLANATIONS = {"reduction": "kept-rows", "gmdl": "densities"}
REPORT_OUTPUTS = [RESULTS + "/claims.csv", RESULTS + "/report.html"]
ANALYSIS_RESOURCES = {"mem_mb": 2000, "runtime": 10}


def explanation(study, suffix):
    return f"{FIGURES}/methods/{EXPLANATIONS[study]}.{suffix}"


def study_outputs(study):
    if study not in STUDIES:
        return []
    return [
        f"{RESULTS}/{study}/scores.csv",
        f"{RESULTS}/{study}/tables",
        f"{FIGURES}/{study}",
        explanation(study, "png"),
        explanation(study, "pdf"),
    ]


def study_files(study):
    published = sorted(map(str, Path(PUBLISHED).glob(f"{study}_*.csv")))
    return [SUMMARY.format(study=study), *study_statuses(study), *published]


def study_source(study):
    """The arguments of `load_study`."""
    return {
        "design": PLAN.design(study),
        "summary": SUMMARY.format(study=study),
        "statuses": study_statuses(study),
        "published": PUBLISHED,
    }


wildcard_constraints:
    study="reduction|gmdl",


rule scores:
    input:
        lambda wildcards: sorted({path for _, path in study_runs(wildcards.study)}),
    output:
        scores=report(
            RESULTS + "/{study}/scores.csv",
            caption="../report/scores.rst",
            category="Scores",
            labels={"study": "{study}"},
        ),
        summary=SUMMARY,
    log:
        LOGS + "/analysis/{study}.scores.log",
    conda:
        "../envs/occamlab.yaml"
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
        directory(RESULTS + "/{study}/tables"),
    log:
        LOGS + "/analysis/{study}.tables.log",
    conda:
        "../envs/occamlab.yaml"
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
            directory(FIGURES + "/{study}"),
            patterns=["{view}/{figure,[^/]+}.png"],
            caption="../report/figures.rst",
            category="Figures",
            subcategory="{study}",
            labels={"protocol": "{view}", "figure": "{figure}"},
        ),
    log:
        LOGS + "/analysis/{study}.figures.log",
    priority: 1  # The longest of this stage.
    conda:
        "../envs/occamlab.yaml"
    resources:
        **ANALYSIS_RESOURCES,
    params:
        study=lambda wildcards: study_source(wildcards.study),
        code=code_digest("occamlab.analysis.figures.study"),
    script:
        "../scripts/figures.py"


rule kept_rows:
    input:
        ancient(RESULTS + "/runs/reduction.compiled"),
    output:
        report(
            explanation("reduction", "png"),
            caption="../report/kept_rows.rst",
            category="Methods",
        ),
        explanation("reduction", "pdf"),
    log:
        LOGS + "/analysis/kept_rows.log",
    conda:
        "../envs/occamlab.yaml"
    resources:
        **ANALYSIS_RESOURCES,
    params:
        methods=config["paper_methods"]["reduction"],
        code=code_digest("occamlab.analysis.figures.kept_rows", "occamlab.reduction"),
    script:
        "../scripts/kept_rows.py"


rule densities:
    input:
        ancient(RESULTS + "/runs/gmdl.compiled"),
    output:
        report(
            explanation("gmdl", "png"),
            caption="../report/densities.rst",
            category="Methods",
        ),
        explanation("gmdl", "pdf"),
    log:
        LOGS + "/analysis/densities.log",
    conda:
        "../envs/occamlab.yaml"
    resources:
        **ANALYSIS_RESOURCES,
    params:
        code=code_digest("occamlab.analysis.figures.densities"),
    script:
        "../scripts/densities.py"


include: "report.smk"
