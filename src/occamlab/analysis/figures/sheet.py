"""A page-wide figure: a title, rows of panels, a legend and a caption.

Sizes are in inches and worked out here. Matplotlib's layout engines would draw everything twice.
"""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path

from occamlab.analysis.figures.style import INK, MUTED, RULE, Style

WIDTH = 9.0
MARGIN = 0.15
DPI = 150
FONT_POINTS = 9
TITLE_HEIGHT, PANEL_TITLE_HEIGHT, LEGEND_ROW_HEIGHT = 0.4, 0.3, 0.22
LINE, CAPTION_LINE = 0.165, 0.14
CAPTION_CHARACTERS = 145
WIDEST_LABEL = 1.1

mpl.rcParams.update(
    {
        "text.parse_math": False,  # A dollar in a user's name is no formula.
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
)


class Sheet:
    """``rows`` gives each row's panel titles. Each panel has room ``left`` of it and ``below``."""

    def __init__(
        self,
        title: str,
        caption: Iterable[str],
        rows: Sequence[Sequence[str]],
        *,
        height: float,
        left: float = 0.6,
        below: float = 0.5,
        legend: Mapping[str, Style] | None = None,
    ) -> None:
        lines = textwrap.wrap(" ".join(caption), CAPTION_CHARACTERS)
        caption_height = CAPTION_LINE * len(lines) + MARGIN
        legend_columns, legend_height = _legend_shape(legend or {})
        row_height = PANEL_TITLE_HEIGHT + height + below
        total = TITLE_HEIGHT + len(rows) * row_height + legend_height + caption_height
        self.figure = Figure(figsize=(WIDTH, total), dpi=DPI)
        inches = self.figure.dpi_scale_trans
        self.figure.text(MARGIN, total - 0.28, title, size=13, transform=inches)
        self.figure.text(
            *(MARGIN, MARGIN * 0.7, "\n".join(lines)), size=8, color=MUTED, transform=inches
        )
        if legend:
            self._add_legend(legend, legend_columns, caption_height / total)

        column_width = (WIDTH - MARGIN) / max(map(len, rows))
        self.panel_size = (column_width - left - MARGIN, height)
        self.panels: list[Axes] = []
        for row, titles in enumerate(rows):
            bottom = total - TITLE_HEIGHT - (row + 1) * row_height + below
            for column, panel_title in enumerate(titles):
                start = MARGIN + column * column_width + left
                box = (start / WIDTH, bottom / total, self.panel_size[0] / WIDTH, height / total)
                self.panels.append(self.figure.add_axes(box))
                # A title that is wider than its panel overhangs on the left, where there is room.
                half = text_width(panel_title) / 2 / self.panel_size[0]
                self.panels[-1].set_title(panel_title, x=min(0.5, 1 - half))

    def save(self, stem: Path) -> None:
        stem.parent.mkdir(parents=True, exist_ok=True)
        self.figure.savefig(f"{stem}.png", pil_kwargs={"compress_level": 3})
        self.figure.savefig(f"{stem}.pdf", metadata={"CreationDate": None})

    def _add_legend(self, styles: Mapping[str, Style], columns: int, bottom: float) -> None:
        marks = [
            Line2D([], [], color=color, marker=marker, ls="") for color, marker in styles.values()
        ]
        self.figure.legend(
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


@cache
def shortened(name: str, inches: float = WIDEST_LABEL) -> str:
    """A name on one line, without its middle if it is too wide."""
    label = name = " ".join(name.split())
    half = len(name) // 2
    while text_width(label) > inches:
        half -= 1
        label = f"{name[:half]}…{name[len(name) - half :]}"
    return label


@cache
def text_width(text: str) -> float:
    width, _, _ = text_to_path.get_text_width_height_descent(text, FontProperties(), ismath=False)
    return width / 72


def _legend_shape(names: Iterable[str]) -> tuple[int, float]:
    """Its columns and its height."""
    widths = [text_width(shortened(name, 2 * WIDEST_LABEL)) + 0.45 for name in names]
    if not widths:
        return 0, 0
    rows = -(-len(widths) // int(WIDTH // max(widths)))
    return -(-len(widths) // rows), rows * LEGEND_ROW_HEIGHT + 0.1
