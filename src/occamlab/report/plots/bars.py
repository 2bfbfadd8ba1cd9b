"""Panels with a bar for each method, its name on the left and its number on the right."""

from collections.abc import Iterable, Mapping, Sequence

from occamlab.report.plots.figure import LINE, Figure, shortened, text_width
from occamlab.report.plots.style import Style

FEWEST_LINES = 5


def bars(
    name: str,
    title: str,
    caption: Iterable[str],
    rows: Sequence[Sequence[str]],
    panels: Sequence[Mapping[str, float]],
    styles: Mapping[str, Style],
) -> Figure:
    """``rows`` are the panels' titles. All panels share one scale."""
    figure = Figure(
        name,
        title,
        caption,
        rows,
        height=LINE * max(FEWEST_LINES, *map(len, panels)),
        left=max(text_width(shortened(method)) for lengths in panels for method in lengths) + 0.1,
        below=0.2,
    )
    longest = max(length for lengths in panels for length in lengths.values()) or 1
    width = figure.panel_size[0]
    limit = longest * width / (width - text_width(f"{longest:.2f}"))
    for panel, lengths in zip(figure.panels, panels, strict=True):
        panel.set_axis_off()
        panel.set(xlim=(0, limit), ylim=(len(lengths) - 0.4, -0.6))
        colors = [styles[method].color for method in lengths]
        panel.hlines(range(len(lengths)), 0, list(lengths.values()), colors=colors, lw=7.5)
        for row, (method, length) in enumerate(lengths.items()):
            panel.text(0, row, f"{shortened(method)} ", ha="right", va="center_baseline")
            panel.text(length, row, f" {length:.2f}", va="center_baseline", size=8)
    return figure
