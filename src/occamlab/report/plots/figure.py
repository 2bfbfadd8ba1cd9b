"""A figure: a title, rows of panels, a legend and a caption.

Sizes are in inches and worked out here. Matplotlib's layout engines would draw everything twice.
"""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path

import matplotlib as mpl
import matplotlib.figure
import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Bbox

from occamlab.report.formats import latex_label, latex_text
from occamlab.report.plots.style import INK, MUTED, RULE, Style

PAGE_WIDTH, SINGLE_WIDTH = 9.0, 5.5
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

    A ``single`` figure is one diagram for a paper. Its PDF has no title or caption; those go
    into a LaTeX file beside it.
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
        single: bool = False,
    ) -> None:
        self.name, self.title, self.caption, self.single = name, title, " ".join(caption), single
        width = SINGLE_WIDTH if single else PAGE_WIDTH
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

    def save(self, folder: Path, label_prefix: Sequence[str] = ()) -> None:
        stem = folder / self.name
        stem.parent.mkdir(parents=True, exist_ok=True)
        self.canvas.savefig(f"{stem}.png", pil_kwargs={"compress_level": 3})
        if self.single:
            Path(f"{stem}.tex").write_text(self._latex(label_prefix), encoding="utf-8")
            for words in (*self._words, self.panels[0].title):
                words.set_visible(False)
        crop = self._body if self.single else None
        self.canvas.savefig(f"{stem}.pdf", metadata={"CreationDate": None}, bbox_inches=crop)

    def _latex(self, label_prefix: Sequence[str]) -> str:
        stem, subject = Path(self.name).name, self.panels[0].get_title()
        caption = latex_text(f"{self.title}: {subject}. {self.caption}")
        lines = [
            r"% Needs \usepackage{graphicx}",
            r"\begin{figure}\centering",
            rf"\includegraphics[width=\linewidth]{{{stem}.pdf}}",
            rf"\caption{{{caption}}}{latex_label('fig', *label_prefix, stem)}",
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


def save_figures(figures: Iterable[Figure], folder: Path, label_prefix: Sequence[str] = ()) -> None:
    """``figures`` is lazy, so that they are drawn in our style."""
    with mpl.style.context(["default", STYLE]):
        for figure in figures:
            figure.save(folder, label_prefix)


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
