"""An index as it is stored: its distance and its rows. The search structure is built afresh."""

from typing import Any

from occamlab.neighbors.index import Index, build_index, set_members
from occamlab.neighbors.metric import Metric


def stored_index(index: Index) -> dict[str, Any]:
    """The rows are in their presentation order, which decides ties."""
    metric, sites = index.metric, index.rows.site
    return {
        "metric": {
            "nominal": metric.nominal,
            "unit": metric.unit,
            "missing_cost": metric.gap_cost,
            "class_shares": metric.class_shares,
            "one": metric.one,
        },
        "values": index.sites.values[sites],
        "labels": index.rows.label,
        "radii": index.sites.radius[sites],
        "is_member": index.rows.is_member,
    }


def restored_index(stored: dict[str, Any]) -> Index:
    fields, values = dict(stored["metric"]), stored["values"]
    metric = Metric(gap_cost=fields.pop("missing_cost"), is_numeric=not fields["nominal"].any(), **fields)
    index = build_index(metric, values, stored["labels"], stored["radii"])
    set_members(index, stored["is_member"])
    return index
