import ast
import graphlib
import subprocess
import sys
import tomllib

import pytest

import occamlab
from occamlab.cli import main
from tests.conftest import ROOT


@pytest.mark.slow
def test_the_library_loads_none_of_the_workflows_packages():
    program = "import sys; from occamlab import *; DROP3, GMDLClassifier; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert "numba" in loaded
    assert not loaded & {"snakemake", "requests", "matplotlib", "imblearn"}
    assert "occamlab.studies" not in loaded


@pytest.mark.slow
def test_planning_a_run_loads_neither_scikit_learn_nor_numba():
    modules = "occamlab.studies.gmdl, occamlab.studies.reduction, occamlab.studies.report"
    modules += ", occamlab.studies.field, occamlab.workflow.jobs, occamlab.workflow.session"
    program = f"import sys, {modules}; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert not loaded & {"sklearn", "numba", "scipy.stats", "openml"}


def test_no_imports_form_a_cycle():
    """Those inside functions count too."""
    paths = {
        ".".join(path.relative_to(ROOT / "src").with_suffix("").parts).removesuffix(
            ".__init__"
        ): path
        for path in ROOT.glob("src/**/*.py")
    }
    graph = {module: set() for module in paths}
    for module, path in paths.items():
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                graph[module] |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                names = (f"{node.module}.{alias.name}" for alias in node.names)
                graph[module] |= {name if name in paths else node.module for name in names}
    assert "occamlab.table" in graph["occamlab.tabular"]
    graphlib.TopologicalSorter(graph).prepare()


def test_the_version_is_the_projects():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert occamlab.__version__ == project["version"]


def test_init_lays_out_the_workflow_and_replaces_nothing(tmp_path, capsys):
    main(["init", str(tmp_path / "lab")])
    config = tmp_path / "lab/config/config.yaml"
    assert config.read_bytes() == (ROOT / "config/config.yaml").read_bytes()
    config.write_text("mine")
    with pytest.raises(SystemExit):
        main(["init", str(tmp_path / "lab")])
    assert "already has Snakefile, config" in capsys.readouterr().err
    assert config.read_text() == "mine"
