"""Times the Python package beside the program, on the samples. See docs/python.md."""

import argparse
import subprocess
import sys
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import recto

SAMPLES = Path(__file__).parents[1] / "samples"
COPIES = 10


def milliseconds(work: Callable[[], object]) -> float:
    return 1e3 * min(timeit.repeat(work, number=1, repeat=5))


def command_time(*command: str | Path) -> float:
    return milliseconds(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL))


def one_by_one(read: Callable[[Path], object], files: list[Path]) -> None:
    for file in files:
        read(file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    program = parser.parse_args().program

    print("task     each: program  list  calls   first answer: program  python (ms)")
    for task, pattern in ("formula", "formulas/*.png"), ("layout", "pages/*.jpg"):
        files = sorted(SAMPLES.glob(pattern)) * COPIES
        read = getattr(recto, task)
        script = f"import recto, sys; recto.{task}(sys.argv[1])"
        times = [
            command_time(program, task, *files) / len(files),
            milliseconds(partial(read, files)) / len(files),
            milliseconds(partial(one_by_one, read, files)) / len(files),
            command_time(program, task, files[0]),
            command_time(sys.executable, "-c", script, files[0]),
        ]
        print("{:8} {:13.2f} {:5.2f} {:6.2f} {:23.1f} {:7.1f}".format(task, *times))


if __name__ == "__main__":
    main()
