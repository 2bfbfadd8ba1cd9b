"""Names beside the points of a scatter plot, placed so that none covers another, or the data."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from occamlab.report.plots.figure import text_width
from occamlab.report.plots.style import MUTED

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
        crossings = _crossings(anchor, ends[nearest], taken[others], taken_halves[others])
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


def _crossings(
    start: np.ndarray, ends: np.ndarray, boxes: np.ndarray, halves: np.ndarray
) -> np.ndarray:
    """How many boxes the line to each end passes through."""
    along = np.linspace(start, ends, 8)[2:]
    return _inside(along, boxes, halves).any(axis=0).sum(axis=-1)


def _inside(points: np.ndarray, centres: np.ndarray, halves: np.ndarray) -> np.ndarray:
    """Whether each point lies in each box. The boxes make a new last axis."""
    across, up = (
        abs(points[..., None, axis] - centres[:, axis]) < halves[..., axis] for axis in (0, 1)
    )
    return across & up
