"""What an experiment declares, the tasks that it breaks into, and the records that they leave."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import Field, dataclass, field, fields, replace
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from occamlab.evaluation.specs import Method, grid_points
from occamlab.table import Table
from occamlab.wording import listed


@dataclass(frozen=True, eq=False)
class Fold:
    """The result of one test fold, or of one window of a stream.

    ``counts`` has a column for each class, and three rows: the test rows that have that class,
    those that were predicted to have it, and those that are both.
    """

    counts: np.ndarray
    #: Amounts that add up over folds, such as ``seconds``, ``training_rows`` and ``kept_rows``.
    totals: Mapping[str, float] = field(default_factory=dict)
    repeat: int = 0
    fold: int = 0
    #: The point of the method's grid that was selected.
    parameters: Mapping[str, Any] = field(default_factory=dict)
    #: The axes' values that the model used, where it has its own.
    axes: Mapping[str, Any] = field(default_factory=dict)
    #: How the table was split, in words.
    procedure: str = ""
    #: The size of the pickled model. It is measured on the first fold only.
    model_bytes: int | None = None

    def total(self, name: str) -> float:
        return self.totals.get(name, np.nan)


def pool(folds: Sequence[Fold]) -> Fold:
    """The folds as one."""
    totals = {name: sum(fold.total(name) for fold in folds) for name in folds[0].totals}
    return Fold(np.sum([fold.counts for fold in folds], axis=0), totals)


def checked_predictions(predicted: ArrayLike, n_rows: int, n_classes: int) -> np.ndarray:
    """What a method's ``predict`` returned, if that is a class code for each row."""
    labels = np.asarray(predicted)
    if labels.shape != (n_rows,):
        raise ValueError(
            f"predict() must return one label for each row, but gave shape {labels.shape} for "
            f"{n_rows} rows."
        )
    if labels.dtype.kind in "iu" and labels.min() >= 0 and labels.max() < n_classes:
        return labels
    is_class = np.isin(labels, np.arange(n_classes))
    if not is_class.all():
        raise ValueError(
            f"predict() must return labels that it was given, from 0 to {n_classes - 1}, but gave "
            f"{labels[~is_class][:1].tolist()[0]!r}."
        )
    return labels.astype(np.int64)


def count_predictions(true: np.ndarray, predicted: ArrayLike, n_classes: int) -> np.ndarray:
    """The ``counts`` of a fold."""
    guesses = checked_predictions(predicted, len(true), n_classes).astype(np.int64, copy=False)
    rows = (true, guesses, true[true == guesses])
    return np.array([np.bincount(labels, minlength=n_classes) for labels in rows])


def recalls(counts: np.ndarray) -> np.ndarray:
    """Each class's share of rows found; NaN for a class that has no test rows."""
    actual, _, hits = counts
    return hits / np.where(actual > 0, actual, np.nan)


def macro_f(counts: np.ndarray) -> float:
    """The harmonic mean of macro precision and macro recall, with 0/0 as 0.

    This is not scikit-learn's ``f1_macro``, which averages each class's F.
    """
    recall, precision = (np.mean(counts[2] / np.where(rows > 0, rows, 1)) for rows in counts[:2])
    return float(2 * precision * recall / (precision + recall)) if precision else 0.0


@dataclass(frozen=True)
class Axis:
    """Something that an experiment varies. ``name`` is its column in the scores.

    ``values`` are fixed, or the name of the setting that lists them. A value is shown by its
    entry in ``labels``, or else by ``template``. An axis with only its ``usual`` value is not.
    """

    name: str
    values: Sequence[Any] | str
    labels: Mapping[Any, str] = field(default_factory=dict)
    template: str = "{}"
    usual: Any = None

    def label(self, value: Any) -> str:
        return self.labels.get(value) or self.template.format(value)


class Setting(NamedTuple):
    """A field of an experiment with its value, as a report shows it. See `setting`."""

    value: Any
    about: str
    defect: str
    lists_datasets: bool


def setting(
    default: Any,
    about: str = "",
    *,
    key: str = "",
    defect: Callable[[Any], str] = lambda value: "",
    lists_datasets: bool = False,
    affects_records: bool = True,
) -> Any:
    """A field of an experiment, with what it is ``about`` in plain words.

    ``key`` is its name in a protocol, if that is not the field's. ``defect`` says what is wrong
    with any value but the default. One that only acts on the scores does not affect the records.
    """
    notes = {"key": key, "about": about, "defect": defect, "lists_datasets": lists_datasets}
    return field(default=default, metadata=notes, repr=affects_records, compare=affects_records)


def leak_setting() -> Any:
    return setting(
        (),
        "whether the label leaks into the features",
        defect=lambda datasets: f"the label is among the features of {listed(datasets)}",
        lists_datasets=True,
    )


def unfinished_setting() -> Any:
    about, defect = "whether an unfinished run scores 0", "an unfinished run scores 0"
    return setting(False, about, defect=lambda _: defect, affects_records=False)


@dataclass(frozen=True, kw_only=True)
class Experiment(ABC):
    """A way to score one method on one table. Its fields are the settings that it reads."""

    name: ClassVar[str]
    axes: ClassVar[Sequence[Axis]] = ()
    #: The experiment whose methods it runs, if it has none of its own in the config.
    methods_of: ClassVar[str | None] = None
    #: Methods that run whenever any other does.
    baselines: ClassVar[Sequence[Method]] = ()
    #: The packages that it imports by name, so that an edit to one reruns it.
    uses: ClassVar[Sequence[str]] = ()
    #: Which of ``grid``, ``curve`` and ``encoding`` its methods may have.
    method_options: ClassVar[Sequence[str]] = ()
    #: The number of its folds, if those are the windows of a stream.
    windows: ClassVar[int] = 0
    #: Whether a method gains from several threads.
    is_threaded: ClassVar[bool] = False

    @abstractmethod
    def run(self, table: Table, task: "Task") -> Iterator[Fold]:
        """Score the task's method, under the task's value of each axis."""

    def suits(self, *, is_ordered: bool) -> bool:
        """Whether it runs on a table whose rows are in time order, or are not."""
        return True

    @classmethod
    def keys(cls) -> dict[str, Field]:
        """Its fields, by their names in a protocol."""
        return {one.metadata.get("key") or one.name: one for one in fields(cls)}

    @property
    def settings(self) -> dict[str, Setting]:
        found = {}
        for key, one in self.keys().items():
            value, notes = getattr(self, one.name), one.metadata
            defect = notes["defect"](value) if notes and value != one.default else ""
            about = notes.get("about") or key
            found[key] = Setting(value, about, defect, notes.get("lists_datasets", False))
        return found

    def narrowed(self, dataset: str, method: Method) -> Self:
        """Without what cannot reach this method on this dataset, so that protocols share jobs."""
        lists = (one.name for one in fields(self) if one.metadata.get("lists_datasets"))
        kept: Any = {name: (dataset,) if dataset in getattr(self, name) else () for name in lists}
        return replace(self, **kept)

    def tasks(self, dataset: str, method: Method, **details: Any) -> Iterator["Task"]:
        values = {
            axis.name: getattr(self, axis.values) if isinstance(axis.values, str) else axis.values
            for axis in self.axes
        }
        curve = method.curve or method.grid
        for axes in grid_points(values):
            yield Task(self, dataset, method, axes, **details)
            for point in grid_points(curve) if curve and "curve" in self.method_options else ():
                yield Task(self, dataset, method.at(point), axes, point, **details)

    @classmethod
    def describe(cls, values: Mapping[str, Any]) -> list[str]:
        """The labels of these axes' values."""
        return [axis.label(values[axis.name]) for axis in cls.axes if axis.name in values]


@dataclass(frozen=True)
class Task:
    """One result to compute: a method on a dataset, under one value of each axis.

    ``reseed`` is 0 for the run that is reported, and counts up for reruns with other seeds.
    ``share`` picks the folds to run, so that several workers can divide a task.
    """

    experiment: Experiment
    dataset: str
    method: Method
    axes: Mapping[str, Any] = field(default_factory=dict)
    grid_point: Mapping[str, Any] = field(default_factory=dict)
    base_seed: int = 0
    reseed: int = 0
    subset_rows: int | None = None
    threads: int = field(default=1, repr=False)
    share: tuple[int, int] = field(default=(0, 1), repr=False)

    @property
    def seed(self) -> int:
        return self.base_seed + self.reseed

    def __str__(self) -> str:
        point = [f"{name} = {value}" for name, value in self.grid_point.items()]
        reseed = [f"reseed {self.reseed}"] if self.reseed else []
        where = f"{self.method.name} on {self.dataset}"
        return ", ".join([where, *self.experiment.describe(self.axes), *point, *reseed])


Outcome = Literal["ok", "unavailable", "unfinished", "failed"]


@dataclass(frozen=True)
class Record:
    """Unless the status is ``ok`` there are no folds, and ``detail`` says why."""

    task: Task
    status: Outcome
    folds: Sequence[Fold] = ()
    classes: Sequence[str] = ()
    detail: str = ""
    traceback: str = ""


def write_records(records: Iterable[Record], path: str | Path) -> None:
    entries = [vars(record) | {"task": str(record.task)} for record in records]
    Path(path).write_text(json.dumps(entries, default=_plain), encoding="utf-8")


def read_records(path: str | Path, tasks: Sequence[Task]) -> list[Record]:
    """``tasks`` are those of the job that wrote the file."""
    records = []
    for task, entry in zip(tasks, json.loads(Path(path).read_bytes()), strict=True):
        folds = [Fold(np.array(one.pop("counts")), **one) for one in entry["folds"]]
        records.append(Record(**entry | {"task": task, "folds": folds}))
    return records


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else vars(value)
