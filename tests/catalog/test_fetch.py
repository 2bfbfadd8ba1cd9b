import gzip
import multiprocessing
import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from occamlab.catalog.fetch import fetch
from occamlab.reading import load_own
from tests.catalog.server import IRIS, as_arff

REVERSED = b"".join(IRIS.splitlines(keepends=True)[::-1])
WRONG = {
    "a value": IRIS.replace(b"5.1", b"5.2", 1),
    "a label": IRIS.replace(b"Iris-setosa", b"Iris-virginica", 1),
    "order": REVERSED,
    "fewer rows": IRIS[IRIS.index(b"\n") + 1 :],
    "a word": IRIS.replace(b"5.1", b"five", 1),
    "a web page": b"<html>Please sign in</html>",
    "bytes": bytes(range(256)),
    "nothing": b"",
}
REMOTE = pytest.mark.parametrize("source", ["openml", "uci"])


def cached_files(settings):
    return [path for path in settings.cache_dir.rglob("*") if path.is_file()]


@pytest.mark.parametrize("first", ["mirror", "bundled", "openml", "uci"])
def test_the_first_source_serves_and_all_give_one_table(iris, sources, offer, first):
    offer("openml"), offer("uci")
    (sources().mirror / "iris.data.gz").write_bytes(gzip.compress(IRIS))
    table, status = fetch("iris", iris, sources(first, "bundled"))
    assert (status.source, status.notes, status.problems) == (first, [], [])
    assert list(table.features.iloc[0]) == [5.1, 3.5, 1.4, 0.2]
    assert table.features.equals(fetch("iris", iris, sources("bundled"))[0].features)


def test_a_damaged_mirror_is_passed_over_and_named(iris, sources, server):
    (sources().mirror / "iris.data.gz").write_bytes(gzip.compress(IRIS)[:300])
    _, status = fetch("iris", iris, sources("mirror", "bundled", "uci"))
    assert status.source == "bundled"
    assert status.problems[0].startswith("mirror: cannot read iris.data")
    assert not server.requests


@REMOTE
@pytest.mark.parametrize("wrong", WRONG)
def test_wrong_content_is_refused_and_not_kept(iris, sources, offer, source, wrong):
    offer(source, WRONG[wrong])
    table, status = fetch("iris", iris, sources(source))
    assert (table, status.available) == (None, False)
    assert not cached_files(sources())
    offer(source)
    assert fetch("iris", iris, sources(source))[1].available


@REMOTE
def test_a_404_is_reported_with_a_remedy(iris, sources, source):
    _, status = fetch("iris", iris, sources(source))
    assert "404" in status.problems[0]
    assert "iris/iris.data" in status.remedy
    assert "mirror=" in status.remedy


@REMOTE
def test_the_cache_serves_offline_and_heals(iris, sources, server, offer, source):
    offer(source)
    with ThreadPoolExecutor(3) as jobs:
        results = list(jobs.map(lambda _: fetch("iris", iris, sources(source)), range(3)))
    assert all(status.available for _, status in results)
    server.requests.clear()
    assert fetch("iris", iris, sources(source))[1].available
    assert not server.requests
    for path in cached_files(sources()):
        path.write_bytes(path.read_bytes()[:-30])
    assert fetch("iris", iris, sources(source))[1].available
    assert server.requests


def test_a_killed_download_harms_nothing_and_is_cleared_later(iris, sources, server, offer):
    server.faults[offer("uci")] = iter(["stall"])
    job = multiprocessing.get_context("spawn").Process(
        target=fetch, args=("iris", iris, sources("uci"))
    )
    job.start()
    while job.is_alive() and not cached_files(sources()):
        time.sleep(0.02)
    job.kill()
    job.join()
    (leftover,) = (sources().cache_dir / "uci").iterdir()
    os.utime(leftover, (0, 0))
    server.faults.clear()
    assert fetch("iris", iris, sources("uci"))[1].available
    assert not leftover.exists()


def test_an_inexact_copy_comes_last_and_is_noted(iris, sources, offer):
    copy = {"id": 61, "caveat": "is unconfirmed", "mean": (876.5 + 458.1 + 563.8 + 179.8) / 600}
    entry, settings = iris | {"openml": copy}, sources("openml", "uci")
    offer("openml", WRONG["a value"])
    assert "other values" in fetch("iris", entry, settings)[1].problems[1]
    offer("openml", REVERSED)
    _, status = fetch("iris", entry, settings)
    assert status.source == "openml"
    assert "is unconfirmed" in status.notes[0]
    offer("uci")
    assert fetch("iris", entry, settings)[1].source == "uci"


@pytest.mark.parametrize(
    "name",
    [
        "breast-w",
        "crx",
        "glass",
        "ionosphere",
        "iris",
        "liver",
        "pima",
        "contrac",
        "letter",
        "wdbc",
    ],
)
def test_openmls_real_files(catalog, sources, server, shared, name):
    entry = catalog[name]
    arff = (shared / f"datasets/openml/{entry['openml']['id']}/dataset.arff").read_bytes()
    columns = [line for line in arff.decode().splitlines() if line.lower().startswith("@attr")]
    target = "drinks" if name == "liver" else columns[-1].split()[1].strip("'")
    server.offer_openml(entry["openml"]["id"], arff, target)
    _, status = fetch(name, entry, sources("openml"))
    inexact = name in ("glass", "letter", "wdbc")
    assert status.classes == entry["classes"]
    assert (status.fingerprint != entry["fingerprint"]) == bool(status.notes) == inexact


def test_openmls_real_description(iris, sources, server, shared):
    folder = shared / "datasets/openml/61"
    description = (folder / "description.xml").read_bytes()
    for host in (b"https://api.openml.org", b"http://openml1.win.tue.nl"):
        description = description.replace(host, server.address.encode())
    server.files["/api/v1/xml/data/61"] = description
    server.files["/data/v1/download/61/iris.arff"] = (folder / "dataset.arff").read_bytes()
    assert fetch("iris", iris, sources("openml"))[1].fingerprint == iris["fingerprint"]


def test_the_noisy_hill_valley_is_refused(catalog, sources, server, shared):
    server.offer_openml(1566, (shared / "datasets/openml/1479/dataset.arff").read_bytes(), "Class")
    _, status = fetch("hill-valley", catalog["hill-valley"], sources("openml"))
    assert "class sizes" in status.problems[0]


def test_a_users_openml_id(sources, server):
    table, status = load_own("mine", {"openml": 7}, sources("openml"))
    assert table is None
    assert "`path`" in status.remedy
    server.offer_openml(7, as_arff(IRIS), "class", row_id_attribute="a")
    assert "`sources`" in load_own("mine", {"openml": 7}, sources("mirror"))[1].problems[0]
    table, status = load_own("mine", {"openml": 7, "ignore": ["B"]}, sources("openml"))
    assert (list(table.features), status.rows, status.source) == (["c", "d"], 150, "openml")


def test_columns_that_openml_says_to_ignore_are_left_out(sources, server):
    server.offer_openml(7, as_arff(IRIS), "class", ignore_attribute=["a", "c"])
    assert list(load_own("mine", {"openml": 7}, sources("openml"))[0].features) == ["b", "d"]


def test_a_cache_that_the_openml_package_filled_still_serves(iris, sources, server):
    folder = sources().cache_dir / f"openml/127.0.0.1%3A{server.server_port}/61"
    folder.mkdir(parents=True)
    (folder / "dataset.arff").write_bytes(as_arff(IRIS))
    (folder / "roles.json").write_text('{"target": "class", "not_features": []}')
    assert fetch("iris", iris, sources("openml"))[1].available
    assert not server.requests
