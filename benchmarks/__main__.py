"""python -m benchmarks --mirror DIR [WORD ...]: print the timing table as Markdown."""

import argparse
from importlib import import_module
from pathlib import Path

from benchmarks.harness import Case, Timing, measure

SUITES = ("reduction", "gmdl")
HEADER = (
    "| Work | Data | Ours, 1 thread | All cores | Peer | Peer's time | Peer ÷ ours | Target "
    "| Peak MB |\n|---|---|--:|--:|---|--:|--:|---|--:|"
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("words", nargs="*", help="run the cases whose work and data hold them all")
    parser.add_argument("--mirror", type=Path, required=True, help="a folder of UCI files")
    parser.add_argument("--suite", choices=SUITES, help="run one suite")
    arguments = parser.parse_args()
    print(HEADER)
    for suite in [arguments.suite] if arguments.suite else SUITES:
        for case in import_module(f"benchmarks.{suite}").CASES:
            if all(word in f"{case.work} {case.data}" for word in arguments.words):
                print(_row(case, measure(case, arguments.mirror)), flush=True)


def _row(case: Case, timing: Timing) -> str:
    ratio = timing.peer / timing.one_thread if timing.peer else None
    target = ""
    if case.target and ratio:
        target = f"{case.target:.3g}: {'met' if ratio >= case.target else '**missed**'}"
    cells = [
        *(case.work, case.data, _duration(timing.one_thread), _duration(timing.all_cores)),
        *(case.peer, _duration(timing.peer), f"{ratio:.3g}" if ratio else "", target),
        f"{timing.peak_megabytes:.0f}",
    ]
    return f"| {' | '.join(cells)} |"


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    if seconds < 1e-3:
        return f"{seconds * 1e6:.3g} µs"
    return f"{seconds * 1e3:.3g} ms" if seconds < 1 else f"{seconds:.3g} s"


if __name__ == "__main__":
    main()
