"""The layout classes, and what a reflection makes of each."""

LABELS = ("C", "C-mirror", "L", "L-mirror", "U", "U-inverted", "O", "Y", "simple")

_MIRRORED = {"C": "C-mirror", "C-mirror": "C", "L": "L-mirror", "L-mirror": "L"}


def mirrored(label: str) -> str:
    """The class of a page after swapping left and right."""
    return _MIRRORED.get(label, label)
