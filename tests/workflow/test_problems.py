import gzip
import socket

import pytest

from benchmarks.data import load
from tests.workflow.scores import read_scores

pytestmark = pytest.mark.slow

UP_TO_SCORES = {"targets": ["reduction"], "options": ["--until", "scores"]}


def test_an_unavailable_dataset_is_marked_named_and_tried_again(lab):
    features, labels = load("liver", None)
    (bundled,) = lab.folder.glob("data/bundled/liver*")
    bundled.unlink()
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{closed.getsockname()[1]}"
        choice = (
            *("datasets=[iris,liver]", "protocols=[published]", "methods=[ENN]"),
            *("sources=[mirror,bundled,openml,uci]", "mirror=mirror"),
            *(f"openml_server={address}/api/v1/xml", f"uci_server={address}"),
            "timeout_seconds=1",
        )
        last_lines = lab.run(*choice, **UP_TO_SCORES).rpartition("done")[2]
        assert "Unavailable: liver" in last_lines
        assert "bupa.data" in last_lines
        scores = read_scores(lab.folder, "reduction")
        assert set(zip(scores.dataset, scores.status, scores.accuracy.isna(), strict=True)) == {
            ("iris", "ok", False),
            ("liver", "unavailable", True),
        }
        refusal = lab.run(*choice, "require_all=True", targets=["reduction"], succeeds=False)
        assert "liver is unavailable, and require_all is set" in refusal

        (lab.folder / "mirror").mkdir(exist_ok=True)
        rows = features.assign(label=labels).to_csv(header=False, index=False)
        (lab.folder / "mirror/bupa.data.gz").write_bytes(gzip.compress(rows.encode()))
        assert "Unavailable" not in lab.run(*choice, **UP_TO_SCORES)
    assert set(read_scores(lab.folder, "reduction").status) == {"ok"}


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("dataset=small", "'dataset' was unexpected"),
        ("distances=[hvdn]", "Unknown distance 'hvdn'. Choose from: euclidean"),
        (
            "own_datasets={mine: {path: a.csv, label: y, nominals: [x]}}",
            "'nominals' was unexpected",
        ),
        ("methods=[DROP6]", "Unknown method 'DROP6'. Choose from: kNN, CNN"),
    ],
)
def test_a_typo_in_config_gets_a_short_message(lab, setting, message):
    output = lab.run(setting, succeeds=False)
    assert message in output
    assert len(output) < 1000
