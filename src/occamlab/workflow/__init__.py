"""What only Snakemake's rules call. Nothing here imports Snakemake."""
