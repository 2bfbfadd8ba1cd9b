"""Stored rows, of which any subset can be searched: its *members*."""

from typing import NamedTuple

import numpy as np

from occamlab.neighbors.compiled import kernel, long_step, step
from occamlab.neighbors.metric import Metric, length
from occamlab.neighbors.partition import compact_order
from occamlab.neighbors.sites import Rows, Sites, find_sites, lay_out, toggle
from occamlab.neighbors.sketch import Sketch, project_all
from occamlab.neighbors.tree import TOP, Tree, build_tree, divided_by, mark_site, refit


class Index(NamedTuple):
    metric: Metric
    sketch: Sketch
    sites: Sites
    rows: Rows
    tree: Tree
    #: One number: how many rows are members.
    size: np.ndarray


def build_index(
    metric: Metric, sketch: Sketch, values: np.ndarray, labels: np.ndarray, radii: np.ndarray
) -> Index:
    """Index encoded rows, given in their presentation order. All start as members."""
    first_rows, site_of = find_sites(values, labels)
    points = np.empty((len(first_rows), len(sketch.cap)), np.float32)
    project_all(sketch, values[first_rows], points)
    order = compact_order(points, sketch.cap)
    renumbered = np.empty_like(order)
    renumbered[order] = np.arange(len(order))
    first_rows = first_rows[order]
    sites, rows = lay_out(
        values[first_rows], labels[first_rows], radii[first_rows], renumbered[site_of]
    )
    tree = build_tree(points[order], sites.label)
    return with_radii(Index(metric, sketch, sites, rows, tree, np.zeros(1, np.int64)), sites.radius)


def with_radii(index: Index, radii: np.ndarray) -> Index:
    """Give each site a radius, and make every row a member. ``index`` itself is spent."""
    index = index._replace(
        sites=index.sites._replace(radius=radii),
        tree=divided_by(index.tree, radii, index.sketch.span),
    )
    set_members(index, np.ones(len(index.rows.site), bool))
    return index


@kernel
def set_members(index: Index, wanted: np.ndarray) -> None:
    index.size[0] = 0
    for row in range(len(wanted)):
        index.size[0] += wanted[row]
        if wanted[row] != index.rows.is_member[row]:
            toggle(index.sites, index.rows, row)
    for site in range(len(index.sites.label)):
        mark_site(index.tree, site, index.sites.n_members[site] > 0)
    for node in range(len(index.tree.parent) - 1, TOP, -1):
        refit(index.tree, node)


@long_step
def toggle_member(index: Index, row: int) -> None:
    """Add a row that is no member, or remove one that is."""
    site = index.rows.site[row]
    before = index.sites.n_members[site]
    toggle(index.sites, index.rows, row)
    after = index.sites.n_members[site]
    index.size[0] += after - before
    if before == 0 or after == 0:
        node = mark_site(index.tree, site, after > 0)
        while node != TOP:
            refit(index.tree, node)
            node = index.tree.parent[node]


@kernel
def toggle_members(index: Index, rows: np.ndarray) -> None:
    for row in rows:
        toggle_member(index, row)


@step
def distance_to(index: Index, query: np.ndarray, site: int) -> float:
    return length(index.metric, query, index.sites.values[site]) / index.sites.radius[site]
