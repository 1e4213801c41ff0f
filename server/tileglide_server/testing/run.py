"""A server, its store and its clients on one virtual clock."""

import json
from collections.abc import Callable, Mapping
from random import Random
from typing import TYPE_CHECKING, Any

from tileglide_protocol.closing import CloseCode, Farewell
from tileglide_server.rules.loading import GamePlan
from tileglide_server.saved import Texts, encode
from tileglide_server.session import Session
from tileglide_server.stock import Server
from tileglide_server.testing.clients import FRAME_US, Client, DrawingClient

if TYPE_CHECKING:
    from tileglide_server.store import Store
    from tileglide_server.store.inline import InlineKeeper

# Two minutes of play.
PATIENCE_TICKS = 960
# About as often as a store makes a checkpoint.
_SETTLE_TICKS = 24
# No test means to cause these, so they fail it.
_FAULTS = CloseCode.BAD_MESSAGE, CloseCode.POLICY, CloseCode.LAGGING


class Run:
    """Within one instant, commands arrive, the tick runs, MAPs are sent, and a frame is drawn."""

    def __init__(self, game: GamePlan, seed: int, saved: Mapping[str, Any]) -> None:
        self.now_us = self.last_tick_us = self._next_tick_us = 0
        self.farewells: dict[Client, Farewell] = {}
        self._seed, self._random_bytes = seed, Random(seed).randbytes
        self._clients: dict[Session, Client] = {}
        self._first_saved = Texts({key: encode(value) for key, value in saved.items()})
        self._store: Store | None = None
        self._keeper: InlineKeeper | None = None
        self.server = self._start(game, self._first_saved)

    def add(self, client: Client) -> None:
        """Runs a client from now on."""
        self._clients[client.session] = client

    def has(self, client: Client) -> bool:
        """Whether a client is still connected."""
        return client.session in self._clients

    def remove(self, client: Client) -> None:
        """Quits."""
        self._clients.pop(client.session, None)
        self.server.disconnect(client.session, for_good=True)

    def step(self, ticks: int = 1) -> None:
        """Runs up to and including some ticks."""
        for _ in range(ticks):
            self._run_frames_before(self._next_tick_us)
            self._tick()

    def step_frames(self, frames: int = 1) -> None:
        """Runs the time of some frames, and any tick that falls within it."""
        until_us = self.now_us + frames * FRAME_US
        while self._next_tick_us < until_us:
            self.step()
        self._run_frames_before(until_us)

    def step_until(self, is_done: Callable[[], object], ticks: int = PATIENCE_TICKS) -> None:
        """Asks after each frame if any client draws, and otherwise after each tick."""
        last_tick = self.server.tick + ticks
        while not is_done():
            if self.server.tick >= last_tick:
                raise AssertionError(f"it did not happen within {ticks} ticks")
            if any(isinstance(each, DrawingClient) for each in self._clients.values()):
                self.step_frames()
            else:
                self.step()

    def open_store(self) -> "Store":
        """Saves from now on, to a database in memory. Most tests need none, and it loads slowly."""
        from tileglide_server.store import open_store
        from tileglide_server.store.inline import InlineKeeper, put_world

        if self._store is None:
            self._store = open_store(":memory:", self.server.game, clock=lambda: self.now_us / 1e6)
            put_world(self._store, {key: json.loads(it) for key, it in self._first_saved.items()})
            self.server.saved_at_start = self._store.saved
            self._keeper = InlineKeeper(self._store, self.server, self.now_us)
        return self._store

    def restart(self, game: GamePlan) -> None:
        """Stops the server cleanly, and starts another on the same store."""
        from tileglide_server.store.inline import InlineKeeper, reopen

        store = self.open_store()
        if self._keeper is not None:  # It is None if the last restart was refused.
            self._keeper.close(self.now_us)
            self._keeper = None
        self._send()
        stopped = Farewell(CloseCode.GOING_AWAY, "the server has stopped")
        self.farewells |= dict.fromkeys(self._clients.values(), stopped)
        self._clients.clear()
        self._store = reopen(store, game)
        self.server = self._start(game, self._store.saved)
        self._keeper = InlineKeeper(self._store, self.server, self.now_us)

    def _start(self, game: GamePlan, saved: Texts) -> Server:
        return Server(
            game, seed=self._seed, saved=saved, random_bytes=self._random_bytes, strict=True
        )

    def _run_frames_before(self, until_us: int) -> None:
        for client in self._clients.values():
            client.run_until(until_us)
        self.now_us = until_us

    def _tick(self) -> None:
        server, now_us = self.server, self.now_us
        self.last_tick_us, self._next_tick_us = now_us, now_us + server.tick_duration_us
        for client in self._clients.values():
            client.deliver(now_us)
        if self._keeper:
            self._keeper.pump(now_us)
        server.step(now_us)
        if self._keeper:
            self._keeper.pump(now_us)
        elif server.tick % _SETTLE_TICKS == 0:
            server.runtime.calls.journal.settle()
        self._send()

    def _send(self) -> None:
        for session, message in self.server.outgoing():
            if (client := self._clients.get(session)) is None:
                continue
            if not isinstance(message, Farewell):
                client.receive(message, self.now_us)
                continue
            del self._clients[session]
            self.farewells[client] = message
            if message.code in _FAULTS:
                raise AssertionError(f"{session.name} was disconnected: {message.reason}")
