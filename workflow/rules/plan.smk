# Checks the config, plans the jobs and says where their files go.

import sys
from pathlib import Path

from snakemake.exceptions import WorkflowError
from snakemake.utils import min_version, validate

from occamlab.planning.dependencies import code_digest
from occamlab.planning.names import file_name
from occamlab.planning.plan import Plan
from occamlab.planning.selection import ConfigError, describe_fault

min_version("9.27")

# A user's methods may live in the working directory.
sys.path.append(str(Path.cwd()))

try:
    validate(config, "../schemas/config.schema.yaml")
    validate({"catalog": config["catalog"]}, "../schemas/datasets.schema.yaml")
    PLAN = Plan(config)
except WorkflowError as error:
    # Snakemake's own message prints the whole schema and the whole config.
    sys.exit(describe_fault(error.__context__))
except ConfigError as error:
    sys.exit(str(error))

STUDIES = list(PLAN.runs)
RESULTS, FIGURES, LOGS = (
    str(Path(config["outdir"]).expanduser() / folder)
    for folder in ("results", "figures", "results/logs")
)
STATUS = f"{RESULTS}/datasets/{{dataset}}.json"
TABLE = f"{RESULTS}/datasets/{{dataset}}.parquet"
COMPILED = f"{RESULTS}/runs/{{package}}.compiled"
JOB = "{study}/{protocol}/{dataset}/{experiment}/{batch}"


def job_name(job):
    parts = (job.study, job.protocol, job.dataset, job.experiment, job.batch)
    return "/".join(map(file_name, parts))


def records_path(job):
    return f"{RESULTS}/runs/{job_name(job)}.json"


def status_path(dataset):
    return STATUS.format(dataset=file_name(dataset))


def study_runs(study):
    return [(protocol, records_path(job)) for protocol, job in PLAN.runs.get(study, [])]


def study_statuses(study):
    datasets = dict.fromkeys(job.dataset for _, job in PLAN.runs.get(study, []))
    return [status_path(dataset) for dataset in datasets]


def study_inputs(study):
    """Named by the targets, so that one which was removed for a retry is made again."""
    return study_statuses(study) + [path for _, path in study_runs(study)]
