"""The docs' page of current results, with a few of the figures."""

from pathlib import Path

from PIL import Image

from occamlab.analysis.report.contents import Contents
from occamlab.analysis.tables.formats import markdown, markdown_text

COLOURS = 256


def write_docs(contents: Contents, page: Path, folder: Path) -> None:
    """Write the page, and its figures into ``folder``."""
    if not contents.judged:
        raise ValueError("The docs need verdicts: run the papers' methods on their whole datasets.")
    folder.mkdir(parents=True, exist_ok=True)

    def copied(source: Path, name: str) -> str:
        with Image.open(source) as image:  # A palette makes the file much smaller.
            small = image.convert("RGB").quantize(COLOURS, Image.Quantize.MAXCOVERAGE)
        small.save(folder / f"{name}.png", optimize=True)
        return (folder / f"{name}.png").relative_to(page.parent).as_posix()

    templates = contents.templates(autoescape=False)
    templates.filters.update(table=markdown, text=markdown_text, copied=copied)
    page.write_text(templates.get_template("results.md.jinja").render(), encoding="utf-8")
