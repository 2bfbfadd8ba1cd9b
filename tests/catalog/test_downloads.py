"""Servers that are slow, failing or not there. Every wait scales with ``timeout_seconds``."""

import socket
import time
from itertools import repeat
from types import SimpleNamespace

import pytest

from occamlab.catalog import download
from occamlab.catalog.download import forget_outages
from occamlab.catalog.fetch import fetch
from tests.catalog.server import IRIS, zipped

DESCRIPTION, ZIP = "/api/v1/xml/data/61", "/static/public/53/iris.zip"
REMOTE = pytest.mark.parametrize("source", ["openml", "uci"])
BRIEF = 0.3


@pytest.fixture
def pauses(monkeypatch):
    """The pauses between tries, which take no time."""
    seconds = []
    clock = SimpleNamespace(time=time.time, sleep=seconds.append, monotonic=time.monotonic)
    monkeypatch.setattr(download, "time", clock)
    return seconds


@pytest.fixture
def closed_port():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{closed.getsockname()[1]}"


@REMOTE
@pytest.mark.parametrize(
    "faults", [[503, 500, 429, 502], ["drop", "cut", "drop"], ["hang"], ["stall"]], ids=str
)
def test_passing_faults_are_outlasted(iris, sources, server, offer, pauses, source, faults):
    server.faults[offer(source)] = iter(faults)
    _, status = fetch("iris", iris, sources(source, timeout_seconds=BRIEF))
    assert (status.fingerprint, status.problems) == (iris["fingerprint"], [])
    assert len(pauses) >= len(faults)


def test_openmls_own_passing_faults_are_outlasted(iris, sources, server, offer, pauses):
    server.faults[offer("openml")] = iter(["garble"])
    server.faults["/api/v1/xml"] = repeat("drop")
    server.faults[DESCRIPTION] = iter(["busy", "page", 503])
    assert fetch("iris", iris, sources("openml"))[1].available
    assert len(pauses) == 4


@REMOTE
def test_a_server_may_be_slower_than_the_time_to_find_it(iris, sources, server, offer, source):
    offer(source)
    server.delay = 1.5 * BRIEF
    assert fetch("iris", iris, sources(source, timeout_seconds=BRIEF))[1].available


@pytest.mark.parametrize(
    ("source", "fault", "cause"),
    [
        ("openml", 503, "data/61 answers 503 Service Unavailable"),
        ("openml", "busy", "412 Precondition Failed, with OpenML's error 107: Database connection"),
        ("openml", "drop", "closed connection without response"),
        ("openml", "page", "no description of a dataset"),
        ("uci", 503, "iris.data answers 503 Service Unavailable"),
        ("uci", "cut", "IncompleteRead"),
    ],
)
def test_a_lasting_fault_is_named_after_a_minute(
    iris, sources, server, offer, pauses, source, fault, cause
):
    offer(source)
    server.outage = fault
    (problem,) = fetch("iris", iris, sources(source, timeout_seconds=10))[1].problems
    assert cause in problem
    assert "after 7 tries" in problem
    assert 55 < sum(pauses) <= 60
    assert not any(path.is_file() for path in (sources().cache_dir / source).rglob("*"))


@pytest.mark.parametrize("fault", ["hang", "stall"])
def test_lasting_silence_is_named(iris, sources, server, offer, fault):
    server.faults[offer("openml")] = repeat(fault)
    (problem,) = fetch("iris", iris, sources("openml", timeout_seconds=BRIEF))[1].problems
    assert "timed out (after 2 tries)" in problem


@pytest.mark.parametrize(("fault", "cause"), [(403, "403"), ("unknown", "111: Unknown dataset")])
def test_a_refusal_is_not_tried_again(iris, sources, server, fault, cause):
    server.outage = fault
    assert cause in fetch("iris", iris, sources("openml"))[1].problems[0]
    assert server.requests.count(DESCRIPTION) == 1


@pytest.mark.parametrize("fault", [404, 503, "drop", "cut", "hang", "stall", "page", "garble"])
def test_the_zip_serves_at_once_after_any_failure(iris, sources, server, offer, pauses, fault):
    server.faults[offer("uci")] = repeat(fault)
    server.files[ZIP] = zipped({"Index": b"", "iris.data": IRIS})
    assert fetch("iris", iris, sources("uci", timeout_seconds=BRIEF))[1].available
    assert not pauses


def test_a_failing_server_costs_the_whole_patience_once(catalog, sources, server, offer, pauses):
    settings = sources("openml", timeout_seconds=10)
    server.outage = 503
    for name in ("pima", "crx", "liver"):
        assert "503" in fetch(name, catalog[name], settings)[1].problems[0]
    assert 70 < sum(pauses) <= 60 + 10 + 10
    server.outage, server.faults[offer("openml")] = None, iter([503])
    assert fetch("iris", catalog["iris"], settings)[1].available


def test_a_closed_port_is_named(iris, sources, closed_port):
    servers = {"openml_server": f"{closed_port}/api", "uci_server": closed_port}
    _, status = fetch("iris", iris, sources("openml", "uci", timeout_seconds=1, **servers))
    assert len(status.problems) == 2
    assert all(closed_port in problem and "refused" in problem for problem in status.problems)


def test_one_failed_look_up_does_not_lose_the_host(iris, sources, offer, monkeypatch):
    def fail_once(*_):
        monkeypatch.setattr(socket, "getaddrinfo", look_up)
        raise socket.gaierror("Temporary failure in name resolution")

    offer("uci")
    look_up = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", fail_once)
    assert fetch("iris", iris, sources("uci"))[1].available


def test_with_no_network_a_run_waits_once_and_the_next_tries_again(
    catalog, sources, server, offer, monkeypatch
):
    look_ups, look_up = [], socket.getaddrinfo

    def hang(*question):
        look_ups.append(question)
        server.closing.wait()
        return look_up(*question)

    settings = sources("openml", "uci", timeout_seconds=BRIEF)
    with monkeypatch.context() as no_network:
        no_network.setattr(socket, "getaddrinfo", hang)
        for name, entry in catalog.items():
            assert "cannot reach" in " ".join(fetch(name, entry, settings)[1].problems)
    assert len(look_ups) == 2
    offer("uci")
    forget_outages(settings.cache_dir)
    assert fetch("iris", catalog["iris"], settings)[1].source == "uci"
