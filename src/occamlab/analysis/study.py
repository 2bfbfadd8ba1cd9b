"""All that the analysis knows about one study's runs."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from occamlab.analysis.protocols import differing_settings
from occamlab.analysis.results import Results, read_summary
from occamlab.analysis.slides import Slides, read_slides
from occamlab.datasets.status import Status, read_status
from occamlab.planning.selection import Entry

TITLES = {"reduction": "Instance reduction", "gmdl": "GMDL"}


@dataclass(frozen=True)
class Study:
    """The plan's design, with ``results`` by protocol and reseed. ``methods`` are by experiment."""

    name: str
    subset_rows: int | None
    roles: dict[str, str]
    protocols: dict[str, Entry]
    datasets: dict[str, Entry]
    methods: dict[str, dict[str, Entry]]
    statuses: dict[str, Status]
    results: dict[str, dict[int, Results]]
    slides: Slides

    @property
    def title(self) -> str:
        return TITLES[self.name]

    def label(self, dataset: str) -> str:
        """A dataset's name as it is shown."""
        is_generated = self.datasets.get(dataset, {}).get("generated")
        return f"{dataset} (generated)" if is_generated else dataset

    def turned_settings(self, protocol: str) -> dict[str, str]:
        """How it differs from the replication or the fair protocol, if in just one setting."""
        turned = {}
        for base in (self.roles["replication"], self.roles["fair"]):
            if base in self.protocols:
                settings = differing_settings(self.protocols[base], self.protocols[protocol])
                if len(settings) == 1:
                    turned[base] = settings[0]
        return turned

    def is_minor(self, protocol: str) -> bool:
        """Whether it has no role, and is within one setting of the replication or the fair one."""
        bases = {self.roles["replication"], self.roles["fair"]} & self.protocols.keys()
        settings = self.protocols[protocol]
        return protocol not in self.roles.values() and any(
            len(differing_settings(self.protocols[base], settings)) <= 1 for base in bases
        )


def load_study(
    design: Entry, summary: str | Path, statuses: Iterable[str], published: str
) -> Study:
    """``design`` is the plan's; ``published`` is the folder of the slides' figures."""
    return Study(
        name=design["study"],
        subset_rows=design["subset_rows"],
        roles=design["roles"],
        protocols=design["protocols"],
        datasets=design["datasets"],
        methods=design["methods"],
        statuses={status.name: status for status in map(read_status, statuses)},
        results=read_summary(Path(summary)),
        slides=read_slides(design["study"], Path(published)),
    )
