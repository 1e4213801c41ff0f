"""The lines that an operator types into `tileglide serve`."""

import contextlib
import logging
import math
from threading import Event

from tileglide_protocol import limits
from tileglide_server import Host
from tileglide_tools.cli.admin_command import console_words
from tileglide_tools.cli.admin_command import obey as obey_admin
from tileglide_tools.errors import UsageError
from tileglide_tools.link.conditions import quoted

log = logging.getLogger("tileglide_server.host")


async def obey(line: str, host: Host, stop: Event) -> str:
    """Carries out one line, on the host's loop, and returns the answer."""
    try:
        return await _obey(line, host, stop)
    except Exception:  # One failed command must not take `quit` away.
        log.exception("the command %s failed", quoted(line))
        return "that command failed; the log says why"


async def _obey(line: str, host: Host, stop: Event) -> str:
    server = host.server
    match line.lower().split():
        case ["speed", speed]:
            try:
                server.tick_duration_us = tick_duration_us(speed)
            except UsageError as error:
                return str(error)
        case ["quit"]:
            stop.set()
            return "stopping"
        case ["status"] | ["speed"]:
            pass
        case _:
            if (answer := await obey_admin(line, server, host.keeper)) is not None:
                return answer
            words = ["speed X", "status", "quit", *console_words(server)]
            return f"the commands are: {'; '.join(words)}"
    tick_us = server.tick_duration_us
    return (
        f"speed {limits.DEFAULT_TICK_US / tick_us:.3g}: a tick lasts {tick_us / 1000:g} ms; "
        f"tick {server.tick}, players {server.players}"
    )


def tick_duration_us(speed: str) -> int:
    """The tick's length at a speed as it was typed. Raises UsageError."""
    slowest = limits.DEFAULT_TICK_US / limits.MAX_TICK_US
    fastest = limits.DEFAULT_TICK_US / limits.MIN_TICK_US
    factor = math.nan
    with contextlib.suppress(ValueError):
        factor = float(speed)
    if not slowest <= factor <= fastest:
        raise UsageError(f"bad speed {quoted(speed)}: expected {slowest:g} to {fastest:g}")
    return round(limits.DEFAULT_TICK_US / factor)
