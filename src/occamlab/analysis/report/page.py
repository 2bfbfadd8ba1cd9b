"""``report.html``."""

import base64
import json
from pathlib import Path

from occamlab.analysis.report.contents import Contents
from occamlab.analysis.report.summary import lost_cells
from occamlab.planning.selection import Entry


def write_report(contents: Contents, config: Entry, path: Path) -> None:
    templates = contents.templates(autoescape=True)
    templates.filters["embedded"] = _embedded
    page = templates.get_template("report.html.jinja").render(
        statuses={
            study.label(name): status
            for study in contents.studies
            for name, status in study.statuses.items()
        },
        lost=[cells for study in contents.studies for cells in lost_cells(study)],
        config=config,
        config_text=json.dumps(config, indent=2, ensure_ascii=False, default=str),
    )
    path.write_text(page, encoding="utf-8")


def _embedded(path: Path) -> str:
    return "data:image/png;base64," + base64.b64encode(path.read_bytes()).decode()
