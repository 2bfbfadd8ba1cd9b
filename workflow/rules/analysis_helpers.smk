# What the analysis reads and writes, and which of its files a new selection outdates.

from occamlab.report.folders import withdraw
from occamlab.studies import outputs
from occamlab.studies.report import Contents
from occamlab.studies.outputs import write_scores
from occamlab.studies.report import write_report
from occamlab.studies.results import Results

PUBLISHED = "data/published"
HEADLINES = "runs/headlines.txt"
REPORT_FILES = ["report.html", "claims.csv", HEADLINES]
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
    published = sorted(map(str, Path(PUBLISHED).glob("*.csv")))
    return [*map(status_file, plan().datasets(study)), *records, *published]


def study_params(study):
    """All that a study's files depend on, besides their inputs."""
    package = config["studies"][study].rpartition(".")[0]
    return results_of(study).digest, code_digest("occamlab.studies.outputs", package)


def illustration_files(study):
    names = (name for name, owner in ILLUSTRATIONS.items() if owner == study)
    return [f"{FIGURES}/methods/{name}.png" for name in names]


def figure_folder(study):
    if CONFIG.benchmark_of(study):
        return f"{RESULTS}/{study}/figures"
    return f"{FIGURES}/{study}"


def report_folder(benchmark):
    return f"{RESULTS}/{benchmark}" if benchmark else RESULTS


def study_files(study):
    """The inputs too, so that one which was removed for a retry is made again."""
    return [
        *study_inputs(study),
        f"{RESULTS}/{study}/scores.csv",
        f"{RESULTS}/{study}/tables/.complete",
        f"{figure_folder(study)}/.complete",
        *illustration_files(study),
    ]


def files_behind_report(wildcards):
    studies = plan().studies(wildcards.get("benchmark"))
    return [path for study in studies for path in study_files(study)]


def target_files(target, wildcards):
    if target not in BENCHMARKS:
        return study_files(target)
    return [
        *files_behind_report({"benchmark": target}),
        f"{RESULTS}/{target}/report.html",
    ]


def remove_stale_files(benchmark):
    """New scores outdate their report, and the files of any of its studies that are left out."""
    stale = [f"{report_folder(benchmark)}/{name}" for name in REPORT_FILES]
    for study in CONFIG.studies.keys() - plan().runs.keys():
        if CONFIG.benchmark_of(study) != benchmark:
            continue
        stale.append(f"{RESULTS}/{study}/scores.csv")
        for folder in (f"{RESULTS}/{study}/tables", figure_folder(study)):
            Path(folder, ".complete").unlink(missing_ok=True)
            withdraw(Path(folder))
    for path in stale:
        Path(path).unlink(missing_ok=True)


def illustrator(wildcards):
    """The function that draws it, and the papers' methods of its study."""
    study_name = ILLUSTRATIONS[wildcards.name]
    study = CONFIG.studies[study_name]
    methods = CONFIG.methods[study_name][study.experiments[0].name].items()
    return study.illustration[1], {
        name: one for name, one in methods if one.origin == "papers"
    }


def contents(benchmark=None):
    studies = plan().studies(benchmark)
    return Contents(
        studies=[results_of(study) for study in studies],
        figure_folders={study: figure_folder(study) for study in studies},
        illustrations=[
            Path(path) for study in studies for path in illustration_files(study)
        ],
    )


def model_files(wildcards):
    datasets = outputs.recommended_datasets(plan())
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


def save_scores(study, path, log):
    remove_stale_files(CONFIG.benchmark_of(study))
    POOL.call(log, write_scores, results_of(study), Path(path))


def save_model(dataset, table, marker, log):
    arguments = contents().studies, DATASETS[dataset], table, Path(marker).parent
    POOL.call(log, outputs.write_model, *arguments)


def save_report(benchmark, output, log):
    remove_stale_files(benchmark)
    if not benchmark:
        remove_stale_models()
    files = Path(output.page), Path(output.claims)
    headlines = POOL.call(log, write_report, contents(benchmark), config, *files)
    Path(output.headlines).write_text("\n".join(headlines), encoding="utf-8")
