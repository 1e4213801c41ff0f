"""`tileglide serve`: a server to leave running, steered from its standard input."""

import asyncio
import contextlib
import logging
import math
from enum import StrEnum
from pathlib import Path
from threading import Event
from typing import Annotated

import typer

from tileglide_protocol import limits
from tileglide_protocol.endpoint import DEFAULT_PORT, LOOPBACK
from tileglide_server import Host, HostOptions, MapOptions, Server, load_world
from tileglide_server.content import DEFAULT_MAP
from tileglide_server.host import unblocked_output
from tileglide_server.host.options import DEFAULT_MAX_PER_ADDRESS
from tileglide_server.server import DEFAULT_MAX_PLAYERS
from tileglide_tools.cli.host_options import (
    HostOption,
    PortOption,
    checked_origin,
    hosting,
    invitation,
)
from tileglide_tools.cli.map_options import with_map_options
from tileglide_tools.cli.terminal import say, stop_requests, warn
from tileglide_tools.errors import UsageError
from tileglide_tools.link.conditions import quoted
from tileglide_tools.many_sockets import run_with_sockets
from tileglide_tools.proxy.typed_lines import follow_stdin

# How soon a signal is acted on.
_STOP_POLL_S = 0.2
_COMMANDS = "the commands are: speed X, status, quit"


class LogLevel(StrEnum):
    """The standard levels."""

    DEBUG = "debug"
    INFO = "info"
    WARNING = "warning"
    ERROR = "error"


@with_map_options
def serve_command(
    world: Annotated[
        str, typer.Argument(metavar="[MAP]", help="A bundled map's name, or a Tiled map.")
    ] = DEFAULT_MAP,
    host: HostOption = LOOPBACK,
    port: PortOption = DEFAULT_PORT,
    speed: Annotated[str, typer.Option(metavar="X", help="2 halves the tick of 125 ms.")] = "1",
    seed: Annotated[int, typer.Option(help="The same seed and input give the same game.")] = 0,
    max_players: Annotated[
        int, hosting(metavar="N", help="Refuse any more.")
    ] = DEFAULT_MAX_PLAYERS,
    max_per_address: Annotated[
        int, hosting(metavar="N", help="The most players behind one router.")
    ] = DEFAULT_MAX_PER_ADDRESS,
    trust_proxy: Annotated[
        list[str] | None,
        hosting(metavar="ADDRESS", help="A proxy whose X-Forwarded-For is true. Repeatable."),
    ] = None,
    public_url: Annotated[
        str | None, hosting(metavar="URL", help="The address that players use, if it is a name.")
    ] = None,
    web: Annotated[bool, hosting(help="Serve the browser client.")] = True,
    origin: Annotated[
        list[str] | None, hosting(metavar="URL", help="A site whose pages may join. Repeatable.")
    ] = None,
    certificate: Annotated[Path | None, hosting(metavar="FILE", help="Serve wss://.")] = None,
    key: Annotated[Path | None, hosting(metavar="FILE", help="The certificate's key.")] = None,
    metrics: Annotated[bool, hosting(help="Answer at /metrics.")] = True,
    log_level: Annotated[LogLevel, hosting(help="What to log.")] = LogLevel.INFO,
    *,
    map_options: MapOptions,
) -> None:
    """Run a server. While it runs, type 'speed 2', 'status' or 'quit'."""
    if max_players < 1:
        raise UsageError(f"bad --max-players {max_players}: expected at least 1")
    tick_us = _tick_duration_us(speed)
    options = HostOptions(
        host=host,
        port=port,
        origins=[checked_origin(each) for each in origin or ()],
        max_per_address=max_per_address,
        trusted_proxies=trust_proxy or (),
        web=web,
        public_url=public_url,
        certificate=certificate,
        key=key,
        metrics=metrics,
    )
    plan = load_world(world, map_options)
    warn(plan.warnings)
    server = Server(plan, seed=seed, tick_duration_us=tick_us, max_players=max_players)
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("tileglide_server").setLevel(log_level.name)
    with stop_requests() as stop, unblocked_output():
        sockets = max_players + options.spare_connections
        run_with_sockets(_run(Host(server, options), stop), sockets)


def _tick_duration_us(speed: str) -> int:
    slowest = limits.DEFAULT_TICK_US / limits.MAX_TICK_US
    fastest = limits.DEFAULT_TICK_US / limits.MIN_TICK_US
    factor = math.nan
    with contextlib.suppress(ValueError):
        factor = float(speed)
    if not slowest <= factor <= fastest:
        raise UsageError(f"bad speed {quoted(speed)}: expected {slowest:g} to {fastest:g}")
    return round(limits.DEFAULT_TICK_US / factor)


async def _run(host: Host, stop: Event) -> None:
    async def handle(line: str) -> None:
        if line.strip():
            print(_obey(line, host.server, stop), flush=True)

    async with host:
        print(f"listening on {host.url}", flush=True)
        if host.options.web:
            say(invitation(host.page_urls))
        typing = asyncio.create_task(follow_stdin(handle))
        closed = asyncio.create_task(host.wait_closed())
        while not (stop.is_set() or closed.done()):
            await asyncio.wait([closed], timeout=_STOP_POLL_S)
        typing.cancel()
        await host.close()
        await closed


def _obey(line: str, server: Server, stop: Event) -> str:
    match line.lower().split():
        case ["speed", speed]:
            try:
                server.tick_duration_us = _tick_duration_us(speed)
            except UsageError as error:
                return str(error)
        case ["quit"]:
            stop.set()
            return "stopping"
        case ["status"] | ["speed"]:
            pass
        case _:
            return _COMMANDS
    tick_us = server.tick_duration_us
    return (
        f"speed {limits.DEFAULT_TICK_US / tick_us:.3g}: a tick lasts {tick_us / 1000:g} ms; "
        f"tick {server.tick}, players {server.players}"
    )
