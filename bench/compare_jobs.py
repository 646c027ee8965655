"""The shipped models from files to answers: the recto program beside peer_job.py."""

import json
import subprocess
import sys
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from measure import (
    ROOT,
    Entrant,
    Row,
    Settings,
    output_and_megabytes,
    output_of,
    time_calls,
    timed_row,
)
from PIL import Image

SAMPLES = {"formula": ROOT / "samples/formulas", "layout": ROOT / "samples/pages"}
FIRST_FILES = {"formula": "quadratic.png", "layout": "C.jpg"}
FOLDER_NAMES = {"formula": "Formula files to LaTeX", "layout": "Full-size JPEG scans to labels"}
FOLDER_SIZES = {"formula": 100, "layout": 32}
SCAN_SIZE = (2864, 3880)
# Of a peer's answers, the share that must be recto's. Near ties and the grammar cause the rest.
LEAST_AGREEMENT = {"fp32": 0.9, "int8": 0.5}


def images_in(folder: Path) -> list[Path]:
    return sorted(path.resolve() for path in folder.iterdir() if path.suffix in (".png", ".jpg"))


def files_for(settings: Settings, task: str) -> list[Path]:
    def enlarge_samples(folder: Path) -> None:
        for path in images_in(SAMPLES["layout"]):
            with Image.open(path) as page:
                page.resize(SCAN_SIZE).convert("RGB").save(folder / path.name, quality=90)

    if task == "formula":
        folder = settings.formulas
    else:
        folder = settings.scans or settings.cached("scans", [], enlarge_samples)
    return list(islice(cycle(images_in(folder)), FOLDER_SIZES[task]))


def prepare(settings: Settings, task: str) -> Path:
    model = ROOT / "models/weights" / f"{task}.recto"

    def write(folder: Path) -> None:
        from shipped import export_model

        export_model(model, images_in(SAMPLES[task]), folder)

    return settings.cached(task, [model, ROOT / "bench/requirements.txt"], write)


def _peer_commands(settings: Settings, task: str, threads: int) -> list[tuple[str, list[str]]]:
    exports = prepare(settings, task)
    commands = []
    for peer, forms in settings.forms(exports).items():
        for form in forms:
            # Static quantisation would round a step's totals, and with them its choices.
            step = "dynamic.onnx" if settings.precision == "int8" else form
            parts = {"encoder": form, "step": step} if task == "formula" else {"network": form}
            job = [ROOT / "bench/peer_job.py", exports, peer, json.dumps(parts), threads]
            commands.append((peer, [sys.executable, *map(str, job)]))
    return commands


def _recto_command(settings: Settings, task: str, files: list[Path]) -> list[str]:
    once = ["--readings", 1] if task == "formula" else []  # as the peers read
    return settings.command(task, "--json", *once, *files)


def _recto_answers(output: str) -> list[str]:
    records = map(json.loads, output.splitlines())
    return [record.get("label") or " ".join(record["tokens"]) for record in records]


def _checked(settings: Settings, peer: str, answers: list[str], expected: list[str]) -> str:
    same = sum(answer == ours for answer, ours in zip(answers, expected, strict=True))
    if same < LEAST_AGREEMENT[settings.precision] * len(expected):
        raise SystemExit(f"{peer} gives recto's answer on only {same} of {len(expected)} files")
    return f"{same} of {len(expected)} answers are recto's"


def _start_workers(
    command: list[str], shares: list[list[Path]], stack: ExitStack
) -> Callable[[], list[str]]:
    """A process for each share of the files. The result has them all read their shares."""
    pipe = subprocess.PIPE
    start = partial(subprocess.Popen, command, stdin=pipe, stdout=pipe, text=True)
    workers = [stack.enter_context(start()) for _ in shares]

    def read() -> list[str]:
        for worker, share in zip(workers, shares, strict=True):
            print(json.dumps(list(map(str, share))), file=worker.stdin, flush=True)
        lines = [worker.stdout.readline() for worker in workers if worker.stdout]
        return [answer for line in lines for answer in json.loads(line)]

    return read


def compare_folder(settings: Settings, task: str) -> list[Row]:
    """recto's time is the whole command's. A peer has a warm process on each core."""
    files = files_for(settings, task)
    size = -(-len(files) // settings.threads)
    shares = [files[first : first + size] for first in range(0, len(files), size)]
    ours = partial(output_of, _recto_command(settings, task, files))
    expected = _recto_answers(ours())
    entrants = [Entrant("recto", partial(time_calls, ours, settings.seconds))]
    with ExitStack() as stack:
        for peer, command in _peer_commands(settings, task, threads=1):
            read = _start_workers(command, shares, stack)
            check = f"{command[-2]}, {_checked(settings, peer, read(), expected)}"
            entrants.append(Entrant(peer, partial(time_calls, read, settings.seconds), check))
        return [timed_row(f"{FOLDER_NAMES[task]}, each", entrants, settings.turns, len(files))]


def compare_start(settings: Settings, task: str) -> list[Row]:
    """A new process that reads one file."""
    file = SAMPLES[task] / FIRST_FILES[task]
    command = _recto_command(settings, task, [file])
    output, megabytes = output_and_megabytes(command)
    expected, peaks = _recto_answers(output), {"recto": [megabytes]}
    entrants = [
        Entrant("recto", partial(time_calls, partial(output_of, command), settings.seconds))
    ]
    request = json.dumps([str(file)])
    for peer, command in _peer_commands(settings, task, settings.threads):
        output, megabytes = output_and_megabytes(command, request)
        check = f"{command[-2]}, {_checked(settings, peer, json.loads(output), expected)}"
        peaks[peer] = min([megabytes], peaks.get(peer, [megabytes]))
        entrants.append(Entrant(peer, partial(_time_to_answer, command, file), check))
    return [
        timed_row(f"Start to first answer, {task}", entrants, settings.turns),
        Row(f"Peak memory, {task}", "MB", peaks),
    ]


def _time_to_answer(command: list[str], file: Path) -> tuple[float, float]:
    """Python's slow exit is left out."""
    with ExitStack() as stack:
        return time_calls(lambda: _start_workers(command, [[file]], stack)(), 0)
