"""Runs the `markov` tool that the package carries."""

import os
import signal
import sys

from ._library import NATIVE_FOLDER


def main() -> None:
    # Python ignores these signals, and the tool would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    try:
        os.execv(NATIVE_FOLDER / "markov", ["markov", *sys.argv[1:]])
    except OSError as error:
        sys.exit(f"markov: cannot run the tool in {NATIVE_FOLDER}: {error.strerror}")


if __name__ == "__main__":
    main()
