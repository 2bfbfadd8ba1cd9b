# Adds covertype to the default run, under `published` alone:
# snakemake --cores all --configfile config/covertype.yaml

catalog:
  covertype: { large: false, protocols: [published] }
