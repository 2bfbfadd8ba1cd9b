import socket
from pathlib import Path

import pytest
import yaml

from occamlab.catalog.entries import CatalogEntry, SourceSettings
from tests.catalog.server import IRIS, Server, as_arff

ROOT = Path(__file__).parents[2]
CONFIG = yaml.safe_load((ROOT / "config/datasets.yaml").read_text("utf-8"))
ABOUT_RUNS = ("studies", "protocols", "large", "ordered")
CATALOG = {
    name: CatalogEntry.of({key: entry[key] for key in entry if key not in ABOUT_RUNS})
    for name, entry in CONFIG["catalog"].items()
}
FIELD = {name: CATALOG[name] for name in CATALOG if "field" in CONFIG["catalog"][name]["studies"]}


@pytest.fixture(scope="session")
def catalog():
    """The papers' datasets."""
    return {name: entry for name, entry in CATALOG.items() if name not in FIELD}


@pytest.fixture
def server():
    with Server() as running:
        yield running


@pytest.fixture
def iris(catalog):
    return catalog["iris"]


@pytest.fixture
def offer(server, iris):
    def offer_rows(source, rows=IRIS):
        if source == "uci":
            return server.offer_uci(iris, rows)
        return server.offer_openml(61, as_arff(rows), "class")

    return offer_rows


@pytest.fixture
def sources(tmp_path, server, monkeypatch):
    """Makes settings with the given order, in which both servers are the loopback one."""
    look_up = socket.getaddrinfo

    def look_up_loopback(host, *more):
        if host != "127.0.0.1":
            pytest.fail(f"{host} is not the test's server.")
        return look_up(host, *more)

    monkeypatch.setattr(socket, "getaddrinfo", look_up_loopback)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "mirror").mkdir()

    def make(*order, **changes):
        defaults = {
            "mirror": tmp_path / "mirror",
            "bundled": ROOT / "data/bundled",
            "cache_dir": tmp_path / "cache",
            "openml_server": f"{server.address}/api/v1/xml",
            "uci_server": server.address,
            "timeout_seconds": 20,
        }
        return SourceSettings(order, **defaults | changes)

    return make
