import os
import subprocess
import sys
import time

import numba
import numpy as np
import pytest

from occamlab.gmdl.density import add
from occamlab.neighbors.walk import find_nearest
from occamlab.reduction.shrinking import remove
from occamlab.runtime import compilation
from occamlab.runtime.clock import working_seconds
from occamlab.runtime.files import source_digest
from occamlab.runtime.threads import run_pieces

HEADER = """
from occamlab.runtime.compilation import CALLED_SOURCES, kernel

CALLED_SOURCES["kernels"] = ("kernels",)
"""


@pytest.mark.slow
def test_an_edit_to_a_callee_in_another_file_is_not_served_from_the_cache(tmp_path):
    package = tmp_path / "kernels"
    package.mkdir()
    caller = "from kernels.callee import inner\n@kernel\ndef outer(): return inner()"
    (package / "__init__.py").write_text(HEADER + caller)
    program = "from kernels import outer; print(outer(), sum(outer.stats.cache_hits.values()))"
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    outputs = []
    for value in (1, 1, 22):
        (package / "callee.py").write_text(HEADER + f"@kernel\ndef inner(): return {value}")
        command = [sys.executable, "-c", program]
        outputs.append(subprocess.check_output(command, cwd=tmp_path, env=environment).split())
    assert outputs == [[b"1", b"0"], [b"1", b"1"], [b"22", b"0"]]


@pytest.mark.parametrize(
    ("function", "packages"),
    [(add, ["gmdl"]), (find_nearest, ["neighbors"]), (remove, ["neighbors", "reduction"])],
)
def test_a_kernels_cache_depends_on_the_packages_that_it_calls_and_on_no_other(function, packages):
    sources = (f"occamlab.{package}" for package in packages)
    digest = source_digest(compilation.__name__, "occamlab.runtime.numba_internals", *sources)
    assert digest in function.stats.cache_path


@pytest.mark.parametrize("n_jobs", [None, 2, -1])
def test_pieces_come_back_in_order_with_progress_on_request(n_jobs, capsys):
    assert run_pieces(abs, range(-5, 0), n_jobs=n_jobs) == [5, 4, 3, 2, 1]
    assert not capsys.readouterr().err
    run_pieces(abs, range(5), n_jobs=n_jobs, label="sums")
    assert "sums: 100%" in capsys.readouterr().err


@pytest.mark.slow
def test_the_clock_stands_still_while_numba_compiles_and_runs_on_after():
    started, really_started = working_seconds(), time.process_time()
    numba.njit(lambda values: sorted(values)[0])(np.arange(3.0))
    compiled = working_seconds()
    assert 0 <= compiled - started < (time.process_time() - really_started) / 2
    sum(range(10**6))
    assert working_seconds() > compiled
