"""All that `play` runs behind its window: the server, the bad network and the bots."""

import asyncio
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from threading import Thread

from tileglide_client.address import Address
from tileglide_protocol.endpoint import LOOPBACK
from tileglide_server import Server
from tileglide_server.host import Host, HostOptions
from tileglide_tools.link import NAMED_NETS, Net, load_net
from tileglide_tools.many_sockets import allow_sockets
from tileglide_tools.proxy import Proxy

_LOOPBACKS = {"0.0.0.0": LOOPBACK, "::": "::1"}


class Backstage:
    """A host and a proxy in front of it, on a thread of their own."""

    def __init__(self, server: Server, net: Net, seed: int, options: HostOptions) -> None:
        self.host = Host(server, options)
        allow_sockets(server.max_players + options.spare_connections)
        self.net = net
        self._nets = [net, *(load_net(name) for name in NAMED_NETS if name != net.name)]
        self._loop = asyncio.new_event_loop()
        self._stop = asyncio.Event()
        started: Future[tuple[Address, Address, Proxy]] = Future()
        running = self._run(seed, started)
        self._thread = Thread(target=self._loop.run_until_complete, args=[running], daemon=True)
        self._thread.start()
        self.direct, self.proxied, self._proxy = started.result()

    def choose_net(self, turns: int) -> None:
        """Takes the network that is so many places after the first, round and round."""
        net = self._nets[turns % len(self._nets)]
        if net is not self.net:
            self.net = net
            self._loop.call_soon_threadsafe(self._proxy.set_net, net)

    def close(self) -> None:
        """Stops both, and waits for them."""
        self._loop.call_soon_threadsafe(self._stop.set)
        self._thread.join()
        self._loop.close()

    async def _run(self, seed: int, started: Future[tuple[Address, Address, Proxy]]) -> None:
        host = self.host
        own = _LOOPBACKS.get(host.options.host, host.options.host)
        try:
            port = await host.start()
            proxy = Proxy(own, port, self.net, seed)
            proxied = Address(LOOPBACK, await proxy.start(LOOPBACK, 0))
        except Exception as error:
            started.set_exception(error)
            return
        started.set_result((Address(own, port), proxied, proxy))
        await self._stop.wait()
        await proxy.close()
        await host.close("the game is over")


@contextmanager
def bots_playing(address: Address, count: int) -> Iterator[None]:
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
