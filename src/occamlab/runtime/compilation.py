"""The decorator that compiles a hot loop and caches it on disk."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
from platformdirs import user_cache_dir

from occamlab.runtime.digest import source_digest

Function = TypeVar("Function", bound=Callable[..., Any])


def compiler(*sources: str, **options: Any) -> Callable[[Function], Function]:
    """Return an ``njit`` decorator whose cache is dropped when any of ``sources`` changes.

    numba alone notices an edit only in the decorated function's own file, and would go on
    running the old code of a callee. Kernels release the GIL, so that threads can share them.
    """

    def compile_lazily(function: Function) -> Function:
        users_folder = numba.config.CACHE_DIR
        # numba reads this setting once per function, while it decorates.
        numba.config.CACHE_DIR = _cache_folder(users_folder, sources)
        try:
            return numba.njit(cache=True, nogil=True, error_model="numpy", **options)(function)
        finally:
            numba.config.CACHE_DIR = users_folder

    return compile_lazily


@cache
def _cache_folder(users_folder: str, sources: tuple[str, ...]) -> str:
    return str(Path(users_folder or user_cache_dir("occamlab"), source_digest(__name__, *sources)))
