"""python -m benchmarks --mirror DIR [WORD ...]: print the timing table as Markdown."""

import argparse
from importlib import import_module
from pathlib import Path

from benchmarks.harness import Case, Timing, duration, measure

SUITES = ("reduction", "gmdl")
HEADER = (
    "| Work | Data | Ours, 1 thread | All cores | Peer | Peer's time | Peer ÷ ours | Peak MB |\n"
    "|---|---|--:|--:|---|--:|--:|--:|"
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("words", nargs="*", help="run the cases whose work and data hold them all")
    parser.add_argument("--mirror", type=Path, required=True, help="a folder of UCI files")
    parser.add_argument("--suite", choices=SUITES, help="run one suite")
    parser.add_argument("--long", action="store_true", help="run the cases that take minutes too")
    parser.add_argument("--threads", action="store_true", help="time ours on all cores too")
    arguments = parser.parse_args()
    modules = [f"benchmarks.{suite}" for suite in SUITES if arguments.suite in (None, suite)]
    cases = [
        case
        for module in modules
        for case in import_module(module).CASES
        if all(word in f"{case.work} {case.data}" for word in arguments.words)
        and (arguments.long or not case.long)
    ]
    print(HEADER)
    for case, timing in measure(cases, arguments.mirror, modules, threads=arguments.threads):
        print(_row(case, timing), flush=True)


def _row(case: Case, timing: Timing) -> str:
    ratio = timing.peer / timing.one_thread if timing.peer else None
    cells = [
        *(case.work, case.data, duration(timing.one_thread), duration(timing.all_cores)),
        *(case.peer, duration(timing.peer), f"{ratio:.3g}" if ratio else ""),
        f"{timing.peak_megabytes:.0f}",
    ]
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    main()
