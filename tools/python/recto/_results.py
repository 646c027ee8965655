"""What the models give."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from recto import _native

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


@dataclass(frozen=True, kw_only=True)
class Origin:
    index: int = 0
    """The place, among the inputs, of the one that this page came from."""
    path: str | None = None
    """As given or found. None for an image in memory."""
    page: int | None = None
    """From 1, in a file of several pages."""


@dataclass(frozen=True, kw_only=True)
class Formula(Origin):
    latex: str
    """As a person would type it. Empty if the image has no ink."""
    tokens: list[str]
    """In IM2LATEX-100K's normalised form."""
    confidence: float
    """The chance that `latex` has the image's symbols and structure."""
    number: str | None = None
    """The equation number without its parentheses. Several are joined by ", "."""

    @property
    def mathml(self) -> str:
        """`latex` as MathML, with its xmlns."""
        return _native.mathml(self.latex)


@dataclass(frozen=True, kw_only=True)
class Layout(Origin):
    label: str
    confidence: float
    probabilities: dict[str, float]


@dataclass(frozen=True)
class FormulaTrace:
    """The activations of a greedy run, for N patches."""

    backbone: NDArray[np.float32]
    """[height, width, channels]"""
    encoded: NDArray[np.float32]
    """[1 + N, width], [CLS] first"""
    logits: NDArray[np.float32]
    """[steps, vocabulary]"""
    attention: NDArray[np.float32]
    """[steps, N]"""
    tokens: NDArray[np.int32]
    """[steps]"""


@dataclass(frozen=True)
class LayoutTrace:
    """The activations of one pass over a page."""

    input: NDArray[np.float32]
    """[height, width, 3], normalised"""
    features: NDArray[np.float32]
    """[channels], after pooling and the last norm"""
    logits: NDArray[np.float32]
    """[classes]"""


class Error(RuntimeError):
    """An image or a model could not be read. For a page of a list, the members say which."""

    index: int = 0
    path: str | None = None
    page: int | None = None
