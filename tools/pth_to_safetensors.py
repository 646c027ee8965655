#!/usr/bin/env python3
"""Turn a PyTorch checkpoint (.pth, .pt) into safetensors, for `recto import`.

Needs NumPy and not PyTorch. No code from the checkpoint runs: its pickle can rebuild tensors and
plain containers, and everything else that it names becomes an inert placeholder.
"""

import argparse
import json
import pickle
import struct
import sys
import zipfile
from collections import OrderedDict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

# PyTorch's storage classes: the type's name in safetensors, and its size.
ELEMENT_TYPES = {
    "DoubleStorage": ("F64", 8),
    "FloatStorage": ("F32", 4),
    "HalfStorage": ("F16", 2),
    "BFloat16Storage": ("BF16", 2),
    "LongStorage": ("I64", 8),
    "IntStorage": ("I32", 4),
    "ShortStorage": ("I16", 2),
    "CharStorage": ("I8", 1),
    "ByteStorage": ("U8", 1),
    "BoolStorage": ("BOOL", 1),
}
USUAL_KEYS = ("state_dict", "model", "model_state_dict")
# A moving average of the weights, which timm loads in place of the usual ones.
AVERAGED_KEYS = ("state_dict_ema", "model_ema")
LEGACY_MAGIC = 0x1950A86A20F9469CFC6C


@dataclass
class Storage:
    dtype: str
    item_size: int
    data: bytes = b""


class Tensor(NamedTuple):
    storage: Storage
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]

    def to_bytes(self) -> bytes:
        size = self.storage.item_size
        # NumPy refuses a view that leaves the buffer, unless the buffer is empty.
        if not self.storage.data and 0 not in self.shape:
            raise ValueError("a tensor's data is missing")
        strides = [stride * size for stride in self.strides]
        return np.ndarray(
            self.shape, f"V{size}", self.storage.data, self.offset * size, strides
        ).tobytes()


class Placeholder:
    """Stands for any class or function that is not needed, and accepts what pickle gives it."""

    def __init__(self, *_: object, **__: object) -> None: ...
    def __call__(self, *_: object) -> None: ...
    def __setstate__(self, _: object) -> None: ...
    def __setitem__(self, _: object, __: object) -> None: ...
    def extend(self, _: object) -> None: ...
    def append(self, _: object) -> None: ...


class Unpickler(pickle.Unpickler):
    def __init__(self, file: IO[bytes], storages: dict[str, Storage]) -> None:
        super().__init__(file, encoding="latin-1")
        self.storages = storages

    def find_class(self, module: str, name: str) -> object:
        if name in ELEMENT_TYPES:
            return ELEMENT_TYPES[name]
        if (module, name) == ("collections", "OrderedDict"):
            return OrderedDict
        if module == "torch._utils" and name in ("_rebuild_tensor", "_rebuild_tensor_v2"):
            return lambda *arguments: Tensor(*arguments[:4])
        if module == "torch._utils" and name.startswith("_rebuild_parameter"):
            return lambda tensor, *_: tensor
        return type(name, (Placeholder,), {})

    def persistent_load(self, identifier: Any) -> Storage | None:
        kind, element_type, key = identifier[:3]
        if kind != "storage":
            return None
        if not isinstance(element_type, tuple):
            raise ValueError(f"tensors in {element_type.__name__} are not supported")
        return self.storages.setdefault(key, Storage(*element_type))


def load_zip(path: Path) -> object:
    storages: dict[str, Storage] = {}
    with zipfile.ZipFile(path) as archive:
        root = archive.namelist()[0].split("/")[0]
        with archive.open(f"{root}/data.pkl") as file:
            checkpoint = Unpickler(file, storages).load()
        for key, storage in storages.items():
            storage.data = archive.read(f"{root}/data/{key}")
    return checkpoint


def load_legacy(file: IO[bytes]) -> object:
    """The format before PyTorch 1.6: five pickles, then each storage behind its length."""
    storages: dict[str, Storage] = {}
    if Unpickler(file, storages).load() != LEGACY_MAGIC:
        raise ValueError("not a PyTorch checkpoint")
    _version, _system, checkpoint, keys = (Unpickler(file, storages).load() for _ in range(4))
    for key in keys:
        (count,) = struct.unpack("<q", file.read(8))
        storages[key].data = file.read(count * storages[key].item_size)
    return checkpoint


def load(path: Path) -> object:
    with path.open("rb") as file:
        is_zip = file.read(2) == b"PK"
        file.seek(0)
        return load_zip(path) if is_zip else load_legacy(file)


def state_dicts(value: object, name: str = "") -> Iterator[tuple[str, dict[str, Tensor]]]:
    """Each dictionary that holds tensors, with the dotted keys that lead to it."""
    if not isinstance(value, dict):
        return
    if tensors := {key: item for key, item in value.items() if isinstance(item, Tensor)}:
        yield name, tensors
    for key, item in value.items():
        if isinstance(key, str):
            yield from state_dicts(item, f"{name}.{key}" if name else key)


def choose_key(found: Collection[str], key: str | None) -> str:
    if not found:
        raise ValueError("it holds no state dictionary; save model.state_dict(), not the model")
    if key is None:
        candidates = (
            [name for name in AVERAGED_KEYS if name in found]
            or [name for name in USUAL_KEYS if name in found]
            or list(found)
        )
        key = candidates[0] if len(candidates) == 1 else None
    if key is None or key not in found:
        raise ValueError(f"choose the weights with --key, from {list(found)}")
    return key


def without_wrappers(tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    # DataParallel and torch.compile put these before every name.
    return {
        name.removeprefix("module.").removeprefix("_orig_mod."): tensor
        for name, tensor in tensors.items()
    }


def encode(tensors: dict[str, Tensor]) -> bytes:
    table = {}
    data = bytearray()
    # The widest first, so that every tensor is aligned.
    for name, tensor in sorted(tensors.items(), key=lambda item: -item[1].storage.item_size):
        start = len(data)
        data += tensor.to_bytes()
        table[name] = {
            "dtype": tensor.storage.dtype,
            "shape": tensor.shape,
            "data_offsets": [start, len(data)],
        }
    header = json.dumps(table).encode()
    header += b" " * (-len(header) % 8)
    return struct.pack("<Q", len(header)) + header + data


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("output", type=Path, help="a new .safetensors file")
    parser.add_argument("--key", help="where the weights are, if the checkpoint has several sets")
    arguments = parser.parse_args()
    try:
        found = dict(state_dicts(load(arguments.checkpoint)))
        key = choose_key(found, arguments.key)
        tensors = without_wrappers(found.pop(key))
        content = encode(tensors)
        with arguments.output.open("xb") as file:
            file.write(content)
    except Exception as error:  # a damaged pickle can raise nearly anything
        print(f"cannot convert {arguments.checkpoint}: {error}", file=sys.stderr)
        return 2
    print(f"wrote {len(tensors)} tensors to {arguments.output}", file=sys.stderr)
    if found and arguments.key is None:
        print(f"took {key!r}; --key chooses one of {list(found)} instead", file=sys.stderr)
    return 0


if __name__ == "__main__":
    sys.exit(main())
