"""Damage that a format or its library can show is an error, never a wrong page."""

import subprocess
import zlib

import numpy as np
import pytest
from image_files import encoded, pages_in, pdf, scan, scanned_pdf, tiff, tiff_tags


def strip_of(mode, compression):
    data = encoded(scan(mode), "tiff", compression=compression, strip_size=2**24)
    return data[8 : int.from_bytes(data[4:8], "little")]


def in_tiff(tags):
    return lambda data: tiff(tiff_tags(np.asarray(scan())) | {273: data} | tags)


def in_pdf(keys):
    return lambda data: scanned_pdf(data, keys)


def magick(*options):
    return subprocess.check_output(["convert", "-", *options], input=encoded(scan(), "png"))


def jpeg(**options):
    return encoded(scan(), "jpeg", **options)


FAX = "/BitsPerComponent 1/Filter/CCITTFaxDecode/DecodeParms<</K -1/Columns 400>>"
# What gets damaged, and how it then becomes a file.
FORMS = {
    "jpeg": (jpeg, bytes),
    "optimised jpeg": (lambda: jpeg(optimize=True), bytes),
    "jpeg with restarts": (lambda: jpeg(restart_marker_rows=1), bytes),
    "jp2": (lambda: encoded(scan(), "jpeg2000"), bytes),
    "tiled j2k": (lambda: encoded(scan(), "jpeg2000", no_jp2=True, tile_size=(128, 128)), bytes),
    "gif": (lambda: encoded(scan(), "gif"), bytes),
    "lossy webp": (lambda: encoded(scan(), "webp"), bytes),
    "lossless webp": (lambda: encoded(scan(), "webp", lossless=True), bytes),
    "run-length bmp": (lambda: magick("-type", "Palette", "-compress", "rle", "bmp3:-"), bytes),
    "plain pbm": (lambda: magick("-compress", "none", "pbm:-"), bytes),
    "g3 tiff": (lambda: strip_of("1", "group3"), in_tiff({258: 1, 259: 3})),
    "g4 tiff": (lambda: strip_of("1", "group4"), in_tiff({258: 1, 259: 4})),
    "deflate tiff": (lambda: zlib.compress(scan().tobytes()), in_tiff({259: 8})),
    "jpeg tiff": (jpeg, in_tiff({259: 7})),
    "old jpeg tiff": (jpeg, in_tiff({259: 6, 512: 1, 513: 8})),
    "fax pdf": (lambda: strip_of("1", "group4"), in_pdf(FAX)),
    "jpeg pdf": (jpeg, in_pdf("/BitsPerComponent 8/Filter/DCTDecode")),
    "jp2 pdf": (
        lambda: encoded(scan(), "jpeg2000"),
        in_pdf("/BitsPerComponent 8/Filter/JPXDecode"),
    ),
    "deflate pdf": (
        lambda: zlib.compress(scan().tobytes()),
        in_pdf("/BitsPerComponent 8/Filter/FlateDecode"),
    ),
}


def zeroed(data, start, end):
    return data[:start] + bytes(end - start) + data[end:]


@pytest.mark.parametrize("form", FORMS)
def test_zeros_in_place_of_data_are_an_error(tmp_path, form):
    make, wrap = FORMS[form]
    data = make()
    assert pages_in(tmp_path, wrap(data))[0].shape[0] >= 600
    half = len(data) // 2
    for end in len(data), len(data) - 2, half + 1024:
        with pytest.raises(RuntimeError, match=r"damaged|cannot decode|ends after"):
            pages_in(tmp_path, wrap(zeroed(data, half, end)))


@pytest.mark.parametrize("form", ["jp2", "gif", "g3 tiff", "g4 tiff", "deflate tiff", "fax pdf"])
def test_noise_in_place_of_data_is_an_error(tmp_path, form):
    make, wrap = FORMS[form]
    data = bytearray(make())
    data[len(data) // 2 : len(data) // 2 + 2000] = np.random.default_rng(0).bytes(2000)
    with pytest.raises(RuntimeError, match=r"damaged|cannot decode|ends after"):
        pages_in(tmp_path, wrap(bytes(data)))


def test_damage_in_a_colour_scan_that_swallows_luma_is_an_error_in_grey_too(tmp_path):
    data = encoded(scan("RGB"), "jpeg", progressive=True)
    colour_scan = data.rindex(b"\xff\xda\x00\x08\x01\x02")
    with pytest.raises(RuntimeError, match="JPEG"):
        pages_in(tmp_path, zeroed(data, colour_scan + 20, len(data) - 2), grey=True)


@pytest.mark.parametrize(("height", "cause"), [(700, "too few pixels"), (500, "too many pixels")])
def test_a_gif_must_have_as_many_pixels_as_it_states(tmp_path, height, cause):
    size = (400).to_bytes(2, "little")
    data = encoded(scan(), "gif", interlace=False)
    with pytest.raises(RuntimeError, match=cause):
        pages_in(tmp_path, data.replace(size + b"\x58\x02", size + height.to_bytes(2, "little")))


def test_a_missing_tile_of_jpeg_2000_is_an_error(tmp_path):
    data = FORMS["tiled j2k"][0]()
    with pytest.raises(RuntimeError, match="a tile is missing"):
        pages_in(tmp_path, data[: data.rindex(b"\xff\x90\x00\x0a")] + b"\xff\xd9")


@pytest.mark.parametrize(
    "content", [b"/Absent Do", b"BT /Absent 9 Tf (a) Tj ET", b"2 2 8 8 r?e f", b"Q Q 2 2 8 8 re f"]
)
def test_what_poppler_cannot_draw_is_an_error(tmp_path, content):
    with pytest.raises(RuntimeError, match="PDF is damaged: Syntax Error"):
        pages_in(tmp_path, pdf([content]))


@pytest.mark.parametrize("packed", [False, True])
def test_a_pdf_page_whose_contents_are_lost_is_not_a_blank_page(tmp_path, packed):
    data = pdf([b"2 2 8 8 re f"], packed=packed)
    with pytest.raises(RuntimeError, match="PDF is damaged"):
        pages_in(tmp_path, zeroed(data, data.index(b"4 0 obj"), data.index(b"endstream")))


def test_the_pages_of_a_pdf_do_not_move_up_to_replace_a_lost_one(program, tmp_path):
    data = pdf([b""] * 3)
    (tmp_path / "a.pdf").write_bytes(zeroed(data, data.index(b"5 0 obj"), data.index(b"6 0 obj")))
    lines = subprocess.run([program, "layout", tmp_path], capture_output=True, text=True).stdout
    assert ["error" in line.split("\t")[1] for line in lines.splitlines()] == [False, True, True]
