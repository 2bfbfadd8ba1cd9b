# From a rule's wildcards back to the plan.

from occamlab.planning import resources as needs

LIMIT = config["max_job_minutes"]
DATASETS = {file_name(name): name for name in PLAN.datasets}
JOBS = {job_name(job): job for job in PLAN.jobs}


def dataset_entry(wildcards):
    return PLAN.datasets[DATASETS[wildcards.dataset]]


def own_file(wildcards):
    """None if it is missing, for the job to say so."""
    path = Path(dataset_entry(wildcards).get("path", "")).expanduser()
    is_folder = path.is_dir() and "path" in dataset_entry(wildcards)
    files = sorted(path.rglob("*")) if is_folder else [path]
    return [str(file) for file in files if file.is_file()]


def planned(wildcards):
    return JOBS[JOB.format(**wildcards)]


def planned_dataset(wildcards):
    return PLAN.datasets[planned(wildcards).dataset]


def timed_task(wildcards):
    seconds = needs.working_seconds(
        planned(wildcards), planned_dataset(wildcards), LIMIT
    )
    return planned(wildcards).task | {"job_seconds": seconds}


def experiment_group(wildcards):
    # Snakemake fills group_settings only after it has read the rules.
    jobs_in_group = workflow.group_settings.group_components.get("short", 1)
    return needs.group(planned_dataset(wildcards), jobs_in_group, LIMIT)


def method_modules(wildcards):
    methods = planned(wildcards).task["methods"].values()
    return [method["class"].rpartition(".")[0] for method in methods]


def compiled_code(wildcards):
    package = wildcards.study
    if package == "reduction" or "occamlab.gmdl" in method_modules(wildcards):
        return [COMPILED.format(package=package)]
    return []
