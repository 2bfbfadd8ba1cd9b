"""Servers that are slow, failing or not there. Every wait scales with ``timeout_seconds``."""

import socket
import time
from contextlib import ExitStack
from itertools import repeat

import pytest

from occamlab.catalog.fetch import fetch
from tests.catalog.server import IRIS, zipped

DESCRIPTION, ZIP = "/api/v1/xml/data/61", "/static/public/53/iris.zip"
REMOTE = pytest.mark.parametrize("source", ["openml", "uci"])
NOT_BUNDLED = ("australian", "pima", "hill-valley", "skin")  # of the default run
BRIEF = 0.3


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The pauses between tries, which take no time."""
    seconds = []
    monkeypatch.setattr(time, "sleep", seconds.append)
    return seconds


@REMOTE
@pytest.mark.parametrize("faults", [[503, 500, 429, 408], ["drop", "reset", 502]], ids=str)
def test_passing_faults_are_outlasted(iris, sources, server, offer, source, faults):
    path = offer(source)
    server.faults[path] = iter(faults)
    _, status = fetch("iris", iris, sources(source))
    assert (status.fingerprint, status.problems) == (iris.fingerprint, [])
    assert server.requests.count(path) == len(faults) + 1


@pytest.mark.parametrize("fault", ["garble", "cut", "stall"])
def test_openmls_own_passing_faults_are_outlasted(iris, sources, server, offer, fault):
    server.faults[offer("openml")] = iter([fault])
    server.faults[DESCRIPTION] = iter(["busy", 503, "cut"])
    assert fetch("iris", iris, sources("openml", timeout_seconds=BRIEF))[1].available


@REMOTE
def test_a_download_may_take_longer_than_the_timeout(iris, sources, server, offer, source):
    server.faults[offer(source)] = iter(["trickle"])
    start = time.monotonic()
    assert fetch("iris", iris, sources(source, timeout_seconds=1))[1].available
    assert time.monotonic() - start > 1


@pytest.mark.parametrize(
    ("source", "fault", "cause"),
    [
        ("openml", 503, "data/61 answers 503 Service Unavailable"),
        ("openml", "busy", "code 107: Database connection"),
        ("openml", "drop", "closed connection without response"),
        ("openml", "page", "data/61' is malformed"),
        ("openml", "cut", "IncompleteRead"),
        ("openml", "hang", "data/61 is silent for 0.3 s"),
        ("openml", "stall", "timed out"),
        ("uci", 503, "iris.data answers 503 Service Unavailable"),
        ("uci", 412, "412"),
        ("uci", "reset", "reset by peer"),
        ("uci", "cut", "IncompleteRead"),
        ("uci", "hang", "iris.data is silent for 0.15 s"),
        ("uci", "stall", "timed out"),
    ],
)
def test_a_lasting_fault_is_named_and_not_kept(iris, sources, server, offer, source, fault, cause):
    offer(source)
    server.outage = fault
    _, status = fetch("iris", iris, sources(source, "bundled", timeout_seconds=BRIEF))
    assert (status.name, status.source) == ("iris", "bundled")
    assert status.problems[0].startswith(f"{source}: ")
    assert cause in status.problems[0]
    assert not any(path.is_file() for path in sources().cache_dir.rglob("*"))


def test_a_busy_server_is_asked_five_times_with_growing_pauses(iris, sources, server, pauses):
    server.outage = 503
    fetch("iris", iris, sources("openml", timeout_seconds=10))
    assert (server.requests, pauses) == ([DESCRIPTION] * 5, [2, 4, 8])


@pytest.mark.parametrize(
    ("fault", "cause"), [(403, "403"), ("unknown", "111: Unknown dataset"), ("hang", "silent")]
)
def test_a_refusal_or_a_silence_is_not_tried_again(iris, sources, server, fault, cause):
    server.outage = fault
    assert cause in fetch("iris", iris, sources("openml", timeout_seconds=BRIEF))[1].problems[0]
    assert server.requests == [DESCRIPTION]


@pytest.mark.parametrize("fault", [404, 503, "reset", "cut", "hang", "stall", "page", "garble"])
def test_the_zip_serves_after_any_failure(iris, sources, server, offer, fault):
    server.faults[offer("uci")] = repeat(fault)
    server.files[ZIP] = zipped({"Index": b"", "iris.data": IRIS})
    assert fetch("iris", iris, sources("uci", timeout_seconds=BRIEF))[1].available


@pytest.mark.parametrize(
    ("network", "cause"),
    [("refused", "refused"), ("no names", "no such name"), ("mute", "silent"), ("lost", "silent")],
)
def test_with_no_network_each_address_is_tried_once(
    catalog, sources, pauses, monkeypatch, network, cause
):
    """By default that is 75 s of waiting at the worst, which two cores share."""
    look_ups, look_up = [], socket.getaddrinfo

    def counted(*question):
        look_ups.append(question)
        if network == "no names":
            raise socket.gaierror("no such name")
        return look_up(*question)

    with ExitStack() as stack:
        port = stack.enter_context(socket.socket())
        port.bind(("127.0.0.1", 0))
        if network == "mute":
            port.listen(20)
        if network == "lost":  # Linux drops the packets of callers that find the queue full.
            port.listen(0)
            stack.enter_context(socket.socket()).connect(port.getsockname())
        address = f"http://127.0.0.1:{port.getsockname()[1]}"
        servers = {"openml_server": address, "uci_server": address}
        settings = sources("openml", "uci", timeout_seconds=0.1, **servers)
        monkeypatch.setattr(socket, "getaddrinfo", counted)
        for name in NOT_BUNDLED:
            table, status = fetch(name, catalog[name], settings)
            assert table is None
            assert any(address in problem and cause in problem for problem in status.problems)
    assert (len(look_ups), pauses) == (9, [])
