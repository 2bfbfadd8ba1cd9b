# What the analysis reads and writes, and which of its files a new selection outdates.

from occamlab.report.folders import withdraw
from occamlab.studies import recommended
from occamlab.studies.contents import Contents
from occamlab.studies.report import write_report
from occamlab.studies.results import Results

PUBLISHED = "data/published"
ILLUSTRATIONS = {
    study.illustration[0]: name
    for name, study in CONFIG.studies.items()
    if study.illustration
}


def results_of(study):
    records = {job.name: records_file(job) for job in plan().jobs.values()}
    statuses = {name: status_file(name) for name in CONFIG.datasets}
    return Results(study, plan(), records, statuses, PUBLISHED)


def study_inputs(study):
    records = dict.fromkeys(records_file(job) for _, job in plan().runs[study])
    published = sorted(map(str, Path(PUBLISHED).glob(f"{study}_*.csv")))
    return [*map(status_file, plan().datasets(study)), *records, *published]


def study_params(study):
    """All that a study's files depend on, besides their inputs."""
    package = config["studies"][study].rpartition(".")[0]
    return results_of(study).digest, code_digest("occamlab.studies.outputs", package)


def illustration_files(study):
    names = (name for name, owner in ILLUSTRATIONS.items() if owner == study)
    return [f"{FIGURES}/methods/{name}.png" for name in names]


def study_files(study, wildcards=None):
    """The inputs too, so that one which was removed for a retry is made again."""
    return [
        *study_inputs(study),
        f"{RESULTS}/{study}/scores.csv",
        f"{RESULTS}/{study}/tables/.complete",
        f"{FIGURES}/{study}/.complete",
        *illustration_files(study),
    ]


def every_study_file(wildcards):
    return [path for study in plan().runs for path in study_files(study)]


def remove_stale_files():
    """New scores outdate the report, and the files of any study that the selection leaves out."""
    stale = [
        f"{RESULTS}/{name}"
        for name in ("report.html", "claims.csv", "runs/headlines.txt")
    ]
    for study in CONFIG.studies.keys() - plan().runs.keys():
        stale.append(f"{RESULTS}/{study}/scores.csv")
        for folder in (f"{RESULTS}/{study}/tables", f"{FIGURES}/{study}"):
            Path(folder, ".complete").unlink(missing_ok=True)
            withdraw(Path(folder))
    for path in stale:
        Path(path).unlink(missing_ok=True)


def illustrator(wildcards):
    """The function that draws it, and the papers' methods of its study."""
    study = CONFIG.studies[ILLUSTRATIONS[wildcards.name]]
    methods = CONFIG.methods[study.experiments[0].name].items()
    return study.illustration[1], {
        name: one for name, one in methods if one.origin == "papers"
    }


def contents():
    return Contents(
        studies=[results_of(study) for study in plan().runs],
        figure_folders={study: f"{FIGURES}/{study}" for study in plan().runs},
        illustrations=[
            Path(path) for study in plan().runs for path in illustration_files(study)
        ],
    )


def model_files(wildcards):
    datasets = recommended.recommended_datasets(plan())
    return [
        f"{RESULTS}/models/{file_name(one.name)}/.complete"
        for one in datasets
        if one.is_own
    ]


def remove_stale_models():
    current = {Path(path).parent for path in model_files(None)}
    for folder in set(Path(RESULTS).glob("models/*/")) - current:
        (folder / ".complete").unlink(missing_ok=True)
        withdraw(folder)


def save_model(dataset, table, marker, log):
    arguments = contents().studies, DATASETS[dataset], table, Path(marker).parent
    POOL.call(log, recommended.write_model, *arguments)


def save_report(output, log):
    remove_stale_files()
    remove_stale_models()
    files = Path(output.page), Path(output.claims)
    headlines = POOL.call(log, write_report, contents(), config, *files)
    Path(output.headlines).write_text("\n".join(headlines), encoding="utf-8")
