"""A figure: a title, rows of panels, a legend and a caption; its colours, and names on its points.

Hues follow Okabe and Ito's and Paul Tol's palettes for colour-blind readers. Fourteen colours
cannot all differ for everyone, so a family shares a marker and varies in lightness, and every mark
has its name beside it or in a legend.

Sizes are in inches and worked out here. Matplotlib's layout engines would draw everything twice.
"""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import cycle
from pathlib import Path
from typing import Literal, NamedTuple

import matplotlib as mpl
import matplotlib.figure
import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Bbox

from occamlab.report.formats import latex_label, latex_text
from occamlab.report.page import Image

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


Kind = Literal["scores", "ranks", "replication", "diagram"]

PAGE_WIDTH, DIAGRAM_WIDTH = 9.0, 5.5
MARGIN = 0.15
DPI = 150
FONT_POINTS = 9
TITLE_HEIGHT, PANEL_TITLE_HEIGHT, LEGEND_ROW_HEIGHT = 0.4, 0.3, 0.22
LINE, CAPTION_LINE = 0.165, 0.14
CAPTION_CHARACTERS_PER_INCH = 16
WIDEST_LABEL = 1.4

#: In force only while drawing, so that a user's own plots keep their look.
STYLE = {
    "text.parse_math": False,  # A dollar in a user's name is no formula.
    "text.usetex": False,
    "text.color": INK,
    "font.size": FONT_POINTS,
    "axes.titlesize": FONT_POINTS,
    "axes.titley": 1.0,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": RULE,
    "grid.linewidth": 0.6,
    "xtick.labelsize": FONT_POINTS - 1,
    "ytick.labelsize": FONT_POINTS - 1,
    "pdf.fonttype": 42,  # Publishers refuse the default, Type 3.
}


class Figure:
    """``rows`` gives each row's panel titles. Each panel has room ``left`` of it and ``below``.

    Its ``kind`` decides its place on a page. A "diagram" is one panel for a paper: its PDF has no
    title or caption, and those go into a LaTeX file beside it.
    """

    def __init__(
        self,
        name: str,
        title: str,
        caption: Iterable[str],
        rows: Sequence[Sequence[str]],
        *,
        height: float,
        left: float = 0.6,
        below: float = 0.5,
        legend: Mapping[str, Style] | None = None,
        kind: Kind = "scores",
    ) -> None:
        self.name, self.title, self.caption, self.kind = name, title, " ".join(caption), kind
        width = DIAGRAM_WIDTH if kind == "diagram" else PAGE_WIDTH
        lines = textwrap.wrap(self.caption, int(CAPTION_CHARACTERS_PER_INCH * width))
        caption_height = CAPTION_LINE * len(lines) + MARGIN
        legend_columns, legend_height = _legend_shape(legend or {}, width)
        row_height = PANEL_TITLE_HEIGHT + height + below
        total = TITLE_HEIGHT + len(rows) * row_height + legend_height + caption_height
        self.canvas = matplotlib.figure.Figure(figsize=(width, total), dpi=DPI)
        self._body = Bbox([[0, caption_height], [width, total - TITLE_HEIGHT - MARGIN]])
        self._words = [
            self.canvas.text(
                MARGIN / width, 1 - 0.28 / total, shortened(title, width / 1.5), size=13
            ),
            self.canvas.text(MARGIN / width, 0.1 / total, "\n".join(lines), size=8, color=MUTED),
        ]
        if legend:
            self._add_legend(legend, legend_columns, caption_height / total)

        column_width = (width - MARGIN) / max(map(len, rows))
        self.panel_size = (column_width - left - MARGIN, height)
        self.panels: list[Axes] = []
        for row, titles in enumerate(rows):
            bottom = total - TITLE_HEIGHT - (row + 1) * row_height + below
            for column, panel_title in enumerate(titles):
                start = MARGIN + column * column_width + left
                box = (start / width, bottom / total, self.panel_size[0] / width, height / total)
                self.panels.append(self.canvas.add_axes(box))
                # A title that is wider than its panel overhangs on the left, where there is room.
                half = text_width(panel_title) / 2 / self.panel_size[0]
                self.panels[-1].set_title(panel_title, x=min(0.5, 1 - half))

    def save(self, folder: Path, prefix: Sequence[str] = ()) -> None:
        stem = folder / self.name
        stem.parent.mkdir(parents=True, exist_ok=True)
        self.canvas.savefig(f"{stem}.png", pil_kwargs={"compress_level": 3})
        crop = self._body if self.kind == "diagram" else None
        if crop:
            Path(f"{stem}.tex").write_text(self._latex(prefix), encoding="utf-8")
            for words in (*self._words, self.panels[0].title):
                words.set_visible(False)
        self.canvas.savefig(f"{stem}.pdf", metadata={"CreationDate": None}, bbox_inches=crop)

    def _latex(self, prefix: Sequence[str]) -> str:
        stem, subject = Path(self.name).name, self.panels[0].get_title()
        caption = latex_text(f"{self.title}: {subject}. {self.caption}")
        lines = [
            r"% Needs \usepackage{graphicx}",
            r"\begin{figure}\centering",
            rf"\includegraphics[width=\linewidth]{{{stem}.pdf}}",
            rf"\caption{{{caption}}}{latex_label('fig', *prefix, stem)}",
            r"\end{figure}",
        ]
        return "\n".join([*lines, ""])

    def _add_legend(self, styles: Mapping[str, Style], columns: int, bottom: float) -> None:
        marks = [
            Line2D([], [], color=color, marker=marker, ls="") for color, marker in styles.values()
        ]
        self.canvas.legend(
            marks,
            [shortened(name, 2 * WIDEST_LABEL) for name in styles],
            loc="lower center",
            bbox_to_anchor=(0.5, bottom),
            ncols=columns,
            frameon=False,
            borderaxespad=0,
            handletextpad=0.1,
            columnspacing=1,
        )


def save_figures(
    figures: Iterable[Figure], folder: Path, prefix: Sequence[str] = ()
) -> list[Image]:
    """``figures`` is lazy, so that they are drawn in our style."""
    images = []
    with mpl.style.context(["default", STYLE]):
        for figure in figures:
            figure.save(folder, prefix)
            images.append(Image(folder / f"{figure.name}.png", figure.kind))
    return images


def in_rows(titles: Sequence[str], columns: int) -> list[Sequence[str]]:
    return [titles[start : start + columns] for start in range(0, len(titles), columns)]


@cache
def shortened(name: str, inches: float = WIDEST_LABEL) -> str:
    """A name on one line, without its middle if it is too wide."""
    label = name = " ".join(name.split())
    half = min(len(name) // 2, 100)
    while text_width(label) > inches:
        half -= 1
        label = f"{name[:half]}…{name[len(name) - half :]}"
    return label


@cache
def text_width(text: str) -> float:
    font = FontProperties(size=FONT_POINTS)
    return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0] / 72


def _legend_shape(names: Iterable[str], width: float) -> tuple[int, float]:
    """Its columns and its height."""
    widths = [text_width(shortened(name, 2 * WIDEST_LABEL)) + 0.45 for name in names]
    if not widths:
        return 0, 0
    rows = -(-len(widths) // int(width // max(widths)))
    return -(-len(widths) // rows), rows * LEGEND_ROW_HEIGHT + 0.1


LABEL_HEIGHT, PADDING = 0.15, 0.02
MARK_RADIUS = 0.05
STEP = 0.03
LEADER_FROM = 0.095
# In inches of distance: what a label pays for crossing something with its leader, and for
# standing next to a point that is not its own.
CROSSING_COST, NEIGHBOUR_COST = 0.6, 0.15
SPOTS_TRIED = 300
DOTS_PER_SEGMENT = 12


def label_points(
    panel: Axes,
    size: tuple[float, float],
    points: np.ndarray,
    names: Sequence[str],
    curves: Sequence[np.ndarray],
) -> None:
    """The panel's limits must be final. ``size`` is the panel's, in inches."""
    to_shares = (panel.transData + panel.transAxes.inverted()).transform
    anchors, corners = to_shares(points) * size, [to_shares(curve) * size for curve in curves]
    dots = [np.linspace(one[:-1], one[1:], DOTS_PER_SEGMENT).reshape(-1, 2) for one in corners]
    halves = np.array([(text_width(name) / 2 + PADDING, LABEL_HEIGHT / 2) for name in names])
    centres = place_labels(anchors, halves, size, *dots)
    for name, centre in zip(names, centres / size, strict=True):
        panel.text(centre[0], centre[1], name, ha="center", va="center", transform=panel.transAxes)
    ends = np.clip(anchors, centres - halves + PADDING, centres + halves - PADDING)
    leaders = np.stack([anchors, ends], axis=1)[np.hypot(*(ends - anchors).T) > LEADER_FROM]
    lines = LineCollection(list(leaders / size), color=MUTED, lw=0.5, transform=panel.transAxes)
    panel.add_collection(lines, autolim=False)


def place_labels(
    anchors: np.ndarray, halves: np.ndarray, size: tuple[float, float], *dots: np.ndarray
) -> np.ndarray:
    """Give each box, of these half sizes, the nearest free spot. The most crowded choose first."""
    taken = np.vstack([anchors, *dots])
    taken_halves = np.full_like(taken, PADDING)
    taken_halves[: len(anchors)] = MARK_RADIUS
    crowding = (np.linalg.norm(anchors[:, None] - anchors, axis=2) < 0.4).sum(axis=1)
    centres = np.empty_like(anchors)
    for index in np.argsort(-crowding, kind="stable"):
        anchor, half = anchors[index], halves[index]
        free = _free_spots(half, size, taken, taken_halves)
        ends = np.clip(anchor, free - half, free + half)
        cost = np.hypot(*(ends - anchor).T) + 0.2 * abs(free[:, 1] - anchor[1])
        nearest = np.argsort(cost, kind="stable")[:SPOTS_TRIED]
        others = np.arange(len(taken)) != index
        along = np.linspace(anchor, ends[nearest], 8)[2:]  # points on each possible leader
        crossings = _inside(along, taken[others], taken_halves[others]).any(axis=0).sum(axis=-1)
        neighbours = _inside(free[nearest], anchors[others[: len(anchors)]], half + 2 * MARK_RADIUS)
        penalty = CROSSING_COST * crossings + NEIGHBOUR_COST * neighbours.any(axis=-1)
        best = nearest[np.argmin(cost[nearest] + penalty)]
        centres[index] = free[best]
        leader = np.linspace(anchor, ends[best], 6)[1:]  # Later labels keep off it.
        taken = np.vstack([taken, free[best], leader])
        taken_halves = np.vstack([taken_halves, half, np.full_like(leader, 0.01)])
    return centres


def _free_spots(
    half: np.ndarray, size: tuple[float, float], boxes: np.ndarray, halves: np.ndarray
) -> np.ndarray:
    """The centres at which a label stays in the panel and covers the fewest boxes."""
    axes = [np.arange(half[axis], size[axis] - half[axis], STEP) for axis in (0, 1)]
    across, up = (
        abs(axes[axis][:, None] - boxes[:, axis]) < half[axis] + halves[:, axis] for axis in (0, 1)
    )
    covered = across.astype(float) @ up.T
    columns, rows = np.nonzero(covered == covered.min())
    return np.column_stack([axes[0][columns], axes[1][rows]])


def _inside(points: np.ndarray, centres: np.ndarray, halves: np.ndarray) -> np.ndarray:
    """Whether each point lies in each box. The boxes make a new last axis."""
    across, up = (
        abs(points[..., None, axis] - centres[:, axis]) < halves[..., axis] for axis in (0, 1)
    )
    return across & up
