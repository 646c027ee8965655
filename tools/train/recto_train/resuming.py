"""Files from which an interrupted command goes on."""

import gzip
import json
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any


@contextmanager
def written_whole(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes its name only once it is complete."""
    partial = path.with_suffix(".partial")
    with partial.open("wb") as file:
        yield file
    partial.replace(path)


def kept_as_json(path: Path, compute: Callable[[], Any]) -> Any:
    """Computes the value only if no earlier run did."""
    if not path.exists():
        print("computing", path.stem, file=sys.stderr)
        text = json.dumps(compute())
        with written_whole(path) as file:
            file.write(text.encode())
    return json.loads(path.read_text())


def save_pickle(path: Path, value: object) -> None:
    with written_whole(path) as file:
        file.write(gzip.compress(pickle.dumps(value), 4))


def load_pickle(path: Path) -> Any:
    """Only for files that the trainer wrote itself: a pickle can run code."""
    return pickle.loads(gzip.decompress(path.read_bytes()))
