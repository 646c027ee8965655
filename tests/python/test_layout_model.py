"""The layout trainer, and the shipped model against its PyTorch twin."""

import copy
import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

from recto import _native
from recto_train.layout import dataset, network, train
from recto_train.layout.depthwise import QuickDepthwise

ROOT = Path(__file__).parents[2]
SHIPPED = ROOT / "models/weights/layout.recto"


@pytest.mark.parametrize("label", ["C", "Y", "simple"])
def test_the_shipped_model_agrees_with_its_twin(label, program, tmp_path):
    # Through PNG, since JPEG decoders round differently.
    scan = Image.open(ROOT / f"samples/pages/{label}.jpg")
    scan.save(tmp_path / "page.png")
    command = [
        program,
        "trace",
        tmp_path / "page.png",
        "--model",
        SHIPPED,
        "-o",
        tmp_path / "trace",
    ]
    subprocess.run([*command, "--precision", "fp32"], check=True)

    twin, header = network.load(SHIPPED)
    page, _ = _native.prepare_page(np.asarray(scan), json.dumps(header["preparation"]))
    batch = network.to_batch([page], header["preparation"])
    with torch.no_grad():
        features = twin.forward_head(twin.forward_features(batch), pre_logits=True)
        expected = {"input": batch.permute(0, 2, 3, 1), "features": features, "logits": twin(batch)}
    for name, values in expected.items():
        traced = np.load(tmp_path / f"trace/{name}.npy")
        np.testing.assert_allclose(traced, values[0].numpy(), rtol=0, atol=1e-3)


def test_quick_depthwise_has_the_true_gradients_when_the_pages_are_alike():
    plain = torch.nn.Conv2d(3, 3, 7, padding=3, groups=3)
    page, weights = torch.randn(2, 1, 3, 9, 8)
    gradients = []
    for layer in (plain, QuickDepthwise(copy.deepcopy(plain))):
        maps = page.repeat(5, 1, 1, 1).requires_grad_()
        (layer(maps) * weights).sum().backward()
        gradients.append((maps.grad, layer.weight.grad, layer.bias.grad))
    torch.testing.assert_close(*gradients, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("preparation", ["ink", "otsu"])
def test_a_resumed_run_ends_as_an_unbroken_one(preparation, tmp_path, monkeypatch):
    monkeypatch.setattr(dataset, "SHARD_PAGES", 3)
    architecture = {"depths": [1, 1, 1, 1], "widths": [8, 8, 8, 8]}
    header = network.load(SHIPPED)[1]
    header |= {"architecture": architecture, "preparation": dataset.PREPARATIONS[preparation]}
    start = network.LayoutNetwork(architecture)
    network.save(tmp_path / "start.recto", start, header, "fp32")
    options = ["--start", str(tmp_path / "start.recto"), "--masking", "0.5", "--batch", "2"]
    options += ["--shards", "0", "1", "--head-steps", "1", "--steps", "2"]

    train.main([str(tmp_path / "unbroken"), *options])
    broken = train.Trainer(train.parse_arguments([str(tmp_path / "broken"), *options]))
    broken.train_step()
    assert torch.equal(broken.network.stem[0].weight, start.stem[0].weight)
    assert not torch.equal(broken.network.head.fc.weight, start.head.fc.weight)
    broken.train_step()
    assert not torch.equal(broken.network.stem[0].weight, start.stem[0].weight)
    broken.save(tmp_path / "broken/checkpoint.pt")
    train.main([str(tmp_path / "broken"), *options])

    results = {(tmp_path / run / "layout.recto").read_bytes() for run in ("broken", "unbroken")}
    assert len(results) == 1
    with pytest.raises(SystemExit, match="other settings"):
        train.main([str(tmp_path / "broken"), *options, "--rate", "1"])
