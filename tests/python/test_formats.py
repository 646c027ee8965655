"""Files that other programs wrote, decoded by recto and by Pillow or ImageMagick."""

import io
import json
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps, ImageSequence

from recto import _native

SAMPLES = Path(__file__).parents[2] / "samples"
# Their samples reach 694. We take that for 10 bits of data in 16, where ImageMagick shows a black
# image and Pillow a white one.
TEN_BITS_IN_SIXTEEN = {
    "16bit.MM.cropped.tif",
    "16bit.cropped.j2k",
    "16bit.cropped.jp2",
    "16bit.cropped.tif",
    "16bit.deflate.tif",
}
# Their pixels are not square, which the others ignore.
STRETCHED = {"cdfn2c08.png", "cdhn2c08.png"}
# Grey and premultiplied alpha in separate planes. Pillow makes all of it transparent, and
# ImageMagick all of it opaque, unless the same samples are stored side by side.
ALPHA_PLANE = "minisblack-2c-8b-alpha.tiff"


def on_white(image):
    if image.mode == "La":
        image = image.convert("LA")
    if image.mode in ("1", "L") and not image.has_transparency_data:
        return np.asarray(image.convert("L"), np.int16)[..., None]
    paper = Image.new("RGBA", image.size, "white")
    return np.asarray(Image.alpha_composite(paper, image.convert("RGBA")), np.int16)[..., :3]


def pillow(path):
    with Image.open(path) as file:
        return [ImageOps.exif_transpose(page) for page in ImageSequence.Iterator(file)]


def image_magick(path):
    options = ["-auto-orient", "-set", "colorspace", "sRGB", "-depth", "8", "PNG32:-"]
    return [Image.open(io.BytesIO(subprocess.check_output(["convert", path, *options])))]


def interleaved(path, folder):
    # tiffcp cannot take turns between compressed planes.
    subprocess.run(["tiffcp", "-c", "none", path, folder / "plain.tif"], check=True)
    subprocess.run(["tiffcp", "-p", "contig", folder / "plain.tif", folder / path.name], check=True)
    return folder / path.name


def agrees(ours, decoder, path):
    try:
        theirs = decoder(path)
    except (OSError, ValueError):
        return False
    return [page.size for page in ours] == [page.size for page in theirs] and all(
        abs(on_white(a) - on_white(b)).max() <= 1 for a, b in zip(ours, theirs, strict=True)
    )


def test_ordinary_files_agree_with_other_decoders(shared_data, tmp_path):
    paths = [
        path for path in shared_data.glob("formats/*/*") if path.suffix not in (".txt", ".pdf")
    ]
    differing = set()
    for path in paths:
        ours = [Image.fromarray(page) for page in _native.read_pages(path)]
        for_others = interleaved(path, tmp_path) if path.name == ALPHA_PLANE else path
        if not any(agrees(ours, decoder, for_others) for decoder in (pillow, image_magick)):
            differing.add(path.name)
    assert len(paths) > 200
    assert differing <= TEN_BITS_IN_SIXTEEN | STRETCHED


def test_flat_and_tall_pixels_make_the_square_that_pngsuite_intends(shared_data):
    for name in STRETCHED:
        assert _native.read_pages(shared_data / "formats" / "pngsuite" / name)[0].shape == (
            32,
            32,
            3,
        )


def test_ten_bits_in_sixteen_fill_the_range(shared_data):
    folder = shared_data / "formats" / "pillow"
    for name in TEN_BITS_IN_SIXTEEN:
        expected = (np.asarray(Image.open(folder / name)) / 1023 * 255).round()
        np.testing.assert_array_equal(_native.read_pages(folder / name)[0], expected)


def test_an_alpha_plane_gives_back_the_stored_grey(shared_data):
    path = shared_data / "formats" / "libtiff" / ALPHA_PLANE
    (page,) = _native.read_pages(path)
    stored = np.asarray(Image.open(path))[..., 0]
    assert abs(page[..., 0] / 255 * page[..., 1] - stored).max() <= 1
    assert (page[0, 0, 1], page[32, 32, 1]) == (0, 255)


def test_pdf_pages_are_upright_and_at_300_dpi(shared_data):
    pages = _native.read_pages(shared_data / "formats" / "pdf" / "cardinal.pdf")
    assert [page.shape for page in pages] == [(3300, 2550, 3), (2550, 3300, 3)] * 2
    assert all(0.02 < (page[::8, ::8] < 128).mean() < 0.3 for page in pages)


def test_every_page_of_every_pdf_is_read(program, shared_data):
    paths = list(shared_data.glob("formats/pdf/*.pdf"))
    assert paths
    for path in paths:
        facts = subprocess.check_output(["pdfinfo", path], text=True)
        records = subprocess.check_output([program, "layout", "--json", path]).splitlines()
        assert len(records) == int(facts.split("Pages:")[1].split()[0])


FORMS = """
bilevel-g4.tif -threshold 55% -compress group4
bilevel-g3.tif -threshold 55% -compress fax
bilevel.pbm -threshold 55%
lzw.tif -compress lzw
tiles.tif -compress zip -define tiff:tile-geometry=256x256
jpeg.tif -type TrueColor -compress jpeg
big.tiff64 -compress none
16-bit.tif -depth 16 -compress none
12-in-16.tif -depth 16 -evaluate divide 16.004 -compress none
4-bit.tif -colorspace Gray -depth 4 -compress none
white-is-zero.tif -colorspace Gray -negate -define quantum:polarity=min-is-white -compress none
palette.tif -type Palette -compress none
cmyk.tif -colorspace CMYK -compress none
alpha.tif -alpha on -compress none
turned.tif -rotate 270 -orient RightTop -compress none
cmyk.jpg -colorspace CMYK
page.jp2 -quality 35
page.webp
png-by-content.jpg -define png:compression-level=1
"""


def test_one_page_gets_one_label_in_every_form(program, tmp_path):
    def labels(path):
        lines = subprocess.check_output([program, "layout", "--json", path]).splitlines()
        return {Path(record["path"]): record["label"] for record in map(json.loads, lines)}

    # An L changes its label if it is mirrored or turned.
    source = next(path for path, label in labels(SAMPLES / "pages").items() if label == "L")
    for form in FORMS.strip().splitlines():
        name, *options = form.split()
        target = f"{'png:' if name.startswith('png') else ''}{tmp_path / name}"
        subprocess.run(["convert", source, *options, target], check=True)
    Image.open(source).convert("RGB").save(tmp_path / "page.pdf", resolution=150)

    assert labels(tmp_path) == dict.fromkeys(tmp_path.iterdir(), "L")


@pytest.mark.parametrize("subsampling", ["4:4:4", "4:2:2", "4:2:0"])
@pytest.mark.parametrize("restart_blocks", [0, 5])
@pytest.mark.parametrize("height", [7, 203])
def test_passing_over_colour_scans_changes_no_grey(tmp_path, subsampling, restart_blocks, height):
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 256, (height, 131, 3), np.uint8))
    options = {"subsampling": subsampling, "restart_marker_blocks": restart_blocks}
    noise.save(tmp_path / "baseline.jpg", **options)
    noise.save(tmp_path / "progressive.jpg", progressive=True, **options)
    for grey in (True, False):
        [expected] = _native.read_pages(tmp_path / "baseline.jpg", grey)
        assert np.array_equal(_native.read_pages(tmp_path / "progressive.jpg", grey)[0], expected)


def test_libjpegs_private_state_is_left_alone():
    """No output shows it, until a version of the library that works in another way."""
    source = (SAMPLES.parent / "io" / "codecs" / "jpeg.cpp").read_text()
    assert (
        re.findall(r"iMCU|component_needed|comps?_in_scan|cur_comp_info|mem->\w+ =", source) == []
    )


@pytest.mark.parametrize(("name", "depth"), [("a.jp2", 8), ("a.tif", 12), ("a.pgm", 12)])
def test_a_dark_page_of_a_stated_depth_stays_dark(tmp_path, name, depth):
    Image.new("L", (40, 40), 34).save(tmp_path / "a.png")
    subprocess.run(["convert", "a.png", "-depth", str(depth), name], cwd=tmp_path, check=True)
    assert (_native.read_pages(tmp_path / name)[0] == 34).all()
