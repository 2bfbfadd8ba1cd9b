"""The result of a comparison: its frames, its recommendation, its model and its folder."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import cloudpickle
import pandas as pd

from occamlab.comparison.tables import LoadedTable
from occamlab.evaluation.experiment import Record
from occamlab.evaluation.metrics import ACCURACY, BALANCED_ACCURACY, FIT_TIME, STORAGE, fold_scores
from occamlab.inputs.parameters import choose
from occamlab.report import page
from occamlab.report.folders import replacing
from occamlab.report.formats import write_csv, write_tables
from occamlab.report.recommendation import (
    METRICS,
    best_recipe,
    model_names,
    model_tables,
    model_view,
    ranked_models,
    recommendation,
)
from occamlab.report.source import model_source
from occamlab.report.tables import by_dataset, means, rank_tables, versus
from occamlab.report.view import lost_runs
from occamlab.runtime.files import file_name
from occamlab.wording import counted

_FIRST_COLUMNS = ["method", "accuracy", "balanced_accuracy", "storage", "seconds"]
_MORE_COLUMNS = ["balanced_accuracy_error", "log_loss", "macro_f", "predict_seconds", "kilobytes"]
#: The columns that printing shows, each with its heading and its format.
_PRINTED = {
    "balanced_accuracy": ("balanced accuracy %", ".1f"),
    "accuracy": ("accuracy %", ".1f"),
    "storage": ("storage %", ".1f"),
    "seconds": ("seconds", ".3f"),
    "mean_rank": ("mean rank", ".2f"),
}
_WHERE_FILES_ARE = (
    "The scores of every fold are in scores.csv. Each table is in tables as CSV, Markdown and "
    "LaTeX, and each figure in figures as PNG and PDF, with its caption in LaTeX."
)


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
        tables: Mapping[str, LoadedTable],
        focus: str | None = None,
        labels: Sequence[str] = (),
    ) -> None:
        self._records, self._focus = records, focus
        self._statuses = {name: table.status for name, table in tables.items()}
        self._view = model_view(records, labels)
        self._ranking = self._view.rankings.get(("", BALANCED_ACCURACY))
        self.best_model: Any = None
        self.code = ""
        first, *others = tables.values()
        if not others and (recipe := best_recipe(self._view, records, first.status)):
            columns = {"categorical_features": first.categorical_features}
            recipe = replace(recipe, parameters={**recipe.parameters, **columns})
            self.best_model = first.fit(recipe.build())
            self.code = model_source(recipe, first.path, first.options)

    @cached_property
    def scores(self) -> pd.DataFrame:
        scores = fold_scores(self._records, METRICS, model_names(self._records))
        return scores.drop(columns=["experiment", "reseed", "scenario", "scaling"], errors="ignore")

    @cached_property
    def summary(self) -> pd.DataFrame:
        view = self._view
        if len(self._statuses) == 1:
            columns = [*_FIRST_COLUMNS, *_MORE_COLUMNS, "status", "detail"]
            return ranked_models(view)[columns].reset_index(drop=True)
        # Means over different tables could not be compared.
        shared = view.scores[view.scores["dataset"].isin(view.complete(BALANCED_ACCURACY).index)]
        columns = [*_FIRST_COLUMNS[1:], *_MORE_COLUMNS[1:]]
        table = shared.groupby("method", sort=False)[columns].mean().reindex(view.methods)
        table.insert(4, "mean_rank", self._ranking.mean_ranks if self._ranking else float("nan"))
        return table.sort_values("balanced_accuracy", ascending=False, kind="stable").reset_index()

    @cached_property
    def recalls(self) -> pd.DataFrame:
        models = self._view.scores.query("status == 'ok'")[["dataset", "method", "recalls"]]
        rows = [(*model, *one) for *model, found in models.to_numpy() for one in found.items()]
        return pd.DataFrame(rows, columns=["dataset", "method", "class", "recall"])

    @property
    def recommendation(self) -> str:
        return " ".join(self._sentences())

    @property
    def problems(self) -> list[str]:
        notes = [
            f"{name}: {note}" if len(self._statuses) > 1 else note
            for name, status in self._statuses.items()
            for note in status.notes
        ]
        return [*notes, *(sentence for sentence, _ in lost_runs(self._view.rows))]

    def versus(self, method: str | None = None) -> pd.DataFrame:
        """With several tables, one method against each other in balanced accuracy.

        It has the wins, ties and losses, the mean difference with its 95% interval from ``low``
        to ``high``, Wilcoxon's p, and Holm's adjustment over these comparisons alone.
        """
        if self._ranking is None:
            raise ValueError("That takes two methods or more, with results on two tables or more.")
        (method,) = choose("method", [method or self._model_in_focus], self._ranking.values.columns)
        tests = self._ranking.versus(method).drop(columns=["first", "leader"])
        return tests.rename(columns={"second": "against"})

    def write_report(self, folder: str | os.PathLike[str]) -> Path:
        """Write ``report.html``, ``scores.csv``, the tables and figures, and ``model.joblib``.

        The files of an earlier report are replaced, and no others. Returns the path of the page.
        """
        from occamlab.report.plots import save_diagrams  # matplotlib is slow to import

        statuses, folder = self._statuses, Path(folder).expanduser()
        with replacing(folder) as scratch:
            write_csv(self.scores, scratch / "scores.csv")
            images = save_diagrams(self._view, BALANCED_ACCURACY, scratch / "figures")
            write_files = self._one_table if len(statuses) == 1 else self._several_tables
            subject = next(iter(statuses)) if len(statuses) == 1 else f"{len(statuses)} tables"
            page.write_page(
                scratch / "report.html",
                f"Methods compared on {subject}",
                write_files(scratch, images),
                self._view.rows,
                statuses,
                provenance=[f"Seed: {self._records[0].task.seed}", _WHERE_FILES_ARE],
            )
        return folder / "report.html"

    def _one_table(self, folder: Path, images: Sequence[page.Image]) -> list[page.Section]:
        (status,) = self._statuses.values()
        write_tables(model_tables(self._view), folder / "tables")
        blocks = list(page.one_table(self._view, status.notes, self.code))
        if self.best_model is not None:
            (folder / "model.py").write_text(self.code, encoding="utf-8")
            # joblib.load reads it. Unlike joblib.dump, this keeps a class that a script defined.
            (folder / "model.joblib").write_bytes(cloudpickle.dumps(self.best_model))
            blocks.append("The fitted model is in model.joblib. Load it with joblib.load.")
        return [page.Section("result", "Result", [*blocks, *images])]

    def _several_tables(self, folder: Path, images: Sequence[page.Image]) -> list[page.Section]:
        view = self._view
        tables = [means(view), *(versus(view, self._model_in_focus) if self._ranking else ())]
        for metric in (BALANCED_ACCURACY, ACCURACY, STORAGE, FIT_TIME):
            tables.append(by_dataset(view, metric, errors=metric is not FIT_TIME))
        tables += rank_tables(view)
        write_tables(tables, folder / "tables")
        each = []
        for name, part in view.split("dataset").items():
            write_tables(model_tables(part), folder / "tables" / file_name(name), [file_name(name)])
            each.append(page.Folded(name, list(page.one_table(part))))
        blocks = [*page.answer(self._sentences()), *page.several_tables(tables, images)]
        return [
            page.Section("result", "Result", blocks),
            page.Section("datasets", "Table by table", each),
        ]

    @property
    def _model_in_focus(self) -> str:
        """The best model of the method asked for, else of the user's first, else of all."""
        merit = self._view.complete(BALANCED_ACCURACY).mean()
        models = self._view.scores.drop_duplicates("method").set_index("method").loc[merit.index]
        wanted = self._focus or next(iter(models["given_name"][models["origin"] == "user"]), None)
        return max(merit.index, key=lambda one: (models["given_name"][one] == wanted, merit[one]))

    def _sentences(self) -> Iterator[str]:
        if len(self._statuses) == 1:
            yield from recommendation(self._view)
            return
        best, tables = self.summary.iloc[0], len(self._view.complete(BALANCED_ACCURACY))
        if not tables:
            yield "No table has a result for every method, so there are no means to compare."
            return
        yield (
            f"{best['method']} has the best mean balanced accuracy over "
            f"{counted(tables, 'table')}: {best['balanced_accuracy']:.1f}%."
        )
        if self._ranking:
            yield self._ranking.conclusion(self._model_in_focus)

    def __repr__(self) -> str:
        columns = {
            heading: [f"{one:{format}}" if pd.notna(one) else "-" for one in self.summary[name]]
            for name, (heading, format) in _PRINTED.items()
            if name in self.summary
        }
        table = pd.DataFrame(columns, index=list(self.summary["method"]))
        return "\n".join([table.to_string(col_space=10), "", *self._sentences()])
