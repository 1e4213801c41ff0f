"""`tileglide proxy`: a bad network in front of any TCP service."""

import asyncio
import contextlib
from threading import Event
from typing import Annotated
from urllib.parse import urlsplit

import typer

from tileglide_protocol.endpoint import LOOPBACK, address_text
from tileglide_server.host import unblocked_output
from tileglide_tools.cli.terminal import say, stop_requests
from tileglide_tools.errors import UsageError
from tileglide_tools.link import NAMED_NETS, Net, NetError, load_net
from tileglide_tools.link.conditions import quoted
from tileglide_tools.link.settings import MAX_PERIOD_US, read_duration_us, with_setting
from tileglide_tools.many_sockets import allow_sockets
from tileglide_tools.proxy import Proxy
from tileglide_tools.proxy.commands import Commands
from tileglide_tools.proxy.display import PlainDisplay, counts_line, net_line, open_display
from tileglide_tools.proxy.listener import MAX_CONNECTIONS
from tileglide_tools.proxy.typed_lines import follow_stdin

# Often enough to look live, and seldom enough that drawing makes few deliveries late.
REFRESH_S = 0.5


def _setting(metavar: str, help: str) -> object:
    return typer.Option(metavar=metavar, help=help, rich_help_panel="Network")


def proxy_command(
    listen: Annotated[
        int,
        typer.Option(metavar="PORT", min=0, max=65535, help="The port for clients; 0 picks one."),
    ],
    to: Annotated[str, typer.Option(metavar="HOST:PORT", help="The service to pass them on to.")],
    host: Annotated[str, typer.Option(help="The address to listen on.")] = LOOPBACK,
    seed: Annotated[int, typer.Option(help="The same seed draws the same delays.")] = 0,
    net: Annotated[
        str, _setting("NAME|FILE", f"A .delays file, a ping log, or {', '.join(NAMED_NETS)}.")
    ] = "none",
    latency: Annotated[str | None, _setting("MS", "The least delay, each way.")] = None,
    jitter: Annotated[str | None, _setting("MS", "Up to this much more, uniformly.")] = None,
    tail: Annotated[str | None, _setting("MS", "Heavy-tailed jitter with this mean.")] = None,
    stall: Annotated[str | None, _setting("MS/PERIOD", "A regular stall, as in 300/5s.")] = None,
    loss: Annotated[str | None, _setting("N%", "Segments that must be sent again.")] = None,
    rate: Annotated[str | None, _setting("Nkbit", "A bandwidth cap, in kbit or mbit.")] = None,
    down: Annotated[str | None, _setting("NET", "To the client only, as in loss=2%.")] = None,
    up: Annotated[str | None, _setting("NET", "To the service only, as in latency=80.")] = None,
    cut_after: Annotated[
        str | None, _setting("TIME", "Reset each connection at this age, as in 30s.")
    ] = None,
) -> None:
    """Put a bad network in front of any TCP service. Type 'help' to change it as it runs."""
    target = _read_target(to)
    chosen = load_net(net, report=say)
    chosen = _with_flags(
        chosen, latency=latency, jitter=jitter, tail=tail, stall=stall, loss=loss, rate=rate
    )
    chosen = Net(
        chosen.name,
        down=chosen.down if down is None else load_net(down, chosen, say).down,
        up=chosen.up if up is None else load_net(up, chosen, say).up,
    )
    allow_sockets(2 * MAX_CONNECTIONS)
    age_us = _read_age(cut_after)
    with stop_requests() as stop, unblocked_output():
        display = open_display()
        proxy = Proxy(*target, chosen, seed, cut_after_us=age_us, report=display.complain)
        asyncio.run(_run(proxy, display, host, listen, address_text(*target), stop))


def _read_target(text: str) -> tuple[str, int]:
    address = f":{text}" if text.isdigit() else text
    with contextlib.suppress(ValueError):
        url = urlsplit(address if "//" in address else f"//{address}")
        if url.port:
            return url.hostname or LOOPBACK, url.port
    raise UsageError(f"bad --to {quoted(text)}: expected HOST:PORT, such as 127.0.0.1:8765")


def _read_age(text: str | None) -> int | None:
    try:
        return None if text is None else read_duration_us(text, MAX_PERIOD_US)
    except NetError as error:
        raise UsageError(f"bad --cut-after {quoted(text or '')}: {error}") from None


def _with_flags(net: Net, **flags: str | None) -> Net:
    down, up = net.down, net.up
    for key, value in flags.items():
        if value is not None:
            down, up = with_setting(down, key, value), with_setting(up, key, value)
    return Net(net.name, down, up)


async def _run(
    proxy: Proxy, display: PlainDisplay, host: str, port: int, target: str, stop: Event
) -> None:
    commands = Commands(proxy)

    async def handle(line: str) -> None:
        display.answer(line, await commands.obey(line))
        display.refresh(proxy)

    port = await proxy.start(host, port)
    display.say(f"listening on {address_text(host, port)}, for {target} (type 'help' for commands)")
    display.say(net_line(proxy.net))
    try:
        async with asyncio.TaskGroup() as tasks:
            following = tasks.create_task(follow_stdin(handle))
            while not (commands.stop.is_set() or stop.is_set()):
                display.refresh(proxy)
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(commands.stop.wait(), REFRESH_S)
            following.cancel()
    finally:
        await proxy.close()
        display.say(f"stopped: {counts_line(proxy.counts)}")
