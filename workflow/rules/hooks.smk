# What happens as a run starts, and its last lines.

from occamlab.datasets.outages import forget_outages
from occamlab.planning.closing import refusals, reopen_failed, reopen_unavailable
from occamlab.runtime.locks import lock_until_exit


def report_and_reopen_gaps():
    logs = {records_path(job): f"{LOGS}/runs/{job_name(job)}.log" for job in PLAN.jobs}
    statuses = map(status_path, PLAN.datasets)
    for message in (*reopen_unavailable(statuses), *reopen_failed(logs)):
        logger.warning(message)


onstart:
    if not workflow.execution_settings.lock and not lock_until_exit(RESULTS):
        logger.warning(f"{RESULTS} cannot be locked. Start no second run there.")
    forget_outages(Path(config["cache_dir"]).expanduser())


onsuccess:
    logger.info(f"The results are in {RESULTS}, and the figures in {FIGURES}.")
    report_and_reopen_gaps()


onerror:
    report_and_reopen_gaps()
    for message in refusals(f"{LOGS}/datasets/{name}.log" for name in DATASETS):
        logger.error(message)
