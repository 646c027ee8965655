"""The shipped formula model, through the program."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
import sacrebleu
import torch
from PIL import Image

from recto import _native
from recto_train.formula.evaluate import Program, read_table
from recto_train.formula.weights import load_objective

ROOT = Path(__file__).parents[2]
MODEL = ROOT / "models/weights/formula.recto"


@pytest.mark.parametrize("name", ["quadratic", "dark-mode", "matrix", "symbol"])
def test_the_engine_agrees_with_pytorch(program, tmp_path, name):
    image = ROOT / f"samples/formulas/{name}.png"
    command = [program, "trace", image, "--model", MODEL, "--steps", "24", "-o", tmp_path]
    subprocess.run([*command, "--precision", "fp32"], check=True)
    network = load_objective(MODEL)[0].network.eval()
    height = json.loads(_native.read_model(MODEL)[0])["preparation"]["glyph_height"]
    prepared = _native.prepare_formula(np.asarray(Image.open(image)), height)
    with torch.no_grad():
        maps, encoded = network(torch.from_numpy(prepared.image)[None, None])
        logits, attention = network.decoder(encoded, 24)
    expected = {
        "backbone": maps[0].permute(1, 2, 0),
        "encoded": encoded[0],
        "logits": logits[:, 0],
        "attention": attention[:, 0],
        "tokens": logits[:, 0].argmax(-1),
    }
    for array, values in expected.items():
        np.testing.assert_allclose(np.load(tmp_path / f"{array}.npy"), values, rtol=0, atol=1e-3)


def bleu_by_recto_and_by_sacrebleu(program, table):
    images, labels = read_table(table)
    results = [" ".join(record["tokens"]) for record in Program(program, MODEL).read(images)]
    report = subprocess.check_output([program, "eval", "formula", table, "--json"])
    theirs = sacrebleu.corpus_bleu(results, [labels], tokenize="none", force=True)
    return json.loads(report)["bleu"], theirs.score


@pytest.mark.parametrize(
    "label",
    [r"x = \frac { - b \mp \sqrt { b ^ { 2 } + 4 a c } } { 2 a } \, , \quad a \neq 0", "x = a"],
)
def test_eval_agrees_with_sacrebleu(program, tmp_path, label):
    table = tmp_path / "labels.tsv"
    samples = ROOT / "samples/formulas"
    table.write_text(
        f"{samples}/quadratic.png\t{label}\n{samples}/symbol.png\t\\lambda ^ {{ 2 }}\n"
    )
    ours, theirs = bleu_by_recto_and_by_sacrebleu(program, table)
    assert 0 < theirs < 100
    assert ours == pytest.approx(theirs, abs=1e-3)


def test_bleu_on_the_original_im2latex_images(program, shared_data):
    table = shared_data / "formulas/im2latex/original_sample/labels.tsv"
    ours, theirs = bleu_by_recto_and_by_sacrebleu(program, table)
    assert ours == pytest.approx(theirs, abs=1e-3)
    assert ours >= 90
