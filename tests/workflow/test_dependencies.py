import subprocess
import sys

import pytest

FILES = {
    "lab/__init__.py": "raise SystemExit('reading must not run it')",
    "lab/first.py": "import numpy\nfrom . import helper\nfrom .deep.inner import g",
    "lab/helper.py": "import beside",
    "lab/deep/inner.py": "from ..first import numpy",
    "lab/second.py": "def broken(:",
    "beside.py": "",
}
PRINT_DIGESTS = (
    "from occamlab.workflow.session import code_digest as digest;"
    "print(digest('lab.first'), digest('lab.second'), digest('lab.absent', 'absent'))"
)


@pytest.mark.slow
def test_an_edit_changes_the_digest_of_exactly_the_modules_that_import_it(tmp_path):
    def digests():
        command = [sys.executable, "-c", PRINT_DIGESTS]
        return subprocess.check_output(command, cwd=tmp_path, text=True).split()

    (tmp_path / "lab/deep").mkdir(parents=True)
    for name, source in FILES.items():
        (tmp_path / name).write_text(source)
    before = digests()
    for name, changed in [
        ("beside.py", [True, False, False]),
        ("lab/deep/inner.py", [True, False, False]),
        ("lab/second.py", [False, True, False]),
    ]:
        (tmp_path / name).write_text(FILES[name] + "\n# edited")
        after = digests()
        assert [old != new for old, new in zip(before, after, strict=True)] == changed
        before = after
