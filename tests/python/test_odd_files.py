"""Sound files in the less usual forms of each format."""

import json
import struct
import subprocess
import zlib

import numpy as np
import pytest
from image_files import encoded, pages_in, pdf, scan, scanned_pdf, tiff, tiff_tags
from numpy.testing import assert_array_equal
from PIL import Image, ImageSequence

GREY = np.asarray(scan(size=(41, 30)))
COLOUR = np.asarray(scan("RGB", (41, 30)))


def assert_pages(folder, data, *expected):
    for page, pixels in zip(pages_in(folder, data), expected, strict=True):
        assert_array_equal(page, pixels)


def png_chunk(kind, content):
    return (
        struct.pack(">I", len(content))
        + kind
        + content
        + zlib.crc32(kind + content).to_bytes(4, "big")
    )


def test_exif_after_the_pixels_of_a_png_turns_it(tmp_path):
    exif = Image.Exif()
    exif[274] = 6
    png = encoded(Image.fromarray(np.rot90(GREY)), "png")
    assert_pages(tmp_path, png[:-12] + png_chunk(b"eXIf", exif.tobytes()[6:]) + png[-12:], GREY)


def bmp(rows, bits, header_size, before_pixels=b"", compression=0):
    layout = "<IHHHH" if header_size == 12 else "<IiiHHI"
    fields = [header_size, 41, 30, 1, bits, compression][: len(layout) - 1]
    head = struct.pack(layout, *fields).ljust(header_size, b"\0")[:header_size] + before_pixels
    pixels = b"".join(row.tobytes() + bytes(-row.nbytes % 4) for row in rows[::-1])
    return struct.pack("<2s8xI", b"BM", 14 + len(head)) + head + pixels


@pytest.mark.parametrize("header_size", [12, 16, 40, 64, 108, 124])
@pytest.mark.parametrize("gap", [0, 7, 5000])
def test_bmp_with_any_header_and_a_gap_before_its_pixels(tmp_path, header_size, gap):
    colours = np.random.default_rng(0).integers(0, 256, (256, 3 if header_size == 12 else 4), "u1")
    indexed = bmp(GREY, 8, header_size, colours.tobytes() + bytes(gap))
    assert_pages(tmp_path, indexed, colours[GREY][..., 2::-1])
    assert_pages(tmp_path, bmp(COLOUR[..., ::-1], 24, header_size, bytes(gap)), COLOUR)


def test_bmp_with_ten_bits_a_colour(tmp_path):
    red, green, blue = np.moveaxis(COLOUR.astype("<u4") * 4, 2, 0)
    masks = struct.pack("<3I", 1023 << 20, 1023 << 10, 1023)
    assert_pages(tmp_path, bmp(red << 20 | green << 10 | blue, 32, 40, masks, 3), COLOUR)


@pytest.mark.parametrize("form", ["tiff", "png", "jpeg", "bmp"])
@pytest.mark.parametrize(
    ("dpi", "shape"),
    [
        ((204, 98), (62, 41)),
        ((100, 200), (30, 82)),
        ((204, 196), (30, 41)),
        ((300, 1), (30, 41)),
    ],
)
def test_pixels_are_made_square(tmp_path, form, dpi, shape):
    [page] = pages_in(tmp_path, encoded(Image.fromarray(GREY), form, dpi=dpi), grey=True)
    expected = Image.fromarray(GREY).resize(shape[::-1], Image.Resampling.BICUBIC)
    assert abs(page - np.asarray(expected, int)).mean() < (8 if form == "jpeg" else 0.5)


def test_gif_jpeg_2000_and_exif_state_the_shape_of_pixels_too(tmp_path):
    image = Image.fromarray(GREY)
    gif = bytearray(encoded(image, "gif"))
    gif[12] = 17
    jp2 = bytearray(encoded(image, "jpeg2000"))
    at = jp2.index(b"jp2h") - 4
    size = int.from_bytes(jp2[at : at + 4], "big")
    jp2[at + size : at + size] = struct.pack(
        ">I4sI4s4H2b", 26, b"res ", 18, b"resc", 5, 1, 1, 1, 2, 3
    )
    jp2[at : at + 4] = (size + 26).to_bytes(4, "big")
    exif = Image.Exif()
    exif.update({282: 200, 283: 100})
    for data in gif, jp2, encoded(image, "webp", exif=exif), encoded(image, "jpeg", exif=exif):
        assert pages_in(tmp_path, data)[0].shape[:2] == (60, 41)


def test_pixels_are_made_square_before_the_page_is_turned(tmp_path):
    data = encoded(Image.fromarray(GREY), "tiff", dpi=(200, 100), tiffinfo={274: 6})
    assert pages_in(tmp_path, data)[0].shape == (41, 60)


def test_grey_old_style_jpeg_in_tiff(tmp_path):
    jpeg = encoded(Image.fromarray(GREY), "jpeg")
    tags = tiff_tags(GREY) | {259: 6, 273: jpeg, 512: 1, 513: 8, 514: len(jpeg)}
    assert_pages(tmp_path, tiff(tags), *pages_in(tmp_path, jpeg))


def test_packbits_runs_that_cross_rows(tmp_path):
    tags = tiff_tags(GREY) | {259: 32773, 273: bytes([257 - 123, 77]) * 10}
    assert_pages(tmp_path, tiff(tags), np.full_like(GREY, 77))


@pytest.mark.parametrize("bits", [10, 12, 14, 16])
def test_fewer_bits_in_sixteen_whatever_the_samples_mean(tmp_path, bits):
    def widened(pixels):
        return (pixels / 255 * (2**bits - 1)).round().astype("<u2")

    ramp = np.arange(256, dtype=np.uint8).reshape(8, 32)
    assert_pages(tmp_path, tiff(tiff_tags(widened(255 - ramp), 0)), ramp)
    inks = np.dstack([255 - ramp] * 3 + [0 * ramp])
    assert_pages(tmp_path, tiff(tiff_tags(widened(inks), 5)), np.dstack([ramp] * 3))
    with_alpha = np.dstack([ramp, 255 - ramp])
    assert_pages(tmp_path, tiff(tiff_tags(widened(with_alpha)) | {338: 2}), with_alpha)


def test_bytes_that_were_widened_to_sixteen_bits_keep_their_shade(tmp_path):
    dark = GREY // 8
    assert_pages(tmp_path, tiff(tiff_tags(dark.astype("<u2") * 257)), dark)
    assert_pages(tmp_path, tiff(tiff_tags(dark.astype("<u2") * 257, 0)), 255 - dark)


@pytest.mark.parametrize(("pixels", "photometric"), [(GREY, 1), (COLOUR, 2)])
def test_a_spare_sample_is_alpha_unless_it_is_empty_or_said_not_to_be(
    tmp_path, pixels, photometric
):
    with_alpha = np.dstack([pixels, GREY])
    assert_pages(tmp_path, tiff(tiff_tags(with_alpha, photometric)), with_alpha)
    assert_pages(tmp_path, tiff(tiff_tags(with_alpha, photometric) | {338: 0}), pixels)
    assert_pages(tmp_path, tiff(tiff_tags(np.dstack([pixels, 0 * GREY]), photometric)), pixels)


@pytest.mark.parametrize("mark", [{254: 1}, {255: 2}])
def test_thumbnails_are_not_pages_wherever_they_are(tmp_path, mark):
    first, second, small = tiff_tags(GREY), tiff_tags(GREY[:20]), tiff_tags(GREY[::4, ::4])
    thumbnail = small | mark
    for directories in [
        (thumbnail, first, thumbnail, second),
        (thumbnail | {330: [first]}, thumbnail | {330: [thumbnail, second]}),
        (thumbnail | {330: [first, second]},),
        (first | {330: [thumbnail]}, second | {330: [small]}),
        (first | mark, second | mark),
    ]:
        assert_pages(tmp_path, tiff(*directories), GREY, GREY[:20])


@pytest.mark.parametrize(
    ("tag", "kind", "count"),
    [(305, 2, 26), (282, 5, 1), (34675, 7, 3000), (330, 4, 1), (65000, 1, 9)],
)
def test_a_harmless_tag_may_point_past_the_end(tmp_path, tag, kind, count):
    tags = tiff_tags(GREY) | {tag: (kind, count, 10**6)}
    assert_pages(tmp_path, tiff(tags, tags), GREY, GREY)


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("before", [b"", b"junk\n"])
def test_each_page_of_a_pdf_has_its_own_user_unit(tmp_path, packed, before):
    entries = [f"/MediaBox[0 0 24 12]{unit}" for unit in ("/UserUnit 2.5", "", "/UserUnit 3 0 R")]
    data = before + pdf([b""] * 3, entries, [b"10"], packed)
    sizes = [page.shape for page in pages_in(tmp_path, data, grey=True)]
    assert np.allclose(sizes, [(125, 250), (50, 100), (500, 1000)], rtol=0, atol=1)


def test_a_small_page_whose_unit_cannot_be_found_is_drawn_large(tmp_path):
    data = pdf([b""], "/MediaBox[0 0 24 12]/UserUnit 10").replace(b"startxref\n", b"startxref\n1")
    assert pages_in(tmp_path, data)[0].shape[1] > 800


@pytest.mark.parametrize("slip", [b"q q", b"f h", b"1 2 3 w", b"/Absent gs", b"EMC /A /B BDC"])
def test_a_slip_that_costs_no_ink_does_not_spoil_a_pdf(tmp_path, slip):
    square = b" 2 2 8 8 re f"
    assert_pages(tmp_path, pdf([slip + square]), *pages_in(tmp_path, pdf([square])))


def test_a_pdf_with_wrong_offsets_or_lengths_is_read(tmp_path):
    sound = pdf([b"2 2 8 8 re f"])
    for old, new in [
        (b"/Length 12", b"/Length 10"),
        (b"4 0 obj", b"%comment\n" * 9 + b"4 0 obj"),
    ]:
        assert pages_in(tmp_path, sound.replace(old, new))[0].min() == 0


def test_a_bare_jpeg_2000_codestream_in_a_pdf(tmp_path):
    def page(**options):
        data = encoded(scan(), "jpeg2000", **options)
        return scanned_pdf(data, "/BitsPerComponent 8/Filter/JPXDecode")

    assert_pages(tmp_path, page(no_jp2=True), *pages_in(tmp_path, page()))


def test_stray_bytes_in_a_jpeg_that_cost_no_pixels(tmp_path):
    jpeg = encoded(scan(), "jpeg")
    for data in [
        jpeg.replace(b"\xff\xdb", b"stray\xff\xdb", 1),
        jpeg[:-2] + bytes(3000) + jpeg[-2:],
        jpeg + bytes(3000) + b"a trailer",
    ]:
        assert_pages(tmp_path, data, *pages_in(tmp_path, jpeg))


@pytest.mark.parametrize(
    ("form", "options"),
    [
        ("jpeg", {"optimize": True}),
        ("jpeg", {"progressive": True}),
        ("jpeg2000", {"precinct_size": (64, 64), "quality_layers": [40, 20, 1]}),
        ("webp", {"method": 0}),
        ("webp", {"lossless": True, "method": 0, "quality": 0}),
        ("tiff", {"compression": "tiff_adobe_deflate", "strip_size": 2**24}),
    ],
)
def test_the_zeros_of_a_blank_or_regular_page_are_not_damage(tmp_path, form, options):
    y, x = np.mgrid[:700, :900]
    for pattern in 0 * x, 0 * x + 1, (x + y) % 2, y % 2:
        data = encoded(Image.fromarray((pattern * 255).astype(np.uint8)), form, **options)
        assert_array_equal(pages_in(tmp_path, data, grey=True)[0] > 127, pattern)


@pytest.mark.parametrize("disposal", [1, 2, 3])
def test_every_frame_of_a_gif_is_a_page(tmp_path, disposal):
    frames = [scan() for _ in range(4)]
    for i, frame in enumerate(frames):
        frame.paste(0, (50 * i, 40, 50 * i + 30, 90))
    data = encoded(
        frames[0], "gif", save_all=True, append_images=frames[1:], disposal=[1] + [disposal] * 3
    )
    pages = pages_in(tmp_path, data)
    theirs = [
        frame.convert("RGBA") for frame in ImageSequence.Iterator(Image.open(tmp_path / "file"))
    ]
    assert len(pages) == 4
    for page, frame in zip(pages, theirs, strict=True):
        assert_array_equal(page, frame)


def test_every_image_of_a_pnm_is_a_page(tmp_path):
    raw = [encoded(Image.fromarray(pixels), "ppm") for pixels in (GREY, COLOUR, GREY > 128)]
    data = b"".join(raw) + b"\nP1 2 1 01\n# note\nP2 1 1 3 2\n" + bytes(100)
    assert_pages(tmp_path, data, GREY, COLOUR, (GREY > 128) * 255, [[255, 0]], [[170]])


def test_a_plain_pbm_may_be_followed_by_anything(tmp_path):
    assert_pages(tmp_path, b"P1 2 1 01\nscanned on a Tuesday", [[255, 0]])


def test_later_images_that_cannot_be_read_get_a_record(program, tmp_path):
    first, second = Image.fromarray(GREY), Image.fromarray(255 - GREY)
    pgm, jp2 = encoded(first, "ppm"), encoded(first, "jpeg2000")
    files = {
        "animated.png": encoded(first, "png", save_all=True, append_images=[second]),
        "cut.gif": encoded(first, "gif", save_all=True, append_images=[second])[:-100],
        "lost.gif": encoded(first, "gif")[:-1] + bytes(500),
        "cut.pgm": pgm + pgm[:-100],
        "lost.pgm": pgm + bytes(20) + pgm[20:],
        "two.jpx": jp2 + jp2[jp2.index(b"jp2c") - 4 :],
    }
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    lines = subprocess.run([program, "layout", "--json", tmp_path], capture_output=True).stdout
    records = [
        (record.get("page"), "error" in record) for record in map(json.loads, lines.splitlines())
    ]
    assert records == [(1, False), (2, True)] * len(files)
