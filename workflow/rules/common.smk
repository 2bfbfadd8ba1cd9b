# Checks the config, plans the jobs, and names their files.

import math
import sys
from functools import cache, partial
from pathlib import Path

from snakemake.exceptions import WorkflowError
from snakemake.utils import min_version, validate

from occamlab.evaluation.runner import Pool
from occamlab.report.folders import withdraw
from occamlab.runtime.files import content_digest, file_name
from occamlab.studies import outputs
from occamlab.studies.report import write_report
from occamlab.studies.results import Results
from occamlab.workflow.config import describe_fault, read_config
from occamlab.workflow.jobs import COMPILED_PACKAGES
from occamlab.workflow.fetching import fetch_dataset
from occamlab.workflow.plan import Plan
from occamlab.workflow.session import code_digest

min_version("9.27")

# A user's methods and studies may live in the working directory.
sys.path.append(str(Path.cwd()))

try:
    validate(config, "../schemas/config.schema.yaml")
    validate({"catalog": config["catalog"]}, "../schemas/datasets.schema.yaml")
    CONFIG = read_config(config)
except WorkflowError as error:
    # Snakemake's own message prints the whole schema and the whole config.
    sys.exit(describe_fault(error.__context__))
except ValueError as error:
    sys.exit(str(error))

RESULTS, FIGURES, LOGS = (
    str(Path(config["outdir"]).expanduser() / folder)
    for folder in ("results", "figures", "results/logs")
)
PUBLISHED = "data/published"
HEADLINES = "runs/headlines.txt"
TARGETS = list(dict.fromkeys(map(CONFIG.target_of, CONFIG.studies)))
BENCHMARKS = [target for target in TARGETS if CONFIG.benchmark_of(target)]
DATASETS = {file_name(name): dataset for name, dataset in CONFIG.datasets.items()}
ILLUSTRATIONS = {
    study.illustration[0]: name
    for name, study in CONFIG.studies.items()
    if study.illustration
}

# The rules have no scripts: starting Python would cost more than most jobs do.
POOL = Pool()


wildcard_constraints:
    study="|".join(CONFIG.studies),
    benchmark="|".join(BENCHMARKS),
    dataset="[^/]+",


def is_asked_for(target):
    """By its name or by one of its files."""
    folders = [Path(folder, target).absolute() for folder in (RESULTS, FIGURES)]
    return any(
        word == target or any(map(Path(word).absolute().is_relative_to, folders))
        for word in workflow.dag_settings.targets
    )


@cache
def plan():
    """Snakemake tells its targets only after it has read the rules."""
    if workflow.remote_exec:  # A cluster's node must know any job that it may be sent.
        return Plan(CONFIG, TARGETS)
    targets = [one for one in TARGETS if is_asked_for(one)]
    planned = Plan(CONFIG, targets)
    try:
        planned.check(targets)
    except ValueError as error:
        sys.exit(str(error))
    return planned


def planned_job(wildcards):
    return plan().jobs["{dataset}/{experiment}/{batch}".format(**wildcards)]


def experiment_group(wildcards):
    # Snakemake fills group_settings only after it has read the rules.
    jobs_in_group = workflow.group_settings.group_components.get("short", 1)
    return planned_job(wildcards).group(jobs_in_group)


@cache
def table_inputs(dataset):
    """A user's file counts by its content, whatever its date."""
    one = DATASETS[dataset]
    content = one.path and content_digest(Path(one.path))
    return repr(one.entry), one.is_ordered, content


def records_file(job):
    return f"{RESULTS}/runs/{job.name}.json"


def status_file(name):
    return f"{RESULTS}/datasets/{file_name(name)}.json"


def compiled_files(modules):
    return [
        f"{RESULTS}/runs/{one}.compiled" for one in COMPILED_PACKAGES if one in modules
    ]


def report_folder(benchmark):
    return f"{RESULTS}/{benchmark}" if benchmark else RESULTS


def figure_index(study):
    """A benchmark's folder holds all its files."""
    if CONFIG.benchmark_of(study):
        return f"{RESULTS}/{study}/figures/.index.json"
    return f"{FIGURES}/{study}/.index.json"


def results_of(study):
    records = {job.name: records_file(job) for job in plan().jobs.values()}
    statuses = {name: status_file(name) for name in CONFIG.datasets}
    index = Path(figure_index(study))
    return Results(study, plan(), records, statuses, PUBLISHED, index)


def study_inputs(wildcards):
    """All that the study's `Results` reads to make its frame of scores."""
    study = wildcards["study"]
    records = dict.fromkeys(records_file(job) for _, job in plan().runs[study])
    published = sorted(map(str, Path(PUBLISHED).glob("*.csv")))
    return [*map(status_file, plan().datasets(study)), *records, *published]


def study_params(wildcards):
    """What else its files depend on."""
    package = config["studies"][wildcards.study].rpartition(".")[0]
    code = code_digest("occamlab.studies.outputs", package)
    return results_of(wildcards.study).digest, code


def illustration_files(*studies):
    names = (name for name, study in ILLUSTRATIONS.items() if study in studies)
    return [f"{FIGURES}/methods/{name}.png" for name in names]


def illustrator(wildcards):
    """The function that draws it, and the papers' methods of its study."""
    name = ILLUSTRATIONS[wildcards.name]
    study = CONFIG.studies[name]
    methods = CONFIG.methods[name][study.experiments[0].name]
    return study.illustration[1], [one for one in methods if one.origin == "papers"]


def study_outputs(study):
    tables = f"{RESULTS}/{study}/tables/.complete"
    return [f"{RESULTS}/{study}/scores.csv", tables, figure_index(study)]


def study_files(*studies):
    """The inputs too, so that one which was removed for a retry is made again."""
    files = illustration_files(*studies)
    for study in studies:
        files += [*study_inputs({"study": study}), *study_outputs(study)]
    return files


def files_behind_report(wildcards):
    return study_files(*plan().studies(wildcards.get("benchmark")))


def target_files(target, wildcards):
    if target not in BENCHMARKS:
        return study_files(target)
    return [*study_files(*plan().studies(target)), f"{RESULTS}/{target}/report.html"]


def model_files(wildcards):
    own = (one.name for one in plan().recommended_datasets() if one.is_own)
    return [f"{RESULTS}/models/{file_name(name)}/.complete" for name in own]


def remove_stale_files(benchmark):
    """New scores outdate their report, and the files of whatever the selection leaves out."""
    folder = report_folder(benchmark)
    stale = [Path(folder, name) for name in ("report.html", "claims.csv", HEADLINES)]
    markers = set(Path(folder).glob("models/*/.complete"))
    markers -= set(map(Path, model_files(None)))
    for study in CONFIG.studies.keys() - plan().runs.keys():
        if CONFIG.benchmark_of(study) == benchmark:
            scores, *others = map(Path, study_outputs(study))
            stale.append(scores)
            markers.update(others)
    for path in (*stale, *markers):
        path.unlink(missing_ok=True)
    for marker in markers:
        withdraw(marker.parent)


# The bodies of the longer rules. Each hands its work to a worker.


def run_fetch(dataset, output, log):
    arguments = dataset.name, dataset.entry, SOURCES, *output
    flags = dataset.is_ordered, config["require_all"]
    if refusal := POOL.call(log, fetch_dataset, *arguments, *flags):
        REFUSALS.append(f"Refused: {refusal}")
        raise WorkflowError(f"{dataset.name} cannot be used.")


def run_scores(study, path, log):
    remove_stale_files(CONFIG.benchmark_of(study))
    POOL.call(log, outputs.save_scores, results_of(study), path)


def run_model(dataset, table, marker, log):
    results = results_of(plan().studies()[0])
    POOL.call(log, outputs.save_model, results, dataset, table, marker.parent)


def run_report(benchmark, output, log):
    remove_stale_files(benchmark)
    studies = plan().studies(benchmark)
    headlines = POOL.call(
        log,
        write_report,
        list(map(results_of, studies)),
        Path(output.page),
        Path(output.claims),
        list(map(Path, illustration_files(*studies))),
        Path(RESULTS, "models"),
        config,
    )
    Path(output.headlines).write_text("\n".join(headlines), encoding="utf-8")
