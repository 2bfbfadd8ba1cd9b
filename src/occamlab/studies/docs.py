"""The docs' page of current results, with a few of the figures."""

from pathlib import Path

from PIL import Image

from occamlab.report.formats import markdown, markdown_text
from occamlab.report.page import hardware, templates
from occamlab.studies.report import Contents, sentences

COLOURS = 256


def write_docs(contents: Contents, field: Contents, page: Path, folder: Path) -> None:
    """Write the page, and its figures into ``folder``."""
    if not contents.judged:
        raise ValueError("The docs need verdicts: run the papers' methods on their whole datasets.")
    folder.mkdir(parents=True, exist_ok=True)

    def copied(source: Path, name: str) -> str:
        with Image.open(source) as image:  # A palette makes the file much smaller.
            small = image.convert("RGB").quantize(COLOURS, Image.Quantize.MAXCOVERAGE)
        small.save(folder / f"{name}.png", optimize=True)
        return (folder / f"{name}.png").relative_to(page.parent).as_posix()

    fair = contents.studies[0].roles.fair
    on_field = {one.claim.text: one.findings for one in field.judged}
    here, there = (
        {(one.claim.text, one.findings[fair].verdict) for one in judged if fair in one.findings}
        for judged in (contents.judged, field.judged)
    )
    environment = templates("occamlab.studies", autoescape=False)
    environment.filters.update(table=markdown, text=markdown_text, copied=copied)
    text = environment.get_template("results.md.jinja").render(
        contents.verdicts,
        summary=sentences(contents),
        chapters=contents.chapters,
        field=field,
        on_field=on_field,
        n_carried_over=len(here & there),
        illustrations=contents.illustrations,
        hardware=hardware(),
    )
    page.write_text(text, encoding="utf-8")
