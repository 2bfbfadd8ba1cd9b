from pathlib import Path

from occamlab.analysis.scores import write_scores
from occamlab.runtime.logs import log_to

log_to(snakemake.log[0])
params, output = snakemake.params, snakemake.output
write_scores(params.design, params.runs, Path(output.scores), Path(output.summary))
