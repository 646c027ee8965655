"""The pages of `recto explain`: their data against the other commands, and in a real browser."""

import base64
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

ROOT = Path(__file__).parents[2]
FORMULA = ROOT / "samples/formulas/quadratic.png"
PAGE = ROOT / "samples/pages/U.jpg"
AWKWARD_NAME = '<img src=x onerror="alert(1)"><!--<script>%DATA% דף ' + os.fsdecode(b"\xe9.png")


@pytest.fixture
def run(program):
    return lambda *words: subprocess.run([program, *words], check=True, capture_output=True).stdout


@pytest.fixture
def explain(run, tmp_path):
    def explain(task, image, *options):
        run("explain", task, image, "-o", tmp_path / "page.html", "--force", *options)
        return tmp_path / "page.html"

    return explain


@pytest.fixture
def trace(run, tmp_path):
    def trace(task, image, *options):
        model = ROOT / f"models/weights/{task}.recto"
        run("trace", image, "--model", model, "-o", tmp_path, *options)
        return {path.stem: np.load(path) for path in tmp_path.glob("*.npy")}

    return trace


def data_of(page):
    return json.loads(re.search(r'id="data">(.*?)</script>', page.read_text())[1])


def pixels_of(picture):
    pixels = np.frombuffer(base64.b64decode(picture["pixels"]), np.uint8)
    return pixels.reshape(picture["height"], picture["width"])


def test_the_player_follows_the_formula_that_is_read(run, explain):
    data = data_of(explain("formula", FORMULA))
    record = json.loads(run("formula", FORMULA, "--json"))
    assert data["latex"] == record["latex"]
    written = [data["vocabulary"][step["written"]] for step in data["steps"]]
    assert written == [*record["tokens"], "<end>"]
    assert max(len(step["beam"]) for step in data["steps"]) == 5
    for step in data["steps"]:
        totals = [total for _, _, total in step["beam"]]
        assert totals == sorted(totals, reverse=True)


def test_the_page_shows_the_result_of_the_program(program, explain, tmp_path):
    tall = Image.new("L", (265, 9 * 83), 255)
    for top in range(0, tall.height, 83):
        tall.paste(Image.open(FORMULA), (0, top))
    tall.save(tmp_path / "tall.png")
    for image in ROOT / "tests/data/formulas/equation-number-5.png", tmp_path / "tall.png":
        run = data_of(explain("formula", image))
        assert run["latex"] + "\n" == subprocess.check_output(
            [program, "formula", image], text=True
        )
        assert run["vocabulary"][run["steps"][0]["written"]] in run["tokens"]


def test_a_name_may_say_which_page_to_explain(program, explain, tmp_path):
    book = tmp_path / "book.tif"
    Image.open(PAGE).save(book, save_all=True, append_images=[Image.open(FORMULA)])
    data = data_of(explain("formula", f"{book}#page=2"))
    assert base64.b64decode(data["name"]) == b"book.tif, page 2"
    assert data["latex"].startswith(r"x = \frac")
    command = [program, "explain", "formula", f"{book}#page=1-2", "-o", tmp_path / "two.html"]
    assert b"of one page" in subprocess.run(command, capture_output=True, check=False).stderr


def test_a_greedy_page_has_the_numbers_of_a_trace(explain, trace):
    steps = data_of(explain("formula", FORMULA, "--beam", "1"))["steps"]
    arrays = trace("formula", FORMULA)
    for step, attention, logits in zip(steps, arrays["attention"], arrays["logits"], strict=True):
        shown = np.zeros_like(attention)
        for patch, weight in step["attention"]:
            shown[patch] = weight
        np.testing.assert_allclose(shown, attention, atol=1e-4)
        probabilities = np.exp(logits) / np.exp(logits).sum()
        for token, probability, _ in step["likeliest"]:
            assert probability == pytest.approx(probabilities[token], abs=1e-4)


def test_the_regions_add_up_to_the_logits(run, explain, trace):
    classes = data_of(explain("layout", PAGE, "--precision", "fp32"))["classes"]
    assert classes[0]["label"] == json.loads(run("layout", PAGE, "--json"))["label"]
    logits = trace("layout", PAGE, "--precision", "fp32")["logits"]
    assert len(classes) == len(logits)
    for shown in classes:
        score = sum(shown["evidence"]) + shown["constant"]
        assert score == pytest.approx(logits[shown["index"]] - logits.mean(), abs=2e-3)


@pytest.mark.parametrize(("task", "image"), [("formula", FORMULA), ("layout", PAGE)])
def test_each_link_finds_its_place_in_the_source(explain, task, image):
    page = explain(task, image)
    links = re.findall(r'data-file="(.*?)" data-find="(.*?)"', page.read_text())
    assert len(links) > 5
    sources = data_of(page)["sources"]
    for path, text in links:
        assert sources[path] == (ROOT / path).read_text()
        assert text in sources[path], f"{path} has no {text}"


def test_what_cannot_be_explained_is_refused(program, tmp_path):
    def refusal(*words):
        done = subprocess.run([program, "explain", *words], capture_output=True, cwd=tmp_path)
        assert done.returncode == 2
        return done.stderr.decode()

    Image.new("L", (80, 40), 255).save(tmp_path / "blank.png")
    (tmp_path / "mine.html").write_text("mine")
    assert "blank.png: the image has no ink" in refusal("formula", "blank.png", "-o", "x.html")
    assert "absent.png: No such file" in refusal("layout", "absent.png", "-o", "x.html")
    assert "ends at page 1" in refusal("layout", PAGE, "--page", "2", "-o", "x.html")
    assert "--force" in refusal("formula", FORMULA, "-o", "mine.html")
    assert (tmp_path / "mine.html").read_text() == "mine"
    assert not (tmp_path / "x.html").exists()


@pytest.mark.slow
def test_a_page_full_of_formulas_stays_small(explain, tmp_path):
    formula = Image.open(FORMULA).convert("L")
    sheet = Image.new("L", (5 * formula.width, 11 * formula.height), 255)
    for place in range(5 * 11):
        sheet.paste(formula, (place % 5 * formula.width, place // 5 * formula.height))
    sheet.save(tmp_path / "sheet.png")
    page = explain("formula", tmp_path / "sheet.png", "--beam", "10")
    rows, columns, _ = data_of(page)["positions"]["shape"]
    assert rows * columns > 4000
    assert page.stat().st_size < 15_000_000


@pytest.fixture
def visit(browser):
    """Opens a page offline, and fails the test on a script's error or a request."""
    troubles = []

    def visit(page, width=1200):
        tab = browser.new_page(offline=True, viewport={"width": width, "height": 800})
        tab.on("pageerror", lambda error: troubles.append(error))
        tab.on("dialog", lambda dialog: troubles.append(dialog))
        tab.on("request", lambda asked: asked.url == page.as_uri() or troubles.append(asked))
        tab.goto(page.as_uri())
        tab.wait_for_selector("#maps canvas")
        assert tab.evaluate("document.documentElement.scrollWidth") <= width
        return tab

    yield visit
    assert not troubles


@pytest.mark.parametrize("width", [360, 1200])
def test_the_formula_page_in_a_browser(explain, visit, tmp_path, width):
    page = explain("formula", shutil.copy(FORMULA, tmp_path / AWKWARD_NAME))
    tab = visit(page, width)
    assert tab.inner_text("#name") == AWKWARD_NAME.replace("\udce9", "\ufffd")
    assert tab.locator("#typeset mfrac msqrt").count() == 1

    heads = tab.inner_text("#heads")
    tab.click("#query .layers", position={"x": 5, "y": 5})
    assert tab.inner_text("#heads") != heads
    assert tab.locator("#heads figure").count() == data_of(page)["architecture"]["heads"]

    tab.click("#forward")
    assert tab.inner_text("#likeliest .chosen code") == "="
    tab.click("#play")
    tab.wait_for_selector("#so-far mfrac:not(.unwritten)")
    assert tab.locator("#so-far msqrt.unwritten").count() == 1
    tab.click("#written button:last-child")
    assert tab.locator("#so-far .unwritten").count() == 0
    assert tab.text_content("#so-far") == tab.text_content("#typeset")
    assert tab.locator(".equation math").count() == tab.locator(".equation").count() == 4
    assert tab.locator("merror").count() == 0

    tab.click("#backbone .source a")
    assert tab.inner_text("#source mark") == "Backbone::operator()"


def test_the_page_works_out_the_self_attention_of_pytorch(explain, visit):
    import torch

    from recto_train.formula.weights import load_objective

    page = explain("formula", FORMULA, "--precision", "fp32")
    network = load_objective(ROOT / "models/weights/formula.recto")[0].network.eval()
    layer, seen = network.blocks[-1].attention, []
    layer.qkv.register_forward_hook(lambda _layer, _inputs, output: seen.append(output[0]))
    with torch.no_grad():
        network(torch.tensor(pixels_of(data_of(page)["input"]))[None, None])
    head, patch = 2, 17
    query, key, _ = seen[0].unflatten(-1, (3, layer.heads, -1))[:, :, head].unbind(1)
    expected = (key @ query[1 + patch] / key.shape[1] ** 0.5).softmax(0)
    shown = visit(page).evaluate(f"attentionOf(blocks.at(-1), {head}, {patch})")
    np.testing.assert_allclose(shown, expected, atol=1e-3)


@pytest.mark.parametrize("width", [360, 1200])
def test_the_layout_page_in_a_browser(explain, visit, width):
    tab = visit(explain("layout", PAGE), width)
    assert tab.inner_text("#label") == tab.inner_text("#diagrams .chosen") == "U"
    assert tab.locator("#diagrams svg").count() == 9
    tab.click("#class-choice button:text-is('O')")
    assert tab.inner_text("#score").startswith("O scores")


def test_the_page_masks_as_the_trainer_does(explain, visit):
    from recto_train.layout.augment import mask_text

    page = explain("layout", PAGE)
    expected = mask_text(pixels_of(data_of(page)["binary"])[..., None], 12, 0.7).ravel()
    tab = visit(page)
    tab.fill("#length", "12")
    tab.fill("#threshold", "0.7")
    shown = tab.evaluate(
        """[...document.querySelector("#masked figure:last-child canvas").getContext("2d")
           .getImageData(0, 0, run.binary.width, run.binary.height).data]"""
    )[::4]
    # OpenCV blurs in whole grey levels, which moves the threshold a little.
    assert np.mean(shown != expected) < 0.02
