"""The tables that the benchmarks run on."""

import gzip
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from occamlab.catalog.entries import CatalogEntry, SourceSettings
from occamlab.catalog.fetch import fetch
from occamlab.table import Table
from occamlab.workflow.config import ABOUT_RUNNING

ROOT = Path(__file__).parents[1]
CATALOG = yaml.safe_load((ROOT / "config/datasets.yaml").read_text("utf-8"))["catalog"]
#: Tables that the catalog lacks, as files of the mirror with no header and the label last.
FILES = {
    # The catalog's covertype is the 10 continuous columns. This adds the 44 indicators.
    "covertype-54": "covtype.data.gz",
    # Classes 2 and 4: 286,048 rows of the continuous columns.
    "covertype-extract": "covtype_classes_2_4.subset.csv.gz",
}
#: The tables of the field benchmark's second leaderboard, on which SSMA runs too.
SMALL_FIELD_TABLES = [
    name for name, entry in CATALOG.items() if "field" in entry["studies"] and entry["rows"] <= 2500
]
STREAMS = ("electricity", "weather", "outdoor")


def load(name, mirror):
    """The features and labels of a catalog dataset, or of one of FILES. Works offline."""
    mirror = Path(mirror) if mirror else None
    if name in FILES:
        if mirror is None:
            raise FileNotFoundError(f"{name} needs a mirror that holds {FILES[name]}")
        rows = pd.read_csv(mirror / FILES[name], header=None).add_prefix("x")
        return rows.iloc[:, :-1].astype(float), rows.iloc[:, -1].to_numpy(str)
    table = load_catalog_table(name, mirror)
    return table.features, table.labels.to_numpy(str)


def load_catalog_table(name, mirror=None):
    sources = SourceSettings(
        order=["mirror", "bundled"],
        mirror=mirror,
        bundled=ROOT / "data/bundled",
        cache_dir=ROOT / "data/downloads",
        openml_server="",
        uci_server="",
        timeout_seconds=0,
    )
    entry = {key: one for key, one in CATALOG[name].items() if key not in ABOUT_RUNNING}
    table, status = fetch(name, CatalogEntry.of(entry), sources)
    if table is None:
        raise FileNotFoundError(f"{name} is unavailable ({'; '.join(status.problems)})")
    return table


def load_streams(folder, mirror, most_rows):
    """The features and class codes of each of STREAMS, and of covertype, in their files' order."""
    frames = {name: pd.read_csv(folder / f"{name}.csv.gz", nrows=most_rows) for name in STREAMS}
    frames["covertype"] = pd.read_csv(mirror / FILES["covertype-54"], header=None, nrows=most_rows)
    return {
        name: (frame.iloc[:, :-1], pd.factorize(frame.iloc[:, -1])[0])
        for name, frame in frames.items()
    }


def as_table(features, labels):
    """The form that the engine takes, with floats and categories."""
    numeric = features.select_dtypes("number").columns
    dtypes = {column: float if column in numeric else "category" for column in features}
    return Table(features.astype(dtypes), pd.Series(labels).astype(str).astype("category"))


def load_images(folder, part):
    """Fashion-MNIST's "train" or "t10k" part, from its four gzipped IDX files."""
    pixels, labels = (
        np.frombuffer(gzip.decompress((folder / f"{part}-{name}-ubyte.gz").read_bytes()), np.uint8)
        for name in ("images-idx3", "labels-idx1")
    )
    return pixels[16:].reshape(-1, 784), labels[8:]
