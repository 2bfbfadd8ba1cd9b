"""``occamlab compare``: print the summary, and write the report and the model."""

import tempfile
from argparse import Namespace
from pathlib import Path

from occamlab.cli import note
from occamlab.comparison.call import compare_subjects
from occamlab.comparison.tables import from_file


def run(options: Namespace) -> None:
    files = list(dict.fromkeys(options.files))
    stems = [file.name.partition(".")[0] or file.name for file in files]
    names = stems if len(set(stems)) == len(stems) else list(map(str, files))
    out = (options.out or Path(f"{stems[0]}-comparison")).expanduser()
    _check_folder(out, files)
    subjects = {
        name: from_file(name, file, options.reading)
        for name, file in zip(names, files, strict=True)
    }
    result = compare_subjects(
        subjects,
        methods=_split(options.methods),
        cv=options.folds,
        metric=_split(options.metric) or "hvdm",
        n_neighbors=options.n_neighbors,
        focus=options.focus,
        seed=options.seed,
        n_jobs=options.jobs,
        verbose=not options.quiet,
    )
    for problem in result.problems:
        note(problem)
    print(result, flush=True)
    print(f"\nThe report is {result.write_report(out)}", end="")
    print(f", and the model {out / 'model.joblib'}." if result.best_model is not None else ".")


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
