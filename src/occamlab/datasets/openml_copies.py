"""Downloads datasets from OpenML, through its own client."""

import json
import os
from collections.abc import Callable
from functools import partial, partialmethod
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from unittest.mock import patch
from urllib.parse import quote, urlsplit

import pandas as pd
import requests

from occamlab.datasets.arff_files import read_arff
from occamlab.datasets.cache import Content, read_through_cache
from occamlab.datasets.conformity import checked_openml_table
from occamlab.datasets.errors import SourceError
from occamlab.datasets.outages import require_answer, root_cause
from occamlab.datasets.sources import Entry, Sources
from occamlab.datasets.table import Table


class OpenMLCopy(NamedTuple):
    """A dataset's cells, and what OpenML says of its columns."""

    cells: pd.DataFrame
    numeric: dict[str, bool]
    target: str | None
    not_features: list[str]


def from_openml(name: str, entry: Entry, sources: Sources) -> Table:
    if "openml" not in entry:
        raise SourceError("no copy of this dataset is known there")
    return read_openml(entry["openml"]["id"], sources, partial(_catalog_table, entry))


def _catalog_table(entry: Entry, copy: OpenMLCopy) -> Table:
    settings = entry["openml"]
    label = settings.get("label", copy.target)
    if label not in copy.cells:
        raise SourceError(f"the label column {label!r} is missing")
    unused = {label, *settings.get("drop", ())}
    features = [name for name in copy.cells if name not in unused][: settings.get("keep_first")]
    return checked_openml_table(copy.cells[[*features, label]], entry)


def read_openml(
    dataset_id: int, sources: Sources, accept: Callable[[OpenMLCopy], Content]
) -> Content:
    """What ``accept`` makes of a dataset. One that it refuses is not kept in the cache."""
    host = quote(urlsplit(sources.openml_server).netloc, safe="")
    return read_through_cache(
        sources.cache_dir / "openml" / host / str(dataset_id),
        download=partial(_download, dataset_id, sources),
        read=lambda folder: accept(_read(folder)),
    )


def _read(folder: Path) -> OpenMLCopy:
    try:
        roles = json.loads((folder / "roles.json").read_text(encoding="utf-8"))
        return OpenMLCopy(*read_arff(folder / "dataset.arff"), **roles)
    except (OSError, ValueError) as error:
        raise SourceError(f"cannot read the ARFF file: {error}") from error


def _download(dataset_id: int, sources: Sources, folder: Path) -> None:
    require_answer("openml", sources)
    # The client has no timeout of its own, trusts whatever is in its cache, and checks the
    # checksum of ARFF files but not of Parquet ones.
    request = partialmethod(requests.Session.request, timeout=sources.timeout_seconds)
    with (
        TemporaryDirectory(dir=folder) as client_cache,
        patch.object(requests.Session, "request", request),
        patch.dict(os.environ, OPENML_CACHE_DIR=client_cache, OPENML_SKIP_PARQUET="true"),
    ):
        import openml  # Slow, and it creates folders: only for a download.

        openml.config.server = sources.servers["openml"]
        openml.config.apikey = ""  # It would show in the addresses that error messages quote.
        openml.config.set_root_cache_directory(client_cache)
        openml.config.set_retry_policy("human", n_retries=1)
        try:
            dataset = openml.datasets.get_dataset(dataset_id, download_data=True)
        except Exception as error:  # A bad reply surfaces as almost any type of error.
            raise SourceError(f"dataset {dataset_id}: {root_cause(error)}") from error
        Path(str(dataset.data_file)).rename(folder / "dataset.arff")
    not_features = [dataset.row_id_attribute, *(dataset.ignore_attribute or ())]
    roles = {
        "target": dataset.default_target_attribute,
        "not_features": [name for name in not_features if name],
    }
    (folder / "roles.json").write_text(json.dumps(roles), encoding="utf-8")
