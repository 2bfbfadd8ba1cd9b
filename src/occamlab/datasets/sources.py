"""The settings that say where datasets may come from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Entry = Mapping[str, Any]


@dataclass(frozen=True)
class Sources:
    """``order`` lists the sources to try, from mirror, bundled, openml and uci.

    ``timeout_seconds`` is the time to find a host. A download then has six times that of patience.
    """

    order: Sequence[str]
    mirror: Path | None
    bundled: Path
    cache_dir: Path
    openml_server: str
    uci_server: str
    timeout_seconds: float

    @property
    def servers(self) -> dict[str, str]:
        """The address of each remote source in use."""
        addresses = {"openml": self.openml_server, "uci": self.uci_server}
        return {name: addresses[name].rstrip("/") for name in self.order if name in addresses}
