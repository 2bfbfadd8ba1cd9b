from pathlib import Path

from occamlab.analysis.study import load_study
from occamlab.analysis.tables.study import write_tables
from occamlab.runtime.logs import log_to

log_to(snakemake.log[0])
write_tables(load_study(**snakemake.params.study), Path(snakemake.output[0]))
