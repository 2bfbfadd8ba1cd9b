# From a rule's wildcards back to the plan.

DATASETS = {file_name(name): name for name in PLAN.datasets}
JOBS = {job_name(job): job for job in PLAN.jobs}


def dataset_entry(wildcards):
    return PLAN.datasets[DATASETS[wildcards.dataset]]


def own_file(wildcards):
    """None if it is missing, for the job to say so."""
    path = Path(dataset_entry(wildcards).get("path", "")).expanduser()
    return [str(path)] if path.is_file() else []


def planned(wildcards):
    return JOBS[JOB.format(**wildcards)]


def planned_dataset(wildcards):
    return PLAN.datasets[planned(wildcards).dataset]


def method_modules(wildcards):
    methods = planned(wildcards).task["methods"].values()
    return [method["class"].rpartition(".")[0] for method in methods]


def compiled_code(wildcards):
    package = wildcards.study
    if package == "reduction" or "occamlab.gmdl" in method_modules(wildcards):
        return [COMPILED.format(package=package)]
    return []
