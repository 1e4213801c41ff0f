"""The real-time client on a thread, and servers that a test plays itself."""

import asyncio
import contextlib
from threading import Event

from websockets.asyncio.server import serve

from tests.support.worlds import lawn, world
from tileglide_client.address import Address
from tileglide_client.app.loop import Loop
from tileglide_client.app.remote import RemoteGame
from tileglide_client.assets import Assets
from tileglide_client.game import Game, GameOptions, Observer
from tileglide_protocol.messages import Login
from tileglide_server import Server

LOOPBACK = "127.0.0.1"
PATIENCE_S = 60
PLAN = world(lawn(21), unlimited_arrows=True)


class Client(Observer):
    """Runs on a thread, as it does under the command."""

    def __init__(self, port, name="player", keyring=None, is_attended=False, **login):
        self.game, self.assets = Game(GameOptions(name)), Assets()
        self.frames, self.reports, self.lost_files = [], [], []
        self.game.observers.append(self)
        self.remote = RemoteGame(
            self.game,
            Address(LOOPBACK, port),
            self.assets,
            self._report,
            Login(name, **login),
            keyring=keyring,
            is_attended=is_attended,
        )
        self._loop, self._framed, self._stop = asyncio.get_running_loop(), asyncio.Event(), Event()
        self.running = asyncio.create_task(asyncio.to_thread(self._run))
        self.running.add_done_callback(lambda _: self._framed.set())

    def _run(self):
        with contextlib.closing(self.remote):
            Loop(self.remote, None, self._stop, fps=60, seconds=PATIENCE_S).run()

    def _report(self, line):
        (self.lost_files if line.startswith("cannot load") else self.reports).append(line)

    def framed(self, now_us, events, frame):
        self.frames.append(frame)
        self._loop.call_soon_threadsafe(self._framed.set)

    async def until(self, condition):
        while not (self.frames and condition(self.frames[-1])):
            assert not self.running.done(), self.running.exception()
            self._framed.clear()
            await self._framed.wait()

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        self._stop.set()
        await asyncio.wait([self.running])


@contextlib.asynccontextmanager
async def hostile(handler, **options):
    async with serve(handler, LOOPBACK, 0, **options) as server:
        yield server.sockets[0].getsockname()[1]


def opening(**settings):
    """A real server's welcome and first MAP."""
    server, game = Server(PLAN, **settings), Game(GameOptions())
    game.connect()
    server.receive(server.connect(0), game.outgoing(0)[0], 0)
    server.step(0)
    return [message for _, message in server.outgoing()]
