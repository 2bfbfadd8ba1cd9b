from itertools import combinations

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from occamlab.analysis.figures import study as charts
from occamlab.analysis.figures.labels import place_labels
from occamlab.analysis.figures.style import method_styles
from occamlab.analysis.views import views
from tests.analysis.runs import Run

LONG_NAME = r"$\undefined{$ a method with a very long name"


def drawn_texts(sheet):
    """The box of each text that is painted."""
    renderer, boxes = FigureCanvasAgg(sheet.figure).get_renderer(), []

    def note(gc, x, y, text, *args, mtext=None, **kwargs):
        if mtext:  # It is None for a line of a longer text.
            boxes.append((text, mtext.get_window_extent(renderer).padded(-1.5)))

    renderer.draw_text = note
    sheet.figure.draw(renderer)
    return boxes


@pytest.mark.parametrize("name", ["reduction", "gmdl"])
def test_no_label_overlaps_another_or_leaves_the_sheet(tmp_path, name):
    own = {
        experiment: {LONG_NAME: {"class": "mine.Mine"}}
        for experiment in ("reduction", "incremental")
    }
    run = Run(tmp_path, datasets="small", protocols=["published"], own_methods=own)
    study = run.study(name)
    styles, (papers, extended) = method_styles(study.methods.values()), views(study)
    for chart, draw in charts.charts(extended).items():
        sheet = draw(papers if chart == "replication" else extended, styles)
        boxes, page = drawn_texts(sheet), sheet.figure.bbox
        assert len(boxes) > 10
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
    alone, together = method_styles([{"DROP3": {}}]), method_styles([{"Mine": {}, "DROP3": {}}])
    assert alone["DROP3"] == together["DROP3"]
    assert len({style.color for style in together.values()}) == len(together)


def test_figures_are_saved_as_png_and_pdf_with_the_same_bytes_each_time(tmp_path):
    run = Run(tmp_path, datasets=["iris"], protocols=["noisy"], methods=["CNN"])
    for folder in ("first", "second"):
        charts.write_figures(run.study("reduction"), tmp_path / folder)
    stem = "noisy/datasets/iris/accuracy-storage"
    assert Image.open(tmp_path / f"first/{stem}.png").width == 1350
    for suffix in ("png", "pdf"):
        first, second = (tmp_path / f"{folder}/{stem}.{suffix}" for folder in ("first", "second"))
        assert first.read_bytes() == second.read_bytes()
