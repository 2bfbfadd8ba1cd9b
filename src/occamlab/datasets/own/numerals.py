"""Numbers as people write them: with a point or a comma, with or without thousands marks."""

import re

import numpy as np
import pandas as pd

_MARKS = (".", ",")
_OTHER_MARK = {".": ",", ",": "."}
_GROUP_SPACES = " '’\xa0\u2009\u202f"
_SIGN = "[-+−]?"
# 1.234 or 1,234: a little over one, or over a thousand.
_AMBIGUOUS = rf"{_SIGN}[1-9][0-9]{{0,2}}[.,][0-9]{{3}}"
# Amounts, percentages, measures with a unit, dates and times; but not 1st, 2nd or 10-19.
_QUANTITY = re.compile(
    rf"""[-+−('"=]*[$€£¥₹]?\s?{_SIGN}[.,]?\d[\d.,{_GROUP_SPACES}]*"""
    r"""(?!st$|nd$|rd$|th$)[^\d\s]{0,5}"""
    r"|(?:[A-Z]{3}|R\$)\s\d[\d.,]*"
    r"|\d{1,4}[-/.]\w{1,3}[-/.]\d{1,4}.*|\d{1,2}:\d\d.*"
)


def is_number(texts: pd.Series, mark: str) -> pd.Series:
    """Which texts are numbers, if ``mark`` is the decimal mark."""
    grouped = rf"[1-9][0-9]{{0,2}}(?:[{_OTHER_MARK[mark]}{_GROUP_SPACES}][0-9]{{3}})+"
    digits = rf"(?:[0-9]+|{grouped})(?:[{mark}][0-9]*)?|[{mark}][0-9]+"
    return texts.str.fullmatch(rf"{_SIGN}(?:(?:{digits})(?:[eE][-+]?[0-9]+)?|(?i:inf|infinity)|∞)")


def is_ambiguous(texts: pd.Series) -> pd.Series:
    """Which texts are one number under one decimal mark, and another under the other."""
    return texts.str.fullmatch(_AMBIGUOUS)


def looks_like_quantity(texts: pd.Series) -> pd.Series:
    """Which texts stand for an amount or a moment, so that they would make poor categories."""
    return texts.map(lambda text: _QUANTITY.fullmatch(text) is not None).astype(bool)


def evident_mark(texts: pd.Series) -> str | None:
    """The decimal mark under which more of the texts are numbers, if there is one."""
    point, comma = (is_number(texts, mark).sum() for mark in _MARKS)
    return None if point == comma else "." if point > comma else ","


def to_numbers(texts: pd.Series, mark: str) -> np.ndarray:
    """The values of texts that `is_number` accepts, exactly rounded, with NaN for gaps."""
    plain = texts.str.replace(f"[{_OTHER_MARK[mark]}{_GROUP_SPACES}]", "", regex=True)
    for written, meant in ((mark, "."), ("−", "-"), ("∞", "inf")):
        plain = plain.str.replace(written, meant, regex=False)
    return plain.astype("float64[pyarrow]").to_numpy(float, na_value=np.nan)
