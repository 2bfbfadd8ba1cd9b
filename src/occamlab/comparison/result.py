"""The result of a comparison: its frames, its recommendation and its model."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, cast

import pandas as pd

from occamlab.comparison.tables import Source
from occamlab.evaluation.cross_validation import CrossValidation
from occamlab.evaluation.experiment import Record
from occamlab.evaluation.metrics import BALANCED_ACCURACY
from occamlab.evaluation.scores import fold_scores
from occamlab.evaluation.specs import Recipe
from occamlab.report.recommendation import METRICS, Recommendation, model_names, model_scores
from occamlab.report.source import Program, UnprintableError
from occamlab.report.statistics import Ranking
from occamlab.report.view import View, lost_runs, procedures
from occamlab.report.wording import counted
from occamlab.workflow.config import choose

_FIRST_COLUMNS = ["method", "accuracy", "balanced_accuracy", "storage", "seconds"]
_MORE_COLUMNS = ["balanced_accuracy_error", "log_loss", "macro_f", "predict_seconds", "kilobytes"]


class Comparison:
    """What `compare` found. Printing it shows the summary and the recommendation.

    Attributes
    ----------
    summary : DataFrame
        A row for each method, best first by balanced accuracy. Accuracies and ``storage``, the
        share of training rows kept, are in percent. ``seconds`` is the processor time of one fit.
        With several tables these are means, beside the ``mean_rank``.
    scores : DataFrame
        A row for each dataset, method, setting and fold.
    recalls : DataFrame
        A row for each dataset, method and class, with the percentage of its rows that were found.
    recommendation : str
        The answer, in a few sentences.
    problems : list of str
        The methods that failed, and the warnings about each table.
    best_model : TableClassifier or None
        With a single table, the recommended model, fitted on all rows. It predicts from raw rows.
    code : str
        With a single table, the Python that builds and fits ``best_model``.
    """

    def __init__(
        self,
        records: Sequence[Record],
        sources: Mapping[str, Source],
        focus: str | None = None,
        labels: Sequence[str] = (),
    ) -> None:
        self.records, self.sources, self._focus, self._labels = records, sources, focus, labels
        self.best_model: Any = None

    @cached_property
    def scores(self) -> pd.DataFrame:
        return fold_scores(self.records, METRICS, model_names(self.records)).drop(
            columns=["experiment", "reseed", "scenario", "scaling"], errors="ignore"
        )

    @cached_property
    def summary(self) -> pd.DataFrame:
        if len(self.sources) == 1:
            columns = [*_FIRST_COLUMNS, *_MORE_COLUMNS, "status", "detail"]
            return self.by_dataset[0].ranked[columns].reset_index(drop=True)
        # Means over different tables could not be compared.
        whole = self.view.complete(BALANCED_ACCURACY)
        cells = self.view.scores[self.view.scores["dataset"].isin(whole.index)]
        means = cells.groupby("method", sort=False)[
            [*_FIRST_COLUMNS[1:], *_MORE_COLUMNS[1:]]
        ].mean()
        means = means.reindex(self.view.methods)
        means.insert(4, "mean_rank", self.ranking.mean_ranks if self.ranking else float("nan"))
        return means.sort_values("balanced_accuracy", ascending=False, kind="stable").reset_index()

    @cached_property
    def recalls(self) -> pd.DataFrame:
        cells = self.view.scores.query("status == 'ok'")[["dataset", "method", "recalls"]]
        rows = [(*cell, *one) for *cell, found in cells.to_numpy() for one in found.items()]
        return pd.DataFrame(rows, columns=["dataset", "method", "class", "recall"])

    @property
    def recommendation(self) -> str:
        return " ".join(self.sentences())

    @property
    def problems(self) -> list[str]:
        notes = [
            f"{name}: {note}" if len(self.sources) > 1 else note
            for name, source in self.sources.items()
            for note in source.status.notes
        ]
        return [*notes, *(sentence for sentence, _ in lost_runs(self.cells))]

    def versus(self, method: str | None = None) -> pd.DataFrame:
        """With several tables, one method against each other in balanced accuracy.

        It has the wins, ties and losses, the mean difference with its 95% interval from ``low``
        to ``high``, Wilcoxon's p, and Holm's adjustment over these comparisons alone.
        """
        if self.ranking is None:
            raise ValueError("That takes two methods or more, with results on two tables or more.")
        (method,) = choose("method", [method or self.focus], self.ranking.values.columns)
        tests = self.ranking.versus(method).drop(columns=["first", "leader"])
        return tests.rename(columns={"second": "against"})

    def write_report(self, folder: str | os.PathLike[str]) -> Path:
        """Write ``report.html``, ``scores.csv``, the tables and figures, and ``model.joblib``.

        The files of an earlier report are replaced, and no others. Returns the path of the page.
        """
        from occamlab.comparison.report import write_report  # matplotlib is slow to import

        return write_report(self, Path(folder).expanduser())

    @property
    def best_recipe(self) -> Recipe:
        (source,), task = self.sources.values(), self.by_dataset[0].task
        experiment = cast(CrossValidation, task.experiment)
        recipe = experiment.pipeline(task, list(source.status.nominal.values()))
        columns = {"categorical_features": source.categorical_features}
        return replace(recipe, parameters={**recipe.parameters, **columns})

    @cached_property
    def code(self) -> str:
        if len(self.sources) > 1 or not self.by_dataset[0].exists:
            return ""
        (source,), program = self.sources.values(), Program()
        try:
            lines = [f"model = {program.expression(self.best_recipe)}"]
            lines = [*program.imports(), "", *lines]
        except UnprintableError:
            lines = ["import joblib", "from sklearn.base import clone", ""]
            lines += [
                "# A part of this model cannot be written as an import.",
                'model = clone(joblib.load("model.joblib"))',
            ]
        if source.file is None:
            return "\n".join([*lines, "model.fit(X, y)", ""])
        settings = dict(source.file)
        arguments = [
            repr(settings.pop("path")),
            *(f"{key}={one!r}" for key, one in settings.items()),
        ]
        return "\n".join([*lines, f"model.fit_file({', '.join(arguments)})", ""])

    @cached_property
    def cells(self) -> pd.DataFrame:
        return model_scores(self.records)

    @cached_property
    def view(self) -> View:
        return self._view(self.cells)

    @cached_property
    def by_dataset(self) -> list[Recommendation]:
        return [
            Recommendation(self._view(rows))
            for _, rows in self.cells.groupby("dataset", sort=False)
        ]

    @property
    def ranking(self) -> Ranking | None:
        return self.view.rankings.get(("", BALANCED_ACCURACY))

    @property
    def focus(self) -> str:
        """The best model of the method asked for, else of the user's first, else of all."""
        ranked = (
            self.view.complete(BALANCED_ACCURACY).mean().sort_values(ascending=False, kind="stable")
        )
        methods = {
            name: one.task.method for name, one in self.view.scores[["method", "record"]].to_numpy()
        }
        users = (
            methods[name].name
            for name in methods
            if name in ranked and methods[name].origin == "user"
        )
        wanted = self._focus or next(users, None)
        return str(
            next((name for name in ranked.index if methods[name].name == wanted), ranked.index[0])
        )

    def sentences(self) -> Iterator[str]:
        if len(self.sources) == 1:
            yield from self.by_dataset[0].sentences()
            return
        best, tables = self.summary.iloc[0], len(self.view.complete(BALANCED_ACCURACY))
        if not tables:
            yield "No table has a result for every method, so there are no means to compare."
            return
        yield (
            f"{best['method']} has the best mean balanced accuracy over "
            f"{counted(tables, 'table')}: {best['balanced_accuracy']:.1f}%."
        )
        if self.ranking:
            yield self.ranking.conclusion(self.focus)

    def _view(self, cells: pd.DataFrame) -> View:
        def describe(rows: pd.DataFrame) -> list[str]:
            steps = procedures(rows)
            return [*self._labels, *[f"Cross-validation with {steps}."] * bool(steps)]

        is_point = cells["grid_point"] != ""
        return View(cells[~is_point], [BALANCED_ACCURACY], describe, grid_points=cells[is_point])

    def __repr__(self) -> str:
        shown = {
            "balanced_accuracy": ".1f",
            "accuracy": ".1f",
            "storage": ".1f",
            "seconds": ".3f",
            "mean_rank": ".2f",
        }
        table = pd.DataFrame(
            {
                name: [
                    f"{value:{format}}" if pd.notna(value) else "-" for value in self.summary[name]
                ]
                for name, format in shown.items()
                if name in self.summary
            },
            index=list(self.summary["method"]),
        )
        table.columns = [
            f"{name.replace('_', ' ')}{' %' * (shown[name] == '.1f')}" for name in table
        ]
        return "\n".join([table.to_string(col_space=10), "", *self.sentences()])
