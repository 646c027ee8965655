"""The parts of the layout experiments that need no downloaded weights."""

import numpy as np
import pytest
import torch
from PIL import Image

from recto import _native
from recto_train.layout import trials
from recto_train.layout.experiments import corpus, learning, report, studies


def test_the_views_of_a_page_carry_their_classes():
    page = corpus.generate("test", 3)[2]
    views = corpus.views_of(page)
    assert [view.label for view in views] == ["L", "L-mirror", "Y", "Y"] * 2
    assert np.array_equal(views[3].image, page.image[::-1, ::-1])
    assert not np.array_equal(views[4].image, page.image)


def test_scores_come_from_the_engine():
    assert _native.score_layouts([(0, 0), (0, 1), (1, 1), (1, 1)], 2) == pytest.approx(
        (3 / 4, (2 / 3 + 4 / 5) / 2)
    )
    with pytest.raises(ValueError, match="out of range"):
        _native.score_layouts([(0, 2)], 2)


def test_a_head_learns_from_features_far_from_the_origin():
    classes = torch.arange(16).remainder(8).reshape(8, 2)
    features = 100 + torch.eye(8)[classes]
    assert torch.equal(learning.train_head(features, classes)(features).argmax(2), classes)


@pytest.mark.parametrize(("strategy", "first"), [("entropy", 1), ("margin", 2)])
def test_a_strategy_prefers_its_kind_of_doubt(strategy, first):
    probabilities = torch.tensor([[0.9, 0.05, 0.05], [0.4, 0.3, 0.3], [0.5, 0.5, 0]])
    assert studies.STRATEGIES[strategy](probabilities).argmax() == first


def test_the_report_gives_means_over_the_seeds(tmp_path, capsys):
    scores = {name: [[0.4, 0.1], [0.5, 0.2], [0.6, 0.3]] for name in corpus.AUGMENTATIONS}
    curves = {name: [[0.25] * len(studies.LABEL_COUNTS)] * 3 for name in studies.STRATEGIES}
    results = {"head": scores, "layers": scores, "backbones": scores, "control": scores["both"]}
    results["masking"] = [[2, threshold, 0.5] for threshold in studies.MASK_THRESHOLDS]
    results["curves"] = {"binary only": curves, "both": curves}
    report.print_tables(results)
    tables = capsys.readouterr().out
    assert "| masking | 50 ± 10 % | 0.20 ± 0.10 |" in tables
    assert "| both | 0.25 ± 0.00 |" in tables
    report.draw_plots(results, tmp_path)
    assert len(list(tmp_path.glob("*.svg"))) == 3


@pytest.mark.parametrize("name", trials.MARKS)
def test_a_mark_goes_on_every_other_page(name):
    blank = Image.new("L", (600, 800), 220)
    (plain, first), (marked, second) = trials.collection(name, [(blank, "C")] * 2)
    assert (first, second) == ("plain", name)
    assert plain.getextrema() == (220, 220)
    assert marked.convert("L").getextrema() != (220, 220)
