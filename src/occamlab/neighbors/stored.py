"""An index as it is stored: its distance and its rows. The search structure is built afresh."""

from typing import Any

from occamlab.neighbors.index import Index, build_index, set_members
from occamlab.neighbors.metric import Metric


def stored_index(index: Index) -> dict[str, Any]:
    """The rows are in their presentation order, which decides ties."""
    metric, uniques = index.metric, index.rows.unique
    return {
        "metric": {
            "nominal": metric.nominal,
            "unit": metric.unit,
            "missing_cost": metric.missing_cost,
            "class_shares": metric.class_shares,
            "one": metric.one,
        },
        "values": index.uniques.values[uniques],
        "labels": index.rows.label,
        "radii": index.uniques.radius[uniques],
        "is_member": index.rows.is_member,
    }


def restored_index(stored: dict[str, Any]) -> Index:
    fields, values = stored["metric"], stored["values"]
    metric = Metric(is_numeric=not fields["nominal"].any(), **fields)
    index = build_index(metric, values, stored["labels"], stored["radii"])
    set_members(index, stored["is_member"])
    return index
