# conda env create --file environment.yml && conda activate occamlab
# Snakemake is not on conda-forge, so pip installs everything, from the pins that `make` uses.
name: occamlab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - pip:
      - --requirement requirements.txt
      - --editable .
