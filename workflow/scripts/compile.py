from occamlab.experiments.rehearsal import rehearse
from occamlab.runtime.logs import log_to

log_to(snakemake.log[0])
rehearse(f"occamlab.{snakemake.wildcards.package}")
