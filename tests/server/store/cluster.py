"""Servers on a real database, in virtual time. A test decides when each job of the store runs."""

import contextlib

from tests.server.store.processes import key_of
from tileglide_protocol import ticks
from tileglide_protocol.closing import Farewell
from tileglide_protocol.messages import Login, RecoveryCode, Report, Transfer, Welcome
from tileglide_protocol.wire import decode_server, encode
from tileglide_server import Server, load_game
from tileglide_server.store import open_store
from tileglide_server.store.inline import InlineKeeper

TICK_US = 125_000


class Client:
    """It follows hand-overs, and keeps what it is told."""

    def __init__(self, cluster, process, login, address):
        self._cluster, self._address = cluster, address
        self.welcome = self.farewell = self.recovery_code = None
        self._dial(process, login)

    @property
    def hero(self):
        """The game's handle for its hero, in whichever process plays it."""
        return self.process.server.runtime.handles.hero(self.session.player.hero)

    @property
    def code(self):
        """The name of the code with which it was dropped, or None."""
        return self.farewell and self.farewell.code.name

    def send(self, message):
        self.process.server.receive(self.session, encode(message), self._cluster.now_us)

    def leave(self):
        self.process.server.disconnect(self.session, for_good=True)

    def take(self, item):
        message = item if isinstance(item, Farewell) else decode_server(item)
        if isinstance(message, Transfer):
            login = self._login._replace(token=message.ticket, room="", recovery_code="")
            self._dial(self._cluster.processes[message.url], login)
        elif isinstance(message, Welcome):
            self.welcome = message
        elif isinstance(message, Farewell):
            self.farewell = message
        elif isinstance(message, RecoveryCode):
            self.recovery_code = message.code

    def _dial(self, process, login):
        self.process, self._login = process, login
        self.session = process.server.connect(self._cluster.now_us, self._address)
        process.clients[self.session] = self
        self.send(login)


class Process:
    def __init__(self, cluster, store, server):
        self.store, self.server, self.clients = store, server, {}
        self.world, self.rules = server.rules.world, server.rules
        self.keeper = InlineKeeper(store, server, cluster.now_us)
        self.rounds = self.keeper.rounds
        self.is_frozen = False

    def in_hook(self, hook, *arguments):
        """Calls a function as the engine calls a game's hooks."""
        return self.server.runtime.calls.call(hook, *arguments)

    def deliver(self):
        for session, item in self.server.outgoing():
            if (client := self.clients[session]).session is session:
                client.take(item)


class Cluster(contextlib.ExitStack):
    """One world. Unless it is told not to, every method lets the stores finish their work."""

    def __init__(self, game, location):
        super().__init__()
        self.game, self.location = load_game(game), location
        self.now_us, self.processes = 0, {}

    def start(self, **options):
        store = open_store(self.location, self.game, clock=lambda: 1000 + self.now_us / 1e6)
        self.enter_context(store)
        store.url = f"ws://{len(self.processes)}"
        process = Process(self, store, Server(self.game, saved=store.saved, **options))
        self.processes[store.url] = process
        self.settle()
        return process

    def stop(self, process):
        process.keeper.close(self.now_us)
        self.kill(process)

    def kill(self, process):
        process.is_frozen = True
        process.store.database.close()

    def login(self, process, name, *, address="", settles=True, **fields):
        """With the key that goes with the name, unless another is given."""
        client = Client(self, process, Login(name, **{"key": key_of(name), **fields}), address)
        if settles:
            self.settle()
        return client

    def settle(self):
        """Lets each process hear of the others' doings, until nothing is left to do."""
        running = [each for each in self.processes.values() if not each.is_frozen]
        for _ in range(1 if len(running) == 1 else 3):
            for process in running:
                if len(running) > 1:
                    process.rounds.note_news()
                process.keeper.pump(self.now_us)
                process.deliver()

    def run(self, seconds):
        for _ in range(round(seconds * 8)):
            self.now_us += TICK_US
            for process in (each for each in self.processes.values() if not each.is_frozen):
                process.server.step(self.now_us)
                process.keeper.pump(self.now_us)
                process.deliver()
                for session, client in list(process.clients.items()):
                    if session.viewer:
                        client.send(Report(ticks.wrap(process.server.tick - 1), 0))
        self.settle()
