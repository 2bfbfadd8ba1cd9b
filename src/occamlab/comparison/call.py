"""`compare`: from tables and methods to their tasks, and on to the result."""

import tempfile
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
from joblib import effective_n_jobs
from tqdm import tqdm

from occamlab.comparison.methods import as_methods, default_methods, is_reducer
from occamlab.comparison.result import Comparison
from occamlab.comparison.tables import LoadedTable, from_memory
from occamlab.evaluation.cross_validation import UNSPLITTABLE, Offline, Reduction
from occamlab.evaluation.experiment import Record, Task
from occamlab.evaluation.runner import Pool, run_tasks
from occamlab.evaluation.specs import Method
from occamlab.evaluation.splits import Rows
from occamlab.inputs.parameters import DISTANCES, check_count, check_n_jobs, choose
from occamlab.runtime.threads import seconds_between_updates
from occamlab.table import Table, write_table

#: The default number of folds, for tables of up to so many rows.
FOLDS = ((10, 10_000), (5, 200_000), (3, np.inf))
#: Dividing a task among more workers than it has folds would only start idle ones.
MOST_SHARES = 10


def compare(
    X: Any,
    y: Any = None,
    *,
    methods: Any = None,
    cv: Any = None,
    groups: Any = None,
    times: Any = None,
    categorical_features: Any = "from_dtype",
    metric: str | Sequence[str] = "hvdm",
    n_neighbors: int | Sequence[int] | None = None,
    focus: str | None = None,
    random_state: int = 0,
    n_jobs: int | None = None,
    verbose: bool = True,
) -> Comparison:
    """Cross-validate reducers and classifiers on a table, and recommend one.

    Every method meets the same folds, and is ranked on balanced accuracy. Each runs in a worker
    process, so one that fails or crashes does not stop the rest.

    Parameters
    ----------
    X : array or DataFrame of shape (n_samples, n_features), or dict
        The table, which may have text columns and missing values. For several tables, a
        dictionary from each one's name to ``(X, y)`` or ``(X, y, groups)``.
    y : array-like of shape (n_samples,), optional
        The labels of a single table.
    methods : list or dict, optional
        Names such as "kNN", "DROP3" or "RF", reducers with ``fit_resample``, and classifiers. A
        dictionary gives them names of your own. An object keeps its own parameters. A pair
        ``(method, grid)`` chooses among the grid's values within each training fold. By default, a
        short list that suits the table's size, beside the baseline of the commonest class.
    cv : int, scikit-learn splitter or list of (train, test) positions, optional
        By default 10 stratified folds; 5 above 10,000 rows, and 3 above 200,000. Rows that are
        copies of one another stay in one fold, unless you give the folds yourself.
    groups : array-like of shape (n_samples,), optional
        Rows of one group, such as a patient, stay in one fold.
    times : array-like of shape (n_samples,), optional
        Numbers or dates. Each fold is then tested on rows that come after its training rows.
    categorical_features : "from_dtype", list of names or positions, or mask, default="from_dtype"
        The nominal columns, as for the reducers.
    metric : str or list of str, default="hvdm"
        The distance of the reducers that are given by name. A list tries each.
    n_neighbors : int or list of int, optional
        Their k, for the reduction and for the vote. By default each one's own.
    focus : str, optional
        With several tables, the method that the report sets against all the rest. By default the
        first that is given as an object, or else the best.
    random_state : int, default=0
        Seeds the folds, and every method that has no seed of its own.
    n_jobs : int, optional
        The number of worker processes; -1 for all cores. It changes no score.
    verbose : bool, default=True
        Show progress.

    Returns
    -------
    Comparison
        The scores, the summary and, for a single table, the recommended model.

    Raises
    ------
    RuntimeError
        If every method fails.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from occamlab import compare
    >>> X, y = load_wine(return_X_y=True, as_frame=True)
    >>> result = compare(X, y, methods=["Majority", "DROP3"], verbose=False)
    >>> result.summary["method"].tolist()
    ['DROP3', 'Majority']
    >>> result.best_model.predict(X[:3]).tolist()
    [0, 0, 0]
    """
    loaded = _loaded(
        X,
        y,
        groups,
        times,
        categorical_features=categorical_features,
        has_own_folds=not _is_count(cv),
    )
    tables = {name: one.table for name, one in loaded.items()}
    chosen = as_methods(default_methods(tables.values()) if methods is None else methods)
    distances = choose("metric", _listed(metric), DISTANCES)
    ks = _listed(n_neighbors)
    for k in (one for one in ks if one is not None):
        check_count("n_neighbors", k)
    check_n_jobs(n_jobs)
    if not (isinstance(random_state, Integral) and 0 <= random_state < 2**32):
        raise ValueError(
            f"random_state must be an integer from 0 to 2**32 - 1; got {random_state!r}."
        )
    if focus is not None:
        choose("method", [focus], [method.name for method in chosen])

    tasks = []
    for name, table in tables.items():
        folds = _folds(cv, table)
        reduction = Reduction(folds=folds, distances=distances, n_neighbors=ks)
        if next(reduction.splits(Rows.of(table), random_state), None) is None:
            raise ValueError(UNSPLITTABLE)
        tasks += _tasks(name, chosen, reduction, Offline(folds=folds), int(random_state))
    records = _run_all(tasks, tables, n_jobs, verbose=verbose)
    result = Comparison(records, loaded, focus)
    if all(record.status != "ok" for record in records):
        raise RuntimeError("\n".join(["Every method failed.", *result.problems]))
    for problem in result.problems:
        warnings.warn(problem, stacklevel=2)
    return result


def _loaded(X: Any, y: Any, groups: Any, times: Any, **options: Any) -> dict[str, LoadedTable]:
    if not isinstance(X, Mapping):
        return {"the table": from_memory("the table", X, y, groups, times, **options)}
    if not X or any(one is not None for one in (y, groups, times)):
        raise ValueError(
            "Give several tables as {name: (X, y)} or {name: (X, y, groups)}, and no y."
        )
    if all(isinstance(one, LoadedTable) for one in X.values()):  # The command has read its files.
        return dict(X)
    if not all(isinstance(one, tuple | list) and len(one) in (2, 3) for one in X.values()):
        raise ValueError("Each table must be a tuple (X, y) or (X, y, groups).")
    return {str(name): from_memory(str(name), *one, **options) for name, one in X.items()}


def _tasks(
    dataset: str, methods: Iterable[Method], reduction: Reduction, offline: Offline, seed: int
) -> Iterator[Task]:
    for method in methods:
        experiment: Reduction | Offline = reduction if is_reducer(method) else offline
        if experiment is reduction and not isinstance(method.estimator, str):
            # An object has its own distance and k, so trying others would only repeat it.
            own = method.recipe().defaults
            experiment = replace(
                reduction,
                distances=reduction.distances[: 1 if "metric" in own else None],
                n_neighbors=[None] if "n_neighbors" in own else reduction.n_neighbors,
            )
        yield from experiment.tasks(dataset, method, base_seed=seed)


def _folds(cv: Any, table: Table) -> int | list[tuple[np.ndarray, np.ndarray]]:
    """A splitter's folds are made once, so that every method meets the same."""
    rows = Rows.of(table)
    if cv is None:
        return next(count for count, most_rows in FOLDS if len(rows.y) <= most_rows)
    if _is_count(cv):
        if cv < 2:
            raise ValueError(f"cv must be 2 folds or more; got {cv}.")
        return int(cv)
    if isinstance(cv, str) or not (hasattr(cv, "split") or isinstance(cv, Iterable)):
        raise ValueError(
            f"cv must be a number of folds, a splitter or a list of folds; got {cv!r}."
        )
    if rows.times is not None:
        raise ValueError("Give either times or your own folds, not both.")
    pairs = cv.split(table.features, rows.y, rows.groups) if hasattr(cv, "split") else cv
    positions = np.arange(len(rows.y))
    return [(positions[train], positions[test]) for train, test in pairs]


def _is_count(cv: Any) -> bool:
    return cv is None or isinstance(cv, Integral)


def _listed(value: Any) -> list[Any]:
    is_one = isinstance(value, str) or not isinstance(value, Iterable)
    values = [value] if is_one else list(dict.fromkeys(value))
    if not values:
        raise ValueError("metric and n_neighbors must not be empty lists.")
    return values


def _run_all(
    tasks: Sequence[Task], tables: Mapping[str, Table], n_jobs: int | None, *, verbose: bool
) -> list[Record]:
    """A record for each task. Its folds are shared out, so that one slow method uses every core."""
    workers = effective_n_jobs(n_jobs)
    shares = min(workers, MOST_SHARES)
    pool, threads = Pool(), ThreadPoolExecutor(workers)
    with tempfile.TemporaryDirectory() as folder:
        files = {name: str(Path(folder, f"{number}.parquet")) for number, name in enumerate(tables)}
        for name, table in tables.items():
            write_table(table, files[name])

        def run(task: Task, share: int) -> Record:
            (record,) = run_tasks(pool, [replace(task, share=(share, shares))], files[task.dataset])
            return record

        try:
            futures = [[threads.submit(run, task, one) for one in range(shares)] for task in tasks]
            finished = as_completed([future for each in futures for future in each])
            for future in tqdm(
                finished,
                "Comparing",
                total=len(tasks) * shares,
                leave=False,
                disable=not verbose,
                mininterval=seconds_between_updates(5),
                bar_format="{l_bar}{bar}| {elapsed}",
            ):
                future.result()
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
            pool.stop()
    return [
        _joined(task, [one.result() for one in each])
        for task, each in zip(tasks, futures, strict=True)
    ]


def _joined(task: Task, shares: Sequence[Record]) -> Record:
    """A task counts only if all of its folds do."""
    if lost := [share for share in shares if share.status != "ok"]:
        return replace(lost[0], task=task)
    folds = [fold for share in shares for fold in share.folds]
    folds.sort(key=lambda one: (one.repeat, one.fold))
    return replace(shares[0], task=task, folds=folds)
