"""Writes the images in seeds/, which have forms that those in tests/data/images lack.

Run with tests/python and tools/python in PYTHONPATH.
"""

import zlib
from pathlib import Path

import numpy as np
from image_files import encoded, pdf, pdf_stream, scan, tiff, tiff_tags

picture = scan(size=(9, 8))
page = tiff_tags(np.asarray(picture))
jpeg = encoded(picture, "jpeg")
image = pdf_stream(zlib.compress(bytes(300), 0), "/Subtype/Image/Filter/FlateDecode")
entries = "/UserUnit 2.5/T(a(b)\\))/H<00>/Resources<</XObject<</I 3 0 R>>>>"
seeds = {
    "children.tif": tiff(page | {254: 1, 330: [page, page | {255: 2}]}, page | {282: 2, 283: 1}),
    "inks.tif": tiff(tiff_tags(np.dstack([picture] * 2).astype("<u2"), 0)),
    "old-jpeg.tif": tiff(page | {259: 6, 273: jpeg, 512: 1, 513: 8}),
    "packbits.tif": encoded(picture, "tiff", compression="packbits"),
    "frames.gif": encoded(
        picture,
        "gif",
        save_all=True,
        append_images=[picture.rotate(90), picture],
        disposal=[1, 3, 2],
    ),
    "table.pdf": pdf([b""], entries, [image]),
    "packed.pdf": pdf([b"", b""], [entries, ""], [image], packed=True),
}
for name, data in seeds.items():
    (Path(__file__).parent / "seeds" / name).write_bytes(data)
