"""What earlier releases wrote still opens, and the commands in their manuals still run."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from PIL import Image

import recto

ROOT = Path(__file__).parents[2]
RELEASES = {"0.1.0": "0c3e05f", "0.3.0": "f44be26"}

COMMANDS = r"""
recto formula screenshot.png
recto formula crops/ --json --beam 3 --max-tokens 99 --readings 2 --precision fp32 --device cpu
recto formula - --raw --threads 2 --batch 3 --isa auto --profile < screenshot.png
recto layout book.pdf scans/ --csv -o layouts.csv
recto layout scans --json -o layouts.jsonl --resume
recto layout scans --json -o layouts.jsonl --resume
ls scans/*.jpg > files.txt
recto layout --files-from files.txt --json --shard 0/100 > sample.jsonl
recto layout scans/ --csv -o pages.csv --review-below 0.8 --summary books.csv
echo "series.png,x" > crops/labels.tsv
recto eval formula crops/labels.tsv --beam 2 --max-tokens 99 --readings 1
recto eval layout scans/labels.tsv --json --beam 2 --raw
recto suggest scans/ -n 40 --sheet label-me.html --strategy margin --seed 1 --force --csv
recto suggest scans/ book.pdf --labelled scans/labels.tsv --json
recto fit scans/labels.tsv -o mine.recto --layers head --force --json
recto layout scans/ --model mine.recto
recto explain formula screenshot.png -o formula.html --beam 2 --force
recto explain layout book.pdf -o layout.html --page 2 --raw
recto import hvt/checkpoint.safetensors --from doc2tex --config hvt/config.json \
  --vocab hvt/vocab.txt -o hvt.recto --storage fp16 --force
recto trace hvt/case0/image.png --model hvt.recto --raw --steps 24 -o arrays/
recto info; recto info hvt.recto --json
recto selftest --precision int8
recto bench --op matmul --shape 5x6x7 --seconds 0 --json --no-check --profile
recto bench --filter compact_decoder --seconds 0 --no-check
recto manual; recto completion bash; recto completion fish; recto completion zsh
"""


def test_the_commands_of_0_3_0(program, tmp_path):
    for source, name in ("samples/formulas", "crops"), ("samples/pages", "scans"):
        shutil.copytree(ROOT / source, tmp_path / name)
    shutil.copytree(ROOT / "tests/data/reference/hvt", tmp_path / "hvt")
    shutil.copy(ROOT / "samples/formulas/quadratic.png", tmp_path / "screenshot.png")
    pages = ["scans/C.jpg", "scans/U.jpg"]
    images = [Image.open(tmp_path / page) for page in pages]
    images[0].save(tmp_path / "book.pdf", save_all=True, append_images=images[1:], resolution=300)
    script = f"PATH={program.parent}:$PATH\n{COMMANDS}"
    done = subprocess.run(["sh", "-exc", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-600:]


def test_the_python_calls_of_0_3_0():
    formula, page = ROOT / "samples/formulas/symbol.png", ROOT / "samples/pages/U.jpg"
    read = recto.formula(formula, beam=2, max_tokens=9, readings=1, raw=False)
    assert (read.latex, read.tokens, read.page, read.index) == (r"\lambda", [r"\lambda"], None, 0)
    assert (read.path, read.confidence > 0) == (str(formula), True)
    errors = []
    [found] = recto.layout(["lost.png", page], raw=False, on_error=errors.append)
    assert (found.label, found.confidence) == ("U", found.probabilities["U"])
    assert [(type(e), e.index, e.path, e.page) for e in errors] == [
        (recto.Error, 0, "lost.png", None)
    ]
    model = recto.LayoutModel(device="cpu", threads=2, precision="fp32")
    assert model.read(page).label == model.labels[model.trace(page).logits.argmax()]
    assert len(recto.FormulaModel().trace(formula, steps=3).attention) == 3


@pytest.fixture(params=RELEASES)
def released(request, tmp_path):
    """A folder with the models that a release shipped."""
    for task in ("formula", "layout"):
        command = ["git", "show", f"{RELEASES[request.param]}:models/weights/{task}.recto"]
        (tmp_path / f"{task}.recto").write_bytes(subprocess.check_output(command, cwd=ROOT))
    return tmp_path


def test_released_models_read(released):
    formula = recto.FormulaModel(released / "formula.recto")
    latex = formula.read(ROOT / "samples/formulas/quadratic.png").latex
    assert latex == r"x = \frac{-b \pm \sqrt{b^2 - 4ac}}{2a}"
    layout = recto.LayoutModel(released / "layout.recto")
    assert layout.read(ROOT / "samples/pages/U.jpg").label == "U"


def test_released_result_files_are_label_tables(program, tmp_path):
    """Both releases wrote these columns."""
    shutil.copy(ROOT / "samples/pages/U.jpg", tmp_path)
    shutil.copy(ROOT / "samples/formulas/symbol.png", tmp_path)
    classes = ["C", "C-mirror", "L", "L-mirror", "U", "U-inverted", "O", "Y", "simple"]
    (tmp_path / "layout").write_text(
        f"path,page,label,confidence,{','.join(f'p({name})' for name in classes)},error\n"
        "U.jpg,,U,0.97,0.004,0.004,0.004,0.004,0.97,0.004,0.004,0.004,0.002,\n"
    )
    (tmp_path / "formula").write_text(
        "path,page,latex,tokens,confidence,error\nsymbol.png,,\\lambda,\\lambda,0.98452514,\n"
    )
    for task, score in ("layout", "accuracy"), ("formula", "same"):
        report = subprocess.check_output([program, "eval", task, tmp_path / task, "--json"])
        assert json.loads(report)[score] == 1
