"""From records to ``claims.csv``, with the settings that change a verdict."""

import pandas as pd
import pytest

from occamlab.analysis.claims.verdicts import judgements, write_claims
from occamlab.experiments.records import Part, Record
from tests.analysis.runs import Run

IMMEDIATE = "With immediate feedback GMDL beats PA and SGD"
STREAMS = {"datasets": "small", "methods": ["GMDL", "PA", "SGD"]}


def scoring(cell, right):
    return Record(cell, "ok", [Part([[right, 100 - right], [100 - right, right]], 1)])


def gmdl_wins_if(is_favoured):
    def record(cell, settings):
        return scoring(cell, 70 if cell.method != "GMDL" else 90 if is_favoured(settings) else 50)

    return record


def immediate(run):
    return next(one for one in judgements(run.study("gmdl")) if one.claim.text == IMMEDIATE)


def turning(**settings):
    protocols = {
        f"turns-{name}": {"based_on": "published", name: value} for name, value in settings.items()
    }
    return {"protocol_settings": protocols, "protocols": ["published", "corrected", *protocols]}


def test_claims_csv_has_eleven_claims_each_judged_on_the_slides_and_both_protocols(tmp_path):
    write_claims(Run(tmp_path, datasets="small").contents().judged, tmp_path / "claims.csv")
    claims = pd.read_csv(tmp_path / "claims.csv")
    assert list(claims.columns[:5]) == ["study", "claim", "evidence", "verdict", "detail"]
    counts = claims["evidence"].value_counts().to_dict()
    assert counts == {"slides": 11, "published": 11, "corrected": 11, "noisy": 1}
    assert set(claims["verdict"]) <= {"holds", "fails", "inconclusive"}
    assert not claims["detail"].str.contains(r"\bnan\b").any()
    slides = claims.set_index(["claim", "evidence"]).loc[IMMEDIATE, "slides"]
    assert (slides["verdict"], slides["verdict_on_datasets_run"]) == ("holds", "inconclusive")


def test_the_setting_that_changes_a_verdict_is_named(tmp_path):
    record = gmdl_wins_if(lambda settings: settings.get("gmdl_warm_up_moves_weights"))
    protocols = turning(gmdl_warm_up_moves_weights=False, gmdl_min_weight=None)
    judged = immediate(Run(tmp_path, record, **STREAMS, **protocols))
    assert [one.verdict for one in judged.findings.values()] == ["holds", "fails", "fails", "holds"]
    (cause,) = judged.causes
    assert cause.startswith(
        "gmdl_warm_up_moves_weights: false alone turns published from holds to fails"
    )


def test_without_such_a_protocol_the_untried_candidates_are_named(tmp_path):
    record = gmdl_wins_if(lambda settings: settings.get("gmdl_warm_up_moves_weights"))
    (cause,) = immediate(Run(tmp_path, record, **STREAMS, **turning(gmdl_min_weight=None))).causes
    assert "gmdl_warm_up_moves_weights" in cause
    for innocent in ("gmdl_min_weight", "shuffle_folds", "leak_label_on", "unfinished"):
        assert innocent not in cause


def test_no_setting_is_blamed_for_a_change_of_datasets(tmp_path):
    def record(cell, settings):
        if cell.dataset.startswith(("wine", "iris")) and settings.get("warm_up_scale") == "own":
            return Record(cell, "unfinished")
        return scoring(cell, 90 if cell.method == "GMDL" else 70)

    judged = immediate(Run(tmp_path, record, **STREAMS))
    assert [one.verdict for one in judged.findings.values()] == ["holds", "inconclusive"]
    assert judged.causes[0].startswith("The datasets differ")


def test_an_unfinished_run_scores_zero_or_drops_its_dataset(tmp_path):
    def record(cell, settings):
        is_slow = (cell.dataset, cell.method) == ("iris", "PA")
        return Record(cell, "unfinished") if is_slow else scoring(cell, 90)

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
    assert Run(tmp_path, methods=["kNN"], **selection).contents().judged == []
