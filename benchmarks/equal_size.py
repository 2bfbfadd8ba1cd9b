"""python -m benchmarks.equal_size: MDLReducer beside each rival, when both keep as many rows."""

import argparse
import warnings

import pandas as pd

from benchmarks.data import SMALL_FIELD_TABLES, load_catalog_table
from benchmarks.scoring import FOLDS, REDUCTION, scores
from occamlab.evaluation.metrics import ACCURACY, STORAGE
from occamlab.evaluation.specs import Method
from occamlab.reduction import ReductionWarning

#: The reducers that keep about half of the rows, or fewer.
RIVALS = (
    *("SSMA", "RMHC", "RandomSubset", "IB2", "IB3", "CNN", "RNN", "FCNN", "ICF", "LSBo"),
    *("HMNEI", "DEL", "DROP1", "DROP2", "DROP3", "DROP4", "DROP5"),
)


def reducer_scores(name, table, **parameters):
    method = Method(name, f"occamlab.{name}", parameters)
    return scores(REDUCTION, method, table, [ACCURACY, STORAGE])


def at_size_of(rival, table):
    """The rival's scores, and MDLReducer's with the number of rows that it kept on average."""
    theirs = reducer_scores(rival, table)
    training_rows = len(table.labels) * (FOLDS - 1) / FOLDS
    # A rival may drop a class, but a size must hold a row of each.
    size = max(round(theirs.storage / 100 * training_rows), len(table.classes))
    ours = reducer_scores("MDLReducer", table, size=size)
    return pd.concat([theirs.add_prefix("rival_"), ours])


def summary(by_table):
    lead = (by_table.accuracy - by_table.rival_accuracy).round(9)  # Equal scores must tie.
    return {**by_table.mean(), "lead": lead.mean(), "won": sum(lead > 0), "lost": sum(lead < 0)}


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.equal_size", description=__doc__)
    parser.add_argument("--tables", nargs="+", default=SMALL_FIELD_TABLES, help="bundled tables")
    tables = list(map(load_catalog_table, parser.parse_args().tables))
    warnings.simplefilter("ignore", ReductionWarning)
    rows = [summary(pd.DataFrame([at_size_of(rival, one) for one in tables])) for rival in RIVALS]
    print(pd.DataFrame(rows, RIVALS).sort_values("rival_storage").round(2).to_string())


if __name__ == "__main__":
    main()
