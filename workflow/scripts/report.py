from pathlib import Path

from occamlab.analysis.claims.verdicts import write_claims
from occamlab.analysis.report.contents import gather
from occamlab.analysis.report.page import write_report
from occamlab.runtime.logs import log_to

log_to(snakemake.log[0])
contents = gather(snakemake.params.studies, snakemake.input.figures, snakemake.input.explanations)
write_claims(contents.judged, Path(snakemake.output.claims))
write_report(contents, snakemake.config, Path(snakemake.output.page))
