from random import Random

import numpy as np
import pytest
import torch

from recto_train.formula import batches
from recto_train.formula.ablations.study import read_greedily
from recto_train.formula.ablations.variants import VARIANTS
from recto_train.formula.degrade import degrade
from recto_train.formula.graphed import graphed
from recto_train.formula.network import COMPACT, Hvt
from recto_train.formula.objective import Objective
from recto_train.formula.parse import parse
from recto_train.formula.pictures import match, pictures
from recto_train.formula.shard import RULE, Shard
from recto_train.formula.symbols import TOKEN_IDS, VOCABULARY
from recto_train.formula.teacher_forcing import teacher_forced
from recto_train.formula.train import Run, Schedule
from recto_train.formula.typeset import PAGE_TYPEFACES, TWELVE_POINT, typeset
from recto_train.formula.weights import load_objective, save_objective
from recto_train.formula.write import write

TINY = COMPACT | {
    "backbone": [layer | {"channels": 8} for layer in COMPACT["backbone"]],
    "width": 32,
    "depth": 1,
    "heads": 2,
    "mlp_width": 32,
    "decoder": COMPACT["decoder"] | {"embedding": 8, "hidden": 32, "attention": 16},
}


@pytest.fixture(autouse=True)
def _seeded_and_uncompiled():
    torch.manual_seed(0)
    with torch.compiler.set_stance("force_eager"):
        yield


def bars_batch():
    """Formulas in which a tall block is 1 and a low one is 0."""
    tokens, placements = [], []
    for digits in ["10", "011", "1", "0010", "110"]:
        tokens.append(np.array([TOKEN_IDS[digit] for digit in digits], np.int16))
        rows = [(RULE, i, 60 * i, -15 * int(d), 30, 30 + 15 * int(d)) for i, d in enumerate(digits)]
        placements.append(np.array(rows, np.int16))
    shard = Shard.build(tokens, placements, [(np.zeros((1, 1), np.uint8), 0, 0)], em=66)
    samples = []
    for drawing in map(shard.draw, range(len(shard))):
        image = np.full((16, 64), 255, np.uint8)
        small = 255 - drawing.ink[::5, ::5]
        image[: small.shape[0], : small.shape[1]] = small
        samples.append(batches.Sample(image, drawing.tokens, drawing.centres / 5))
    return batches.collate(samples, 64)


@pytest.mark.parametrize("decode", [teacher_forced, graphed])
def test_the_fast_training_passes_agree_with_autograd(decode):
    decoder = Hvt(TINY, len(VOCABULARY)).decoder
    targets = bars_batch().targets.repeat_interleave(2, 0)
    scored = targets >= 0
    encoded = torch.randn(5, 8, 32, requires_grad=True)
    plain = decoder(encoded, len(targets), targets.clamp(min=0))
    hiddens, weights = decode(decoder, encoded, targets)
    fast = decoder.generator(hiddens), weights

    # Softmax ignores the score's bias.
    inputs = [encoded, *(p for p in decoder.parameters() if p is not decoder.attention.score.bias)]
    directions = [torch.randn_like(output[scored]) for output in plain]
    results = []
    for outputs in (plain, fast):
        outputs = [output[scored] for output in outputs]
        results.append([*outputs, *torch.autograd.grad(outputs, inputs, directions)])
    torch.testing.assert_close(results[1], results[0], atol=1e-3, rtol=1e-3)


def new_run(objective=None):
    objective = objective or Objective(Hvt(TINY, len(VOCABULARY)))
    run = Run(objective, Schedule(100_000, 1000, 1e-2, 1000, 0), torch.device("cpu"))
    run.progress.updates = 200
    return run


def test_training_learns_and_a_checkpoint_continues_it_exactly(tmp_path):
    batch, run = bars_batch(), new_run()
    losses = [float(run.step([batch])[0]) for _ in range(25)]
    assert losses[-1] < losses[0] / 4
    run.save(tmp_path / "checkpoint.pt")
    resumed = new_run()
    resumed.restore(tmp_path / "checkpoint.pt")
    for _ in range(3):
        assert torch.equal(resumed.step([batch]), run.step([batch]))


@pytest.mark.parametrize("variant", VARIANTS)
def test_each_ablation_learns_and_reads_as_it_was_trained(variant):
    batch, run = bars_batch(), new_run(VARIANTS[variant]())
    run.schedule.peak_rate = 3e-3
    losses = [float(run.step([batch])[0]) for _ in range(20)]
    assert losses[-1] < losses[0] / 2
    idle = [weight for weight in run.objective.parameters() if not weight.requires_grad]
    assert bool(idle) == (variant in ("zero first state", "no coverage"))
    assert not any(weight.any() for weight in idle)

    network = run.objective.network.eval()
    _, encoded = network(batch.images)
    logits, _ = network.decoder(encoded, 6)
    states, _ = run.objective.decode(encoded, logits.argmax(-1))
    torch.testing.assert_close(network.decoder.generator(states), logits, atol=1e-2, rtol=0)
    first = [VOCABULARY[token] for token in logits.argmax(-1)[:, 0]] + ["<end>"]
    results = read_greedily(network, list(batch.images[:, 0].numpy()), steps=6)
    assert results[0] == first[: first.index("<end>")]


def test_training_can_go_on_from_a_model_file(tmp_path):
    objective = Objective(Hvt(TINY, len(VOCABULARY)))
    save_objective(tmp_path / "model.recto", objective, 1234)
    loaded, samples = load_objective(tmp_path / "model.recto")
    assert samples == 1234
    torch.testing.assert_close(loaded.state_dict(), objective.state_dict(), atol=1e-4, rtol=1e-3)


def test_a_model_grows_without_changing_what_it_computes(tmp_path, monkeypatch):
    old_tokens = [token for token in VOCABULARY if token != r"\alpha"]
    small = Objective(Hvt(TINY | {"backbone": TINY["backbone"][:-1]}, len(old_tokens))).eval()
    with monkeypatch.context() as patch:
        patch.setattr("recto_train.formula.weights.VOCABULARY", old_tokens)
        save_objective(tmp_path / "model.recto", small, 0)
    grown = load_objective(tmp_path / "model.recto", TINY | {"depth": 2})[0].eval()
    images = bars_batch().images
    before, after = (
        network.decoder(network(images)[1], 1)[0] for network in (small.network, grown.network)
    )
    kept = [TOKEN_IDS[token] for token in old_tokens]
    torch.testing.assert_close(after[..., kept], before, atol=2e-3, rtol=0)
    torch.testing.assert_close(after[..., TOKEN_IDS[r"\alpha"]], before.mean(-1), atol=2e-3, rtol=0)


@pytest.mark.parametrize("typeface", [TWELVE_POINT, *PAGE_TYPEFACES])
def test_each_token_is_found_where_tex_put_it(typeface):
    formulas = [write(parse(latex)) for latex in (r"\frac{a}{b}+\sum_i^n", r"\left x\right y")]
    shard = typeset(formulas, typeface)
    assert len(shard) == 1
    drawing = shard.draw(0)
    _, centres = degrade(drawing, Random(0), wild=False)
    at = dict(zip(formulas[0].tokens, centres, strict=True))
    assert at["a"][1] < at[r"\frac"][1] < at["b"][1]
    assert at["n"][1] < at[r"\sum"][1] < at["i"][1]
    assert at["a"][0] < at["+"][0] < at[r"\sum"][0]
    assert np.isnan(at["{"]).all()
    x, y = drawing.centres[formulas[0].tokens.index("+")].astype(int)
    assert drawing.ink[y - 1 : y + 2, x].max() > 128


def test_without_amsmath_large_symbols_keep_their_ten_point_size():
    formulas = [write(parse(latex)) for latex in (r"\sum", r"\Big(", "H")]
    twelve, ten = (typeset(formulas, typeface).placements[:, 5] for typeface in PAGE_TYPEFACES)
    assert twelve[:2].tolist() == ten[:2].tolist()
    assert twelve[2] > 1.1 * ten[2]


def test_image_match_ignores_spelling_and_spacing_but_not_symbols():
    base, respelt, spaced, other, unknown, unclosed, last = pictures(
        [r"a\le x^2", r"a \leq {x}^{2}", r"a\quad\le x^2", r"a\le x_2", r"\what", "{a", r"a\le x^2"]
    )
    assert match(base, respelt)
    assert match(base, spaced)
    assert match(base, last)
    assert not match(base, other)
    assert unknown is None
    assert unclosed is None


@pytest.mark.parametrize("latex", [r"\begin{array}{c} a", r"\end{array} \begin{array}", r"\frac"])
def test_a_lone_formula_that_derails_tex_has_no_picture(latex):
    assert pictures([latex]) == [None]
