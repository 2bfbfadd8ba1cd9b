"""The report: one self-contained page, and the results page of the docs."""
