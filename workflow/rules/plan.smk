# Checks the config, plans the jobs, and leads from a rule's wildcards back to the plan.

import sys
from functools import cache, partial
from pathlib import Path

from snakemake.exceptions import WorkflowError
from snakemake.utils import min_version, validate

from occamlab.workflow.config import ConfigError, describe_fault, read_config
from occamlab.workflow.session import code_digest
from occamlab.workflow.plan import Plan
from occamlab.evaluation.workers import Pool
from occamlab.runtime.files import file_name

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
except ConfigError as error:
    sys.exit(str(error))

RESULTS, FIGURES, LOGS = (
    str(Path(config["outdir"]).expanduser() / folder)
    for folder in ("results", "figures", "results/logs")
)
TARGETS = list(dict.fromkeys(map(CONFIG.target_of, CONFIG.studies)))
BENCHMARKS = [target for target in TARGETS if CONFIG.benchmark_of(target)]
DATASETS = {file_name(name): dataset for name, dataset in CONFIG.datasets.items()}

# The rules have no scripts: starting Python would cost more than most jobs do.
POOL = Pool()


wildcard_constraints:
    study="|".join(CONFIG.studies),
    benchmark="|".join(BENCHMARKS),
    dataset="[^/]+",


def is_asked_for(target):
    """By its name or by one of its files. The docs show the field benchmark too."""
    folders = [Path(folder, target).absolute() for folder in (RESULTS, FIGURES)]
    return any(
        word == target
        or (word, target) == ("docs", "field")
        or any(map(Path(word).absolute().is_relative_to, folders))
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
    except ConfigError as error:
        sys.exit(str(error))
    return planned


def planned_job(wildcards):
    return plan().jobs["{dataset}/{experiment}/{batch}".format(**wildcards)]


def records_file(job):
    return f"{RESULTS}/runs/{job.name}.json"


def status_file(name):
    return f"{RESULTS}/datasets/{file_name(name)}.json"
