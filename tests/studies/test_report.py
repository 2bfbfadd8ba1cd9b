import json
import re
from html import unescape

import pytest
from PIL import Image

from docs.results.write import write_results
from occamlab.evaluation.experiment import Record
from occamlab.report.figure import Figure
from occamlab.studies.outputs import save_study_figures, save_tables
from tests.studies.runs import Run, random_record

MARKUP = "<script>alert('x')</script>"
OWN_DATASET = {"path": "mine.csv", "label": "y"}
FEW = {
    "methods": ["kNN", "CNN", "PA"],
    "distances": ["hvdm"],
    "protocols": ["published", "corrected"],
}


def with_one_figure(run):
    index = run.results["gmdl"].figure_index
    (index.parent / "published").mkdir()
    Image.new("RGBA", (4, 4), "red").save(index.parent / "published/replication.png")
    index.write_text(json.dumps({"published/replication.png": "replication"}))
    return run


def test_the_report_is_self_contained_with_a_summary_first_and_provenance_last(tmp_path):
    page = with_one_figure(Run(tmp_path, datasets="small", unavailable=["pima"], **FEW)).page()
    order = ["summary", "verdicts", "replication", "tables", "problems", "provenance"]
    assert re.findall(r'<h2 id="(\w+)"', page) == order
    links = re.findall(r'(?:src|href)="(.)', page)
    assert set(links) == {"#", "d"}
    for text in ("Supply a mirror.", "0123abcd", "123456789", "scikit-learn 1.", "not judged"):
        assert text in page


def test_the_report_opens_with_a_summary_for_a_stranger_and_folds_the_detail(tmp_path):
    page = Run(tmp_path, datasets="small", reseeds=1, **FEW).page()
    opening = unescape(re.search(r'<h2 id="summary">.*?<p>(.*?)</p>', page, re.DOTALL)[1])
    for words in (
        "Pereira and Cavalcanti",
        "Freitas and Almeida",
        "Descriptor Learner",
        "11 claims",
    ):
        assert words in opening
    depth = 0
    for tag in re.findall("</?details|<table", page):
        depth += {"<details": 1, "</details": -1}.get(tag, 0)
        assert depth or tag != "<table"
    assert "<b>" not in page


@pytest.mark.slow
def test_names_and_errors_stay_text(tmp_path):
    def record(task):
        fails = task.method.name == MARKUP and task.dataset == "iris"
        return Record(task, "failed", detail=MARKUP) if fails else random_record(task)

    run = Run(
        tmp_path,
        record,
        datasets=["iris", MARKUP],
        methods=["kNN", MARKUP],
        own_datasets={MARKUP: OWN_DATASET},
        own_methods={
            "reduction": {MARKUP: {"class": "occamlab.ENN", "parameters": {"metric": MARKUP}}}
        },
        protocol_settings={MARKUP: {"based_on": "published", "repeats": 2, "label_noise": 0.2}},
        protocols=["corrected", MARKUP],
    )
    page = run.page()
    assert "<script" not in page
    assert f"{MARKUP} failed on iris" in unescape(page)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("selection", "expected"),
    [
        ({"datasets": ["glass", "crx"], "protocols": ["noisy"]}, "Only 2 datasets"),
        ({"datasets": ["wdbc", "libras"], "methods": ["PA"]}, "missing for GMDL"),
        ({"datasets": ["iris"]}, "model = TableClassifier("),
        ({"datasets": "own", "own_datasets": {"a": OWN_DATASET}}, "model.fit_file("),
        ({"datasets": ["iris"], "unavailable": ["iris"]}, "Unavailable: iris"),
        ({"datasets": ["iris", "wine"], "unavailable": ["iris", "wine"]}, "Unavailable: iris"),
        ({"datasets": ["glass"], "subset_rows": 60}, "a smoke run gives no verdicts"),
        (
            {"datasets": "own", "own_datasets": {"a": OWN_DATASET, "b": OWN_DATASET}},
            ": all methods and datasets",
        ),
    ],
)
def test_any_selection_gives_a_report(tmp_path, monkeypatch, selection, expected):
    monkeypatch.setattr(Figure, "save", lambda *_: None)  # Painting is the slow part.
    run = Run(tmp_path, **FEW | {"methods": ["kNN", "ENN", "RENN", "AllKNN"]} | selection)
    for study in run.results.values():
        save_tables(study, tmp_path / "tables")
        save_study_figures(study)
    page = run.page()
    assert expected in page
    assert not re.search(r"\bnan\b", page)


@pytest.mark.slow
def test_the_docs_page_has_the_verdicts_and_links_its_figures(tmp_path):
    run = with_one_figure(Run(tmp_path, datasets="small", targets=["field"], **FEW))
    write_results(
        run.studies(),
        run.studies("field"),
        [],
        tmp_path / "docs/results.md",
        tmp_path / "docs/figures",
    )
    page = (tmp_path / "docs/results.md").read_text(encoding="utf-8")
    assert "| With immediate feedback GMDL beats PA and SGD | holds (16) | inconclusive |" in page
    assert "**Leaderboard: means over 32 datasets" in page
    (link,) = re.findall(r"!\[.*\]\((.*)\)", page)
    assert (tmp_path / "docs" / link).is_file()
    assert str(tmp_path) not in page


def test_the_docs_refuse_a_smoke_run(tmp_path):
    studies = Run(tmp_path, datasets=["iris"], subset_rows=60, **FEW).studies()
    with pytest.raises(ValueError, match="need verdicts"):
        write_results(studies, studies, [], tmp_path / "results.md", tmp_path / "figures")


@pytest.mark.slow
def test_a_protocol_that_turns_one_setting_gets_tables_and_verdicts_only(tmp_path, monkeypatch):
    drawn = set()
    monkeypatch.setattr(Figure, "save", lambda figure, folder, _: drawn.add(folder.name))
    run = Run(
        tmp_path,
        datasets=["glass", "crx"],
        methods=["CNN"],
        protocols=["published", "scaled"],
        protocol_settings={"scaled": {"based_on": "published", "scale_columns": "always"}},
    )
    save_tables(run.results["reduction"], tmp_path / "tables")
    save_study_figures(run.results["reduction"])
    assert drawn == {"published"}
    assert "unscaled" not in (tmp_path / "tables/scaled/means-hvdm.md").read_text(encoding="utf-8")
    assert '<dt class="ablation">scaled: ' in run.page()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("addition", "first"),
    [
        ({"own_datasets": {"a": OWN_DATASET}}, "datasets"),
        ({"own_methods": {"offline": {"Mine": {"class": "mine.Mine"}}}}, "yours"),
        (
            {"shipped_methods": {"offline": {"Mine": {"class": "mine.Mine"}}}},
            "summary",
        ),
    ],
)
def test_a_report_on_a_users_data_or_method_opens_with_their_result(tmp_path, addition, first):
    methods = [
        *FEW["methods"],
        *(name for one in addition.values() for name in one.get("offline", ())),
    ]
    page = Run(tmp_path, **FEW | {"methods": methods}, datasets="small", **addition).page()
    assert re.findall(r'<h2 id="(\w+)"', page)[0] == first
    assert ("Mine against each other method on 9 datasets" in page) == ("Mine" in methods)
