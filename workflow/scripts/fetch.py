import sys
from pathlib import Path

from occamlab.datasets.errors import DataError
from occamlab.datasets.fetch import Sources, fetch
from occamlab.datasets.own import load_own
from occamlab.datasets.status import write_status
from occamlab.datasets.table import write_table
from occamlab.planning.closing import REFUSAL
from occamlab.runtime.logs import log_to

log_to(snakemake.log[0])
config, name, entry = snakemake.config, snakemake.params.name, snakemake.params.entry
sources = Sources(
    order=config["sources"],
    mirror=Path(config["mirror"]).expanduser() if config["mirror"] else None,
    bundled=Path("data/bundled"),
    cache_dir=Path(config["cache_dir"]).expanduser(),
    openml_server=config["openml_server"],
    uci_server=config["uci_server"],
    timeout_seconds=config["timeout_seconds"],
)
try:
    table, status = (load_own if entry["own"] else fetch)(name, entry, sources)
except DataError as error:
    sys.exit(f"{REFUSAL}{error}")

print(*status.problems, *status.notes, f"Source: {status.source}", sep="\n")
if table is not None:
    write_table(table, Path(snakemake.output.table))
elif config["require_all"]:
    sys.exit(f"{REFUSAL}{name} is unavailable, and require_all is set. {status.remedy}")
else:
    Path(snakemake.output.table).touch()
write_status(status, Path(snakemake.output.status))
