"""What every row of the comparison shares: settings, cached exports, and taking turns."""

import hashlib
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from runtimes import FORMS

ROOT = Path(__file__).resolve().parent.parent

Turn = tuple[float, float]  # the best and the median time, in milliseconds


@dataclass
class Settings:
    program: Path
    cache: Path
    formulas: Path
    scans: Path | None
    peers: list[str]
    precision: str
    isa: str
    threads: int
    turns: int
    seconds: float

    def command(self, *arguments: object) -> list[str]:
        how = ["--threads", self.threads, "--isa", self.isa, "--precision", self.precision]
        return [str(word) for word in [self.program, *arguments, *how]]

    def forms(self, exports: Path) -> dict[str, list[str]]:
        """Of the peers for which the network in `exports` could be converted."""
        return {
            peer: forms
            for peer, forms in FORMS[self.precision].items()
            if peer in self.peers and any(exports.glob(f"*/{forms[0]}"))
        }

    def cached(self, name: str, sources: Sequence[Path], write: Callable[[Path], None]) -> Path:
        """A folder that write() has filled since the sources last changed."""
        folder = self.cache / name
        key = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
        if not (folder / key).exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            write(folder)
            (folder / key).touch()
        return folder


@dataclass
class Row:
    """For each runtime, its best figure and then its median, if it has one. Less is better."""

    name: str
    unit: str
    figures: dict[str, list[float]]
    checks: dict[str, str] = field(default_factory=dict)


@dataclass
class Entrant:
    """One way of doing the work. `check` says how its output compared with the expected one."""

    runtime: str
    take_turn: Callable[[], Turn]
    check: str = ""
    turns: list[Turn] = field(default_factory=list)

    @property
    def best(self) -> float:
        return min(best for best, _ in self.turns)

    @property
    def median(self) -> float:
        return statistics.median(median for _, median in self.turns)


def output_of(command: Sequence[object], text: str = "") -> str:
    words = [str(word) for word in command]
    result = subprocess.run(words, input=text, capture_output=True, text=True)
    if result.returncode != 0:
        raise SystemExit(f"{' '.join(words)} gave status {result.returncode}:\n{result.stderr}")
    return result.stdout


def output_and_megabytes(command: Sequence[object], text: str = "") -> tuple[str, float]:
    """The peak is GNU time's, since a child of Python would report Python's own."""
    with tempfile.NamedTemporaryFile("r") as report:
        output = output_of(["time", "-f", "%M", "-o", report.name, *command], text)
        return output, int(report.read()) * 1024 / 1e6


def time_calls(run: Callable[[], object], seconds: float) -> Turn:
    times: list[float] = []
    while not times or sum(times) < seconds * 1000:
        start = time.perf_counter()
        run()
        times.append((time.perf_counter() - start) * 1000)
    return min(times), statistics.median(times)


def take_turns(entrants: list[Entrant], turns: int) -> dict[str, Entrant]:
    """Gives each runtime's fastest way. Only that one goes on after the first turn."""
    fastest: dict[str, Entrant] = {}
    for _ in range(turns):
        for entrant in list(fastest.values()) or entrants:
            time.sleep(0.02)  # lets the last runtime's threads fall asleep
            entrant.turns.append(entrant.take_turn())
            if entrant.best < fastest.setdefault(entrant.runtime, entrant).best:
                fastest[entrant.runtime] = entrant
    return fastest


def timed_row(name: str, entrants: list[Entrant], turns: int, items: int = 1) -> Row:
    fastest = take_turns(entrants, turns)
    figures = {runtime: [e.best / items, e.median / items] for runtime, e in fastest.items()}
    return Row(name, "ms", figures, {runtime: e.check for runtime, e in fastest.items()})
