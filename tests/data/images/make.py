"""Writes the images in this folder, with Pillow and ImageMagick.

A name is PICTURE[~TOLERANCE].FORM.EXTENSION: the file must decode to PICTURE.png, with a mean error
of at most TOLERANCE, or else exactly.
"""

import os
import struct
import subprocess
from pathlib import Path

import numpy as np
from PIL import Image

FORMS = """
colour.interlaced.png -interlace PNG
colour.16-bit.png -define png:bit-depth=16 -define png:color-type=2
colour.plain.ppm -compress none
colour.raw.ppm
colour.rgb.bmp -type TrueColor
colour.lzw.tif -compress lzw -define tiff:rows-per-strip=5
colour.deflate-16-bit.tif -compress zip -depth 16 -define tiff:endian=msb
colour.tiles.tif -compress zip -define tiff:tile-geometry=16x16
colour.planes.tif -compress lzw -interlace plane
colour.tiled-planes.tif -compress zip -interlace plane -define tiff:tile-geometry=16x16
colour.big.tiff64 -compress zip
colour~1.cmyk.tif -colorspace CMYK -compress zip
colour~4.jpeg.tif -colorspace YCbCr -compress jpeg -quality 95
colour~1.ycbcr.tif -colorspace YCbCr -compress zip
colour~4.baseline.jpg -quality 95
colour~4.progressive.jpg -quality 95 -interlace JPEG
colour~4.cmyk.jpg -quality 95 -colorspace CMYK
colour.lossless.jp2
colour.codestream.j2k
colour.lossless.webp -define webp:lossless=true
colour~4.lossy.webp -quality 95
grey.palette.gif
grey.run-length.bmp -type Palette -compress rle -define bmp:format=bmp3
grey.os2.bmp -type Palette -define bmp:format=bmp2
bilevel.os2.bmp -define bmp:format=bmp2
alpha.masks.bmp
grey.interlaced.gif -interlace GIF
grey.palette.tif -type Palette -compress zip
grey.12-bit.tif -depth 12 -compress zip
grey.4-bit.tif -depth 4 -compress none
grey.16-bit.pgm -depth 16
grey.16-bit.jp2 -depth 16
bilevel.g4.tif -compress group4
bilevel.g3.tif -compress fax
bilevel.raw.pbm
bilevel.plain.pbm -compress none
alpha.straight.tif -compress zip
alpha~1.premultiplied.tif -compress zip -define tiff:alpha=associated
alpha.lossless.jp2
alpha.lossless.webp -define webp:lossless=true
"""
# What was done to the upright picture, by EXIF orientation.
TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}

os.chdir(Path(__file__).parent)
y, x = np.mgrid[:34, :45]
colour = Image.fromarray(np.dstack([x * 5, y * 7, 255 - x * 2 - y * 3]).astype(np.uint8))
levels = ((x // 4 + y // 7) * 17).astype(np.uint8)
grey = Image.fromarray(levels)
bilevel = Image.fromarray((x // 3 + y * y // 40) % 3 > 0)
alpha = Image.fromarray(np.dstack([colour, 255 - x * 3]).astype(np.uint8))
for name, picture in {"colour": colour, "grey": grey, "bilevel": bilevel, "alpha": alpha}.items():
    picture.save(f"{name}.png")

for form in FORMS.strip().splitlines():
    name, *options = form.split()
    source = name.split(".")[0].split("~")[0]
    subprocess.run(["convert", f"{source}.png", "-strip", *options, name], check=True)

Image.fromarray((levels / 255 * 4095).round().astype(np.uint16)).save("grey.12-in-16.tif")
grey.save("grey.white-is-zero.tif", tiffinfo={262: 0})
for orientation, turn in TURNS.items():
    exif = Image.Exif()
    exif[274] = orientation
    grey.transpose(turn).save(f"grey.orientation-{orientation}.png", exif=exif)
turned = colour.transpose(TURNS[8])
turned.save("colour~4.orientation-8.jpg", exif=exif, quality=95)
turned.save("colour.orientation-8.webp", exif=exif, lossless=True)
turned.save("colour.orientation-8.tif", tiffinfo={274: 8})


def box(kind, content):
    return struct.pack(">I4s", 8 + len(content), kind) + content


# Neighbouring indices have unrelated colours. Neither program writes such a file.
palette = np.random.default_rng(0).permutation(256).astype(np.uint8)
Image.fromarray(palette.argsort().astype(np.uint8)[levels]).save("grey.palette.jp2", no_jp2=True)
header = (
    box(b"ihdr", struct.pack(">IIHBBBB", *levels.shape, 1, 7, 7, 0, 0))
    + box(b"colr", struct.pack(">BBBI", 1, 0, 0, 16))
    + box(b"pclr", struct.pack(">HB3B", 256, 3, 7, 7, 7) + palette.repeat(3).tobytes())
    + box(b"cmap", b"".join(struct.pack(">HBB", 0, 1, column) for column in range(3)))
)
Path("grey.palette.jp2").write_bytes(
    box(b"jP  ", b"\r\n\x87\n")
    + box(b"ftyp", b"jp2 \0\0\0\0jp2 ")
    + box(b"jp2h", header)
    + box(b"jp2c", Path("grey.palette.jp2").read_bytes())
)

for name in ("pages.tif", "pages.pdf", "pages.gif"):
    later_pages = [colour.copy(), bilevel.copy()]
    options = {"optimize": False} if name.endswith(".gif") else {"resolution": 300}
    grey.copy().save(name, save_all=True, append_images=later_pages, **options)
