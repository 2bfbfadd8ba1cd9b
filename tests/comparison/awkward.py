"""A table with all that makes a printed model differ from a scored one."""

import numpy as np
import pandas as pd


def awkward_table(rows=600, seed=0):
    """A column of 150 levels decides most labels. Units differ widely, and values are missing."""
    generator = np.random.default_rng(seed)
    town = generator.integers(0, 150, rows)
    sick = (np.random.default_rng(0).integers(0, 2, 150)[town] == 1) ^ (
        generator.random(rows) < 0.03
    )
    table = pd.DataFrame(
        {
            "it's an id": generator.permutation(rows) + 1000,
            "town": [f"town {one}" for one in town],
            "dose <mg>": (sick + generator.normal(0, 1, rows)).round(2) * 1e-3,
            "income": generator.lognormal(10, 1, rows).round(),
            "ward": generator.choice([2, 10, 250], rows),
            "smoker": generator.choice(["yes", "no", None], rows),
            "same": 1.5,
            "sick": sick.astype(int),
        }
    )
    table.loc[::9, "income"] = np.nan
    return table
