"""What all compiled code shares: the decorators that compile and cache it, a hash and a sum.

Kernels release the GIL, so that threads can share them. Any of them can be called from Python.
"""

import hashlib
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from functools import cache
from pathlib import Path
from typing import Any, Self, TypeVar

import numba
import numpy as np
from llvmlite.binding import get_host_cpu_name
from numba.core import caching, codegen
from platformdirs import user_cache_dir

from occamlab.runtime.files import source_digest
from occamlab.runtime.numba_internals import dispatcher_for

Function = TypeVar("Function", bound=Callable[..., Any])
_OWN_SOURCES = (__name__, "occamlab.runtime.numba_internals")
#: The code that each package's kernels call. numba alone notices an edit only in a kernel's own
#: file, and would go on running the old code of a callee.
CALLED_SOURCES = {
    "occamlab.neighbors": ("occamlab.neighbors",),
    "occamlab.reduction": ("occamlab.neighbors", "occamlab.reduction"),
    "occamlab.gmdl": ("occamlab.gmdl",),
}
#: What the SplitMix64 generator adds to its state.
GOLDEN_GAMMA = np.uint64(0x9E3779B97F4A7C15)


def compiler(*, allocates: bool = False, **options: Any) -> Callable[[Function], Function]:
    """Return an ``njit`` decorator with these options, and with a cache that is never stale."""
    options |= {"nogil": True, "error_model": "numpy"}
    if not allocates:
        options["_nrt"] = False

    def compile_lazily(function: Function) -> Function:
        sources = CALLED_SOURCES.get(".".join(function.__module__.split(".")[:2]), ())
        kernel = dispatcher_for(function, **options)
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


#: May make arrays.
kernel = compiler(allocates=True)
#: Cannot make arrays. That spares the reference counting of every array at every call, which
#: would cost more than a short call's own work.
no_alloc = compiler()
#: The same, and copied into each caller, so that the loop around it can run in vector registers.
inline = compiler(forceinline=True)


@inline
def scramble(bits: np.uint64) -> np.uint64:
    """The output function of SplitMix64: each bit of the result depends on all the input."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inline
def dot(a: np.ndarray, b: np.ndarray) -> float:
    total = 0.0
    for j in range(len(a)):
        total += a[j] * b[j]
    return total
