import sys
from pathlib import Path

from occamlab.datasets.status import read_status
from occamlab.experiments.records import write_records
from occamlab.experiments.tasks import run_task
from occamlab.runtime.logs import log_to

log_to(snakemake.log[0])
sys.path.append(str(Path.cwd()))  # A user's methods may live here.
status = read_status(Path(snakemake.input.status))
records = run_task(snakemake.params.task, status, Path(snakemake.input.table), snakemake.threads)
write_records(records, snakemake.output[0])
