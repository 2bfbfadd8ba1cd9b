"""Users' names as parts of a path."""

import hashlib
import re

LONGEST_NAME = 60


def file_name(name: str) -> str:
    """The name itself where any file system and shell take it; else a stand-in that is unique."""
    plain = re.sub(r"[^A-Za-z0-9_-]+", "_", name).lstrip("-")[:LONGEST_NAME]
    return name if plain == name else f"{plain}.{hashlib.sha256(name.encode()).hexdigest()[:8]}"
