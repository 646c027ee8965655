"""ConvNeXt on the engine against timm and torchvision, through `recto import` and `recto trace`."""

import subprocess

import numpy as np
import pytest
import timm
import torch
import torchvision
from PIL import Image
from safetensors.torch import save_file

BUILDERS = {
    "timm_tiny": lambda: timm.create_model("convnext_tiny"),
    "timm_atto": lambda: timm.create_model("convnext_atto"),
    "torchvision_tiny": torchvision.models.convnext_tiny,
}


def seeded(name):
    return randomised(BUILDERS[name]())


def randomised(model):
    """Both libraries start with blocks that do next to nothing, which would test nothing."""
    torch.manual_seed(0)
    model.eval().requires_grad_(False)
    for key, value in model.named_parameters():
        if key.endswith(("gamma", "layer_scale", "bias")):
            value.uniform_(-0.5, 0.5)
        elif value.dim() == 1:
            value.uniform_(0.5, 1.5)
        else:
            value.normal_(0, value[0].numel() ** -0.5)
    return model


def import_tensors(program, folder, tensors, source):
    save_file(tensors, folder / "checkpoint.safetensors")
    command = [program, "import", "checkpoint.safetensors", "--from", source, "-o", "model.recto"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def largest_error(program, folder, model, source):
    imported = import_tensors(program, folder, model.state_dict(), source)
    assert imported.returncode == 0, imported.stderr
    pixels = np.random.default_rng(0).integers(0, 256, (224, 224, 3), np.uint8)
    Image.fromarray(pixels).save(folder / "image.png")
    command = [program, "trace", "image.png", "--model", "model.recto", "--raw", "-o", "trace"]
    subprocess.run(command, cwd=folder, check=True)

    image = (pixels / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    expected = {"input": image}
    head = model.head.fc if source == "timm" else model.classifier[2]
    head.register_forward_pre_hook(lambda _, inputs: expected.update(features=inputs[0][0].numpy()))
    with torch.no_grad():
        expected["logits"] = model(torch.from_numpy(image).float().permute(2, 0, 1)[None])[
            0
        ].numpy()
    return max(
        np.abs(np.load(folder / "trace" / f"{name}.npy") - values).max()
        for name, values in expected.items()
    )


@pytest.mark.parametrize("name", BUILDERS)
def test_agrees_with_the_library(program, tmp_path, name):
    assert largest_error(program, tmp_path, seeded(name), name.split("_")[0]) < 1e-3


@pytest.mark.slow
def test_agrees_with_timm_on_imagenet_weights(program, tmp_path):
    model = timm.create_model("convnext_tiny.fb_in1k", pretrained=True).eval()
    assert largest_error(program, tmp_path, model, "timm") < 1e-3


def test_a_layer_that_would_be_left_out_is_refused(program, tmp_path):
    tensors = seeded("timm_atto").state_dict() | {"stages.0.blocks.0.mlp.grn.bias": torch.ones(160)}
    result = import_tensors(program, tmp_path, tensors, "timm")
    assert result.returncode == 2
    assert "grn.bias" in result.stderr
    assert not (tmp_path / "model.recto").exists()


def test_a_checkpoint_from_parallel_training_is_read(program, tmp_path):
    tensors = {f"module.{key}": value for key, value in seeded("timm_atto").state_dict().items()}
    assert import_tensors(program, tmp_path, tensors, "timm").returncode == 0
