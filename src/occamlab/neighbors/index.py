"""Stored rows, of which any subset can be searched: its *members*."""

from typing import NamedTuple

import numpy as np

from occamlab.neighbors.compiled import kernel, long_step, step
from occamlab.neighbors.metric import Metric, length
from occamlab.neighbors.partition import compact_order
from occamlab.neighbors.sites import Rows, Sites, assign_members, find_sites, lay_out, toggle
from occamlab.neighbors.sketch import Sketch, Space, fit_sketch, project
from occamlab.neighbors.tree import Tree, build_tree, mark_site, occupy, tree_axes


class Index(NamedTuple):
    metric: Metric
    sketch: Sketch
    space: Space
    #: A point for each site.
    points: np.ndarray
    sites: Sites
    rows: Rows
    tree: Tree
    #: One number: how many rows are members.
    size: np.ndarray


def build_index(
    metric: Metric,
    values: np.ndarray,
    labels: np.ndarray,
    radii: np.ndarray,
    order: np.ndarray | None = None,
) -> Index:
    """Index encoded rows: all, or those in ``order``, which becomes their presentation order.

    All start as members. Sites are numbered so that near ones lie together in memory.
    """
    order = np.arange(len(labels)) if order is None else order
    first_rows, site_of = find_sites(values, labels, order)
    sketch, space = fit_sketch(metric, values)
    points = project(sketch, values, first_rows)
    sites_in_order = np.arange(len(points))
    compact = compact_order(points, sites_in_order, space.cap[: tree_axes(space)])
    renumbered = np.empty_like(compact)
    renumbered[compact] = sites_in_order
    first_rows, points = first_rows[compact], points.take(compact, axis=0)
    sites, rows = lay_out(
        values.take(first_rows, axis=0), labels[first_rows], radii[first_rows], renumbered[site_of]
    )
    tree = build_tree(space, points, sites.label, sites.radius, sites_in_order)
    index = Index(metric, sketch, space, points, sites, rows, tree, np.zeros(1, np.int64))
    set_members(index, np.ones(len(order), bool))
    return index


def with_radii(index: Index, radii: np.ndarray) -> Index:
    """Give each site a radius, and make every row a member. ``index`` itself is spent."""
    tree = build_tree(index.space, index.points, index.sites.label, radii, index.tree.site)
    index = index._replace(sites=index.sites._replace(radius=radii), tree=tree)
    set_members(index, np.ones(len(index.rows.site), bool))
    return index


def packed(index: Index) -> Index:
    """The same index with a tree of the present members alone, which is quicker if they are few.

    The two share their members, and none may be added through this one. After removals through
    it, ``set_members`` brings the tree of the other up to date.
    """
    space, sites = index.space, index.sites
    order = compact_order(
        index.points, np.flatnonzero(sites.n_members), space.cap[: tree_axes(space)]
    )
    tree = build_tree(space, index.points, sites.label, sites.radius, order)
    occupy(tree, sites.n_members)
    return index._replace(tree=tree)


def set_members(index: Index, wanted: np.ndarray) -> None:
    assign_members(index.sites, index.rows, wanted)
    index.size[0] = np.count_nonzero(wanted)
    occupy(index.tree, index.sites.n_members)


@long_step
def toggle_member(index: Index, row: int) -> None:
    """Add a row that is no member, or remove one that is."""
    site = index.rows.site[row]
    before = index.sites.n_members[site]
    toggle(index.sites, index.rows, row)
    after = index.sites.n_members[site]
    index.size[0] += after - before
    if before == 0 or after == 0:
        mark_site(index.tree, site, after > 0)


@kernel
def toggle_members(index: Index, rows: np.ndarray) -> None:
    for row in rows:
        toggle_member(index, row)


@step
def distance_to(index: Index, query: np.ndarray, site: int) -> float:
    return length(index.metric, query, index.sites.values[site]) / index.sites.radius[site]
