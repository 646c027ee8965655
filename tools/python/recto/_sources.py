"""Turns what a caller has into what the engine takes. NumPy and Pillow load only when needed."""

from __future__ import annotations

import io
import os
import sys
from typing import TYPE_CHECKING, Any, TypeAlias, TypeGuard

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from PIL import Image

    Path: TypeAlias = str | os.PathLike[str]
    Source: TypeAlias = Path | bytes | bytearray | memoryview | NDArray[Any] | Image.Image
    Native: TypeAlias = str | bytes | NDArray[np.uint8]


def _is_a(value: object, module: str, name: str) -> bool:
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name))


def _is_array(value: object) -> TypeGuard[NDArray[Any]]:
    return _is_a(value, "numpy", "ndarray")


def _is_picture(value: object) -> TypeGuard[Image.Image]:
    return _is_a(value, "PIL.Image", "Image")


def is_source(value: object) -> TypeGuard[Source]:
    plain = isinstance(value, str | os.PathLike | bytes | bytearray | memoryview)
    return plain or _is_array(value) or _is_picture(value)


def _from_array(array: NDArray[Any]) -> Native:
    import numpy as np

    if array.dtype == bool:
        array = array * np.uint8(255)
    if array.dtype != np.uint8:
        raise TypeError(f"an array must be of uint8, from 0 to 255, and not of {array.dtype}")
    return np.ascontiguousarray(array)


def _has_transparency(picture: Image.Image) -> bool:
    """Pillow has `has_transparency_data` only from 10.1 on."""
    mode = picture.palette.mode if picture.mode == "P" and picture.palette else picture.mode
    return mode.endswith(("A", "a")) or "transparency" in picture.info


def _from_picture(picture: Image.Image) -> Native:
    import numpy as np
    from PIL import ImageOps

    picture = ImageOps.exif_transpose(picture)
    if picture.mode.startswith("I"):
        # Pillow would clip these to 8 bits. The decoder knows how to scale them.
        file = io.BytesIO()
        picture.convert("I").convert("I;16").save(file, "PNG", compress_level=0)
        return file.getvalue()
    if _has_transparency(picture):
        picture = picture.convert("RGBA")
    elif picture.mode not in ("1", "L", "F", "RGB"):
        picture = picture.convert("RGB")
    return _from_array(np.asarray(picture))


def to_native(source: object) -> Native:
    if isinstance(source, str | os.PathLike):
        return os.fsdecode(source)
    if isinstance(source, bytes | bytearray | memoryview):
        return bytes(source)
    if _is_array(source):
        return _from_array(source)
    if _is_picture(source):
        return _from_picture(source)
    raise TypeError(
        f"an image is a path, bytes, a NumPy array or a Pillow image, not {type(source).__name__}"
    )
