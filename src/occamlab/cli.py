"""The ``occamlab`` command. A subcommand is imported only when it runs, so that help is instant."""

import argparse
import signal
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import occamlab

#: The options that go to the reader as they are.
READING = (
    *("label", "header", "nominal", "ignore", "group", "time"),
    *("missing", "not_missing", "encoding", "delimiter", "decimal", "sheet"),
)


def main(arguments: list[str] | None = None) -> None:
    parser = _parser()
    options = parser.parse_args(arguments)
    options.reading = {
        key: vars(options)[key] for key in READING if vars(options).get(key) is not None
    }
    usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        import_module(f"occamlab.commands.{options.command}").run(options)
    except (OSError, ValueError, RuntimeError) as error:
        parser.exit(1, f"occamlab: {error}\n")
    except KeyboardInterrupt:
        parser.exit(128 + signal.SIGINT, "occamlab: stopped.\n")
    finally:
        signal.signal(signal.SIGTERM, usual)


def note(message: str) -> None:
    print(f"Note: {message}", file=sys.stderr)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="occamlab", description="Find out how little a classifier needs to keep of a table."
    )
    parser.add_argument("--version", action="version", version=f"occamlab {occamlab.__version__}")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.")

    compare = command("compare", "rank reducers and classifiers on a table, and save the best")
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

    reduce = command("reduce", "write the rows of a table that a reducer keeps")
    reduce.add_argument("file", type=Path, metavar="FILE")
    _reading_options(reduce)
    add = reduce.add_argument
    add("--method", metavar="NAME", help="the reducer (default: MDLReducer)")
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

    init = command("init", "lay out the workflow, its config and bundled data")
    init.add_argument("folder", type=Path, metavar="DIR")
    return parser


_LIST = {"nargs": "+", "action": "extend"}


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
