"""`snakemake --lint`, without its demand for a conda environment in each rule.

The Snakefile imports occamlab, and experiments run in Snakemake's own interpreter. The environment
that starts Snakemake is therefore the only one that can serve.
"""

from snakemake.cli import main
from snakemake.linting.rules import RuleLinter

del RuleLinter.lint_missing_software_definition  # Snakemake has no option that skips a lint.
main(["--lint"])
