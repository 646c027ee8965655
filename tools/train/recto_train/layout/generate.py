"""Writes generated pages and their labels.tsv: python -m recto_train.layout.generate FOLDER

The classes take turns. No seed gives a page that the trainer sees.
"""

import argparse
from pathlib import Path

import cv2

from recto_train.layout.labels import LABELS
from recto_train.layout.pages.page import generate_page


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=900)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--held-out", action="store_true", help="in fonts and styles that training leaves out"
    )
    settings = parser.parse_args(arguments)
    settings.folder.mkdir(parents=True)
    rows = ["file\tlabel\n"]
    for index in range(settings.count):
        label = LABELS[index % len(LABELS)]
        page = generate_page(f"test {settings.seed} {index}", label, settings.held_out)
        _, jpeg = cv2.imencode(".jpg", page.image, [cv2.IMWRITE_JPEG_QUALITY, 80])
        name = f"{index:05}.jpg"
        (settings.folder / name).write_bytes(jpeg.tobytes())
        rows.append(f"{name}\t{label}\n")
    (settings.folder / "labels.tsv").write_text("".join(rows))


if __name__ == "__main__":
    main()
