import csv
import re
import shutil
import subprocess
import zlib
from itertools import pairwise

import pandas as pd
import pytest

from occamlab.evaluation.experiment import Record
from occamlab.report.formats import (
    ReportTable,
    Value,
    latex_text,
    mark_best,
    markdown_text,
    write_tables,
)
from occamlab.studies.outputs import save_scores, save_study_figures, save_tables
from occamlab.studies.verdicts import judgements, write_claims
from tests.studies.runs import Run, random_record, scoring

NAME = r"=1+1 <b>&$x_1$ 50% #{a}|[b]*\c~^"
MINE = {"class": "mine.Mine"}


def files(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("[!.]*.*")
    }


def tables_of(folder, study, record=random_record, **config):
    results = Run(folder, record, **config).results[study]
    save_scores(results, folder / f"{study}.csv")
    save_tables(results, folder / "tables")
    return folder / "tables"


@pytest.fixture(scope="module")
def gmdl_tables(tmp_path_factory):
    def record(task):
        status = {("iris", "RF"): "unfinished", ("libras", "SVM"): "failed"}.get(
            (task.dataset, task.method.name)
        )
        return Record(task, status) if status else random_record(task)

    folder = tmp_path_factory.mktemp("run")
    return tables_of(folder, "gmdl", record, datasets="small", unavailable=["wdbc"])


def test_a_replica_table_has_our_score_beside_the_published_one(gmdl_tables):
    table = pd.read_csv(gmdl_tables / "published/macro-f-offline.csv", index_col="dataset")
    scores = pd.read_csv(gmdl_tables.parent / "gmdl.csv")
    ours = scores.query("protocol == 'published' and dataset == 'wine' and method == 'GNB'")
    assert float(table.loc["wine", "GNB"]) == pytest.approx(ours["macro_f"].item())
    assert table.loc["wine", "GNB published"] == 0.957
    assert "GNB published" not in (gmdl_tables / "corrected/macro-f-offline.csv").read_text()


def test_lost_cells_say_why_and_tests_say_what_they_rest_on(gmdl_tables):
    table = pd.read_csv(gmdl_tables / "corrected/macro-f-offline.csv", index_col="dataset")
    lost = [table.loc[place] for place in (("iris", "RF"), ("libras", "SVM"), ("wdbc", "GNB"))]
    assert lost == ["did not finish", "failed", "unavailable"]
    for protocol, expected in (
        ("published", [7, "libras, wdbc"]),
        ("corrected", [6, "iris, libras, wdbc"]),
    ):
        tests = pd.read_csv(gmdl_tables / protocol / "friedman.csv", index_col="comparison")
        assert sorted(tests.loc["offline", "left out"].split(", ")) == expected[1].split(", ")
        assert tests.loc["offline", "datasets"] == expected[0]


def test_an_unfinished_run_never_counts_as_taking_no_time(gmdl_tables):
    labels = pd.read_csv(gmdl_tables / "published/run-time-offline.csv")["dataset"]
    assert labels.iloc[-1] == "mean of 6"


def test_every_table_names_its_protocol_and_only_defective_ones_name_defects(gmdl_tables):
    for name, content in files(gmdl_tables).items():
        protocol = name.split("/")[0]
        assert f"Protocol: {protocol}".encode() in content
        assert (b"defects" in content) == (protocol == "published")


def test_the_table_cell_setting_gives_one_table_or_two(gmdl_tables):
    assert sorted(name for name in files(gmdl_tables) if "f-limited" in name and ".md" in name) == [
        "corrected/macro-f-limited-raw.md",
        "corrected/macro-f-limited-standardised.md",
        "published/macro-f-limited-better-scaling.md",
    ]


@pytest.mark.slow
def test_a_users_additions_leave_the_replica_tables_and_the_claims_unchanged(tmp_path):
    additions = {
        "own_methods": {"offline": {"Mine": MINE}},
        "own_datasets": {"mine": {"path": "mine.csv", "label": "y", "generated": True}},
    }
    outputs = []
    for name, config in (("without", {}), ("with", additions)):
        run = Run(tmp_path / name, datasets="small", **config)
        save_tables(run.results["gmdl"], run.folder / "out")
        write_claims(judgements(run.studies()), run.folder / "out/claims.csv")
        outputs.append(files(run.folder / "out"))
    before, after = outputs
    assert before.items() < after.items()
    assert b"Mine" in after["published/extended/wilcoxon-offline.md"]
    assert b"mine (generated)" in after["corrected/extended/macro-f-offline.md"]
    for name in after.keys() - before.keys():
        assert name.startswith("published") or b"mine is generated data" in after[name]


def test_a_smoke_run_labels_every_table(tmp_path):
    folder = tables_of(
        tmp_path, "reduction", datasets=["iris", "wine"], methods=["CNN", "ENN"], subset_rows=60
    )
    assert all(b"SMOKE RUN" in content for content in files(folder).values())


def test_every_conclusion_follows_from_the_p_on_its_left(tmp_path):
    def record(task):
        merit = 3 * len(task.method.name) + zlib.crc32(str(task).encode()) % 6
        return scoring(task, 60 + merit, kept=merit)

    mine = {"reduction": {"Mine": {"class": "mine.Mine"}}}
    run = Run(tmp_path, record, protocols=["corrected"], distances=["hvdm"], own_methods=mine)
    save_tables(run.results["reduction"], tmp_path / "tables")
    seen = set()
    for path in (tmp_path / "tables").rglob("*.csv"):
        table = pd.read_csv(path)
        for p, conclusion in pairwise(table):
            if conclusion.startswith("conclusion"):
                assert conclusion in (f"conclusion by {p}", "conclusion")
                assert ((table[p] < 0.05) == (table[conclusion] != "inconclusive")).all()
                seen |= {(p, one) for one in table[p] < 0.05}
    assert seen == {(p, one) for p in ("p", "Holm p") for one in (False, True)}


def test_one_dataset_gets_no_significance_tests(tmp_path):
    names = files(tables_of(tmp_path, "reduction", datasets=["iris"]))
    assert "corrected/datasets/iris/means.csv" in names
    assert not [name for name in names if "wilcoxon" in name or "friedman" in name]


@pytest.mark.parametrize(("higher", "marks"), [(True, [0, 0, 1, 1]), (False, [1, 0, 0, 0])])
def test_the_best_cell_is_marked_with_those_that_print_the_same(higher, marks):
    values = [Value(number, ".1f") for number in (0.1, "failed", 0.91, 0.89)]
    assert [value.is_best for value in mark_best(values, higher_is_better=higher)] == marks


def test_names_stay_text(tmp_path):
    assert markdown_text("a|b *c* <i> _d_e\nwww.f") == r"a\|b \*c\* \<i\> \_d_e www\.f"
    assert latex_text(r"50% & $x_1$ \c") == r"50\% \& \$x\_1\$ \textbackslash{}c"
    write_tables([ReportTable("t", "", [], [], [(NAME, [" -b"]), ("@a", [Value(-1.5)])])], tmp_path)
    header, row = csv.reader((tmp_path / "t.csv").read_text().splitlines())
    assert (header[:2], row[:2]) == ([f"'{NAME}", "'@a"], ["' -b", "-1.5"])


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_tables_compile(tmp_path):
    own = {"reduction": {NAME: MINE, "[x]": MINE}}
    choice = {"datasets": ["hepatitis", "wine"], "own_methods": own, "protocols": ["published"]}
    folder = tables_of(tmp_path, "reduction", **choice)
    names = (
        "replication",
        "accuracy-hvdm",
        "extended/means-hvdm",
        "extended/wilcoxon-hvdm-storage",
    )
    save_study_figures(Run(tmp_path, **choice).results["reduction"])
    diagrams = tmp_path / "figures/reduction/published/extended"
    (diagrams / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,graphicx,longtable}\begin{document}"
        + "".join((folder / f"published/{name}.tex").read_text(encoding="utf-8") for name in names)
        + "".join(path.read_text(encoding="utf-8") for path in folder.glob("*/*/versus*hvdm*.tex"))
        + r"\input{critical-difference-hvdm-accuracy}\end{document}",
        encoding="utf-8",
    )
    command = ["pdflatex", "-halt-on-error", "-interaction=batchmode", "paper.tex"]
    assert subprocess.run(command, cwd=diagrams, capture_output=True).returncode == 0


def test_scores_files_keep_their_first_columns_and_have_no_reseeded_runs(tmp_path):
    choice = {
        "datasets": ["iris", "wine"],
        "methods": ["kNN"],
        "reseeds": 2,
        "unavailable": ["wine"],
    }
    for study in ("reduction", "gmdl"):
        tables_of(tmp_path, study, **choice)
    reduction, gmdl = (pd.read_csv(tmp_path / f"{name}.csv") for name in ("reduction", "gmdl"))
    assert " ".join(reduction.columns[:15]) == (
        "protocol dataset distance method repeat fold accuracy storage seconds predict_seconds "
        "status balanced_accuracy data detail n_neighbors"
    )
    assert (
        " ".join(gmdl.columns[:8])
        == "protocol scenario dataset method scaling macro_f seconds status"
    )
    assert gmdl[["protocol", "dataset", "status"]].to_numpy().tolist() == [
        [protocol, *outcome]
        for protocol in ("published", "corrected")
        for outcome in (("iris", "ok"), ("wine", "unavailable"))
    ]
    assert reduction.groupby("status")["accuracy"].count().to_dict() == {"ok": 14, "unavailable": 0}


def test_the_better_scaling_is_the_higher_score(tmp_path):
    scores = Run(tmp_path, datasets="small", methods=["PA"]).results["gmdl"].scores
    delayed = scores.query("protocol == 'published' and scenario == 'delayed'")
    table = delayed.pivot(index="dataset", columns="scaling", values="macro_f")
    assert table["better scaling"].equals(table[["raw", "standardised"]].max(axis=1))
    assert set(table["raw"] > table["standardised"]) == {True, False}


def test_every_extended_table_names_its_folds_and_has_a_label_of_its_own(tmp_path):
    own = {"reduction": {"Mine": MINE}}
    choice = {
        "datasets": ["iris", "wine"],
        "methods": ["CNN", "ENN", "Mine"],
        "protocols": ["noisy"],
    }
    found = files(tables_of(tmp_path, "reduction", **choice, own_methods=own))
    assert "noisy/extended/versus-Mine-hvdm-accuracy.tex" in found
    assert all(b"Protocol: noisy (2 folds)." in content for content in found.values())
    latex = [content for name, content in found.items() if name.endswith(".tex")]
    assert len({re.search(rb"\\label{tab:[\w-]+}", content)[0] for content in latex}) == len(latex)
