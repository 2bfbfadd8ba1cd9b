"""One colour and marker for each method, in every figure.

Hues follow Okabe and Ito's and Paul Tol's palettes for colour-blind readers. Fourteen colours
cannot all differ for everyone, so a family shares a marker and varies in lightness, and every mark
has its name beside it or in a legend.
"""

from collections.abc import Iterable
from itertools import cycle
from typing import NamedTuple

INK, MUTED, RULE = "#1a1a1a", "#595959", "#dddddd"


class Style(NamedTuple):
    color: str
    marker: str


KNOWN_STYLES = {
    "kNN": Style("#000000", "X"),
    "CNN": Style("#56b4e9", "s"),
    "RNN": Style("#004488", "s"),
    "ENN": Style("#66c2a5", "^"),
    "RENN": Style("#00876c", "^"),
    "AllKNN": Style("#00441b", "^"),
    "IB2": Style("#dd99cc", "D"),
    "IB3": Style("#882288", "D"),
    "DEL": Style("#888888", "P"),
    "DROP1": Style("#e6c229", "o"),
    "DROP2": Style("#ee9900", "o"),
    "DROP3": Style("#d55e00", "o"),
    "DROP4": Style("#a32015", "o"),
    "DROP5": Style("#571008", "o"),
    "ICF": Style("#5577dd", "v"),
    "LSSm": Style("#99aa33", "<"),
    "LSBo": Style("#556600", ">"),
    "FCNN": Style("#0077bb", "s"),
    "HMNEI": Style("#8c6d31", "v"),
    "RMHC": Style("#aa6677", "h"),
    "SSMA": Style("#5533aa", "h"),
    "RandomSubset": Style("#777777", "d"),
    "ClusterCentroids": Style("#44aabb", "d"),
    "MDLReducer": Style("#dd1166", "p"),
    "GMDL": Style("#cc3311", "o"),
    "GNB": Style("#33bbee", "s"),
    "RF": Style("#009988", "^"),
    "SVM": Style("#aa4499", "D"),
    "MLP": Style("#0072b2", "s"),
    "PA": Style("#77ccbb", "^"),
    "SGD": Style("#e69f00", "D"),
}
OTHER_STYLES = (
    *(Style("#332288", "v"), Style("#999933", "*"), Style("#ee3377", "p")),
    *(Style("#997700", "<"), Style("#6699cc", ">"), Style("#994455", "h")),
)
# For what is not a method: distances and classes.
CATEGORY_STYLES = (Style("#4477aa", "o"), Style("#ccaa33", "s"), Style("#aa3377", "^"))


def method_styles(methods: Iterable[str]) -> dict[str, Style]:
    names = (name for name in methods if name not in KNOWN_STYLES)
    return KNOWN_STYLES | dict(zip(dict.fromkeys(names), cycle(OTHER_STYLES)))
