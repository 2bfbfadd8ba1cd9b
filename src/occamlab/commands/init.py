"""``occamlab init``: lay out the workflow in a folder."""

import shlex
import shutil
from argparse import Namespace
from pathlib import Path

TEMPLATE_PARTS = (
    "Snakefile",
    "config",
    "data/bundled",
    "data/published",
    "examples",
    "profiles",
    "workflow",
)


def run(options: Namespace) -> None:
    lay_out(options.folder)
    print(f"Next: cd {shlex.quote(str(options.folder))} && snakemake --cores all")


def lay_out(folder: Path) -> None:
    """Copy the workflow into ``folder``, or nothing if that would replace anything."""
    taken = [part for part in TEMPLATE_PARTS if (folder / part).exists()]
    if taken:
        raise FileExistsError(f"{folder} already has {', '.join(taken)}. Choose another folder.")
    package = Path(__file__).parents[1]
    # A wheel carries the template; an editable install reads it from the checkout.
    template = package / "template" if (package / "template").is_dir() else package.parents[1]
    folder.mkdir(parents=True, exist_ok=True)
    for part in TEMPLATE_PARTS:
        if (template / part).is_dir():
            ignore = shutil.ignore_patterns("__pycache__")
            shutil.copytree(template / part, folder / part, ignore=ignore)
        else:
            shutil.copy(template / part, folder / part)
