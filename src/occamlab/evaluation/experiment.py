"""What an experiment declares, and the tasks that it breaks into."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import MISSING, dataclass, field, fields
from typing import Any, ClassVar, Self

from occamlab.datasets.table import Table
from occamlab.evaluation.folds import Fold
from occamlab.evaluation.specs import Dataset, Method, Settings, grid_points

#: The end of a protocol's key that lists the datasets for which a setting is true.
BY_DATASET = "_on"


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


def setting(key: str, default: Any = MISSING) -> Any:
    """A field of an experiment that protocols know by another name."""
    return field(default=default, metadata={"key": key})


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
    #: Whether it chooses a point of a method's grid, and whether it also scores each for a curve.
    takes_grids: ClassVar[bool] = False
    draws_grids: ClassVar[bool] = False
    #: Whether a method gains from several threads.
    is_threaded: ClassVar[bool] = False

    @abstractmethod
    def run(self, table: Table, task: "Task") -> Iterator[Fold]:
        """Score the task's method, under the task's value of each axis."""

    def suits(self, dataset: Dataset) -> bool:
        return True

    @classmethod
    def keys(cls) -> dict[str, str]:
        """Each field's key in a protocol."""
        return {one.name: one.metadata.get("key", one.name) for one in fields(cls)}

    @classmethod
    def under(cls, settings: Settings, dataset: str, method: Method) -> Self:
        """The experiment that a protocol's settings mean for one method on one dataset."""
        return cls(
            **{
                name: dataset in settings[key] if key.endswith(BY_DATASET) else settings[key]
                for name, key in cls.keys().items()
            }
        )

    def tasks(self, dataset: str, method: Method, **details: Any) -> Iterator["Task"]:
        values = {
            axis.name: getattr(self, axis.values) if isinstance(axis.values, str) else axis.values
            for axis in self.axes
        }
        curve = method.curve or method.grid
        for axes in grid_points(values):
            yield Task(self, dataset, method, axes, **details)
            for point in grid_points(curve) if curve and self.draws_grids else ():
                yield Task(self, dataset, method.at(point), axes, point, **details)

    @classmethod
    def describe(cls, values: Mapping[str, Any]) -> list[str]:
        """The labels of these axes' values."""
        return [axis.label(values[axis.name]) for axis in cls.axes if axis.name in values]


@dataclass(frozen=True, kw_only=True)
class Design:
    """The part of a study that planning needs.

    ``report_settings`` are the protocol settings that only its report reads, with their defaults.
    ``overrides`` replace the protocols' settings, and ``admits`` says which tasks are run.

    A benchmark runs only when it is asked for, and has a report of its own. It may have parts,
    which are studies with names such as ``field/gmdl``.
    """

    experiments: Sequence[type[Experiment]]
    report_settings: Settings = field(default_factory=dict)
    overrides: Settings = field(default_factory=dict)
    admits: Callable[["Task"], bool] = lambda task: True
    is_benchmark: bool = False

    @property
    def settings(self) -> Settings:
        """The protocol settings that bear on it, each with its default or ``MISSING``."""
        defaults: Settings = {
            key: [] if key.endswith(BY_DATASET) else one.default
            for experiment in self.experiments
            for one, key in zip(fields(experiment), experiment.keys().values(), strict=True)
        }
        return {**defaults, **self.report_settings}

    def overriding(self, settings: Settings, overrides: Settings) -> Settings:
        """``overrides`` name the experiments' fields, such as ``folds``."""
        keys = (pair for experiment in self.experiments for pair in experiment.keys().items())
        return {**settings, **{key: overrides[name] for name, key in keys if name in overrides}}


@dataclass(frozen=True)
class Task:
    """One cell of the results: a method on a dataset, under one value of each axis.

    ``reseed`` is 0 for the run that is reported, and counts up for reruns with other seeds.
    ``share`` picks the folds to run, so that several workers can divide a cell.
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
