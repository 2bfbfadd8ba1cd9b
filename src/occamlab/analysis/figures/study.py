"""Which figures each view of a study gets."""

from collections.abc import Callable, Mapping
from pathlib import Path

from occamlab.analysis.figures import curves, ranks, reduction, replication
from occamlab.analysis.figures.sheet import Sheet
from occamlab.analysis.figures.style import Style, method_styles
from occamlab.analysis.study import Study
from occamlab.analysis.views import View, views

# A chart draws nothing where the view has nothing to show.
Chart = Callable[[View, Mapping[str, Style]], Sheet | None]


def charts(view: View) -> dict[str, Chart]:
    """By the stems of their files."""
    chosen: dict[str, Chart]
    if view.study.name == "gmdl":
        chosen = {"learning-curves": curves.learning_curves}
    else:
        chosen = {"accuracy-storage": reduction.accuracy_against_storage}
        if view.scope != "dataset":
            chosen |= {"distances": reduction.distances, "times": reduction.times}
    return chosen | {
        "mean-ranks": ranks.mean_ranks,
        "critical-differences": ranks.critical_differences,
        "replication": replication.published_against_ours,
    }


def write_figures(study: Study, folder: Path) -> None:
    """A protocol that turns one setting gets tables and verdicts, but no figures."""
    folder.mkdir(parents=True, exist_ok=True)
    styles = method_styles(study.methods.values())
    for view in views(study):
        if study.is_minor(view.protocol):
            continue
        for name, chart in charts(view).items():
            if sheet := chart(view, styles):
                sheet.save(folder / view.folder / name)
