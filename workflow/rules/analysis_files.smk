# What the analysis reads and writes.

PUBLISHED = "data/published"
SUMMARY = f"{RESULTS}/runs/{{study}}.summary.json"
EXPLANATIONS = {"reduction": "kept-rows", "gmdl": "densities"}
REPORT_OUTPUTS = [f"{RESULTS}/claims.csv", f"{RESULTS}/report.html"]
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
