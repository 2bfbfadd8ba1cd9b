"""``occamlab reduce``: write the rows that a reducer keeps, as the file had them."""

import warnings
from argparse import Namespace
from decimal import Decimal, InvalidOperation

from occamlab.cli import note
from occamlab.comparison.methods import REDUCERS, known_name
from occamlab.datasets import own
from occamlab.report.wording import listed

DEFAULT_METHOD = "MDLReducer"
#: A shorter table is reduced before a progress bar could be read.
QUIET_ROWS = 10_000


def run(options: Namespace) -> None:
    method = REDUCERS[known_name(options.method or DEFAULT_METHOD, REDUCERS)]
    size = None if options.size is None else _size(options.size)
    for option, value in (("size", size), ("class_weight", options.class_weight)):
        if value is not None and option not in method.recipe().defaults:
            others = [name for name, one in REDUCERS.items() if option in one.recipe().defaults]
            raise ValueError(
                f"{method.name} takes no --{option.replace('_', '-')}. Choose a --method that "
                f"does: {listed(others, 'or')}."
            )
    own.check_output(options.file, options.out)
    table, notes = own.read_own(options.file, **options.reading)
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
    with warnings.catch_warnings(record=True) as caught:
        kept = reducer.fit(table.features, table.labels).sample_indices_
    notes += [str(warning.message) for warning in caught]
    for message in [*notes, *own.write_rows(options.file, kept, options.out, **options.reading)]:
        note(message)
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
