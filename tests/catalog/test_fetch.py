import gzip
import multiprocessing
import os
import pickle
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from occamlab.catalog.entries import OpenMLCopy
from occamlab.catalog.fetch import fetch
from occamlab.reading import read_own
from occamlab.table import DataError
from occamlab.workflow.fetching import OwnEntry, load_own
from tests.catalog.server import IRIS, Server, as_arff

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


@pytest.mark.slow
@REMOTE
def test_a_killed_download_harms_nothing_and_is_cleared_later(iris, sources, server, offer, source):
    server.faults[offer(source)] = iter(["stall"])
    job = multiprocessing.get_context("spawn").Process(
        target=fetch, args=("iris", iris, sources(source))
    )
    job.start()
    while job.is_alive() and not (cached_files(sources()) and server.requests):
        time.sleep(0.02)
    job.kill()
    job.join()
    (leftover,) = sources().cache_dir.rglob("*.partial-*")
    os.utime(leftover, (0, 0))
    server.faults.clear()
    assert fetch("iris", iris, sources(source))[1].available
    assert not leftover.exists()


def test_an_inexact_copy_comes_last_and_is_noted(iris, sources, offer):
    copy = OpenMLCopy(61, caveat="is unconfirmed", mean=(876.5 + 458.1 + 563.8 + 179.8) / 600)
    entry, settings = replace(iris, openml=copy), sources("openml", "uci")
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
    arff = (shared / f"datasets/openml/{entry.openml.id}/dataset.arff").read_bytes()
    columns = [line for line in arff.decode().splitlines() if line.lower().startswith("@attr")]
    target = "drinks" if name == "liver" else columns[-1].split()[1].strip("'")
    server.offer_openml(entry.openml.id, arff, target)
    _, status = fetch(name, entry, sources("openml"))
    inexact = name in ("glass", "letter", "wdbc")
    assert status.classes == entry.classes
    assert (status.fingerprint != entry.fingerprint) == bool(status.notes) == inexact


def test_openmls_real_description(iris, sources, server, shared):
    folder = shared / "datasets/openml/61"
    description = (folder / "description.xml").read_bytes()
    for host in (b"https://api.openml.org", b"http://openml1.win.tue.nl"):
        description = description.replace(host, server.address.encode())
    server.files["/api/v1/xml/data/61"] = description
    server.files["/data/v1/download/61/iris.arff"] = (folder / "dataset.arff").read_bytes()
    assert fetch("iris", iris, sources("openml"))[1].fingerprint == iris.fingerprint


def test_the_noisy_hill_valley_is_refused(catalog, sources, server, shared):
    server.offer_openml(1566, (shared / "datasets/openml/1479/dataset.arff").read_bytes(), "Class")
    _, status = fetch("hill-valley", catalog["hill-valley"], sources("openml"))
    assert "class sizes" in status.problems[0]


def test_a_users_openml_id(sources, server):
    table, status = load_own("mine", OwnEntry.of({"openml": 7}), sources("openml"))
    assert table is None
    assert "`path`" in status.remedy
    server.offer_openml(7, as_arff(IRIS), "class", row_id_attribute="a")
    assert (
        "`sources`"
        in load_own("mine", OwnEntry.of({"openml": 7}), sources("mirror"))[1].problems[0]
    )
    table, status = load_own("mine", OwnEntry.of({"openml": 7, "ignore": ["B"]}), sources("openml"))
    assert (list(table.features), status.rows, status.source) == (["c", "d"], 150, "openml")


def test_columns_that_openml_says_to_ignore_are_left_out(sources, server):
    server.offer_openml(7, as_arff(IRIS), "class", ignore_attribute=["a", "c"])
    assert list(load_own("mine", OwnEntry.of({"openml": 7}), sources("openml"))[0].features) == [
        "b",
        "d",
    ]


def test_a_cache_that_an_earlier_version_filled_still_serves(iris, sources, server):
    folder = sources().cache_dir / f"openml/127.0.0.1%3A{server.server_port}/61"
    folder.mkdir(parents=True)
    (folder / "dataset.arff").write_bytes(as_arff(IRIS))
    (folder / "roles.json").write_text('{"target": "class", "not_features": []}')
    assert fetch("iris", iris, sources("openml"))[1].available
    assert not server.requests


@pytest.mark.parametrize("dataset_id", [8, 15, 23, 29, 41, 61, 1510])
def test_a_users_openml_id_gives_the_table_in_its_file(sources, server, shared, dataset_id):
    path = shared / f"datasets/openml/{dataset_id}/dataset.arff"
    server.offer_openml(dataset_id, path.read_bytes(), "other")
    table, _ = load_own("mine", OwnEntry.of({"openml": dataset_id, "label": -1}), sources("openml"))
    expected, _ = read_own(path, label=-1)
    assert (table.fingerprint, table.reading) == (expected.fingerprint, expected.reading)


def test_accents_survive_a_reply_that_names_no_encoding(sources, server):
    server.offer_openml(7, as_arff(IRIS).replace(b"setosa", "ação".encode()), "class")
    table, _ = load_own("mine", OwnEntry.of({"openml": 7}), sources("openml"))
    assert table.classes["Iris-ação"] == 50


def test_an_openml_dataset_without_a_target_needs_a_label(sources, server):
    server.offer_openml(7, as_arff(IRIS), [])
    with pytest.raises(DataError, match="OpenML dataset 7 has no default target"):
        load_own("mine", OwnEntry.of({"openml": 7}), sources("openml"))


FETCH = """
import logging, os, pickle, sys
import requests
from occamlab.catalog.fetch import fetch

def state():
    return dict(os.environ), list(logging.root.handlers), requests.Session.get_adapter

entry, sources = pickle.load(sys.stdin.buffer)
before = state()
assert fetch("iris", entry, sources)[1].source == "openml"
assert state() == before
print("openml" in sys.modules, end="")
"""


@pytest.mark.slow
def test_openml_is_imported_only_to_download_and_leaves_no_trace(iris, sources, offer, tmp_path):
    offer("openml")
    (home := tmp_path / "home").mkdir()
    places = dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "TMPDIR"), str(home))
    for is_imported in (b"True", b"False"):
        output = subprocess.check_output(
            [sys.executable, "-c", FETCH],
            input=pickle.dumps((iris, sources("openml"))),
            env=os.environ | places,
        )
        assert output == is_imported
    assert not list(home.iterdir())
    assert {path.name for path in cached_files(sources())} == {"dataset.arff", "roles.json"}


def test_one_process_may_download_from_two_servers_into_two_caches(iris, sources, offer, tmp_path):
    offer("openml")
    assert fetch("iris", iris, sources("openml"))[1].available
    with Server() as other:
        other.offer_openml(61, as_arff(IRIS), "class")
        changes = {"openml_server": f"{other.address}/api/v1/xml/", "cache_dir": tmp_path / "other"}
        assert fetch("iris", iris, sources("openml", **changes))[1].available
    assert len(other.requests) == len(cached_files(sources(**changes))) == 2
