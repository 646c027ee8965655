"""Compares networks and inputs at one small budget: python -m recto_train.layout.compare FOLDER

Trains each variant on the same 2,500 generated pages, and scores it with the recto program on real
pages. Run it again to go on after an interruption.
"""

import argparse
import tempfile
from pathlib import Path

from recto_train.layout import measure, train

_BUDGET = "--shards 0 10"
_PAPERS_TRAINING = (
    "--head-steps 20 --steps 292 --batch 8 --rate 3e-4 "
    "--masking 0.5 --no-muon --no-jitter --hints 0"
)
_OUR_TRAINING = "--head-steps 10 --steps 146"

VARIANTS = {
    "tiny-otsu": f"--backbone tiny --preparation otsu --storage int8 {_PAPERS_TRAINING}",
    "atto-otsu": f"--preparation otsu {_PAPERS_TRAINING}",
    "atto-otsu-hints": f"--preparation otsu {_OUR_TRAINING}",
    "atto-otsu-320-hints": f"--preparation otsu --size 320 320 {_OUR_TRAINING}",
    "atto-ink-hints": f"--preparation ink --size 224 224 {_OUR_TRAINING}",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the cached pages and each variant's run")
    parser.add_argument("--recto", type=Path, default=Path("build/recto"))
    parser.add_argument("--real", type=Path, required=True, help=measure.REAL_TABLE_HELP)
    settings = parser.parse_args()
    for name, options in VARIANTS.items():
        run, pages = settings.folder / name, settings.folder / "pages"
        train.main([str(run), "--pages", str(pages), *_BUDGET.split(), *options.split()])
        model = run / "layout.recto"
        print(f"{name}, {model.stat().st_size / 1e6:.1f} MB")
        with tempfile.TemporaryDirectory() as scratch:
            recto = measure.Program(settings.recto, model)
            measure.measure_real(recto, settings.real, "sure", Path(scratch))


if __name__ == "__main__":
    main()
