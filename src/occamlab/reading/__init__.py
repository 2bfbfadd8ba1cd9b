"""A user's own table: read as people really save it, and never misread silently.

`formats` turns a file into `cells`, with the help of `arff`, `delimited` and `headers`. `columns`
gives each column a type, and `dates` reads those that order the rows. `reader` joins these steps
as the `options` say. Beside them, `new_rows` reads more rows in the same way, and `writing` saves
some of them.
"""

from occamlab.reading.new_rows import read_columns
from occamlab.reading.reader import read_own, read_table, warnings_about
from occamlab.reading.writing import check_output, write_rows

__all__ = ["check_output", "read_columns", "read_own", "read_table", "warnings_about", "write_rows"]
