"""`tileglide serve`: a server to leave running, steered from its standard input."""

import asyncio
import logging
import sys
from contextlib import ExitStack
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import partial
from pathlib import Path
from threading import Event, current_thread
from typing import Annotated, Any

import typer

from tileglide_protocol.endpoint import DEFAULT_PORT, LOOPBACK
from tileglide_server import (
    GameError,
    Host,
    HostError,
    HostOptions,
    MapError,
    MapOptions,
    Server,
    load_game,
)
from tileglide_server.content import DEFAULT_MAP
from tileglide_server.host import unblocked_output
from tileglide_server.host.options import DEFAULT_MAX_PER_ADDRESS
from tileglide_server.server import DEFAULT_MAX_PLAYERS
from tileglide_tools.cli import console
from tileglide_tools.cli.admin_command import is_admin_line
from tileglide_tools.cli.host_options import (
    GameArgument,
    HostOption,
    PortOption,
    checked_origin,
    fresh_seed,
    hosting,
    invitation,
)
from tileglide_tools.cli.map_options import with_map_options
from tileglide_tools.cli.store_options import StoreOption, is_shared_store, kept
from tileglide_tools.cli.terminal import say, stop_requests, warn
from tileglide_tools.cli.workers import Listening, Parent, Workers
from tileglide_tools.errors import UsageError
from tileglide_tools.hangs import (
    exiting_despite_threads,
    exiting_if_stuck,
    interrupting_long_calls,
    naming_a_stuck_start,
)
from tileglide_tools.many_sockets import run_with_sockets
from tileglide_tools.proxy.typed_lines import follow_stdin

# How soon a signal is acted on.
_STOP_POLL_S = 0.2
_MOST_WORKERS = 64
_LAST_PORT = 65535
log = logging.getLogger("tileglide_server.host")


class LogLevel(StrEnum):
    """The standard levels."""

    DEBUG = "debug"
    INFO = "info"
    WARNING = "warning"
    ERROR = "error"


@dataclass(frozen=True)
class _Job:
    """What to serve, in a form that can be sent to a worker."""

    source: str
    map_options: MapOptions
    options: HostOptions
    store: str | None
    seed: int | None
    tick_us: int
    max_players: int
    log_level: LogLevel


@with_map_options
def serve_command(
    world: GameArgument = DEFAULT_MAP,
    host: HostOption = LOOPBACK,
    port: PortOption = DEFAULT_PORT,
    speed: Annotated[str, typer.Option(metavar="X", help="2 halves the tick of 125 ms.")] = "1",
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="Repeat a game's chance. A new one by default.")
    ] = None,
    store: StoreOption = None,
    workers: Annotated[
        int, hosting(metavar="N", help="Processes for one world, on the ports from --port up.")
    ] = 1,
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
        list[str] | None,
        hosting(metavar="URL", help="A site that may frame or join it. Repeatable."),
    ] = None,
    certificate: Annotated[Path | None, hosting(metavar="FILE", help="Serve wss://.")] = None,
    key: Annotated[Path | None, hosting(metavar="FILE", help="The certificate's key.")] = None,
    metrics: Annotated[bool, hosting(help="Answer at /metrics, to this machine.")] = True,
    metrics_from: Annotated[
        list[str] | None,
        hosting(metavar="ADDRESS", help="Who else may read /metrics. Repeatable."),
    ] = None,
    log_level: Annotated[LogLevel, hosting(help="What to log.")] = LogLevel.INFO,
    *,
    map_options: MapOptions,
) -> None:
    """Run a server. While it runs, type 'help' for its commands."""
    if max_players < 1:
        raise UsageError(f"bad --max-players {max_players}: expected at least 1")
    if not 1 <= workers <= _MOST_WORKERS:
        raise UsageError(f"bad --workers {workers}: expected 1 to {_MOST_WORKERS}")
    tick_us = console.tick_duration_us(speed)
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
        metrics_from=metrics_from or (),
    )
    job = _Job(world, map_options, options, store, seed, tick_us, max_players, log_level)
    with stop_requests() as stop, unblocked_output():
        if workers == 1:
            _serve(job, stop)
        else:
            _supervise(job, workers, stop)


def _serve(job: _Job, stop: Event, parent: Parent | None = None) -> None:
    who = f"worker {parent.number} " if parent else ""
    logging.basicConfig(format=f"%(asctime)s {who}%(levelname)s %(message)s")
    logging.getLogger("tileglide_server").setLevel(job.log_level.name)
    seed = fresh_seed() if job.seed is None else job.seed

    def make_server(saved: dict[str, Any] | None) -> Server:
        return Server(
            game, seed=seed, tick_duration_us=job.tick_us, max_players=job.max_players, saved=saved
        )

    with exiting_if_stuck(stop, current_thread()), interrupting_long_calls(), ExitStack() as stack:
        with naming_a_stuck_start():
            game = load_game(job.source, job.map_options)
        # Asking about the store loads its modules, which the workers can also do side by side.
        if parent and is_shared_store(job.store) and not parent.wait_to_begin(stop):
            return
        with naming_a_stuck_start():
            server, keeper = stack.enter_context(kept(job.store, game, make_server))
        if parent is None or parent.number == 1:
            warn(server.warnings)
        sockets = job.max_players + job.options.spare_connections
        run_with_sockets(_run(Host(server, job.options, keeper), seed, stop, parent), sockets)


def _supervise(job: _Job, count: int, stop: Event) -> None:
    if not is_shared_store(job.store):
        raise UsageError(
            f"--workers {count} needs --store postgresql://...: processes share a world only "
            "through PostgreSQL, and a SQLite file serves one"
        )
    url, port = job.options.public_url, job.options.port
    if url is not None and "{port}" not in url and "{worker}" not in url:
        raise UsageError("each worker needs its own --public-url: put {port} or {worker} in it")
    if url is not None and "{port}" in url and not port:
        raise UsageError("a --public-url with {port} needs a --port other than 0")
    if port + count - 1 > _LAST_PORT:
        raise UsageError(f"{count} workers from --port {port} would pass port {_LAST_PORT}")
    workers = Workers(partial(_work, job), count, port)

    async def handle(line: str) -> None:
        if line.strip().lower() == "quit":
            print("stopping", flush=True)
            stop.set()
        elif line.strip():
            workers.tell(line, only_one=is_admin_line(line))

    async def watch() -> None:
        typing = asyncio.create_task(follow_stdin(handle))
        await asyncio.to_thread(workers.keep_running, stop)
        typing.cancel()

    try:
        _announce(job.options, list(workers.wait_until_listening()))
        asyncio.run(watch())
    finally:
        has_saved = workers.close()
    if not has_saved:
        raise typer.Exit(1)


def _work(job: _Job, port: int, parent: Parent) -> None:
    """One of several workers, in its own process."""
    url = job.options.public_url
    url = url and url.replace("{port}", str(port)).replace("{worker}", str(parent.number))
    options = replace(job.options, port=port, public_url=url)
    with exiting_despite_threads():
        try:
            with stop_requests() as stop, unblocked_output():
                _serve(replace(job, options=options), stop, parent)
        except (UsageError, HostError, MapError, GameError) as error:
            parent.report(str(error))
            sys.exit(1)


async def _run(host: Host, seed: int, stop: Event, parent: Parent | None) -> None:
    async def handle(line: str) -> None:
        if line.strip():
            who = f"worker {parent.number}: " if parent else ""
            print(who + await console.obey(line, host, stop), flush=True)

    async with host:
        log.info("seed %d", seed)
        listening = Listening(host.port, host.url, host.page_urls)
        if parent is None:
            _announce(host.options, [listening])
            typing = asyncio.create_task(follow_stdin(handle))
        else:
            parent.report(listening)
            parent.show_life()
            typing = asyncio.create_task(parent.follow(handle, stop))
        closed = asyncio.create_task(host.wait_closed())
        while not (stop.is_set() or closed.done()):
            await asyncio.wait([closed], timeout=_STOP_POLL_S)
        typing.cancel()
        await asyncio.gather(host.close(), closed)


def _announce(options: HostOptions, servers: list[Listening]) -> None:
    for each in servers:
        print(f"listening on {each.url}", flush=True)
    if options.web:
        say(invitation(servers[0].page_urls))
