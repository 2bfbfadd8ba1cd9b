from pathlib import Path

from occamlab.analysis.figures.kept_rows import write_kept_rows
from occamlab.runtime.logs import log_to

log_to(snakemake.log[0])
write_kept_rows(snakemake.params.methods, Path(snakemake.output[0]).with_suffix(""))
