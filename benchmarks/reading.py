"""`read_table` beside `pandas.read_csv`, in CPU seconds, on generated files of several shapes."""

import argparse
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from occamlab import read_table

Columns = Callable[[np.random.Generator, int, int], pd.DataFrame]


def decimals(random: np.random.Generator, rows: int, columns: int) -> pd.DataFrame:
    return pd.DataFrame(random.normal(size=(rows, columns)).round(5))


def integers(random: np.random.Generator, rows: int, columns: int) -> pd.DataFrame:
    return pd.DataFrame(random.integers(0, 256, (rows, columns)))


def words(random: np.random.Generator, rows: int, columns: int) -> pd.DataFrame:
    return pd.DataFrame(random.choice(["north", "south", "far east"], (rows, columns)))


def mixed(random: np.random.Generator, rows: int, columns: int) -> pd.DataFrame:
    """Decimals, integers and words, with 2% of the cells missing."""
    parts = [kind(random, rows, columns // 3) for kind in (decimals, integers, words)]
    frame = pd.concat(parts, axis=1, ignore_index=True)
    return frame.mask(random.random(frame.shape) < 0.02)


def with_ids(random: np.random.Generator, rows: int, columns: int) -> pd.DataFrame:
    ids = [f"{number:x}" for number in random.integers(2**60, 2**62, rows)]
    return decimals(random, rows, columns - 1).assign(id=ids)


# The columns, the shape, and how the file is written.
CASES: list[tuple[Columns, int, int, dict[str, Any]]] = [
    (decimals, 200, 2_000, {}),
    (mixed, 200, 2_001, {"sep": ";", "decimal": ","}),
    (decimals, 200, 10_000, {}),
    (words, 200, 10_000, {"sep": "\t"}),
    (integers, 20_000, 784, {}),
    (decimals, 1_000_000, 10, {}),
    (decimals, 1_000_000, 10, {"sep": " "}),
    (integers, 1_000_000, 20, {}),
    (mixed, 1_000_000, 9, {"sep": ";", "decimal": ",", "quoting": 1}),
    (with_ids, 1_000_000, 5, {}),
]


def seconds(work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.reading", description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    repeats = parser.parse_args().repeats
    warnings.simplefilter("ignore")
    print("| Columns | Shape | Written with | `read_table` | `pandas.read_csv` |")
    print("|---|--:|---|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for columns, rows, width, options in CASES:
            random = np.random.default_rng(0)
            frame = columns(random, rows, width).add_prefix("x")
            frame.assign(kind=random.choice(["a", "b"], rows)).to_csv(path, index=False, **options)
            ours = seconds(partial(read_table, path, "kind"), repeats)
            theirs = seconds(partial(pd.read_csv, path, **options), repeats)
            case = f"{columns.__name__} | {rows:,} × {width:,} | {options or ''}"
            print(f"| {case} | {ours:.2f} | {theirs:.2f} |", flush=True)


if __name__ == "__main__":
    main()
