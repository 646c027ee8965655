"""Draws the README's picture from the pages that `recto explain` writes for two samples."""

import argparse
import io
import subprocess
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import Browser, sync_playwright

SAMPLES = Path(__file__).parents[2] / "samples"
HEIGHT = 290

# Each script runs in a finished page, and gives the parts of one card.
FORMULA = """[
  html("div", {}, $("original").lastChild), "↓", html("code", {}, run.latex),
  html("div", { class: "large" }, typeset(run.tokens))]"""
LAYOUT = """[html("div", { style: "display: flex; gap: 14px; align-items: center" },
  filled(original(), { height: 210 }, []), "→",
  html("div", { style: "width: 84px; text-align: center" },
       diagram(answer), html("b", {}, answer)))]"""


def draw_card(browser: Browser, page: Path, title: str, parts: str, width: int) -> Image.Image:
    tab = browser.new_page(viewport={"width": width, "height": HEIGHT}, device_scale_factor=1.5)
    tab.goto(page.as_uri())
    tab.wait_for_selector("#maps canvas")
    style = "position: fixed; inset: 6px; display: grid; place-items: center; padding: 8px"
    tab.evaluate(
        f"""document.body.replaceChildren(html("div", {{ class: "card", style: "{style}" }},
              html("code", {{ class: "note" }}, "$ {title}"), ...{parts}))"""
    )
    return Image.open(io.BytesIO(tab.screenshot())).convert("RGB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()

    cards = []
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path="/usr/bin/chromium")
        for task, sample, parts, width in [
            ("formula", SAMPLES / "formulas/quadratic.png", FORMULA, 460),
            ("layout", SAMPLES / "pages/U.jpg", LAYOUT, 340),
        ]:
            page = Path(folder) / f"{task}.html"
            subprocess.run([arguments.program, "explain", task, sample, "-o", page], check=True)
            cards.append(draw_card(browser, page, f"recto {task} {sample.name}", parts, width))

    left, right = cards
    picture = Image.new("RGB", (left.width + right.width, left.height))
    picture.paste(left)
    picture.paste(right, (left.width, 0))
    picture.quantize(64).save(arguments.output, optimize=True)


if __name__ == "__main__":
    main()
