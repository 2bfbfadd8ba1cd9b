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

OF_ANY_VIEW: dict[str, dict[str, Chart]] = {
    "reduction": {"accuracy-storage": reduction.accuracy_against_storage},
    "gmdl": {"learning-curves": curves.learning_curves},
}
OF_SEVERAL_DATASETS: dict[str, dict[str, Chart]] = {
    "reduction": {"distances": reduction.distances, "times": reduction.times},
    "gmdl": {},
}
OF_COMPARISONS: dict[str, Chart] = {
    "mean-ranks": ranks.mean_ranks,
    "critical-differences": ranks.critical_differences,
    "replication": replication.published_against_ours,
}


def write_figures(study: Study, folder: Path) -> None:
    """A protocol that turns one setting gets tables and verdicts, but no figures."""
    folder.mkdir(parents=True, exist_ok=True)
    styles = method_styles(study.methods.values())
    for view in views(study):
        charts = OF_ANY_VIEW[study.name]
        if view.scope != "dataset":
            charts = charts | OF_SEVERAL_DATASETS[study.name] | OF_COMPARISONS
        for name, chart in charts.items():
            if not study.is_minor(view.protocol) and (sheet := chart(view, styles)):
                sheet.save(folder / view.folder / name)
