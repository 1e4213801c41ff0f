"""The way into the `tileglide` command, also as `python -m tileglide_tools`."""

import os
import signal
from typing import NoReturn


def start() -> NoReturn:
    """Loads the command line, and runs it."""
    # Loading takes a moment, and some libraries turn an interrupted import into an error.
    signal.signal(signal.SIGINT, lambda *_: os._exit(128 + signal.SIGINT))
    from tileglide_tools.cli import main
    from tileglide_tools.hangs import exiting_despite_threads

    signal.signal(signal.SIGINT, signal.default_int_handler)
    with exiting_despite_threads():
        main()


if __name__ == "__main__":
    start()
