"""The cache of compiled code is a convenience: nothing depends on it."""

import gc
import os
import subprocess
import sys
from typing import NamedTuple

import numpy as np
import pytest

from occamlab.runtime.numba_internals import by_reference, dispatcher_for

pytestmark = pytest.mark.slow

KERNELS = """
from occamlab.runtime.compilation import kernel

@kernel
def answer():
    return 42
"""
PROGRAM = "from kernels import answer; print(answer(), sum(answer.stats.cache_hits.values()))"
# Files can be made, but writing to them fails, as on a full disk.
NO_ROOM = "import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (16, 16)); "


@pytest.fixture
def run(tmp_path):
    (tmp_path / "kernels.py").write_text(KERNELS)

    def run(cache, prelude="", **variables):
        environment = os.environ | {"NUMBA_CACHE_DIR": str(cache), **variables}
        command = [sys.executable, "-B", "-c", prelude + PROGRAM]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).split()

    return run


def test_no_folder_can_be_made(run, tmp_path):
    (tmp_path / "file").touch()
    assert run(tmp_path / "file/cache") == ["42", "0"]
    assert not list(tmp_path.rglob("*.nbi"))


def test_a_full_folder_serves_again_once_it_has_room(run, tmp_path):
    assert run(tmp_path / "cache", NO_ROOM) == ["42", "0"]
    assert run(tmp_path / "cache") == ["42", "0"]
    assert run(tmp_path / "cache", NO_ROOM) == ["42", "1"]


def test_the_wait_is_explained_once_and_only_while_compiling(tmp_path):
    (tmp_path / "kernels.py").write_text(KERNELS + KERNELS.replace("answer", "other"))
    command = [sys.executable, "-B", "-c", "import kernels; kernels.answer(); kernels.other()"]
    options = {"cwd": tmp_path, "env": os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}}
    first, second = (
        subprocess.run(command, capture_output=True, text=True, check=True, **options)
        for _ in range(2)
    )
    assert (first.stdout, first.stderr.count("is compiling")) == ("", 1)
    assert (second.stdout, second.stderr) == ("", "")


@by_reference
class Pair(NamedTuple):
    values: np.ndarray
    step: float


@by_reference
class Outer(NamedTuple):
    pair: Pair
    count: int


def test_a_function_serves_python_and_compiled_callers_with_borrowed_arrays():
    @dispatcher_for
    def advance(pair, times):
        pair.values[1:] += pair.step * times

    @dispatcher_for
    def advance_twice(outer):
        advance(outer.pair, 1)
        advance(outer.pair, outer.count)

    values = np.zeros(3)
    references = sys.getrefcount(values)
    advance_twice(Outer(Pair(values, 0.5), 4))
    advance(Pair(values, 2.0), 1)
    assert values.tolist() == [0, 4.5, 4.5]
    assert sys.getrefcount(values) == references
    assert gc.isenabled()


def test_each_processor_has_its_own_folder(run, tmp_path):
    run(tmp_path / "cache")
    run(tmp_path / "cache", NUMBA_CPU_NAME="generic")
    folders = [folder.name for folder in (tmp_path / "cache").iterdir()]
    assert sorted(name.startswith("generic-") for name in folders) == [False, True]
