"""The ``occamlab`` command."""

import argparse
import shlex
import shutil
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


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="occamlab")
    commands = parser.add_subparsers(dest="command", required=True)
    init = commands.add_parser("init", help="lay out the workflow, its config and bundled data")
    init.add_argument("folder", type=Path, metavar="DIR")
    folder = parser.parse_args(arguments).folder
    try:
        lay_out(folder)
    except OSError as error:
        parser.exit(1, f"occamlab: {error}\n")
    print(f"Next: cd {shlex.quote(str(folder))} && snakemake --cores all")


def lay_out(folder: Path) -> None:
    """Copy the workflow into ``folder``, or nothing if that would replace anything."""
    taken = [part for part in TEMPLATE_PARTS if (folder / part).exists()]
    if taken:
        raise FileExistsError(f"{folder} already has {', '.join(taken)}. Choose another folder.")
    package = Path(__file__).parent
    # A wheel carries the template; an editable install reads it from the checkout.
    template = package / "template" if (package / "template").is_dir() else package.parents[1]
    folder.mkdir(parents=True, exist_ok=True)
    for part in TEMPLATE_PARTS:
        if (template / part).is_dir():
            ignore = shutil.ignore_patterns("__pycache__")
            shutil.copytree(template / part, folder / part, ignore=ignore)
        else:
            shutil.copy(template / part, folder / part)
