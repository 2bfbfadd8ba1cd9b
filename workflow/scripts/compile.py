from occamlab.experiments.rehearsal import rehearse
from occamlab.runtime.logs import log_to

log_to(snakemake.log[0])
rehearse(snakemake.wildcards.study, snakemake.params.methods)
