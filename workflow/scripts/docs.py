from pathlib import Path

from occamlab.analysis.report.contents import gather
from occamlab.analysis.report.docs import write_docs
from occamlab.runtime.logs import log_to

log_to(snakemake.log[0])
contents = gather(snakemake.params.studies, snakemake.input.figures, snakemake.input.explanations)
write_docs(contents, Path(snakemake.output.page), Path(snakemake.output.figures))
