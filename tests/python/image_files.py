"""Writers of the odd but lawful files that no library at hand will write."""

import io
import struct
import zlib
from pathlib import Path

import numpy as np
from PIL import Image

from recto import _native


def scan(mode="L", size=(400, 600)):
    path = Path(__file__).parents[2] / "samples" / "pages" / "U.jpg"
    return Image.open(path).resize(size).convert(mode, dither=Image.Dither.NONE)


def encoded(image, form, **options):
    stream = io.BytesIO()
    image.save(stream, form, **options)
    return stream.getvalue()


def pages_in(folder, data, grey=False):
    (folder / "file").write_bytes(data)
    return _native.read_pages(folder / "file", grey)


def tiff_tags(pixels, photometric=1):
    """The tags of one uncompressed strip, whose data stands in place of its offset."""
    height, width, samples = np.atleast_3d(pixels).shape
    size = {256: width, 257: height, 258: 8 * pixels.itemsize, 277: samples}
    return size | {259: 1, 262: photometric, 273: pixels.tobytes()}


def tiff(*directories):
    """A tag's value is a number, a (type, count, value), data, or a list of SubIFDs."""
    data = bytearray(b"II*\0\0\0\0\0")

    def put(content):
        data.extend(bytes(len(data) % 2) + content)
        return len(data) - len(content)

    def entry(value):
        if isinstance(value, list):
            offsets = [directory(child, 0) for child in value]
            table = struct.pack(f"<{len(offsets)}I", *offsets)
            return 4, len(offsets), put(table) if len(offsets) > 1 else offsets[0]
        return value if isinstance(value, tuple) else (4, 1, value)

    def directory(tags, following):
        tags = tags | {273: put(tags[273]), 279: len(tags[273])}
        entries = [struct.pack("<HHII", tag, *entry(tags[tag])) for tag in sorted(tags)]
        return put(struct.pack("<H", len(tags)) + b"".join(entries) + struct.pack("<I", following))

    first = 0
    for tags in reversed(directories):
        first = directory(tags, first)
    data[4:8] = struct.pack("<I", first)
    return bytes(data)


def pdf_stream(content, entries=""):
    return f"<<{entries}/Length {len(content)}>>\nstream\n".encode() + content + b"\nendstream"


def pdf(contents, entries="/MediaBox[0 0 24 12]", extras=(), packed=False):
    """A page for each content. `entries` may be a list too. The `extras` are objects 3 and up.

    If `packed`, the dictionaries are in an object stream, as PDF 1.5 allows.
    """
    first = 3 + len(extras)
    kids = " ".join(f"{first + 2 * i} 0 R" for i in range(len(contents)))
    objects = [b"<</Type/Catalog/Pages 2 0 R>>"]
    objects += [f"<</Type/Pages/Kids[{kids}]/Count {len(contents)}>>".encode(), *extras]
    for i, content in enumerate(contents):
        own = entries if isinstance(entries, str) else entries[i]
        objects.append(
            f"<</Type/Page/Parent 2 0 R{own}/Contents {first + 2 * i + 1} 0 R>>".encode()
        )
        objects.append(pdf_stream(content))

    data, rows, members = bytearray(b"%PDF-1.6\n"), [(0, 0, 0)], {}

    def put(body):
        data.extend(f"{len(rows)} 0 obj\n".encode())
        rows.append((1, data.rindex(b"\n", 0, -1) + 1, 0))
        data.extend(body + b"\nendobj\n")

    for body in objects:
        if packed and not body.endswith(b"endstream"):
            members[len(rows)] = body + b"\n"
            rows.append((2, len(objects) + 1, len(members) - 1))
        else:
            put(body)
    if packed:
        starts = np.cumsum([0, *map(len, members.values())])
        index = "".join(f"{n} {at} " for n, at in zip(members, starts, strict=False)).encode()
        keys = f"/Type/ObjStm/N {len(members)}/First {len(index)}/Filter/FlateDecode"
        put(pdf_stream(zlib.compress(index + b"".join(members.values())), keys))
    start = len(data)
    if packed:
        table = np.array([list(struct.pack(">BIH", *row)) for row in [*rows, (1, start, 0)]])
        filtered = np.insert(np.diff(table, axis=0, prepend=0), 0, 2, axis=1).astype(np.uint8)
        keys = f"/Type/XRef/Size {len(table)}/W[1 4 2]/Root 1 0 R/Filter/FlateDecode"
        keys += "/DecodeParms<</Predictor 12/Columns 7>>"
        put(pdf_stream(zlib.compress(filtered.tobytes()), keys))
    else:
        lines = "".join(f"{offset:010} 00000 n \n" for _, offset, _ in rows[1:])
        data.extend(f"xref\n0 {len(rows)}\n0000000000 65535 f \n{lines}".encode())
        data.extend(f"trailer\n<</Size {len(rows)}/Root 1 0 R>>\n".encode())
    return bytes(data) + f"startxref\n{start}\n%%EOF\n".encode()


def scanned_pdf(data, keys):
    """A page that shows one image of the size of scan()."""
    image = pdf_stream(data, f"/Subtype/Image/Width 400/Height 600/ColorSpace/DeviceGray{keys}")
    entries = "/MediaBox[0 0 96 144]/Resources<</XObject<</I 3 0 R>>>>"
    return pdf([b"96 0 0 144 0 0 cm /I Do"], entries, [image])
