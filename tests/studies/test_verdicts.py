"""From records to ``claims.csv``, with the settings that change a verdict."""

import pandas as pd
import pytest

from occamlab.evaluation.cross_validation import Offline
from occamlab.evaluation.experiment import Record
from occamlab.evaluation.streams import Incremental
from occamlab.studies.verdicts import judgements, write_claims
from tests.studies.runs import Run, scoring

SETTINGS = Offline().settings | Incremental().settings
IMMEDIATE = "With immediate feedback GMDL beats PA and SGD"
STREAMS = {"datasets": "small", "methods": ["GMDL", "PA", "SGD"]}


def gmdl_wins_if(is_favoured):
    def record(task):
        return scoring(
            task, 70 if task.method.name != "GMDL" else 90 if is_favoured(task.experiment) else 50
        )

    return record


def immediate(run):
    return next(one for one in judgements([run.results["gmdl"]]) if one.claim.text == IMMEDIATE)


def turning(**settings):
    protocols = {
        f"turns-{name}": {"based_on": "published", name: value} for name, value in settings.items()
    }
    return {"protocol_settings": protocols, "protocols": ["published", "corrected", *protocols]}


@pytest.mark.slow
def test_claims_csv_has_eleven_claims_each_judged_on_the_slides_and_both_protocols(tmp_path):
    write_claims(judgements(Run(tmp_path, datasets="small").studies()), tmp_path / "claims.csv")
    claims = pd.read_csv(tmp_path / "claims.csv")
    assert list(claims.columns[:5]) == ["study", "claim", "evidence", "verdict", "detail"]
    counts = claims["evidence"].value_counts().to_dict()
    assert counts == {"slides": 11, "published": 11, "corrected": 11, "noisy": 1}
    assert set(claims["verdict"]) <= {"holds", "fails", "inconclusive"}
    assert not claims["detail"].str.contains(r"\bnan\b").any()
    slides = claims.set_index(["claim", "evidence"]).loc[IMMEDIATE, "slides"]
    assert (slides["verdict"], slides["verdict_on_datasets_run"]) == ("holds", "inconclusive")


def test_the_setting_that_changes_a_verdict_is_named(tmp_path):
    record = gmdl_wins_if(lambda settings: getattr(settings, "gmdl_warm_up_moves_weights", False))
    protocols = turning(gmdl_warm_up_moves_weights=False, gmdl_min_weight=None)
    judged = immediate(Run(tmp_path, record, **STREAMS, **protocols))
    assert [one.verdict for one in judged.findings.values()] == ["holds", "fails", "fails", "holds"]
    (cause,) = judged.causes
    assert cause == (
        "The verdict depends on whether GMDL's warm-up moves its feature weights. If that alone is "
        "changed (gmdl_warm_up_moves_weights: false), the published protocol's “holds” becomes "
        "“fails”."
    )


def test_without_such_a_protocol_the_untried_candidates_are_named(tmp_path):
    record = gmdl_wins_if(lambda settings: getattr(settings, "gmdl_warm_up_moves_weights", False))
    (cause,) = immediate(Run(tmp_path, record, **STREAMS, **turning(gmdl_min_weight=None))).causes
    assert SETTINGS["gmdl_warm_up_moves_weights"].about in cause
    for innocent in ("gmdl_min_weight", "shuffle_folds", "leak_label_on", "unfinished_scores_zero"):
        assert SETTINGS[innocent].about not in cause


def test_no_setting_is_blamed_for_a_change_of_datasets(tmp_path):
    def record(task):
        if (
            task.dataset.startswith(("wine", "iris"))
            and getattr(task.experiment, "warm_up_scale", "") == "own"
        ):
            return Record(task, "unfinished")
        return scoring(task, 90 if task.method.name == "GMDL" else 70)

    judged = immediate(Run(tmp_path, record, **STREAMS))
    assert [one.verdict for one in judged.findings.values()] == ["holds", "inconclusive"]
    assert "only because their datasets differ" in judged.causes[0]


def test_an_unfinished_run_scores_zero_or_drops_its_dataset(tmp_path):
    def record(task):
        is_slow = (task.dataset, task.method.name) == ("iris", "PA")
        return Record(task, "unfinished") if is_slow else scoring(task, 90)

    findings = immediate(Run(tmp_path, record, **STREAMS)).findings
    assert "iris" in findings["published"].datasets
    assert "PA 0.800" in findings["published"].detail
    assert "iris" not in findings["corrected"].datasets


@pytest.mark.parametrize(
    "selection",
    [
        {"datasets": "small", "subset_rows": 60},
        {"datasets": "own", "own_datasets": {"mine": {"path": "mine.csv", "label": "y"}}},
    ],
)
def test_a_smoke_run_or_a_users_dataset_gives_no_verdicts(tmp_path, selection):
    assert judgements(Run(tmp_path, methods=["kNN"], **selection).studies()) == []


@pytest.mark.slow
def test_what_the_slides_did_not_have_changes_no_verdict(tmp_path):
    usual = Run(tmp_path / "usual", datasets="small", protocols=["published"])
    distances = ["euclidean", "adaptive", "hvdm", "cosine"]
    more = Run(
        tmp_path / "more",
        datasets=[job.dataset.name for job in usual.plan.jobs.values()],
        protocols=["published"],
        targets=["reduction"],
        n_neighbors=[1, 3],
        paper_methods={"reduction": {"Fourteenth": {"class": "mine.Mine"}}},
        protocol_settings={"published": {"distances": distances}},
    )
    ours, theirs = (judgements([run.results["reduction"]]) for run in (usual, more))
    scores = more.results["reduction"].scores
    assert len(scores) == 17 * 15 * 4 * 2
    assert scores["is_papers"].sum() == 10 * 14 * 3
    assert [one.findings for one in ours] == [one.findings for one in theirs]
