"""A user's own table: read as people really save it, and never misread silently.

`files` turns a file into `cells`. It leaves the formats that declare no columns to `delimited` and
`workbooks`, which find the table with `grids`. `columns` gives each column a type, `times` reads
the dates that order the rows, and `suspects` warns of ids and leaks. `reading` joins these steps.
Beside them, `new_rows` reads more rows in the same way, and `writing` saves some of them.
"""

from occamlab.datasets.own.new_rows import read_columns
from occamlab.datasets.own.reading import load_own, read_own, read_table
from occamlab.datasets.own.suspects import warnings_about
from occamlab.datasets.own.writing import check_output, write_rows

__all__ = [
    "check_output",
    "load_own",
    "read_columns",
    "read_own",
    "read_table",
    "warnings_about",
    "write_rows",
]
