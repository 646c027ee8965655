"""What `recto formula` and `recto layout` do, on another runtime.

    peer_job.py EXPORTS RUNTIME '{"PART": "FORM", ...}' THREADS

For each JSON list of paths on standard input, it prints a list of answers. Pillow decodes, and
recto's own C++ prepares the image, so that the networks see the same input. There is no grammar,
and the tokens are not tidied.
"""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from runtimes import LOADERS
from runtimes import Floats as Floats
from runtimes import Network as Network

from recto import _native

Header = dict[str, Any]

# As in recto.
BEAM = 5
START, END = 0, 1
MOST_TOKENS = 1024
MOST_PAGE_PIXELS = 2048 * 2048


def read_formula(header: Header, path: Path, encoder: Network, step: Network) -> str:
    with Image.open(path) as file:
        pixels = np.array(file if file.mode in ("L", "RGB") else file.convert("RGBA"))
    prepared = _native.prepare_formula(pixels, header["preparation"]["glyph_height"])
    if prepared is None:
        return ""
    memory, keys, *state = encoder(prepared.image.astype(np.float32)[None, None])
    state.append(np.zeros((1, len(memory)), np.float32))

    vocabulary = header["vocabulary"]
    limit = min(MOST_TOKENS, 16 + prepared.image.size // 24)
    parents, tokens, totals = np.array([0]), np.array([START]), np.zeros(1, np.float32)
    live: list[list[int]] = [[]]
    ended: list[tuple[float, list[int]]] = []
    for length in range(1, limit + 1):
        *state, totals, places = step(memory, keys, *state, parents, tokens, totals)
        totals = totals[: BEAM - len(ended)]
        parents, tokens = np.divmod(places[: len(totals)], len(vocabulary))
        live = [[*live[p], t] for p, t in zip(parents.tolist(), tokens.tolist(), strict=True)]
        if any(beam[-1] == END for beam in live):
            ended += [(totals[i] / length, b[:-1]) for i, b in enumerate(live) if b[-1] == END]
            live = [beam for beam in live if beam[-1] != END]
            parents, tokens, totals = (array[tokens != END] for array in (parents, tokens, totals))
        if not live or (ended and max(ended)[0] > totals[0] / limit):
            break
    return " ".join(vocabulary[token] for token in (max(ended)[1] if ended else live[0]))


def read_layout(header: Header, path: Path, network: Network) -> str:
    with Image.open(path) as file:
        reduction = 1
        while file.width * file.height > MOST_PAGE_PIXELS * reduction**2:
            reduction *= 2
        file.draft("L", (file.width // reduction, file.height // reduction))
        pixels = np.array(file if file.mode == "L" else file.convert("L"))
    preparation, labels = header["preparation"], header["labels"]
    page = _native.prepare_page(pixels, json.dumps(preparation))[0].transpose(2, 0, 1)
    views = [page, page[..., ::-1]] if header.get("average_with_mirror") else [page]
    pages = np.array(views, np.float32)
    pages -= 255 * np.array(preparation["mean"], np.float32)[:, None, None]
    pages /= 255 * np.array(preparation["std"], np.float32)[:, None, None]
    scores, *others = network(pages)[0]
    for mirror_scores in others:
        scores = scores + mirror_scores[_native.mirrored_classes(labels)]
    return str(labels[scores.argmax()])


READERS: dict[str, Callable[..., str]] = {"formula": read_formula, "layout": read_layout}


def main() -> None:
    exports, runtime, forms, threads = sys.argv[1:]
    header = json.loads(Path(exports, "header.json").read_text())
    networks = {
        name: LOADERS[runtime](Path(exports, name, form), int(threads))
        for name, form in json.loads(forms).items()
    }
    for line in sys.stdin:
        read = READERS[header["task"]]
        print(json.dumps([read(header, path, **networks) for path in json.loads(line)]), flush=True)


if __name__ == "__main__":
    main()
