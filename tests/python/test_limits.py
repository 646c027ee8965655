"""Huge and odd pages, read under a cap on memory and time."""

import json
import resource
import subprocess

import pytest
from PIL import Image

GIGABYTE = 10**9


def read_capped(program, task, path, memory=GIGABYTE, seconds=120):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))

    command = [program, task, "--json", "--threads", "2", path]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, preexec_fn=cap).stdout)


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    ("name", "mode", "options"),
    [
        ("map.tif", "1", {"compression": "group4", "strip_size": 2**30}),
        ("map.jpg", "RGB", {}),
        slow("map.tif", "RGB", {"compression": "tiff_adobe_deflate", "strip_size": 2**31 - 1}),
        slow("map.png", "RGB", {"compress_level": 1}),
        slow("map.jp2", "RGB", {"tile_size": (4096, 4096)}),
        slow("map.jp2", "L", {}),
    ],
)
def test_400_megapixels_are_read_in_a_gigabyte(program, tmp_path, name, mode, options):
    Image.new(mode, (20000, 20000), "white").save(tmp_path / name, **options)
    assert read_capped(program, "layout", tmp_path / name)["label"] == "simple"
    assert read_capped(program, "formula", tmp_path / name)["latex"] == ""


@pytest.mark.parametrize("name", ["map.tif", "map.png"])
def test_a_larger_page_is_refused_at_once(program, tmp_path, name):
    Image.new("1", (20001, 20000)).save(tmp_path / name, compression="group4", compress_level=1)
    record = read_capped(program, "layout", tmp_path / name, memory=GIGABYTE // 4, seconds=2)
    assert "the limits are 400 megapixels" in record["error"]


@pytest.mark.parametrize("size", [(400, 20000), (20000, 400), (1, 900000), (1, 1)])
def test_a_page_of_any_shape_gets_an_answer(program, tmp_path, size):
    Image.effect_noise(size, 60).save(tmp_path / "spine.tif")
    assert 0 < read_capped(program, "layout", tmp_path / "spine.tif")["confidence"] <= 1
