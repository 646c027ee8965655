"""The Python package, against the program."""

import io
import json
import multiprocessing
import os
import pickle
import shutil
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import recto

ROOT = Path(__file__).parents[2]
FORMULA = ROOT / "samples/formulas/quadratic.png"
SYMBOL = ROOT / "samples/formulas/symbol.png"
PAGES = ROOT / "samples/pages"


def records_of(*command):
    output = subprocess.run([*command, "--json"], check=True, capture_output=True).stdout
    return [json.loads(line) for line in output.splitlines()]


@pytest.fixture
def book(tmp_path):
    first, second = (Image.open(PAGES / name) for name in ("U.jpg", "O.jpg"))
    first.save(tmp_path / "book.tif", save_all=True, append_images=[second])
    return tmp_path / "book.tif"


def test_formulas_are_the_programs(program):
    records = records_of(program, "formula", FORMULA.parent, "--beam", "2", "--readings", "1")
    for ours, record in zip(
        recto.formula([FORMULA.parent], beam=2, readings=1), records, strict=True
    ):
        assert [ours.path, ours.latex, ours.tokens] == list(record.values())[:3]
        assert ours.confidence == np.float32(record["confidence"])


def test_layouts_are_the_programs(program, book):
    pages = recto.layout(path for path in (book, PAGES / "C.jpg"))
    assert [(page.index, page.page) for page in pages] == [(0, 1), (0, 2), (1, None)]
    records = records_of(program, "layout", book, PAGES / "C.jpg")
    for ours, record in zip(pages, records, strict=True):
        assert (ours.path, ours.label) == (record["path"], record["label"])
        assert ours.probabilities == {
            label: np.float32(value) for label, value in record["probabilities"].items()
        }


def test_an_image_in_any_form_reads_like_its_file(tmp_path):
    picture = Image.open(FORMULA).convert("L")
    picture.save(tmp_path / "grey.png")
    grey = np.asarray(picture)
    sideways = picture.transpose(Image.Transpose.ROTATE_90)
    sideways.getexif()[0x0112] = 6
    forms = [
        str(tmp_path / "grey.png"),
        (tmp_path / "grey.png").read_bytes(),
        bytearray((tmp_path / "grey.png").read_bytes()),
        grey,
        np.asfortranarray(grey),
        grey[..., None],
        sideways,
        Image.fromarray(grey.astype(np.uint16) * 257),
        *(picture.convert(mode) for mode in ("L", "LA", "P", "RGB", "RGBA", "CMYK", "I")),
    ]
    expected = recto.formula(tmp_path / "grey.png")
    assert expected.latex.startswith(r"x = \frac")
    for found in [*recto.formula(forms), recto.formula(grey), recto.formula(picture)]:
        assert (found.latex, found.confidence) == (expected.latex, expected.confidence)
    assert recto.formula(grey > 160).latex.startswith(r"x = \frac")


def test_a_large_page_in_memory_is_reduced_as_its_file_is(tmp_path):
    page = Image.open(PAGES / "U.jpg").convert("RGB").resize((2100, 2900), Image.Resampling.NEAREST)
    page.save(tmp_path / "page.ppm")
    assert recto.layout(page).probabilities == recto.layout(tmp_path / "page.ppm").probabilities


@pytest.mark.parametrize(
    ("task", "model", "image"),
    [("formula", recto.FormulaModel, FORMULA), ("layout", recto.LayoutModel, PAGES / "U.jpg")],
)
def test_traces_are_the_programs(program, tmp_path, task, model, image):
    weights = ROOT / f"models/weights/{task}.recto"
    subprocess.run([program, "trace", image, "--model", weights, "-o", tmp_path], check=True)
    arrays = vars(model(weights).trace(image))
    assert set(arrays) == {path.stem for path in tmp_path.iterdir()}
    for name, array in arrays.items():
        np.testing.assert_array_equal(array, np.load(tmp_path / f"{name}.npy"), strict=True)


def test_a_bad_image_in_a_list_raises_or_is_handed_over(tmp_path):
    broken = tmp_path / os.fsdecode(b"caf\xe9.png")
    broken.write_bytes(FORMULA.read_bytes()[:200])
    with pytest.raises(recto.Error, match="caf\udce9") as raised:
        recto.formula([SYMBOL, broken, SYMBOL])
    assert (raised.value.index, raised.value.path) == (1, str(broken))

    errors = []
    found = recto.formula([b"junk", SYMBOL, broken], on_error=errors.append)
    assert [(formula.index, formula.latex) for formula in found] == [(1, r"\lambda")]
    assert [error.index for error in errors] == [0, 2]
    with pytest.raises(recto.Error, match="caf\udce9"):
        recto.formula(broken)
    assert recto.formula([shutil.copy(SYMBOL, broken)])[0].path == str(broken)


def test_mistakes_are_named(book, tmp_path):
    layout_weights = ROOT / "models/weights/layout.recto"
    for call, kind, message in [
        (lambda: recto.layout(book), recto.Error, "several pages"),
        (lambda: recto.formula(tmp_path / "absent.png"), recto.Error, "absent.png: No such"),
        (lambda: recto.formula(np.zeros((9, 9))), TypeError, "float64"),
        (lambda: recto.formula(np.zeros((3, 9, 9), np.uint8)), ValueError, "channels"),
        (lambda: recto.formula(np.zeros((0, 9), np.uint8)), ValueError, "height"),
        (lambda: recto.formula(io.BytesIO(b"a\nb")), TypeError, "BytesIO"),
        (lambda: recto.formula(None), TypeError, "NoneType"),
        (lambda: recto.formula(SYMBOL, beam=0), recto.Error, "beam"),
        (lambda: recto.formula(SYMBOL, readings=9), recto.Error, "readings"),
        (lambda: recto.formula(SYMBOL, max_tokens=0), recto.Error, "max_tokens"),
        (lambda: recto.FormulaModel(layout_weights).read(SYMBOL), recto.Error, "layout model"),
        (lambda: recto.FormulaModel(threads=0).read(SYMBOL), recto.Error, "threads"),
        (lambda: recto.FormulaModel(device="gpu").read(SYMBOL), recto.Error, "cpu or cuda"),
    ]:
        with pytest.raises(kind, match=message):
            call()


def run_alone(script, folder):
    """In a process of its own, since a fault would hang it."""
    environment = {**os.environ, "PYTHONPATH": str(ROOT / "tools/python")}
    command = [sys.executable, "-c", textwrap.dedent(script), SYMBOL]
    return subprocess.check_output(command, cwd=folder, env=environment, timeout=60, text=True)


def test_python_runs_while_the_engine_waits_on_a_pipe(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    script = """
        import recto, sys, threading
        from pathlib import Path
        for images in "pipe", ["pipe"]:
            threading.Timer(0.2, Path("pipe").write_bytes, [Path(sys.argv[1]).read_bytes()]).start()
            recto.formula(images)
        print("numpy" in sys.modules)"""
    assert run_alone(script, tmp_path) == "False\n"


def test_an_interrupt_ends_a_list_that_would_never_end(tmp_path):
    os.mkfifo(tmp_path / "silent")
    script = """
        import recto, signal, sys, threading
        signal.signal(signal.SIGINT, signal.default_int_handler)  # background jobs ignore it
        threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
        try:
            recto.FormulaModel(threads=2).read([sys.argv[1]] * 20_000 + ["silent"])
        except KeyboardInterrupt:
            print("interrupted")"""
    assert run_alone(script, tmp_path) == "interrupted\n"


def read_on_two_threads(path):
    return recto.FormulaModel(threads=2).read(path)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_threads_and_forked_processes_share_a_model():
    expected = read_on_two_threads(FORMULA)
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(recto.formula, [FORMULA] * 6)) == [expected] * 6
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(read_on_two_threads, [FORMULA]).get(60) == expected
    assert pickle.loads(pickle.dumps(recto.formula))(FORMULA) == expected
