"""The ``occamlab`` command. A subcommand imports its needs when it runs, so help is instant."""

import argparse
import shlex
import shutil
import signal
import sys
import tempfile
import tomllib
import warnings
from dataclasses import fields
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Any

import occamlab

#: A shorter table is reduced before a progress bar could be read.
QUIET_ROWS = 10_000
_LIST = {"nargs": "+", "action": "extend"}


def main(arguments: list[str] | None = None) -> None:
    parser = _parser()
    options = parser.parse_args(arguments)
    usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with warnings.catch_warnings(action="default", category=UserWarning):
            warnings.showwarning = _note
            options.run(options)
    except (OSError, ValueError, RuntimeError) as error:
        parser.exit(1, f"occamlab: {error}\n")
    except KeyboardInterrupt:
        parser.exit(128 + signal.SIGINT, "occamlab: stopped.\n")
    finally:
        signal.signal(signal.SIGTERM, usual)


def _note(message: object, *_: Any, **__: Any) -> None:
    print(f"Note: {message}", file=sys.stderr)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="occamlab", description="Find out how little a classifier needs to keep of a table."
    )
    parser.add_argument("--version", action="version", version=f"occamlab {occamlab.__version__}")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, run: Any, summary: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
        added.set_defaults(run=run)
        return added

    compare = command(
        "compare", _run_compare, "rank reducers and classifiers on a table, and save the best"
    )
    compare.add_argument(
        "files", type=Path, nargs="+", metavar="FILE", help="one table, or several"
    )
    _reading_options(compare)
    add: Any = compare.add_argument
    add("--group", metavar="COLUMN", help="keep the rows that share its value in one fold")
    add("--time", metavar="COLUMN", help="test each fold on rows later than its training rows")
    add("--methods", **_LIST, metavar="NAME", help="default: a list that suits the table's size")
    add("--metric", **_LIST, metavar="NAME", help="the reducers' distance (default: hvdm)")
    add("--n-neighbors", **_LIST, type=int, metavar="K", help="their k (default: each one's own)")
    add("--folds", type=int, metavar="N", help="default: 10, or fewer on a long table")
    add("--focus", metavar="NAME", help="with several tables, the method to set against the rest")
    add("--out", type=Path, metavar="DIR", help="default: NAME-comparison, for the file NAME")
    _running_options(compare)

    reduce = command("reduce", _run_reduce, "write the rows of a table that a reducer keeps")
    reduce.add_argument("file", type=Path, metavar="FILE")
    _reading_options(reduce)
    add = reduce.add_argument
    add("--method", default="MDLReducer", metavar="NAME", help="the reducer (default: MDLReducer)")
    add("--size", help="the rows to keep: a number such as 500, or a share such as 5%%")
    add(
        "--class-weight",
        choices=["balanced", "none"],
        help="MDLReducer protects the rare classes; with none it aims at plain accuracy",
    )
    add("--metric", metavar="NAME", help="the distance (default: hvdm)")
    add("--n-neighbors", type=int, metavar="K", help="default: the reducer's own")
    add("--out", type=Path, required=True, metavar="FILE", help="in the format of the input")
    _running_options(reduce)

    init = command("init", _run_init, "lay out the workflow, its config and bundled data")
    init.add_argument("folder", type=Path, metavar="DIR")
    return parser


def _reading_options(parser: argparse.ArgumentParser) -> None:
    add: Any = parser.add_argument_group(
        "reading the file (a COLUMN is a name, or a position from 0)"
    ).add_argument
    add("--label", required=True, metavar="COLUMN", help="the column of classes")
    add("--ignore", **_LIST, metavar="COLUMN", help="columns that are not features")
    add("--nominal", **_LIST, metavar="COLUMN", help="categories that are written as numbers")
    add("--header", action=argparse.BooleanOptionalAction, help="whether a row names the columns")
    add("--missing", **_LIST, metavar="VALUE", help="further marks of a missing value")
    add("--not-missing", **_LIST, metavar="VALUE", help="usual marks, such as NA, that are values")
    add("--encoding", help="default: UTF-8")
    add("--delimiter", metavar="CHARACTER", help="default: found from the file")
    add("--decimal", choices=[".", ","], metavar="MARK", help="default: found from the numbers")
    add("--sheet", metavar="NAME", help="of a workbook (default: the one with the label)")


def _running_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="default: 0")
    parser.add_argument("--jobs", type=int, default=-1, metavar="N", help="default: all cores")
    parser.add_argument("--quiet", action="store_true", help="show no progress")


def _run_compare(options: argparse.Namespace) -> None:
    from occamlab.comparison.call import compare
    from occamlab.comparison.tables import from_file
    from occamlab.reading.options import ReadOptions

    files = list(dict.fromkeys(options.files))
    stems = [file.name.partition(".")[0] or file.name for file in files]
    names = stems if len(set(stems)) == len(stems) else list(map(str, files))
    out = (options.out or Path(f"{stems[0]}-comparison")).expanduser()
    _check_folder(out, files)
    tables = {
        name: from_file(name, file, ReadOptions.of(_reading(options)))
        for name, file in zip(names, files, strict=True)
    }
    result = compare(
        tables,
        methods=_split(options.methods),
        cv=options.folds,
        metric=_split(options.metric) or "hvdm",
        n_neighbors=options.n_neighbors,
        focus=options.focus,
        random_state=options.seed,
        n_jobs=options.jobs,
        verbose=not options.quiet,
    )
    print(result, flush=True)
    print(f"\nThe report is {result.write_report(out)}", end="")
    print(f", and the model {out / 'model.joblib'}." if result.best_model is not None else ".")


def _reading(options: argparse.Namespace) -> dict[str, Any]:
    from occamlab.reading.options import ReadOptions

    return {field.name: vars(options).get(field.name) for field in fields(ReadOptions)}


def _split(names: list[str] | None) -> list[str] | None:
    """People also write lists with commas."""
    return names and [name for words in names for name in words.replace(",", " ").split()]


def _check_folder(out: Path, files: list[Path]) -> None:
    """Before the long work."""
    for file in (one.expanduser().resolve() for one in files):
        is_in_the_way = (
            file == (out / "scores.csv").resolve() or file.parent == (out / "tables").resolve()
        )
        if is_in_the_way or out.resolve().is_relative_to(file):
            raise ValueError(
                f"The report in {out} would be mixed with the input. Choose another --out."
            )
    tempfile.TemporaryFile(
        dir=next(one for one in (out, *out.absolute().parents) if one.exists())
    ).close()


def _run_reduce(options: argparse.Namespace) -> None:
    from occamlab import reading
    from occamlab.comparison.methods import REDUCERS, known_name
    from occamlab.wording import listed

    method = REDUCERS[known_name(options.method, REDUCERS)]
    size = None if options.size is None else _size(options.size)
    for option, value in (("size", size), ("class_weight", options.class_weight)):
        if value is not None and option not in method.recipe().defaults:
            others = [name for name, one in REDUCERS.items() if option in one.recipe().defaults]
            raise ValueError(
                f"{method.name} takes no --{option.replace('_', '-')}. Choose a --method that "
                f"does: {listed(others, 'or')}."
            )
    reading.check_output(options.file, options.out)
    table, notes = reading.read_own(options.file, **_reading(options))
    reducer = method.recipe(
        size=size,
        # As `compare` scores it. Unweighted, a rare class could be missing from the file.
        class_weight=None if options.class_weight == "none" else "balanced",
        metric=options.metric,
        n_neighbors=options.n_neighbors,
        scale=True,
        random_state=options.seed,
        n_jobs=options.jobs,
        verbose=not options.quiet and len(table.labels) > QUIET_ROWS,
    ).build()
    kept = reducer.fit(table.features, table.labels).sample_indices_
    notes += reading.write_rows(options.file, kept, options.out, **_reading(options))
    for message in notes:
        _note(message)
    share = f"{len(kept):,} of {len(table.labels):,} rows ({len(kept) / len(table.labels):.1%})"
    print(f"{method.name} kept {share} in {options.out}.")
    print(f"They are chosen for a vote of k = {reducer.n_neighbors} under {reducer.metric}.")


def _size(text: str) -> int | float:
    """A number of rows, or a share."""
    if text.isdecimal():
        return int(text)
    try:
        share = Decimal(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
        if 0 < share <= 1:
            return float(share)
    except InvalidOperation:
        pass
    raise ValueError(
        f"--size must be a number of rows, or a share such as 5% or 0.05; got {text!r}."
    )


def _run_init(options: argparse.Namespace) -> None:
    """Copy the workflow into the folder, or nothing if that would replace anything."""
    folder, package = options.folder, Path(__file__).parent
    # A wheel carries the template; an editable install reads it from the checkout.
    template = package / "template" if (package / "template").is_dir() else package.parents[1]
    project = tomllib.loads((template / "pyproject.toml").read_text("utf-8"))
    wheel = project["tool"]["hatch"]["build"]["targets"]["wheel"]
    parts = [one for one in wheel["force-include"] if one != "pyproject.toml"]
    if taken := [part for part in parts if (folder / part).exists()]:
        raise FileExistsError(f"{folder} already has {', '.join(taken)}. Choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for part in parts:
        if (template / part).is_dir():
            ignore = shutil.ignore_patterns("__pycache__")
            shutil.copytree(template / part, folder / part, ignore=ignore)
        else:
            shutil.copy(template / part, folder / part)
    print(f"Next: cd {shlex.quote(str(folder))} && snakemake --cores all")
