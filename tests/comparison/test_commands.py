import signal
import subprocess
import sys
import time
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import psutil
import pytest

from occamlab import DROP3, read_table
from occamlab.cli import main
from tests.comparison.awkward import awkward_table

READING = ["--label", "sick", "--ignore", "it's an id", "--nominal", "ward", "--missing", "-999"]
EUROPEAN = {"sep": ";", "decimal": ",", "na_rep": "-999", "index": False}


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    awkward_table().to_csv("my table.csv", **EUROPEAN)
    return "my table.csv"


def listed():
    return sorted(path.name for path in Path().iterdir())


def refusal(capsys, *arguments):
    with pytest.raises(SystemExit) as stop:
        main(list(arguments))
    assert stop.value.code == 1
    return capsys.readouterr().err


@pytest.mark.slow
@pytest.mark.parametrize("method", ["DROP3", "Logistic"])
def test_compare_saves_a_model_of_raw_rows_that_its_printed_code_rebuilds(file, capsys, method):
    main(["compare", file, *READING, "--methods", f"majority,{method}", "--folds", "3"])
    assert f"Recommended: {method}" in capsys.readouterr().out
    folder, namespace = Path("my table-comparison"), {}
    assert set(pd.read_csv(folder / "scores.csv")["method"]) == {"Majority", method}
    exec((folder / "model.py").read_text(), namespace)
    saved, new = joblib.load(folder / "model.joblib"), awkward_table(200, seed=1)
    new.to_csv("new.csv", **EUROPEAN)
    for rows in (pd.read_csv("new.csv", sep=";"), new.drop(columns="sick")):
        for model in (saved, namespace["model"]):
            np.testing.assert_allclose(model.predict_proba(rows), saved.predict_proba(new))
    assert (saved.predict(new) == new["sick"]).mean() > 0.8


def test_compare_never_writes_over_its_input(file, capsys):
    Path(file).rename("scores.csv")
    assert "Choose another --out" in refusal(
        capsys, "compare", "scores.csv", *READING, "--out", "."
    )
    assert listed() == ["scores.csv"]


@pytest.mark.slow
def test_ctrl_c_stops_compare_and_its_workers(file):
    awkward_table(60_000).to_csv(file, **EUROPEAN)
    command = [
        Path(sys.executable).with_name("occamlab"),
        "compare",
        file,
        *READING,
        "--methods",
        "RF",
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, start_new_session=True) as run:
        assert b"Comparing" in run.stderr.read(len("\rComparing"))
        time.sleep(2)  # for the workers to start
        children = psutil.Process(run.pid).children()
        workers = [one for one in children if "--process-name" in one.cmdline()]
        run.send_signal(signal.SIGINT)
        assert run.wait(60) == 130
        assert workers
        assert not any(one.is_running() for one in workers)
        # The pipe ends only once loky's resource trackers have ended too.
        assert run.stderr.read().endswith(b"occamlab: stopped.\n")
    assert listed() == [file]


@pytest.mark.slow
def test_a_script_needs_no_main_guard_and_may_define_its_own_method(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import occamlab\n"
        "from sklearn.datasets import load_iris\n"
        "print('once')\n"
        "class Half:\n"
        "    def fit_resample(self, X, y):\n"
        "        return X[::2], y[::2]\n"
        "result = occamlab.compare(*load_iris(return_X_y=True), methods=[Half()], cv=3, n_jobs=2)\n"
        "print(round(result.summary['storage'][0]))\n"
    )
    assert subprocess.check_output([sys.executable, script], text=True).split() == ["once", "50"]


@pytest.mark.filterwarnings("ignore:Column")
def test_reduce_writes_the_kept_lines_as_they_were(file, capsys):
    before = Path(file).read_text()
    main(["reduce", file, *READING, "--method", "drop3", "--out", "kept.csv"])
    X, y = read_table(file, "sick", ignore=["it's an id"], nominal=["ward"], missing=[-999])
    kept, (header, *lines) = DROP3().fit(X, y).sample_indices_, before.splitlines()
    assert Path("kept.csv").read_text().splitlines() == [header, *(lines[row] for row in kept)]
    assert f"DROP3 kept {len(kept)} of 600 rows" in capsys.readouterr().out
    assert Path(file).read_text() == before


def test_reduce_keeps_every_class_unless_told_to_aim_at_plain_accuracy(tmp_path, capsys):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 2)), columns=["a", "b"])
    table.assign(y=["rare"] * 5 + ["common"] * 295).to_csv(tmp_path / "in.csv", index=False)

    def classes(name, *options):
        out = tmp_path / name
        main(["reduce", str(tmp_path / "in.csv"), "--label", "y", "--out", str(out), *options])
        return set(pd.read_csv(out)["y"])

    assert classes("default.csv") == {"common", "rare"}
    assert classes("plain.csv", "--class-weight", "none") == {"common"}
    assert "kept no row of the classes ['rare']" in capsys.readouterr().err


@pytest.mark.parametrize(("size", "rows"), [("5%", 30), ("0.1", 60), ("7", 7)])
def test_reduce_keeps_as_many_rows_as_it_is_told(file, size, rows):
    main(["reduce", file, *READING, "--size", size, "--class-weight", "balanced", "--out", "a.csv"])
    assert len(pd.read_csv("a.csv", sep=";")) == rows


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--out", "my table.csv"], "is the input"),
        (["--out", "link.csv"], "is the input"),
        (["--out", "a.csv", "--method", "RF"], "Unknown method 'RF'"),
        (["--out", "a.csv", "--method", "ENN", "--size", "5%"], "takes no --size"),
        (["--out", "a.csv", "--size", "150%"], "--size must be"),
        (["--out", "a.csv", "--size", "1"], "classes"),
        (["--out", "a.csv", "--size", "nan"], "--size must be"),
        (["--out", "a.csv", "--label", "sik"], "Did you mean 'sick'"),
    ],
)
def test_reduce_refuses_and_loses_nothing(file, capsys, arguments, message):
    before = Path(file).read_bytes()
    Path("link.csv").symlink_to(file)
    assert message in refusal(capsys, "reduce", file, *READING, *arguments)
    assert Path(file).read_bytes() == before
    assert listed() == ["link.csv", file]
