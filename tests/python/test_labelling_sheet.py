"""From `recto suggest --sheet` through a real browser to `recto fit`."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from PIL import Image

SAMPLES = Path(__file__).parents[2] / "samples/pages"


def records_of(*command):
    output = subprocess.run([*command, "--json"], check=True, capture_output=True).stdout
    return [json.loads(line) for line in output.splitlines()]


def test_a_table_saved_from_the_sheet_fits_a_model(program, browser, tmp_path):
    scans = tmp_path / "scans"
    scans.mkdir()
    for name in (
        '<img src=x onerror="alert(1)">.jpg',
        "=דף א,\tב.jpg",
        os.fsdecode(b"caf\xe9.jpg"),
    ):
        shutil.copy(SAMPLES / "C.jpg", scans / name)
    first, second = (Image.open(SAMPLES / name) for name in ("U.jpg", "Y.jpg"))
    first.save(scans / "book.tif", save_all=True, append_images=[second])
    picked = records_of(program, "suggest", scans, "--sheet", tmp_path / "sheet.html")

    sheet = browser.new_page(offline=True)
    errors = []
    sheet.on("pageerror", lambda error: errors.append(error))
    sheet.goto((tmp_path / "sheet.html").as_uri())
    sheet.wait_for_function("picture.naturalWidth > 300")
    for key in ["9", "ArrowLeft", "1", "1", "8", "8", "5", "Backspace"]:
        sheet.keyboard.press(key)
        assert sheet.locator("img").count() == 1
    assert sheet.inner_text("#progress") == "4 of 5 labelled, not saved."
    with sheet.expect_download() as download:
        sheet.keyboard.press("s")
    download.value.save_as(tmp_path / "downloads/labels.tsv")
    assert not errors

    table = tmp_path / "downloads/labels.tsv"
    (report,) = records_of(program, "fit", table, "-o", tmp_path / "fitted.recto")
    assert (report["pages_by_class"]["C"], report["pages_by_class"]["Y"], report["pages"]) == (
        2,
        2,
        4,
    )
    assert records_of(program, "suggest", scans, "--labelled", table) == picked[4:]
