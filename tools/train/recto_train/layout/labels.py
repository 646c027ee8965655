"""The layout classes, and what a reflection makes of each."""

from recto import _native

LABELS = tuple(_native.layout_classes())
_MIRRORED = dict(zip(LABELS, _native.mirrored_classes(LABELS), strict=True))


def mirrored(label: str) -> str:
    """The class of a page after swapping left and right."""
    index = _MIRRORED.get(label)
    return label if index is None else LABELS[index]
