"""The proxy itself: it accepts clients, gives each a connection, and steers them all."""

import asyncio
import socket
from collections.abc import Callable

from tileglide_client.dialing import explain
from tileglide_protocol.endpoint import LOOPBACK, address_text
from tileglide_server.host import HostError
from tileglide_server.host.listening import listen
from tileglide_tools.errors import UsageError
from tileglide_tools.link import Net
from tileglide_tools.proxy import sockets
from tileglide_tools.proxy.counts import Counts
from tileglide_tools.proxy.tunnel import Tunnel

# Room for a crowd of bots. With each pipe's window, this bounds the proxy's memory.
MAX_CONNECTIONS = 2000
# Accepting fails when the process is out of files. Trying again at once would spin.
ACCEPT_RETRY_S = 0.1
_THIS_MACHINE = {LOOPBACK, "localhost", "0.0.0.0", "::1", "::"}


class Proxy:
    """Passes TCP connections on to a target, through a `Net`.

    Call every method on the thread of its event loop. `report` is told of each connection that
    fails, in one line. With `cut_after_us`, each connection is cut when it reaches that age.
    """

    def __init__(
        self,
        target_host: str,
        target_port: int,
        net: Net,
        seed: int = 0,
        *,
        cut_after_us: int | None = None,
        report: Callable[[str], None] = lambda line: None,
    ) -> None:
        self.counts = Counts()
        self._target = (target_host, target_port)
        self._net = net
        self._seed = seed
        self._cut_after_s = cut_after_us / 1e6 if cut_after_us else None
        self._report = report
        self._flowing = asyncio.Event()
        self._flowing.set()
        self._accepting: asyncio.Task[None] | None = None
        self._connections: dict[asyncio.Task[None], Tunnel] = {}

    @property
    def net(self) -> Net:
        return self._net

    @property
    def paused(self) -> bool:
        return not self._flowing.is_set()

    async def start(self, host: str = LOOPBACK, port: int = 0) -> int:
        """Listen, and return the port; 0 picks a free one. Raises `UsageError` if it cannot."""
        target_host, target_port = self._target
        if port == target_port and (host == target_host or {host, target_host} <= _THIS_MACHINE):
            raise UsageError(f"the proxy would connect to itself: port {port} is also its target")
        try:
            listener = listen(host, port)
        except HostError as error:
            raise UsageError(str(error)) from None
        self._accepting = asyncio.create_task(self._accept(listener))
        self._accepting.add_done_callback(lambda _: listener.close())
        return int(listener.getsockname()[1])

    def set_net(self, net: Net) -> None:
        """Change the network, for open connections too. Bytes under way keep their times."""
        self._net = net
        for connection in self._connections.values():
            connection.set_net(net)

    def pause(self) -> None:
        """Deliver nothing until `resume`. Neither side is told, as when a cable is pulled."""
        self._flowing.clear()

    def resume(self) -> None:
        self._flowing.set()

    def cut(self) -> int:
        """Reset every open connection, and return how many. New ones are still accepted."""
        count = sum(task.cancel() for task in self._connections if not task.cancelling())
        self.counts.cut += count
        return count

    async def close(self) -> None:
        """Stop listening, and reset whatever is still open."""
        tasks = [*self._connections, *filter(None, [self._accepting])]
        for task in tasks:
            task.cancel()
        if tasks:
            await asyncio.wait(tasks)

    async def _accept(self, listener: socket.socket) -> None:
        loop = asyncio.get_running_loop()
        while True:
            try:
                client, _ = await loop.sock_accept(listener)
            except OSError as error:
                self._report(f"cannot accept a client: {explain(error)}")
                await asyncio.sleep(ACCEPT_RETRY_S)
            else:
                self._admit(client)

    def _admit(self, client: socket.socket) -> None:
        links = self._net.links(self._seed, self.counts.accepted)
        self.counts.accepted += 1
        if self.counts.open >= MAX_CONNECTIONS:
            self._fail(f"turned a client away: {MAX_CONNECTIONS} connections are open")
            sockets.close(client, reset=True)
            return
        connection = Tunnel(links, self.counts, self._flowing)
        task = asyncio.create_task(self._serve(connection, client))
        self._connections[task] = connection
        self.counts.open += 1
        # A callback, because a task that is cancelled before it starts runs no `finally`.
        task.add_done_callback(lambda _: self._forget(task, client))

    async def _serve(self, connection: Tunnel, client: socket.socket) -> None:
        try:
            sockets.prepare(client)
            target = await sockets.connect(*self._target)
        except (OSError, ValueError) as error:
            where = address_text(*self._target)
            self._fail(f"cannot reach {where}: {explain(error)}")
            return
        orderly = False
        try:
            async with asyncio.timeout(self._cut_after_s):
                orderly = await connection.relay(client, target)
        except TimeoutError:
            self.counts.cut += 1
        finally:
            sockets.close(target, reset=not orderly)
            sockets.close(client, reset=not orderly)

    def _forget(self, task: asyncio.Task[None], client: socket.socket) -> None:
        sockets.close(client, reset=True)
        del self._connections[task]
        self.counts.open -= 1

    def _fail(self, reason: str) -> None:
        self.counts.failed += 1
        self._report(reason)
