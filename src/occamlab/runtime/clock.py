"""The clock that methods are timed by."""

import time

from numba.core import event


class _CompilerTime(event.Listener):
    """numba holds one lock while it compiles or loads code, and takes it again for each callee."""

    seconds, _depth = 0.0, 0

    def on_start(self, _: event.Event) -> None:
        self._depth += 1
        if self._depth == 1:
            self.seconds -= time.process_time()

    def on_end(self, _: event.Event) -> None:
        self._depth -= 1
        if self._depth == 0:
            self.seconds += time.process_time()


_COMPILER_TIME = _CompilerTime()
event.register("numba:compiler_lock", _COMPILER_TIME)


def working_seconds() -> float:
    """Processor time, so that other jobs on the machine do not count, without compilation."""
    return time.process_time() - _COMPILER_TIME.seconds
