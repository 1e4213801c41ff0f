"""`tileglide bots`: many real clients at once, with live progress and a summary."""

import asyncio
import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event
from typing import Annotated

import typer
from rich.console import Console
from rich.live import Live
from rich.text import Text

from tileglide_client.bot import DEFAULT_URL
from tileglide_server.host import unblocked_output
from tileglide_tools.bots import Crowd
from tileglide_tools.cli.client_options import CaFileOption, UrlArgument, server_address
from tileglide_tools.cli.terminal import say, stop_requests
from tileglide_tools.errors import UsageError
from tileglide_tools.many_sockets import run_with_sockets

# More bots than one process can keep up with, yet fewer than a machine has ports.
MAX_BOTS = 10_000
_REFRESH_S = 0.25
# Without a terminal to redraw on, progress is a line this often.
_LINE_EVERY_S = 2
_CAUSES_SHOWN = 5


def bots_command(
    url: UrlArgument = DEFAULT_URL,
    count: Annotated[int, typer.Option(metavar="N", min=1, max=MAX_BOTS, help="How many.")] = 10,
    seconds: Annotated[
        float | None, typer.Option(metavar="S", help="Leave this long after all have joined.")
    ] = None,
    walking: Annotated[
        float, typer.Option(metavar="SHARE", help="The share that walk and shoot, from 0 to 1.")
    ] = 1.0,
    seed: Annotated[int, typer.Option(help="The same seed presses the same keys.")] = 0,
    quiet: Annotated[bool, typer.Option("--quiet", help="Print only failures.")] = False,
    ca_file: CaFileOption = None,
) -> None:
    """Fill a server with bots. Exits with 1 if any is dropped or reads a bad message."""
    if not 0 <= walking <= 1:
        raise UsageError(f"bad --walking {walking:g}: expected a share from 0 to 1")
    if seconds is not None and not seconds > 0:
        raise UsageError(f"bad --seconds {seconds:g}: expected more than 0")
    crowd = Crowd(server_address(url, ca_file), count, walking=walking, seed=seed)
    began = time.monotonic()
    with stop_requests() as stop, unblocked_output(), _progress(quiet=quiet) as show:
        run_with_sockets(_run(crowd, seconds or math.inf, stop, show), count)

    tally = crowd.tally
    if tally.ended_by_shutdown and seconds is not None:
        tally.failures["the server shut down"] = tally.ended_by_shutdown
    if tally.joined and not quiet:
        print(_summary(crowd, time.monotonic() - began))
    for cause, bots in tally.failures.most_common(_CAUSES_SHOWN):
        say(f"{bots} of {count} bots: {cause}")
    if tally.failures:
        raise typer.Exit(1)


async def _run(crowd: Crowd, seconds: float, stop: Event, show: Callable[[str], None]) -> None:
    running, tally = asyncio.create_task(crowd.run()), crowd.tally
    began, until = time.monotonic(), math.inf
    while not (running.done() or stop.is_set() or time.monotonic() >= until):
        await asyncio.wait([running], timeout=min(_REFRESH_S, until - time.monotonic()))
        now, failed = time.monotonic(), tally.failures.total()
        if tally.playing + failed == crowd.count:
            until = min(until, now + seconds)
        show(
            f"{now - began:.0f} s: {tally.playing} of {crowd.count} playing, {failed} failed, "
            f"{tally.maps:,} MAPs, {tally.received_bytes / 1e6:.1f} MB"
        )
    running.cancel()
    await asyncio.wait([running])
    if not running.cancelled():
        running.result()


@contextmanager
def _progress(*, quiet: bool) -> Iterator[Callable[[str], None]]:
    if quiet:
        yield lambda _: None
    elif sys.stderr.isatty():
        with Live(console=Console(stderr=True), transient=True, auto_refresh=False) as live:
            yield lambda line: live.update(Text(line), refresh=True)
    else:
        next_line = time.monotonic() + _LINE_EVERY_S

        def show(line: str) -> None:
            nonlocal next_line
            if time.monotonic() >= next_line:
                next_line = time.monotonic() + _LINE_EVERY_S
                print(line, file=sys.stderr)

        yield show


def _summary(crowd: Crowd, elapsed_s: float) -> str:
    tally = crowd.tally
    ending = (
        f" The server shut down on {tally.ended_by_shutdown}." if tally.ended_by_shutdown else ""
    )
    lines = [
        f"{tally.joined} of {crowd.count} bots joined and {tally.failures.total()} failed, "
        f"in {elapsed_s:.1f} s.{ending}",
        f"They read {tally.maps:,} MAPs of {tally.received_bytes / tally.maps:,.0f} bytes on "
        f"average, with {tally.entities_seen / max(tally.checked_maps, 1):.1f} entities in view.",
    ]
    if tally.checked_maps < tally.maps:
        lines.append(
            f"To keep up, they checked {tally.checked_maps:,} whole, and the rest's headers."
        )
    return "\n".join(lines)
