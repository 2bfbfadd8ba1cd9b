"""The tables that the benchmarks run on."""

import gzip
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from occamlab.catalog.fetch import Sources, fetch

ROOT = Path(__file__).parents[1]
CATALOG = yaml.safe_load((ROOT / "config/datasets.yaml").read_text("utf-8"))["catalog"]
#: Tables that the catalog lacks, as files of the mirror with no header and the label last.
FILES = {
    # The catalog's covertype is the 10 continuous columns. This adds the 44 indicators.
    "covertype-54": "covtype.data.gz",
    # Classes 2 and 4: 286,048 rows of the continuous columns.
    "covertype-extract": "covtype_classes_2_4.subset.csv.gz",
}


def load(name, mirror):
    """The features and labels of a catalog dataset, or of one of FILES. Works offline."""
    mirror = Path(mirror) if mirror else None
    if name in FILES:
        if mirror is None:
            raise FileNotFoundError(f"{name} needs a mirror that holds {FILES[name]}")
        rows = pd.read_csv(mirror / FILES[name], header=None).add_prefix("x")
        return rows.iloc[:, :-1].astype(float), rows.iloc[:, -1].to_numpy(str)
    sources = Sources(
        order=["mirror", "bundled"],
        mirror=mirror,
        bundled=ROOT / "data/bundled",
        cache_dir=ROOT / "data/downloads",
        openml_server="",
        uci_server="",
        timeout_seconds=0,
    )
    table, status = fetch(name, CATALOG[name], sources)
    if table is None:
        raise FileNotFoundError(f"{name} is unavailable ({'; '.join(status.problems)})")
    return table.features, table.labels.to_numpy(str)


def field_tables():
    """The name, features and labels of each of the field benchmark's 40 tables."""
    return ((name, *load(name, None)) for name in CATALOG if "field" in CATALOG[name]["studies"])


def load_images(folder, part):
    """Fashion-MNIST's "train" or "t10k" part, from its four gzipped IDX files."""
    pixels, labels = (
        np.frombuffer(gzip.decompress((folder / f"{part}-{name}-ubyte.gz").read_bytes()), np.uint8)
        for name in ("images-idx3", "labels-idx1")
    )
    return pixels[16:].reshape(-1, 784), labels[8:]
