"""From specs to scores. Snakemake imports it at every start, so scikit-learn and numba wait."""
