from dataclasses import dataclass

import pytest

from occamlab.evaluation.streams import Incremental
from occamlab.runtime.files import file_name
from occamlab.workflow.config import StudyDesign, read_config
from occamlab.workflow.plan import Plan
from tests.studies.runs import make_config

MINE = {"mine": {"path": "mine.csv", "label": "y"}}
OFFLINE = {"offline": {"Mine": {"class": "mine.Mine"}}}


@dataclass(frozen=True, kw_only=True)
class Needy(Incremental):
    size: int


NEEDY = StudyDesign(experiments=[Needy])


def plan(targets=(), **changes):
    planned = Plan(read_config(make_config(**{"reseeds": 4, "folds": None} | changes)), targets)
    planned.check(targets)
    return planned


def with_protocol(**settings):
    return plan(protocol_settings={"third": settings}, protocols="all")


def datasets_by_study(planned):
    return {study: list(planned.datasets(study)) for study in planned.runs}


@pytest.mark.parametrize(("group", "count"), [("small", 17), ("default", 20), ("all", 24)])
def test_dataset_groups(group, count):
    assert len({job.dataset.name for job in plan(datasets=group).jobs.values()}) == count


def test_under_corrected_all_incremental_learners_have_the_same_settings():
    experiments = {
        task.method.name: task.experiment
        for protocol, job in plan(datasets=["adult"]).runs["gmdl"]
        if (protocol, job.experiment.name) == ("corrected", "incremental")
        for task in job.short_table_tasks
    }
    assert experiments == dict.fromkeys(["GMDL", "MLP", "PA", "SGD"], Incremental())


def test_a_protocol_that_turns_one_setting_adds_only_the_jobs_that_it_touches():
    before = plan().jobs

    def added(**setting):
        jobs = with_protocol(based_on="published", **setting).jobs
        return [job for name, job in jobs.items() if name not in before]

    assert {job.dataset.name for job in added(leak_label_on=[])} == {"adult"}
    floor = {(job.experiment.name, job.batch) for job in added(gmdl_min_weight=0.5)}
    assert floor == {("incremental", "GMDL")}
    assert {job.experiment.name for job in added(repeats=2)} == {"reduction"}
    assert added(table_cell="each_scaling") == []


def test_a_users_table_runs_under_corrected_alone_with_lighter_defaults_if_long():
    runs = plan(datasets="own", own_datasets=MINE, repeats=2).runs
    assert {protocol for found in runs.values() for protocol, _ in found} == {"corrected"}
    _, job = runs["reduction"][0]
    usual, long = (job.tasks(rows)[0].experiment for rows in (20_000, 20_001))
    assert (len(usual.distances), usual.folds, usual.repeats) == (3, 10, 2)
    assert (long.distances, long.folds, long.repeats) == (("hvdm",), 5, 2)


@pytest.mark.parametrize(
    "changes",
    [{"n_neighbors": [1, 5]}, {"own_datasets": {"mine": MINE["mine"] | {"n_neighbors": [1, 5]}}}],
)
def test_k_is_an_axis(changes):
    chosen = {"datasets": "own", "own_datasets": MINE, "methods": ["ENN"], "distances": "hvdm"}
    (job,) = plan(**chosen | changes).jobs.values()
    assert [task.axes["n_neighbors"] for task in job.short_table_tasks] == [1, 5]


def test_settings_follow_their_order_of_precedence():
    def repeats(dataset, **run):
        own = {"mine": MINE["mine"] | {"studies": ["field"]} | dataset}
        (_, job), *_ = plan(["field"], datasets="own", own_datasets=own, **run).runs["field"]
        short, long = job.tasks(100)[0].experiment, job.tasks(10**6)[0].experiment
        return short.repeats, short.folds, long.folds

    assert repeats({}) == (1, 10, 5)  # the study's, the protocol's, and a long table's
    assert repeats({"repeats": 3, "folds": 4}) == (3, 4, 4)
    assert repeats({"repeats": 3, "folds": 4}, repeats=2, folds=6) == (2, 6, 6)


def test_a_method_entry_chooses_the_form_of_its_table():
    own = {"offline": {"Mine": {"class": "occamlab.RefinedGMDLClassifier", "encoding": "codes"}}}
    chosen = plan(
        datasets=["fertility"], methods=["Mine"], protocols=["corrected"], own_methods=own
    )
    ((task,),) = (job.short_table_tasks for job in chosen.jobs.values())
    model = task.experiment.pipeline(task, [2]).build()
    assert (model.encoding, model.estimator.categorical_features) == ("codes", [2])


def test_a_users_method_has_its_own_jobs_and_changes_no_other():
    before = plan().jobs
    after = plan(own_methods={"reduction": {"reducers": {"class": "mine.Reducer"}}}).jobs
    assert [name for name, job in after.items() if job.batch != "own-reducers"] == list(before)
    assert len(after) - len(before) == 30


@pytest.mark.parametrize("narrower", [{"methods": ["DROP3"]}, {"distances": "hvdm"}, {"folds": 2}])
def test_another_selection_never_names_a_job_as_a_different_one_was_named(narrower):
    wide, narrow = plan().jobs, plan(**narrower).jobs
    assert narrow.keys() - wide.keys()
    assert all(narrow[name] == wide[name] for name in narrow.keys() & wide.keys())


def test_a_selection_leaves_out_what_it_cannot_run():
    runs = plan(methods=["DROP3"], distances="adaptive").runs
    assert list(runs) == ["reduction"]
    assert {protocol for protocol, _ in runs["reduction"]} == {"published", "corrected"}


def test_a_named_dataset_joins_a_study_that_is_asked_for_or_that_alone_can_run_it():
    both = {"datasets": ["glass", "wdbc"]}
    assert datasets_by_study(plan(**both)) == {"reduction": ["glass"], "gmdl": ["wdbc"]}
    assert datasets_by_study(plan(["reduction"], **both))["reduction"] == ["glass", "wdbc"]
    assert datasets_by_study(plan(**both, methods=["MLP"])) == {"gmdl": ["glass", "wdbc"]}
    assert len(plan(["reduction"]).datasets("reduction")) == 10


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"datasets": ["irsi"]}, "Unknown dataset 'irsi'. Choose from: .*iris"),
        ({"methods": "DROP6"}, "Unknown method 'DROP6'. Choose from: .*DROP5.*MLP"),
        ({"protocols": ["fair"]}, "Unknown protocol 'fair'. Choose from: published, corrected"),
        ({"own_datasets": {"iris": MINE["mine"]}}, "'reduction' has a dataset named 'iris'"),
        ({"own_methods": {"ofline": {}}}, "Unknown experiment 'ofline'. Choose from: reduction"),
        (
            {"own_methods": {"incremental": {"a": {"class": "a.A", "grid": {"b": [1]}}}}},
            "take none",
        ),
        ({"protocol_settings": {"noisy": {"repeat": 2}}}, "Unknown protocol setting 'repeat'"),
        ({"protocol_settings": {"noisy": {"based_on": "noisy"}}}, "based on itself"),
        ({"distances": ["hvdn"]}, "Unknown distance 'hvdn'. Choose from: euclidean"),
        ({"protocol_settings": {"noisy": {"distances": ["l1"]}}}, "Unknown distance 'l1'"),
        (
            {"own_methods": {"incremental": {"a": {"class": "a.A", "encoding": "codes"}}}},
            "take none",
        ),
        ({"shipped_methods": OFFLINE, "own_methods": OFFLINE}, "has a method named 'Mine'"),
        (
            {
                "studies": {"third": f"{__name__}.NEEDY"},
                "protocol_settings": {"noisy": {"studies": ["third"]}},
            },
            "'noisy' needs size",
        ),
        ({"studies": {"third": "absent.STUDY"}}, "'third' cannot be imported"),
        ({"protocols": ["noisy"], "methods": ["MLP"]}, "Nothing to run"),
        ({"targets": ["reduction"], "methods": ["MLP"]}, "Nothing to run in the study reduction"),
    ],
)
def test_a_bad_choice_is_named(changes, message):
    with pytest.raises(ValueError, match=message):
        plan(**changes)


def test_file_names_are_plain_short_and_distinct():
    names = ["a b", "a_b", "a/b", "..", "$(rm) {x}", "-rf", "é" * 300, "x" * 300, "x" * 301]
    files = [file_name(name) for name in names]
    assert len(set(files)) == len(names)
    assert all(file.replace(".", "").replace("_", "").isalnum() for file in files)
    assert max(map(len, files)) < 80
    assert file_name("wine-red") == "wine-red"
