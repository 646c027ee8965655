import argparse
import os
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

SCRIPT = Path(__file__).parents[2] / "tools" / "pth_to_safetensors.py"


def convert(folder, *options):
    command = [sys.executable, SCRIPT, folder / "in.pth", folder / "out.safetensors", *options]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.parametrize("zipped", [True, False])
def test_tensors_of_every_kind_survive(tmp_path, zipped):
    matrix = torch.arange(24.0).reshape(4, 6)
    weights = {
        "whole": matrix,
        "view": matrix.t()[1:, ::2],
        "half": matrix.half(),
        "bfloat": matrix.bfloat16(),
        "empty": torch.ones(0, 3),
        "counter": torch.tensor(7),
        "parameter": torch.nn.Parameter(torch.ones(3)),
    }
    checkpoint = {
        "model": {f"module.{name}": tensor for name, tensor in weights.items()},
        "optimizer": {"state": {0: {"step": torch.tensor(1.0)}}},
        "arguments": argparse.Namespace(rate=0.1),
    }
    torch.save(checkpoint, tmp_path / "in.pth", _use_new_zipfile_serialization=zipped)

    assert convert(tmp_path).returncode == 0
    torch.testing.assert_close(load_file(tmp_path / "out.safetensors"), weights, rtol=0, atol=0)


def test_pickled_code_does_not_run(tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    torch.save({"weight": torch.ones(2), "extra": MakesFolder()}, tmp_path / "in.pth")

    assert convert(tmp_path).returncode == 0
    assert list(load_file(tmp_path / "out.safetensors")) == ["weight"]
    assert not (tmp_path / "made").exists()


def test_several_sets_of_weights_need_a_key(tmp_path):
    torch.save({"net": {"w": torch.ones(1)}, "ema": {"w": torch.zeros(1)}}, tmp_path / "in.pth")

    assert "--key, from ['net', 'ema']" in convert(tmp_path).stderr
    assert convert(tmp_path, "--key", "ema").returncode == 0
    assert load_file(tmp_path / "out.safetensors")["w"].item() == 0
    assert "File exists" in convert(tmp_path, "--key", "net").stderr


def test_averaged_weights_are_taken_as_timm_takes_them(tmp_path):
    sets = {"state_dict": {"w": torch.ones(1)}, "state_dict_ema": {"w": torch.zeros(1)}}
    torch.save(sets, tmp_path / "in.pth")

    assert "took 'state_dict_ema'; --key chooses one of ['state_dict']" in convert(tmp_path).stderr
    assert load_file(tmp_path / "out.safetensors")["w"].item() == 0


@pytest.mark.parametrize(("zipped", "lost"), [(True, 200), (False, 200), (False, 400)])
def test_a_truncated_checkpoint_writes_nothing(tmp_path, zipped, lost):
    path = tmp_path / "in.pth"
    torch.save({"w": torch.ones(100)}, path, _use_new_zipfile_serialization=zipped)
    path.write_bytes(path.read_bytes()[:-lost])

    assert convert(tmp_path).returncode == 2
    assert not (tmp_path / "out.safetensors").exists()
