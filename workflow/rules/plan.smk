# Checks the config, plans the jobs, and leads from a rule's wildcards back to the plan.

import sys
from functools import cache, partial
from pathlib import Path

from snakemake.exceptions import WorkflowError
from snakemake.utils import min_version, validate

from occamlab.evaluation.config import ConfigError, describe_fault, read_config
from occamlab.evaluation.dependencies import code_digest
from occamlab.evaluation.plan import Plan
from occamlab.evaluation.workers import Pool
from occamlab.runtime.paths import file_name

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
DATASETS = {file_name(name): dataset for name, dataset in CONFIG.datasets.items()}

# The rules have no scripts: starting Python would cost more than most jobs do.
POOL = Pool()


wildcard_constraints:
    study="|".join(CONFIG.studies),
    dataset="[^/]+",


@cache
def plan():
    """Snakemake tells its targets only after it has read the rules."""
    if workflow.remote_exec:  # A cluster's node must know any job that it may be sent.
        return Plan(CONFIG, CONFIG.studies)
    words = {
        Path(target).parent.name or target for target in workflow.dag_settings.targets
    }
    targets = [study for study in CONFIG.studies if study in words]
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
