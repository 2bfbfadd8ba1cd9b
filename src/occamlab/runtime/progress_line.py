"""One line of progress, in place of a scheduler's paragraph on every job."""

import logging
import sys

from tqdm import tqdm

_CHATTER = {"workflow_started", "resources_info", "run_info"}


class ProgressLine(logging.Filter):
    """A filter for log records that name an ``event``, and count jobs in ``done`` and ``total``.

    While jobs run, it lets only warnings and errors through.
    """

    def __init__(self) -> None:
        super().__init__()
        self._bar: tqdm | None = None

    def filter(self, record: logging.LogRecord) -> bool:
        event, fields = str(getattr(record, "event", "")), vars(record)
        if event == "run_info" and "stats" in fields:
            self._bar = tqdm(
                desc="Jobs",
                total=fields["stats"]["total"],
                bar_format="{desc}: {n} of {total} done |{bar}| {elapsed}",
                mininterval=0.2 if sys.stderr.isatty() else 30,
                miniters=1,
            )
        if self._bar is None:
            return event not in _CHATTER
        if event == "progress":
            self._bar.update(fields["done"] - self._bar.n)
        elif record.levelno >= logging.WARNING:
            self._bar.clear() if sys.stderr.isatty() else print(file=sys.stderr)
            return True
        return False

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None
