"""One line of progress, in place of a scheduler's paragraph on every job."""

import logging
import sys

from tqdm import tqdm

_CHATTER = {"workflow_started", "resources_info", "run_info"}


class ProgressLine(logging.Filter):
    """A filter for log records that name an ``event``, and count jobs in ``done`` and ``total``.

    While ``is_running``, it lets only warnings and errors through.
    """

    def __init__(self) -> None:
        super().__init__()
        self.is_running = False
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
        if self._bar and event == "progress":
            self._bar.update(fields["done"] - self._bar.n)
        if record.levelno < logging.WARNING:
            return not (self.is_running or event in _CHATTER)
        if self._bar and sys.stderr.isatty():
            self._bar.clear()
        elif self._bar:
            print(file=sys.stderr)
        return True

    def close(self) -> None:
        if self._bar:
            self._bar.close()
        self._bar, self.is_running = None, False
