# What happens as a run starts, what it shows meanwhile, and its last lines.

import signal

from occamlab.workflow.jobs import mark_failed_for_retry, mark_unavailable_for_retry
from occamlab.workflow.session import ProgressLine, lock_until_exit

PROGRESS = ProgressLine()
settings = workflow.output_settings
if not (settings.dryrun or settings.verbose or workflow.remote_exec):
    for handler in logger.handlers:
        # The log file still gets everything.
        if handler.name == "DefaultStreamHandler":
            handler.addFilter(PROGRESS)


def stop_at_once(*_):
    """Snakemake's own answer to SIGTERM is to wait for the jobs, which may take days."""
    POOL.stop()
    raise KeyboardInterrupt


def report_lost_runs():
    PROGRESS.close()
    logs = {
        records_file(job): f"{LOGS}/runs/{job.name}.log" for job in plan().jobs.values()
    }
    statuses = map(status_file, CONFIG.datasets)
    for message in (
        *mark_unavailable_for_retry(statuses),
        *mark_failed_for_retry(logs),
    ):
        logger.warning(message)


onstart:
    if not workflow.execution_settings.lock and not lock_until_exit(RESULTS):
        logger.warning(f"{RESULTS} cannot be locked. Start no second run there.")
    signal.signal(signal.SIGTERM, stop_at_once)
    PROGRESS.is_running = True
    if workflow.local_exec:
        # Each job would leave it a timer that wakes the scheduler every second, for good.
        workflow.scheduler.job_rate_limiter = None


onsuccess:
    report_lost_runs()
    benchmarks = list(filter(is_asked_for, BENCHMARKS))
    for folder in map(report_folder, benchmarks or [None]):
        if Path(folder, HEADLINES).exists():
            headlines = Path(folder, HEADLINES).read_text(encoding="utf-8")
            logger.info(f"{headlines}\nOpen {folder}/report.html.".strip())
    if not benchmarks:
        logger.info(f"The tables are in {RESULTS}, and the figures in {FIGURES}.")


onerror:
    report_lost_runs()
    for message in REFUSALS:
        logger.error(message)
