"""Readers for the layouts of the UCI files.

Each returns the columns that matter as they are in the file: the features, then the label.
"""

from collections.abc import Callable, Sequence
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from occamlab.datasets.sources import Entry

Files = Sequence[IO[bytes]]


def read_delimited(files: Files, entry: Entry) -> pd.DataFrame:
    """Files of delimited rows, one after the other. Text is parsed a block at a time."""
    layout = entry["layout"]
    names = [str(position) for position in range(layout["columns"])]
    label = names[layout["label"]]
    unused = {label, *(names[position] for position in layout.get("drop", ()))}
    features = [name for name in names if name not in unused][: entry["features"]]
    text = {label, *(features[position] for position in entry.get("nominal", ()))}
    levels = pa.dictionary(pa.int32(), pa.string())
    options = {
        "read_options": csv.ReadOptions(
            column_names=names, skip_rows=int(layout.get("header", False)), use_threads=False
        ),
        "parse_options": csv.ParseOptions(delimiter=layout.get("delimiter", ",")),
        "convert_options": csv.ConvertOptions(
            column_types={name: levels if name in text else pa.float64() for name in names},
            include_columns=[*features, label],
            null_values=["?", " ?"],
            strings_can_be_null=True,
        ),
    }
    rows = pa.concat_tables(csv.read_csv(file, **options) for file in files)
    return rows.to_pandas(split_blocks=True, self_destruct=True, use_threads=False)


def read_class_sizes_first(files: Files, entry: Entry) -> pd.DataFrame:
    """A line of class sizes, then the rows of each class in turn, with no label column."""
    (file,) = files
    sizes = [int(size) for size in file.readline().split()]
    rows = pd.DataFrame(np.loadtxt(file, ndmin=2))
    if sum(sizes) != len(rows):
        raise ValueError(f"the first line announces {sum(sizes):,} rows, but {len(rows):,} follow")
    return rows.assign(label=np.repeat(entry["layout"]["class_order"], sizes))


def read_joined_labels(files: Files, entry: Entry) -> pd.DataFrame:
    """A table of readings, and a table that gives the label of each recording by its key."""
    key, label = entry["layout"]["key"], entry["layout"]["label_name"]
    readings_file, recordings_file = files
    # Not read_csv: older versions can be one bit off, which changes the fingerprint.
    names = readings_file.readline().decode().split()
    readings = pd.DataFrame(np.loadtxt(readings_file, ndmin=2), columns=names)
    recordings = pd.read_csv(recordings_file, sep=r"\s+")
    labels = readings.pop(key).map(recordings.set_index(key)[label])
    return readings.assign(label=labels)


READERS: dict[str, Callable[[Files, Entry], pd.DataFrame]] = {
    "delimited": read_delimited,
    "class_sizes_first": read_class_sizes_first,
    "joined_labels": read_joined_labels,
}
