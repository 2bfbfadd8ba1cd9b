# For `--software-deployment-method conda` in a checkout. Snakemake reads a copy of this file in
# .snakemake/conda/, so the paths climb two levels where those of environment.yml do not.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - pip:
      - --requirement ../../requirements.txt
      - --editable ../..
