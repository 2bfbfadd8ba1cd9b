from pathlib import Path

from occamlab.analysis.figures.densities import write_densities
from occamlab.runtime.logs import log_to

log_to(snakemake.log[0])
write_densities(Path(snakemake.output[0]).with_suffix(""))
