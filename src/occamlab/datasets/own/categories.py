"""Categories as people type them: which spellings are one value, and which may be."""

import re
import unicodedata

import pandas as pd

from occamlab.datasets.own.cells import Cells, shown, tidy
from occamlab.datasets.table import as_nominal

_WHOLE_NUMBER = re.compile(r"(-?\d+)[.,]0{1,2}")
_DECIMAL_COMMA = re.compile(r"-?\d+,\d{1,2}")


def as_categories(column: pd.Series) -> pd.Series:
    """Ascending categories, in which 1 and 1.0 are the same, as are 1.5 and 1,5."""
    return as_nominal(column, _spell)


def _spell(value: object) -> str:
    text = tidy(str(value))
    if whole := _WHOLE_NUMBER.fullmatch(text):
        return whole[1]
    return text.replace(",", ".") if _DECIMAL_COMMA.fullmatch(text) else text


def refuse_near_twins(cells: Cells, name: str, categories: pd.Series) -> None:
    """Yes, yes and "yes." are likelier slips than three categories, but only the user knows."""
    commonest: dict[str, str] = {}
    for level in categories.value_counts().index:
        key = unicodedata.normalize("NFKC", level).casefold().removesuffix(".")
        if (twin := commonest.setdefault(key, level)) != level:
            raise cells.error(
                name,
                categories == level,
                f"{{}} is nearly the same as {shown(twin)} in other rows. Spell them alike or, "
                "if they really differ, list the column under `nominal`.",
            )
