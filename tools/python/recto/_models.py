"""The two models. All the work is the C++ API's."""

from __future__ import annotations

import io
import pathlib
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, TypeVar, overload

from recto import _native
from recto._results import Error, Formula, FormulaTrace, Layout, LayoutTrace
from recto._sources import is_source, to_native

if TYPE_CHECKING:
    from recto._sources import Path, Source

Result = TypeVar("Result")
OnError = Callable[[Error], object] | None


def _failure(message: str, origin: dict[str, Any]) -> Error:
    error = Error(message)
    vars(error).update(origin)
    return error


def _read(
    engine: Any, images: object, options: object, result: Callable[..., Result], on_error: OnError
) -> Result | list[Result]:
    """`result` takes the engine's result and the members of an Origin."""
    if is_source(images) or isinstance(images, io.IOBase) or not isinstance(images, Iterable):
        image = to_native(images)
        return result(engine.read(image, options), path=image if isinstance(image, str) else None)

    results: list[Result] = []
    errors: list[Error] = []

    def receive(index: int, path: str, page: int, message: str, found: object) -> None:
        origin = {"index": index, "path": path or None, "page": page or None}
        if not message:
            results.append(result(found, **origin))
        elif on_error:
            errors.append(_failure(message, origin))
        else:
            raise _failure(message, origin)

    engine.read_each([to_native(image) for image in images], receive, options)
    if on_error:
        # Here, and not in receive(), which runs on any of the engine's threads.
        for error in errors:
            on_error(error)
    return results


class _Model:
    def __init__(
        self,
        file: Path | None = None,
        *,
        device: Literal["cpu", "cuda"] = "cpu",
        precision: Literal["fp32", "int8"] | None = None,
        threads: int | None = None,
    ) -> None:
        """`file` is a .recto file in place of the shipped one. It is loaded on first use."""
        self._file = file
        self._settings = device, precision, threads

    def _load(self, task: str, engine: Callable[..., Result]) -> Result:
        shipped = pathlib.Path(__file__).with_name("weights") / f"{task}.recto"
        return engine(shipped if self._file is None else self._file, *self._settings)

    def __getstate__(self) -> dict[str, object]:
        """Another process loads the model for itself."""
        return {"_file": self._file, "_settings": self._settings}


def _formula(found: _native.FormulaResult, **origin: Any) -> Formula:
    return Formula(
        latex=found.latex,
        tokens=found.tokens,
        confidence=found.confidence,
        number=found.number or None,
        **origin,
    )


class FormulaModel(_Model):
    """Reads formulas. Threads may share one."""

    @cached_property
    def _engine(self) -> _native.FormulaModel:
        return self._load("formula", _native.FormulaModel)

    # A string and an array are iterable too, and are one image.
    @overload
    def read(  # type: ignore[overload-overlap]
        self,
        images: Source,
        *,
        beam: int = ...,
        max_tokens: int = ...,
        readings: int = ...,
        raw: bool = ...,
    ) -> Formula: ...
    @overload
    def read(
        self,
        images: Iterable[Source],
        *,
        beam: int = ...,
        max_tokens: int = ...,
        readings: int = ...,
        raw: bool = ...,
        on_error: OnError = ...,
    ) -> list[Formula]: ...
    def read(
        self,
        images: Source | Iterable[Source],
        *,
        beam: int | None = None,
        max_tokens: int | None = None,
        readings: int | None = None,
        raw: bool = False,
        on_error: OnError = None,
    ) -> Formula | list[Formula]:
        """The formula in one image, or a list of those in several files, folders or images.

        An image that cannot be read raises Error. With `on_error`, one in a list is left out of the
        results, and that function gets the Error.
        """
        options = _native.FormulaOptions()
        options.raw = raw
        for name, value in ("beam", beam), ("max_tokens", max_tokens), ("readings", readings):
            if value is not None:
                setattr(options, name, value)
        return _read(self._engine, images, options, _formula, on_error)

    def trace(self, image: Source, *, raw: bool = False, steps: int = 0) -> FormulaTrace:
        """A greedy run of exactly `steps` steps, or else up to the end token."""
        import numpy as np

        arrays, tokens = self._engine.trace(to_native(image), raw, steps)
        return FormulaTrace(**arrays, tokens=np.array(tokens, np.int32))


class LayoutModel(_Model):
    """Sorts pages by their layout. Threads may share one."""

    @cached_property
    def _engine(self) -> _native.LayoutModel:
        return self._load("layout", _native.LayoutModel)

    @property
    def labels(self) -> list[str]:
        """The classes, in the order of a trace's logits."""
        return self._engine.labels

    def _layout(self, found: _native.LayoutResult, **origin: Any) -> Layout:
        by_label = dict(zip(self.labels, found.probabilities, strict=True))
        return Layout(
            label=found.label, confidence=found.confidence, probabilities=by_label, **origin
        )

    @overload
    def read(  # type: ignore[overload-overlap]
        self, pages: Source, *, raw: bool = ...
    ) -> Layout: ...
    @overload
    def read(
        self, pages: Iterable[Source], *, raw: bool = ..., on_error: OnError = ...
    ) -> list[Layout]: ...
    def read(
        self, pages: Source | Iterable[Source], *, raw: bool = False, on_error: OnError = None
    ) -> Layout | list[Layout]:
        """The layout of one page, or a list for every page of several files, folders or images.

        A page that cannot be read raises Error. With `on_error`, one in a list is left out of the
        results, and that function gets the Error.
        """
        return _read(self._engine, pages, raw, self._layout, on_error)

    def trace(self, page: Source, *, raw: bool = False) -> LayoutTrace:
        arrays, _ = self._engine.trace(to_native(page), raw, 0)
        return LayoutTrace(**arrays)
