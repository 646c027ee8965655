"""The `recto` command of an installed wheel, which holds the program itself."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    # Python ignores this signal, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(Path(__file__).with_name("recto"), ["recto", *sys.argv[1:]])


if __name__ == "__main__":
    main()
