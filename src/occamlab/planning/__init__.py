"""From config to jobs. Imported whenever Snakemake starts, so it loads nothing heavy."""
