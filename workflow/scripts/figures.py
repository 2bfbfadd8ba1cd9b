from pathlib import Path

from occamlab.analysis.figures.study import write_figures
from occamlab.analysis.study import load_study
from occamlab.runtime.logs import log_to

log_to(snakemake.log[0])
write_figures(load_study(**snakemake.params.study), Path(snakemake.output[0]))
