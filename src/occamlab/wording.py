"""Small pieces of English."""

import re
from collections.abc import Iterable


def listed(items: Iterable[str], conjunction: str = "and") -> str:
    *others, last = list(items) or [""]
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def counted(number: int, noun: str) -> str:
    plural = f"{noun}es" if noun.endswith("s") else f"{noun}s"
    return f"{number:,} {noun if number == 1 else plural}"


def p_text(p: float) -> str:
    if 0.0495 <= p < 0.05:  # It would print as 0.050, which is not significant.
        return "p < 0.05"
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def slug(title: str) -> str:
    """A file's stem, for a title of our own."""
    return "-".join(re.findall(r"\w+(?:\.\w+)*", title.lower()))
