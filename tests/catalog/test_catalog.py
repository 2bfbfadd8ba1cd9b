import csv
import gzip

import jsonschema
import numpy as np
import pandas as pd
import pytest
import yaml

from occamlab.catalog.entries import CatalogEntry
from occamlab.catalog.fetch import fetch
from tests.catalog.conftest import ABOUT_RUNS, CONFIG, FIELD, ROOT

BUNDLED = sorted(path.name.split(".")[0] for path in (ROOT / "data/bundled").glob("*.csv.gz"))


def test_the_catalog_fits_its_schema_and_adds_up(catalog):
    schema = yaml.safe_load((ROOT / "workflow/schemas/datasets.schema.yaml").read_text("utf-8"))
    jsonschema.validate(CONFIG, schema)
    assert len(catalog) == 24
    for name, entry in catalog.items():
        assert sum(entry.classes.values()) == entry.rows
        assert bool(entry.fingerprint) == (name not in ("ht-sensor", "miniboone", "susy"))
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(
            {"catalog": {"iris": CONFIG["catalog"]["iris"] | {"nominl": []}}}, schema
        )


def test_an_entry_takes_every_key_of_the_schema():
    schema = yaml.safe_load((ROOT / "workflow/schemas/datasets.schema.yaml").read_text("utf-8"))
    keys = schema["properties"]["catalog"]["additionalProperties"]["properties"]
    parts = {key: keys[key].get("properties", {}) for key in keys if key not in ABOUT_RUNS}
    entry = CatalogEntry.of(parts)
    assert (vars(entry.layout), vars(entry.openml)) == (parts["layout"], parts["openml"])


def test_every_bundled_table_is_the_catalogs_and_credited(catalog, sources):
    credits = (ROOT / "data/bundled/README.md").read_text("utf-8")
    catalog = catalog | FIELD
    assert (len(BUNDLED), len(FIELD)) == (16 + 40, 40)
    for name in BUNDLED:
        _, status = fetch(name, catalog[name], sources("bundled"))
        assert status.fingerprint == catalog[name].fingerprint
        assert list(status.classes) == list(catalog[name].classes)
        assert f"| {name} |" in credits


def test_the_field_tables_come_from_the_bundle_whatever_the_sources(sources):
    table, status = fetch("zoo", FIELD["zoo"], sources("mirror"))
    assert (status.source, table.features.shape) == ("bundled", (101, 16))
    _, status = fetch("gone", FIELD["zoo"], sources("mirror"))
    assert "Restore its file" in status.remedy


def test_the_field_tables_equal_the_files_that_they_were_made_from(sources, shared):
    for name, entry in FIELD.items():
        rows = pd.read_csv(shared / f"datasets/suite/{name}.csv.gz", keep_default_na=False)
        table, _ = fetch(name, entry, sources("bundled"))
        assert table.labels.factorize()[0].tolist() == rows.iloc[:, -1].factorize()[0].tolist()
        for (_, ours), (_, theirs) in zip(table.features.items(), rows.items(), strict=False):
            assert ours.tolist() == pytest.approx(theirs.tolist())


@pytest.mark.parametrize(("name", "width"), [("adult", 108), ("contrac", 21), ("fertility", 40)])
def test_one_hot_widths_are_the_papers(catalog, sources, name, width):
    table, _ = fetch(name, catalog[name], sources("bundled"))
    nominal = table.features.select_dtypes("category")
    levels = nominal.nunique(dropna=False).sum()
    assert table.features.shape[1] - nominal.shape[1] + levels == width


def test_the_uci_files_give_what_plain_parsing_gives(catalog, sources, shared):
    folder = shared / "datasets"
    with (folder / "catalog.csv").open(encoding="utf-8") as file:
        complete = [facts for facts in csv.DictReader(file) if facts["status"] == "complete"]
    assert len(complete) == 20
    for facts in complete:
        name = facts["name"]
        table, _ = fetch(name, catalog[name], sources("mirror", mirror=folder / "uci"))
        values = _split(folder, facts)
        assert list(table.labels) == list(values.pop(int(facts["label_column"])))
        values = values.drop(columns=[int(c) for c in facts["dropped_columns"].split(";") if c])
        for ours, theirs in zip(table.features, values, strict=True):
            column, expected = table.features[ours], values[theirs].mask(values[theirs] == "?")
            if column.dtype == float:
                np.testing.assert_array_equal(column, [float(value) for value in expected])
            else:
                np.testing.assert_array_equal(column.factorize()[0], expected.factorize()[0])


def test_covertype_is_the_first_ten_columns_of_its_file(catalog, sources, shared):
    entry, mirror = catalog["covertype"], shared / "datasets/uci"
    table, status = fetch("covertype", entry, sources("mirror", mirror=mirror))
    values = np.loadtxt(mirror / "covtype.data.gz", int, delimiter=",", usecols=[*range(10), 54])
    np.testing.assert_array_equal(table.features, values[:, :10])
    np.testing.assert_array_equal(table.labels.astype(int), values[:, 10])
    assert status.fingerprint == entry.fingerprint
    assert entry.openml.mean == pytest.approx(values[:, :10].mean())


def _split(folder, facts):
    delimiter = {"comma": ",", "semicolon": ";", "space": " ", "tab": "\t"}[facts["delimiter"]]
    rows = []
    for file in facts["file"].split(";"):
        lines = gzip.decompress((folder / file).read_bytes()).decode().replace(", ", ",")
        rows += [line.split(delimiter) for line in lines.splitlines() if line][
            facts["header"] == "yes" :
        ]
    return pd.DataFrame(rows)


@pytest.mark.parametrize(
    ("name", "extract", "called"),
    [
        ("covertype", "covtype.subset.data.gz", "covtype.data.gz"),
        ("susy", "SUSY.subset.csv.gz", "SUSY.csv.gz"),
    ],
)
def test_an_extract_never_passes_for_its_dataset(catalog, sources, shared, name, extract, called):
    mirror = shared / "datasets/uci"
    (sources().mirror / called).write_bytes((mirror / extract).read_bytes())
    table, status = fetch(name, catalog[name], sources("mirror"))
    assert table is None
    assert f"where the dataset has {catalog[name].rows:,}" in status.problems[0]
