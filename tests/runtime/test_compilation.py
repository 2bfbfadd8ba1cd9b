"""The cache of compiled code is a convenience: nothing depends on it."""

import os
import subprocess
import sys

import pytest

KERNELS = """
from occamlab.runtime.compilation import compiler

@compiler("kernels")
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


def test_each_processor_has_its_own_folder(run, tmp_path):
    run(tmp_path / "cache")
    run(tmp_path / "cache", NUMBA_CPU_NAME="generic")
    folders = [folder.name for folder in (tmp_path / "cache").iterdir()]
    assert sorted(name.startswith("generic-") for name in folders) == [False, True]
