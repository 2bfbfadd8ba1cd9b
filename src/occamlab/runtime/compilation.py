"""The decorators that compile a hot loop and cache it on disk.

None allows allocation. That spares the reference counting of every array at every call, which
would cost more than the calls' own work.
"""

import hashlib
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, Self, TypeVar

import numba
from llvmlite.binding import get_host_cpu_name
from numba.core import caching, codegen
from platformdirs import user_cache_dir

from occamlab.runtime.files import source_digest
from occamlab.runtime.numba_internals import dispatcher_for

Function = TypeVar("Function", bound=Callable[..., Any])
_OWN_SOURCES = (__name__, "occamlab.runtime.numba_internals")


def compiler(*sources: str, **options: Any) -> Callable[[Function], Function]:
    """Return an ``njit`` decorator whose cache is dropped when any of ``sources`` changes.

    numba alone notices an edit only in the decorated function's own file, and would go on
    running the old code of a callee. Kernels release the GIL, so that threads can share them.
    """

    def compile_lazily(function: Function) -> Function:
        kernel = dispatcher_for(function, nogil=True, error_model="numpy", **options)
        users_folder = numba.config.CACHE_DIR
        # numba reads this setting once per function, while it makes the cache.
        numba.config.CACHE_DIR = _cache_folder(users_folder, sources)
        try:
            kernel._cache = _OptionalCache(function)  # What `cache=True` would set.
        finally:
            numba.config.CACHE_DIR = users_folder
        return kernel

    return compile_lazily


class _OneFolder(caching.UserProvidedCacheLocator):
    """The named folder, writable or not. numba's fallbacks would keep stale callees."""

    @classmethod
    def from_function(cls, py_func: Callable[..., Any], py_file: str) -> Self:
        return cls(py_func, py_file)


class _InOneFolder(caching.CompileResultCacheImpl):
    _locator_classes = [_OneFolder]  # noqa: RUF012


class _OptionalCache(caching.FunctionCache):
    """What cannot be read is compiled, and what cannot be written is not kept."""

    _impl_class: Any = _InOneFolder

    def _guard_against_spurious_io_errors(self) -> AbstractContextManager[None]:  # type: ignore[override]
        return suppress(OSError)


@cache
def _cache_folder(users_folder: str, sources: tuple[str, ...]) -> str:
    name = f"{_processor()}-{source_digest(*_OWN_SOURCES, *sources)}"
    return str(Path(users_folder or user_cache_dir("occamlab"), name))


def _processor() -> str:
    """What numba compiles for. Nodes that differ in it would overwrite each other's files."""
    features = numba.config.CPU_FEATURES
    if features is None:
        features = codegen.get_host_cpu_features()
    digest = hashlib.sha256(features.encode()).hexdigest()[:8]
    return f"{numba.config.CPU_NAME or get_host_cpu_name()}-{digest}"


_compiler = partial(compiler, "occamlab.neighbors", "occamlab.reduction", _nrt=False)

#: Called from Python.
kernel = _compiler()
#: Called from compiled code, and copied into each caller.
step = _compiler(forceinline=True)
#: The same, but too long to be copied.
long_step = _compiler()
#: A long step whose sum may be taken in any order, and so in parallel.
unordered_sum = _compiler(fastmath={"reassoc", "nsz"})
