"""Huge and odd pages, read under a cap on memory and time."""

import json
import resource
import subprocess
from pathlib import Path

import numpy as np
import pytest
from image_files import pages_in, tiff, tiff_tags
from PIL import Image

GIGABYTE = 10**9


def run_capped(program, task, path, memory=GIGABYTE, threads=2, seconds=120):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))

    command = [program, task, "--json", "--threads", str(threads), path]
    return subprocess.run(command, stdout=subprocess.PIPE, preexec_fn=cap)


def read_capped(program, task, path, **caps):
    return json.loads(run_capped(program, task, path, **caps).stdout)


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


@pytest.mark.parametrize(
    ("name", "mode", "options"),
    [
        ("a.jpg", "RGB", {"progressive": True}),
        ("a.jp2", "L", {"num_resolutions": 1}),
        ("a.tif", "CMYK", {"compression": "packbits", "strip_size": 2**30}),
        ("a.pdf", "LA", {"resolution": 300}),
    ],
)
def test_no_limit_on_memory_becomes_the_error_of_a_page(program, tmp_path, name, mode, options):
    Image.new(mode, (3800, 3800), "white").save(tmp_path / name, **options)
    statuses = set()
    for megabytes in range(60, 700, 20):
        statuses.add(
            run_capped(program, "layout", tmp_path / name, megabytes * 10**6, 1).returncode
        )
        if 0 in statuses:
            break
    assert statuses == {0, 2}


def test_the_reading_of_a_tiff_grows_with_its_pages_and_no_faster(tmp_path):
    def reads_so_far():
        return int(Path("/proc/self/io").read_text().split("syscr:")[1].split()[0])

    def reads(pages):
        before = reads_so_far()
        pages_in(tmp_path, tiff(*[tiff_tags(np.zeros((8, 8), np.uint8))] * pages))
        return reads_so_far() - before

    assert reads(500) <= 12 * reads(50)
