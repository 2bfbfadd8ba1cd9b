from occamlab.experiments.methods import Method
from occamlab.experiments.rehearsal import rehearse_gmdl, rehearse_reduction
from occamlab.runtime.logs import log_to

log_to(snakemake.log[0])
rehearse = {"reduction": rehearse_reduction, "gmdl": rehearse_gmdl}[snakemake.wildcards.study]
for entry in snakemake.params.methods:
    rehearse(Method.from_entry(entry))
