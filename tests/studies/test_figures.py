from itertools import combinations

import matplotlib
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from occamlab.report.figure import STYLE, method_styles, place_labels
from occamlab.studies.outputs import save_study_figures, view_figures
from tests.studies.runs import Run

LONG_NAME = r"$\undefined{$ a method with a very long name"


def drawn_texts(figure):
    """The box of each text that is painted."""
    renderer, boxes = FigureCanvasAgg(figure.canvas).get_renderer(), []

    def note(gc, x, y, text, *args, mtext=None, **kwargs):
        if mtext:  # It is None for a line of a longer text.
            boxes.append((text, mtext.get_window_extent(renderer).padded(-1.5)))

    renderer.draw_text = note
    figure.canvas.draw(renderer)
    return boxes


@pytest.mark.slow
@pytest.mark.parametrize("name", ["reduction", "gmdl"])
def test_no_label_overlaps_another_or_leaves_the_figure(tmp_path, name):
    own = {
        experiment: {LONG_NAME: {"class": "mine.Mine"}}
        for experiment in ("reduction", "incremental")
    }
    run = Run(tmp_path, datasets="small", protocols=["published"], own_methods=own)
    results = run.results[name]
    styles, (papers, extended) = method_styles(results.scores["method"]), results.views
    with matplotlib.rc_context(STYLE):
        figures = list(view_figures(results, extended, styles))
        figures += [
            one for one in view_figures(results, papers, styles) if one.name == "replication"
        ]
        drawn = [(drawn_texts(figure), figure.canvas.bbox) for figure in figures]
    assert sum(figure.kind == "diagram" for figure in figures) == {"reduction": 12, "gmdl": 4}[name]
    for boxes, page in drawn:
        assert len(boxes) > 8
        assert [text for text, box in boxes if page.count_contains(box.corners()) < 4] == []
        corners = np.array([box.extents for _, box in boxes])
        overlaps = (corners[:, None, :2] < corners[:, 2:]).all(axis=-1)
        clashes = np.argwhere(np.triu(overlaps & overlaps.T, 1))
        assert [(boxes[one][0], boxes[other][0]) for one, other in clashes] == []


def test_labels_of_points_in_one_place_do_not_overlap():
    halves = np.tile([0.25, 0.07], (16, 1))
    centres = place_labels(np.ones((16, 2)), halves, (2.2, 3.3))
    assert all((abs(one - other) >= [0.5, 0.14]).any() for one, other in combinations(centres, 2))


def test_a_methods_colour_is_its_own_whatever_else_is_run():
    alone, together = method_styles(["DROP3"]), method_styles(["Mine", "DROP3"])
    assert alone["DROP3"] == together["DROP3"]
    assert len({style.color for style in together.values()}) == len(together)


@pytest.mark.slow
def test_figures_are_saved_as_png_and_pdf_with_the_same_bytes_each_time(tmp_path):
    for folder in ("first", "second"):
        run = Run(tmp_path / folder, datasets=["iris"], protocols=["noisy"], methods=["CNN"])
        save_study_figures(run.results["reduction"])
    stem = "figures/reduction/noisy/datasets/iris/accuracy-storage"
    assert Image.open(tmp_path / f"first/{stem}.png").width == 1350
    for suffix in ("png", "pdf"):
        first, second = (tmp_path / f"{folder}/{stem}.{suffix}" for folder in ("first", "second"))
        assert first.read_bytes() == second.read_bytes()


def test_a_grid_is_drawn_as_one_curve_and_ranked_as_one_method(tmp_path):
    own = {"reduction": {"Mine": {"class": "mine.Mine", "grid": {"size": [0.1, 0.2, 0.4]}}}}
    choice = {"datasets": ["iris", "wine"], "protocols": ["noisy"], "methods": ["CNN", "Mine"]}
    results = Run(tmp_path, **choice, own_methods=own).results["reduction"]
    _, extended = results.views
    assert [list(one.values) for one in extended.rankings.values()] == [["CNN", "Mine"]] * 3
    styles = method_styles(["Mine"])
    (panel,) = next(view_figures(results, extended, styles)).panels
    lines = [line for line in panel.lines if line.get_color() == styles["Mine"].color]
    assert [len(line.get_xdata()) for line in lines] == [3, 1]


def test_a_diagram_prints_each_mean_rank(tmp_path):
    choice = {
        "datasets": ["iris", "wine", "glass"],
        "protocols": ["noisy"],
        "methods": ["CNN", "ENN"],
    }
    results = Run(tmp_path, **choice).results["reduction"]
    (view,) = results.views
    *_, figure = view_figures(results, view, method_styles([]))
    for panel, ranking in zip(figure.panels, view.rankings.values(), strict=True):
        labels = [set(text.get_text().split()) for text in panel.texts]
        assert all({name, f"{rank:.2f}"} in labels for name, rank in ranking.mean_ranks.items())


@pytest.mark.slow
def test_drawing_leaves_a_users_plot_settings_alone(tmp_path):
    run = Run(tmp_path, datasets=["iris"], protocols=["noisy"], methods=["CNN"])
    with matplotlib.rc_context({"font.size": 31}):
        save_study_figures(run.results["reduction"])
        assert matplotlib.rcParams["font.size"] == 31
