import pytest
import yaml

from occamlab.planning.names import file_name
from occamlab.planning.plan import Plan
from occamlab.planning.selection import ConfigError
from occamlab.planning.settings import IncrementalSettings
from tests.conftest import ROOT

DEFAULTS = {
    key: value
    for name in ("config", "protocols", "methods", "datasets")
    for key, value in yaml.safe_load((ROOT / f"config/{name}.yaml").read_bytes()).items()
}
PAPERS = ["published", "corrected", "noisy"]
MINE = {"mine": {"path": "mine.csv", "label": "y"}}


def plan(**changes):
    return Plan(DEFAULTS | {"protocols": PAPERS} | changes)


def with_protocol(**settings):
    definitions = {"third": settings} | DEFAULTS["protocol_settings"]  # in Snakemake's order
    return plan(protocol_settings=definitions, protocols=[*PAPERS, "third"])


@pytest.mark.parametrize(("group", "count"), [("small", 17), ("default", 20), ("all", 24)])
def test_dataset_groups(group, count):
    assert len({job.dataset for job in plan(datasets=group).jobs}) == count


def test_under_corrected_all_incremental_learners_have_the_same_settings():
    settings = {
        name: IncrementalSettings(**method["settings"])
        for protocol, job in plan(datasets=["adult"]).runs["gmdl"]
        if (protocol, job.experiment) == ("corrected", "incremental")
        for name, method in job.task["methods"].items()
    }
    assert set(settings) == {"GMDL", "MLP", "PA", "SGD", "RefinedGMDL"}
    assert set(settings.values()) == {IncrementalSettings(leak_label=False, warm_up_scale="own")}


def test_a_protocol_that_turns_one_setting_adds_only_the_jobs_that_it_touches():
    def added(**setting):
        jobs = with_protocol(based_on="published", **setting).jobs
        return [job for job in jobs if job.protocol == "third"]

    assert {job.dataset for job in added(leak_label_on=[])} == {"adult"}
    assert {(job.experiment, job.batch) for job in added(gmdl_min_weight=0.5)} == {
        ("incremental", "GMDL")
    }
    assert {job.study for job in added(repeats=2)} == {"reduction"}
    assert added(table_cell="each_scaling") == []


def test_a_users_table_runs_under_corrected_alone_with_lighter_defaults_if_long():
    jobs = plan(datasets="own", own_datasets=MINE, repeats=2).jobs
    assert {(job.protocol, job.dataset) for job in jobs} == {("corrected", "mine")}
    method = jobs[0].task["methods"]["kNN"]
    usual, long = method["settings"], method["long_table_settings"]
    assert (len(usual["distances"]), usual["reduction_folds"], usual["repeats"]) == (3, 10, 2)
    assert (long["distances"], long["reduction_folds"], long["repeats"]) == (["hvdm"], 5, 2)


def test_a_users_method_has_its_own_jobs_and_changes_no_other():
    own = DEFAULTS["own_methods"] | {"reduction": {"reducers": {"class": "mine.Reducer"}}}
    before, after = plan().jobs, plan(own_methods=own).jobs
    assert [job for job in after if job.batch != "own-reducers"] == before
    assert len(after) - len(before) == 30


def test_a_selection_leaves_out_what_it_cannot_run():
    chosen = plan(methods=["DROP3"], distances="adaptive")
    assert list(chosen.runs) == ["reduction"]
    assert list(chosen.design("reduction")["protocols"]) == ["published", "corrected"]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"datasets": ["irsi"]}, "Unknown dataset 'irsi'. Choose from: .*iris"),
        ({"methods": "DROP6"}, "Unknown method 'DROP6'. Choose from: .*DROP5.*MLP"),
        ({"protocols": ["fair"]}, "Unknown protocol 'fair'. Choose from: published, corrected"),
        ({"own_datasets": {"iris": MINE["mine"]}}, "papers have a dataset named 'iris'"),
        ({"datasets": ["glass"], "methods": ["MLP"]}, "Nothing to run"),
    ],
)
def test_a_bad_choice_is_named(changes, message):
    with pytest.raises(ConfigError, match=message):
        plan(**changes)


def test_a_protocol_cannot_rest_on_itself():
    with pytest.raises(ConfigError, match="based on itself"):
        with_protocol(based_on="third")


def test_file_names_are_plain_short_and_distinct():
    names = ["a b", "a_b", "a/b", "..", "$(rm) {x}", "-rf", "é" * 300, "x" * 300, "x" * 301]
    files = [file_name(name) for name in names]
    assert len(set(files)) == len(names)
    assert all(file.replace(".", "").replace("_", "").isalnum() for file in files)
    assert max(map(len, files)) < 80
    assert file_name("wine-red") == "wine-red"
