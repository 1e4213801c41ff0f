"""What commands that run a client share on the terminal: signals, progress, logs and warnings."""

import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from threading import Event

from rich.console import Console
from rich.progress import Progress

from tileglide_client.game import Game
from tileglide_protocol.text import plain

# Without a terminal to redraw a bar on, progress is a line at each of this many stages.
_STAGES = 10
_LONGEST_LINE_BYTES = 2000


def fill_closed_streams() -> None:
    """Points closed standard streams at nothing, or the next sockets would get their numbers."""
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        if getattr(sys, name) is None:
            descriptor = os.open(os.devnull, os.O_RDWR)  # the lowest that is free
            os.set_inheritable(descriptor, True)
            setattr(sys, name, os.fdopen(descriptor, "w" if number else "r", closefd=False))


@contextmanager
def stop_requests() -> Iterator[Event]:
    """Signals to stop set an event, so a run ends between frames and its files are whole."""
    stop = Event()
    numbers = [signal.SIGINT, signal.SIGTERM]
    if sys.platform == "win32":
        numbers.append(signal.SIGBREAK)
    elif signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # as it is under `nohup`
        numbers.append(signal.SIGHUP)
    before = [signal.signal(number, lambda *_: stop.set()) for number in numbers]
    try:
        yield stop
    finally:
        for number, handler in zip(numbers, before, strict=True):
            signal.signal(number, handler)


@contextmanager
def progress(label: str, *, always: bool) -> Iterator[Callable[[float], None]]:
    """Yields a function that takes the share done. It shows on a terminal, or else if `always`."""
    if sys.stderr.isatty():
        with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(label, total=1)
            yield lambda share: bar.update(task, completed=share)
        return
    reached = 0

    def report(share: float) -> None:
        nonlocal reached
        if always and int(share * _STAGES) > reached:
            reached = int(share * _STAGES)
            print(f"{label}: {reached / _STAGES:.0%}", file=sys.stderr)

    yield report


def print_log(game: Game) -> None:
    """Prints what `input trace` has written."""
    for line in game.take_log():
        print(line)


def warn(warnings: Iterable[str]) -> None:
    """Prints things that went wrong without stopping the run."""
    for warning in warnings:
        say(f"warning: {warning}")


def say(line: str) -> None:
    """Prints news that is no part of a command's result."""
    print(f"tileglide: {plain(line, _LONGEST_LINE_BYTES)}", file=sys.stderr)
