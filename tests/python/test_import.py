"""An imported model prepares images, and reads its settings, as the library that trained it."""

import json
import math
import subprocess
from pathlib import Path

import cv2
import numpy as np
import pytest
import timm
import torch
from PIL import Image, ImageOps
from safetensors.torch import save_file
from test_convnext import randomised
from timm.models._hub import save_config_for_hf

from recto import _native

ROOT = Path(__file__).parents[2]
HVT = ROOT / "tests/data/reference/hvt"
SMALL = {"depths": (1, 1, 2, 1), "dims": (8, 16, 24, 32), "num_classes": 3}
NETWORK = """
SequenceModeling:
  name: 'ViT'
  params: {fix_embed: True, patching_style: '2d', num_heads: 4}  # a comment
Prediction:
  name: Attnv2
  params:
    seqmodel: 'TFM'
    attn_type: 'coverage'
imgH: null
rgb: False
mean: 0.5
std: .5
"""


@pytest.fixture
def run(program, tmp_path):
    def run(*arguments, status=0):
        command = [program, *arguments]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert result.returncode == status, result.stderr
        assert status == 0 or not (tmp_path / "model.recto").exists()
        return result

    return run


@pytest.fixture
def import_timm(run, tmp_path):
    def import_timm(model, *options, status=0, **config):
        save_file(model.state_dict(), tmp_path / "model.safetensors")
        save_config_for_hf(model, tmp_path / "config.json", model_config=config)
        arguments = ["model.safetensors", "--from", "timm", "-o", "model.recto", *options]
        return run("import", *arguments, status=status).stderr

    return import_timm


@pytest.fixture
def trace(run, tmp_path):
    def trace(image, *options):
        image.save(tmp_path / "image.png")
        run("trace", "image.png", "--model", "model.recto", "-o", "trace", *options)
        return {path.stem: np.load(path) for path in (tmp_path / "trace").glob("*.npy")}

    return trace


def convnext(**arguments):
    return randomised(timm.create_model("convnext_atto", **SMALL, **arguments))


def photograph(width, height):
    blots = np.random.default_rng(0).integers(40, 216, (height // 8, width // 8, 3), np.uint8)
    return Image.fromarray(blots).resize((width, height), Image.Resampling.BILINEAR)


def levels_from_timm(traced, model, image):
    """The largest difference of the two inputs, in grey levels."""
    settings = timm.data.resolve_model_data_config(model)
    theirs = timm.data.create_transform(**settings)(image).permute(1, 2, 0).numpy()
    return round(float(np.abs((traced["input"] - theirs) * settings["std"] * 255).max()))


@pytest.mark.parametrize("size", [(500, 375), (333, 517), (100, 130), (261, 256)])
def test_a_photograph_is_prepared_as_timm_does_by_default(import_timm, trace, size):
    model, image = convnext(), photograph(*size)
    said = import_timm(model)
    assert levels_from_timm(trace(image), model, image) <= 1
    assert all(word in said for word in ("assumed", "average pooling", "epsilon", "mean"))


@pytest.mark.parametrize(
    "settings",
    [
        {"mean": (0.5, 0.4, 0.3), "std": (0.2, 0.3, 0.5), "crop_pct": 0.95},
        {"input_size": (3, 96, 160), "crop_pct": 0.9},
        {"input_size": (3, 128, 128), "crop_pct": 1.0, "crop_mode": "squash"},
    ],
)
def test_timms_config_sets_the_preparation(import_timm, trace, settings):
    model, image = convnext(pretrained_cfg_overlay=settings), photograph(401, 300)
    assert import_timm(model, "--config", "config.json") == ""
    assert levels_from_timm(trace(image), model, image) <= 1


def test_timms_config_sets_epsilon_and_the_classes(import_timm, trace, run):
    model, names = convnext(norm_eps=0.1), ["cat", "dog", "eel"]
    import_timm(model, "--config", "config.json", label_names=names, model_args={"norm_eps": 0.1})
    traced = trace(photograph(300, 300))
    expected = model(torch.from_numpy(traced["input"]).permute(2, 0, 1)[None])[0]
    np.testing.assert_allclose(traced["logits"], expected, rtol=0, atol=1e-4)
    label = run("layout", "image.png", "--model", "model.recto").stdout
    assert label == names[expected.argmax()] + "\n"


@pytest.mark.parametrize("setting", [{"global_pool": "max"}, {"act_layer": "relu"}])
def test_a_convnext_that_recto_cannot_run_is_refused(import_timm, setting):
    said = import_timm(convnext(**setting), "--config", "config.json", model_args=setting, status=2)
    assert f"{next(iter(setting))} is" in said


def test_otsu_binarises_the_whole_page(import_timm, trace):
    import_timm(convnext(), "--preparation", "otsu")
    assert len(np.unique(trace(photograph(300, 400))["input"][..., 0])) == 2


@pytest.fixture
def import_doc2tex(run, tmp_path):
    def import_doc2tex(config, status=0):
        (tmp_path / "config.yaml").write_text(config)
        files = ["--config", "config.yaml", "--vocab", HVT / "vocab.txt", "-o", "model.recto"]
        checkpoint = HVT / "checkpoint.safetensors"
        return run("import", checkpoint, "--from", "doc2tex", *files, status=status).stderr

    return import_doc2tex


def preparation_of(run):
    return json.loads(run("info", "model.recto", "--json").stdout)["preparation"]


def test_doc2texs_yaml_is_read(import_doc2tex, run):
    sizes = "max_dimension: [224, 960]\nmin_dimension: [32, 32]\npad: False\ndownsample: 2\n"
    assert import_doc2tex(NETWORK + sizes) == ""
    assert preparation_of(run) == {
        "method": "pad",
        "multiple": 1,
        "downsample": 2,
        "largest": [224, 960],
        "smallest": [32, 32],
    }


def test_the_section_that_fits_the_checkpoint_is_taken(import_doc2tex, run):
    common = "common:" + NETWORK.replace("\n", "\n  ") + "pad: True\n"
    first = "version1: &first {max_dimension: [800, 800], min_dimension: [32, 64]}\n"
    second = "version2: {<<: *first, max_dimension: [224, 960]}\n"
    assert "0 sections" in import_doc2tex(common + first, status=2)
    assert "section version2" in import_doc2tex(common + first + second)
    found = preparation_of(run)
    assert (found["crop"], found["largest"], found["smallest"]) == (True, [224, 960], [32, 64])


def test_missing_settings_are_named(import_doc2tex):
    said = import_doc2tex("SequenceModeling: {params: {num_heads: 4}}")
    assert all(name in said for name in ("mean 0.5", "attn_type", "no max_dimension"))


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        (NETWORK.replace("mean: 0.5", "mean: 0.8"), "mean is 0.8"),
        (NETWORK.replace("imgH: null", "imgH: 64"), "imgH is 64"),
        (NETWORK + "downsample: half", "config.downsample must be a number"),
        ("a: 1\nb: [2\nc: 3", "config.yaml: this is neither JSON nor YAML: see line 3"),
        ("a: &a [*a]", "too deep"),
        ("", "no map of settings"),
    ],
)
def test_a_config_that_cannot_be_followed_is_refused(import_doc2tex, config, cause):
    assert cause in import_doc2tex(config, status=2)


def on_white(image, width, height):
    paper = Image.new("L", (width, height), 255)
    paper.paste(image)
    return paper


def by_area(image, ratio):
    size = (int(image.width / ratio), int(image.height / ratio))
    return Image.fromarray(cv2.resize(np.asarray(image), size, interpolation=cv2.INTER_AREA))


def cropped_and_padded(image):
    ink = image.crop(image.point(lambda value: value < 128).getbbox())
    return on_white(ink, *(math.ceil(side / 32) * 32 for side in ink.size))


def formula(width, height):
    image = Image.open(ROOT / "samples/formulas/quadratic.png").convert("L")
    return ImageOps.autocontrast(image.resize((width, height), Image.Resampling.BILINEAR))


PREPARED = {
    "halved": ("downsample: 2", formula(400, 120), lambda image: by_area(image, 2)),
    "by a fraction": ("downsample: 1.5", formula(401, 121), lambda image: by_area(image, 1.5)),
    "too small to halve": ("downsample: 2", formula(200, 60), lambda image: image),
    "too wide": ("", formula(1500, 200), lambda image: image.resize((960, 128), Image.LANCZOS)),
    "too tall": ("", formula(700, 300), lambda image: image.resize((544, 224), Image.LANCZOS)),
    "too small": ("", formula(70, 20), lambda image: on_white(image, 128, 32)),
    "cropped": ("pad: True", ImageOps.expand(formula(300, 90), 40, 255), cropped_and_padded),
    "dark": (
        "pad: True",
        ImageOps.invert(formula(300, 90)),
        lambda image: cropped_and_padded(ImageOps.invert(image)),
    ),
}


@pytest.mark.parametrize("case", PREPARED)
def test_a_formula_is_prepared_as_doc2tex_does(import_doc2tex, case, run):
    setting, image, expected = PREPARED[case]
    sizes = "max_dimension: [224, 960]\nmin_dimension: [32, 32]\npad: False\n"
    import_doc2tex(NETWORK + sizes + setting)
    ours = _native.pad_formula(np.asarray(image), json.dumps(preparation_of(run)))
    np.testing.assert_allclose(ours.astype(int), np.asarray(expected(image)), rtol=0, atol=1)
