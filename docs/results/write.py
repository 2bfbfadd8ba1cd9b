"""The manual's page of current results, with a few of the figures."""

from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from PIL import Image

from occamlab.report.formats import markdown, markdown_text
from occamlab.report.page import hardware
from occamlab.studies.outputs import view_images, view_tables
from occamlab.studies.report import summary
from occamlab.studies.results import Results
from occamlab.studies.verdicts import judgements, main_protocols
from occamlab.wording import counted

COLOURS = 256


def write_results(
    papers: Sequence[Results],
    field: Sequence[Results],
    illustrations: Sequence[Path],
    page: Path,
    folder: Path,
) -> None:
    """Write the page, and its figures into ``folder``."""
    judged, roles = judgements(papers), papers[0].roles
    if not judged:
        raise ValueError("The docs need verdicts: run the papers' methods on their whole datasets.")
    folder.mkdir(parents=True, exist_ok=True)

    def copied(source: Path, name: str) -> str:
        with Image.open(source) as image:  # A palette makes the file much smaller.
            small = image.convert("RGB").quantize(COLOURS, Image.Quantize.MAXCOVERAGE)
        small.save(folder / f"{name}.png", optimize=True)
        return (folder / f"{name}.png").relative_to(page.parent).as_posix()

    on_field = {one.claim.text: one.findings for one in judgements(field)}
    here, there = (
        {(text, found[roles.fair].verdict) for text, found in each.items() if roles.fair in found}
        for each in ({one.claim.text: one.findings for one in judged}, on_field)
    )
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(table=markdown, text=markdown_text, copied=copied)
    text = environment.get_template("page.md.jinja").render(
        summary=summary(papers, judged),
        judged=judged,
        protocols=main_protocols(judged),
        roles=roles,
        papers=_sections(papers),
        field=_sections(field),
        on_field=on_field,
        n_carried_over=len(here & there),
        illustrations=illustrations,
        hardware=hardware(),
        counted=counted,
    )
    page.write_text(text, encoding="utf-8")


def _sections(studies: Sequence[Results]) -> list[dict]:
    """Each view of several datasets, with its tables and figures by name."""
    return [
        {
            "results": results,
            "view": view,
            "tables": {table.name: table for table in view_tables(results, view)},
            "figures": {image.path.stem: image.path for image in view_images(results, view)},
        }
        for results in studies
        for view in results.shown_views
        if view.section != "datasets"
    ]
