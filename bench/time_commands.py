"""The recto program alone, with its default settings: how it scales, and every command's time."""

import shutil
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import compare_networks
from compare_jobs import FIRST_FILES, FOLDER_NAMES, SAMPLES, files_for
from measure import (
    ROOT,
    Entrant,
    Row,
    Settings,
    output_and_megabytes,
    output_of,
    take_turns,
    time_calls,
)
from PIL import Image


def _two_at_once(command: list[object]) -> None:
    copies = [subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) for _ in "ab"]
    if [copy.wait() for copy in copies] != [0, 0]:
        raise SystemExit(f"{command[:2]} failed beside a copy of itself")


def scaling(settings: Settings, task: str) -> list[Row]:
    files = files_for(settings, task)
    command: list[object] = [settings.program, task, *files]
    results: dict[str, tuple[str, float]] = {}

    def keep(name: str, *more: object) -> None:
        results[name] = output_and_megabytes([*command, *more])

    ways: dict[str, Callable[[], object]] = {
        "one": partial(keep, "one", "--threads", 1),
        "two": partial(keep, "two", "--threads", 2),
        "copies": partial(_two_at_once, command),
        "ten": partial(keep, "ten", *files * 9, "--threads", 2),
    }
    entrants = [Entrant(name, partial(time_calls, run, 0)) for name, run in ways.items()]
    one, two, copies, ten = (e.best for e in take_turns(entrants, settings.turns).values())
    (output, megabytes), (tenfold_output, tenfold_megabytes) = results["two"], results["ten"]
    if tenfold_output != output * 10 or results["one"][0] != output:
        raise SystemExit(f"recto {task} gives other answers with more files or fewer threads")
    figures = {
        "Speed of two threads over one": [one / two],
        "Throughput of two copies at once over one": [2 * two / copies],
        "Time for ten times the files": [ten / two],
        "Peak memory for ten times the files": [tenfold_megabytes / megabytes],
    }
    return [Row(f"{FOLDER_NAMES[task]} ({len(files)})", "", figures)]


def _table(path: Path, rows: list[tuple[Path, str]]) -> Path:
    """Each row has a copy of its own, since a table names no file twice."""
    lines = ["file\tlabel"]
    for number, (file, label) in enumerate(rows):
        copy = shutil.copy(file, path.with_name(f"{path.stem}-{number}{file.suffix}"))
        lines.append(f"{copy}\t{label}")
    path.write_text("\n".join(lines) + "\n")
    return path


def _commands(settings: Settings, folder: Path) -> dict[str, list[object]]:
    formula, page = (SAMPLES[task] / FIRST_FILES[task] for task in ("formula", "layout"))
    with Image.open(SAMPLES["formula"] / "wide.png") as line:
        lines = Image.new("L", (line.width, 8 * line.height))
        for top in range(0, lines.height, line.height):
            lines.paste(line, (0, top))
        lines.save(folder / "lines.png")
    with Image.open(page) as small:
        small.resize((8000, 12000), Image.Resampling.NEAREST).save(folder / "huge.jpg")

    formulas = [(file, "x") for file in files_for(settings, "formula")]
    pages = [(file, file.stem) for file in sorted(SAMPLES["layout"].glob("*.jpg"))]
    many_pages = _table(folder / "pages.tsv", pages * 10)
    few_pages = SAMPLES["layout"] / "labels.tsv"
    atto, tiny = (
        compare_networks.prepare(settings, case)
        for case in ("convnext_atto:288x224", "convnext_tiny:224x224")
    )
    model = ROOT / "models/weights/formula.recto"
    trace = ["--model", model, "--force", "-o", folder / "trace"]
    written = ["--force", "-o", folder / "written.recto"]
    html = ["--force", "-o", folder / "explained.html"]
    timm = ["--from", "timm", *written]
    return {
        "`formula`, one symbol": ["formula", SAMPLES["formula"] / "symbol.png"],
        "`formula`, eight long lines": ["formula", folder / "lines.png"],
        "`layout`, 0.5 megapixels": ["layout", page],
        "`layout`, 96 megapixels": ["layout", folder / "huge.jpg"],
        "`eval formula`, 2 files": ["eval", "formula", _table(folder / "two.tsv", formulas[:2])],
        "`eval formula`, 100 files": ["eval", "formula", _table(folder / "all.tsv", formulas)],
        "`eval layout`, 6 pages": ["eval", "layout", few_pages],
        "`eval layout`, 60 pages": ["eval", "layout", many_pages],
        "`fit --layers head`, 6 pages": ["fit", few_pages, "--layers", "head", *written],
        "`fit --layers head`, 60 pages": ["fit", many_pages, "--layers", "head", *written],
        "`fit --layers all`, 6 pages": ["fit", few_pages, "--layers", "all", *written],
        "`fit --layers all`, 60 pages": ["fit", many_pages, "--layers", "all", *written],
        "`suggest`, 6 pages": ["suggest", SAMPLES["layout"]],
        "`suggest`, 60 pages": ["suggest", *sorted(folder.glob("pages-*"))],
        "`trace`, one line": ["trace", formula, *trace],
        "`trace`, eight long lines": ["trace", folder / "lines.png", *trace],
        "`explain formula`, one line": ["explain", "formula", formula, *html],
        "`explain formula`, eight long lines": ["explain", "formula", folder / "lines.png", *html],
        "`explain layout`, 0.5 megapixels": ["explain", "layout", page, *html],
        "`explain layout`, 96 megapixels": ["explain", "layout", folder / "huge.jpg", *html],
        "`import`, ConvNeXt-Atto": ["import", atto / "model.safetensors", *timm],
        "`import`, ConvNeXt-Tiny": ["import", tiny / "model.safetensors", *timm],
        "`info`, the formula model": ["info", model],
        "`info`, ConvNeXt-Tiny": ["info", tiny / "model.recto"],
        "`selftest`": ["selftest"],
    }


def every_command(settings: Settings) -> list[Row]:
    with tempfile.TemporaryDirectory() as folder:
        entrants, peaks = [], {}
        for name, arguments in _commands(settings, Path(folder)).items():
            command = [settings.program, *arguments]
            peaks[name] = output_and_megabytes(command)[1]
            entrants.append(Entrant(name, partial(time_calls, partial(output_of, command), 0)))
        timed = take_turns(entrants, settings.turns)
    return [Row(name, "", {"ms": [timed[name].best], "MB": [peaks[name]]}) for name in timed]
