"""A comparison's folder: the page, the scores, tables and figures for a paper, and the model."""

from collections.abc import Iterator
from pathlib import Path

import cloudpickle

from occamlab.comparison.result import Comparison
from occamlab.evaluation.metrics import ACCURACY, BALANCED_ACCURACY, FIT_TIME, STORAGE
from occamlab.report.figure import Figure, method_styles, save_figures
from occamlab.report.folders import replacing
from occamlab.report.formats import Table, write_csv, write_table
from occamlab.report.page import (
    Block,
    Folded,
    Image,
    Section,
    Text,
    folded,
    origins,
    problems,
    result_blocks,
    write_page,
)
from occamlab.report.plots import against_storage, critical_differences
from occamlab.report.recommendation import SHOWN
from occamlab.report.tables import by_dataset, means, rank_tables, versus
from occamlab.runtime.files import file_name

FILES = (
    "The scores of every fold are in scores.csv. Each table is in tables as CSV, Markdown and "
    "LaTeX, and each figure in figures as PNG and PDF, with its caption in LaTeX."
)


def write_report(result: Comparison, folder: Path) -> Path:
    with replacing(folder) as scratch:
        write_csv(result.scores, scratch / "scores.csv")
        save_figures(_figures(result), scratch / "figures")
        images = [Image(path) for path in sorted(scratch.glob("figures/*.png"))]
        if len(result.sources) == 1:
            page = _one_table(result, images, scratch)
        else:
            page = _several_tables(result, images, scratch)
        statuses = {name: source.status for name, source in result.sources.items()}
        page.append(problems(result.cells, statuses))
        page.append(origins(statuses, {"Seed": str(result.records[0].task.seed)}, FILES))
        subject = next(iter(statuses)) if len(statuses) == 1 else f"{len(statuses)} tables"
        has_lost = (result.cells["status"] != "ok").any()
        warnings = ["Some methods failed. See the problems below."] * bool(has_lost)
        write_page(scratch / "report.html", f"Methods compared on {subject}", warnings, page)
    return folder / "report.html"


def _figures(result: Comparison) -> Iterator[Figure]:
    styles = method_styles(result.view.methods)
    yield from against_storage(result.view, styles, BALANCED_ACCURACY, single=True)
    yield from critical_differences(result.view, styles, single=True)


def _one_table(result: Comparison, images: list[Image], folder: Path) -> list[Section]:
    (recommendation,), (source,) = result.by_dataset, result.sources.values()
    write_table(recommendation.table(), folder / "tables")
    blocks = list(result_blocks(recommendation, source.status.notes, result.code))
    if result.best_model is not None:
        write_table(recommendation.recall_table(), folder / "tables")
        (folder / "model.py").write_text(result.code, encoding="utf-8")
        # joblib.load reads it. Unlike joblib.dump, this keeps a class that a script defined.
        (folder / "model.joblib").write_bytes(cloudpickle.dumps(result.best_model))
        blocks.append("The fitted model is in model.joblib. Load it with joblib.load.")
    return [Section("result", "Result", [*blocks, *images])]


def _several_tables(result: Comparison, images: list[Image], folder: Path) -> list[Section]:
    view = result.view
    first = [means(view, SHOWN)]
    first += versus(view, result.focus) if result.ranking else ()
    rest: list[Table] = [
        by_dataset(view, metric, methods_down=False, errors=metric is not FIT_TIME)
        for metric in (BALANCED_ACCURACY, ACCURACY, STORAGE, FIT_TIME)
    ]
    rest += rank_tables(view)
    for table in (*first, *rest):
        write_table(table, folder / "tables")
    each: list[Block] = []
    for name, recommendation in zip(result.sources, result.by_dataset, strict=True):
        write_table(recommendation.table(), folder / "tables" / file_name(name), [file_name(name)])
        each.append(Folded(name, list(result_blocks(recommendation, (), ""))))
    headline, *others = result.sentences()
    opening: list[Block] = [
        Text(headline, "lead"),
        *others,
        *(folded(table, is_open=True) for table in first),
    ]
    return [
        Section("result", "Result", [*opening, *images]),
        Section("tables", "Scores, ranks and tests", list(map(folded, rest))),
        Section("datasets", "Table by table", each),
    ]
