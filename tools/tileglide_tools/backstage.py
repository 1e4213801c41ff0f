"""All that `play` runs behind its window: the server, the bad network and the bots."""

import asyncio
import subprocess
import sys
from collections.abc import Callable, Coroutine, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import replace
from threading import Event, Thread
from typing import Any, Self, TypeVar

from tileglide_client.address import Address
from tileglide_protocol.closing import CloseCode
from tileglide_protocol.endpoint import LOOPBACK
from tileglide_protocol.text import plain
from tileglide_server import GamePlan
from tileglide_server.host import Host, HostOptions
from tileglide_server.host.keeper import Keeper
from tileglide_server.rules import Panel, Place
from tileglide_server.server import ServerCore
from tileglide_tools.errors import UsageError
from tileglide_tools.hangs import exiting_if_stuck
from tileglide_tools.link import NAMED_NETS, Net, load_net
from tileglide_tools.many_sockets import allow_sockets
from tileglide_tools.proxy import Proxy

_LOOPBACKS = {"0.0.0.0": LOOPBACK, "::": "::1"}
_LONGEST_NOTICE_BYTES = 400
_Result = TypeVar("_Result")
OpenWorld = Callable[[GamePlan], AbstractContextManager[tuple[ServerCore, Keeper | None]]]


class Backstage:
    """A host and a proxy in front of it, on a thread of their own. The game can be replaced."""

    host: Host
    proxied: Address
    _proxy: Proxy

    def __init__(self, open_world: OpenWorld, options: HostOptions, net: Net, bots: int) -> None:
        self.net = net
        self._open_world = open_world
        self._options = options
        self._bots = bots
        self._nets = [net, *(load_net(name) for name in NAMED_NETS if name != net.name)]
        self._loop = asyncio.new_event_loop()
        self._thread = Thread(target=self._loop.run_forever, name="backstage", daemon=True)
        self._running = ExitStack()  # what belongs to the game
        self._lasting = ExitStack()  # what outlives it

    def __enter__(self) -> Self:
        self._thread.start()
        self._lasting.callback(self._loop.close)
        self._lasting.callback(self._thread.join)
        self._lasting.callback(self._loop.call_soon_threadsafe, self._loop.stop)
        return self

    def __exit__(self, *_: object) -> None:
        with self._despite_hangs(), self._lasting:
            self._running.close()

    def run(self, game: GamePlan) -> None:
        """Starts a game in place of any other, on the same port. Clients reconnect to it."""
        if hasattr(self, "host"):
            with self._despite_hangs(), self._running:
                self._call(self.host.close("the game is reloading", CloseCode.RELOADING))
        with ExitStack() as stack:
            server, keeper = stack.enter_context(self._open_world(game))
            allow_sockets(server.max_players + self._options.spare_connections)
            self.host = host = Host(server, self._options, keeper)
            self._options = replace(self._options, port=self._call(host.start()))
            stack.callback(lambda: self._call(host.close("the game is over")))
            stack.enter_context(_bots_playing(self._direct, self._bots))
            self._running = stack.pop_all()

    def open_proxy(self, seed: int, wanted_port: int = 0) -> None:
        """Puts the network in front of the host, on any port if that one is taken."""
        self._proxy = Proxy(self._direct.host, self._direct.port, self.net, seed)
        try:
            port = self._call(self._proxy.start(LOOPBACK, wanted_port))
        except UsageError:
            port = self._call(self._proxy.start(LOOPBACK, 0))
        self._lasting.callback(lambda: self._call(self._proxy.close()))
        self.proxied = Address(LOOPBACK, port)

    def show_notice(self, title: str, text: str) -> None:
        """Keeps a notice on every player's screen, until the game is replaced."""
        self._loop.call_soon_threadsafe(show_notice, self.host.server, title, text)

    def choose_net(self, turns: int) -> None:
        """Switches to the network that is `turns` places after the first, in a circle."""
        net = self._nets[turns % len(self._nets)]
        if net is not self.net:
            self.net = net
            self._loop.call_soon_threadsafe(self._proxy.set_net, net)

    @property
    def _direct(self) -> Address:
        return Address(_LOOPBACKS.get(self._options.host, self._options.host), self._options.port)

    def _despite_hangs(self) -> AbstractContextManager[None]:
        is_stopping = Event()
        is_stopping.set()
        return exiting_if_stuck(is_stopping, self._thread)

    def _call(self, job: Coroutine[Any, Any, _Result]) -> _Result:
        return asyncio.run_coroutine_threadsafe(job, self._loop).result()


def show_notice(server: ServerCore, title: str, text: str) -> None:
    """Adds a panel of the tools' own to a game's, unless the game has used them all up."""
    rows = [plain(text, _LONGEST_NOTICE_BYTES)]
    with suppress(ValueError):
        server.runtime.rules.world.show(Panel(title, rows, name=f"play: {title}", place=Place.TOP))


@contextmanager
def _bots_playing(address: Address, count: int) -> Iterator[None]:
    """Runs bots in another process, so that they take no time from the window's."""
    if not count:
        yield
        return
    command = ["-m", "tileglide_tools", "bots", address.url, "--count", str(count), "--quiet"]
    quiet = subprocess.DEVNULL
    with subprocess.Popen([sys.executable, *command], stdin=quiet, stdout=quiet) as bots:
        try:
            yield
        finally:
            bots.kill()
