"""The table at which a test's players sit."""

import copy
import hashlib
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any, Generic, TypeVar, cast, overload

from tileglide_protocol import limits
from tileglide_protocol.messages import Login
from tileglide_protocol.text import plain
from tileglide_server.admission import Arrival, key_digest, shown_name
from tileglide_server.maps import MapOptions
from tileglide_server.rules import LoginRefusedError, Rules, World
from tileglide_server.saved import check_hero, check_world
from tileglide_server.stock import load_game
from tileglide_server.testing.clients import Client, DrawingClient, InstantClient
from tileglide_server.testing.player import TestPlayer
from tileglide_server.testing.run import PATIENCE_TICKS, Run
from tileglide_tools.link import load_net

_Game = TypeVar("_Game", bound=Rules)


class Playtest(Generic[_Game]):
    """One run of a game. An exception in a hook is raised from the call that ran its tick."""

    @overload
    def __init__(
        self, game: type[_Game], *, seed: int = 0, options: MapOptions | None = None,
        saved: dict[str, Any] | None = None,
    ) -> None: ...  # fmt: skip

    @overload
    def __init__(
        self: "Playtest[Rules]", game: str | Path, *, seed: int = 0,
        options: MapOptions | None = None, saved: dict[str, Any] | None = None,
    ) -> None: ...  # fmt: skip

    def __init__(
        self,
        game: type[Rules] | str | Path,
        *,
        seed: int = 0,
        options: MapOptions | None = None,
        saved: dict[str, Any] | None = None,
    ) -> None:
        check_world(saved or {})
        self._options, self._link_seeds = options, count(1000 * seed)
        self._run = Run(load_game(game, options), seed, saved or {})

    @property
    def rules(self) -> _Game:
        """The running game. A restart makes a new one."""
        return cast(_Game, self._run.server.rules)

    @property
    def world(self) -> World:
        """The running game's world."""
        return self.rules.world

    @property
    def warnings(self) -> tuple[str, ...]:
        """What `serve` would print about the game's maps and rules."""
        return self._run.server.warnings

    def join(
        self,
        name: str,
        saved: dict[str, Any] | None = None,
        *,
        net: str | None = None,
        predict: bool | None = None,
        room: str = "",
    ) -> TestPlayer:
        """Adds a new hero with no login, and runs a tick. `saved` is what the hero starts with.

        With a `net` or `predict`, the player has the whole client, on a link of its own.
        """
        check_hero(saved or {})
        name = shown_name(plain(name, limits.MAX_NAME_BYTES))
        client = self._connect(Login(name), net, predict)
        client.connection.outgoing(self._run.now_us)  # The login is not sent.
        account = key_digest(_key_of(name))
        client.session.keys.add(account)
        arrival = Arrival(name, False, copy.deepcopy(saved), account=account, room=room)
        self._run.server.enter(client.session, arrival)
        return self._seat(client)

    def log_in(
        self,
        name: str,
        *,
        device: str | None = None,
        credential: str = "",
        recovery_code: str = "",
        room: str = "",
        net: str | None = None,
        predict: bool | None = None,
    ) -> TestPlayer:
        """Logs in as a real client does, to a store. Raises LoginRefusedError with the reason.

        Each `device` has its own key, and "" has none. By default each name has its own device.
        """
        self._run.open_store()
        key = _key_of(name if device is None else device)
        name = plain(name, limits.MAX_NAME_BYTES)
        login = Login(name, key=key, credential=credential, recovery_code=recovery_code, room=room)
        return self._seat(self._connect(login, net, predict))

    def restart(self, game: type[Rules] | str | Path | None = None) -> None:
        """Stops the server and starts it again, perhaps as a later version of the game.

        Every player is disconnected. The world and the heroes who had logged in are kept.
        """
        run = self._run
        run.restart(run.server.game if game is None else load_game(game, self._options))

    def step(self, ticks: int = 1) -> None:
        """Runs some ticks. There are eight to a second."""
        self._run.step(ticks)

    def step_frames(self, frames: int = 1) -> None:
        """Runs some of the frames that players with a net draw. There are 60 to a second."""
        self._run.step_frames(frames)

    def step_until(self, is_done: Callable[[], object], ticks: int = PATIENCE_TICKS) -> None:
        """Runs until something is true. It fails if that takes over so many ticks.

        It asks after each tick, or after each frame if a player has a net.
        """
        self._run.step_until(is_done, ticks)

    def _connect(self, login: Login, net: str | None, predict: bool | None) -> Client:
        server, now_us = self._run.server, self._run.now_us
        if net is None and predict is None:
            return InstantClient(server, login, now_us)
        link = load_net("none" if net is None else net)
        return DrawingClient(server, login, now_us, link, next(self._link_seeds), predict)

    def _seat(self, client: Client) -> TestPlayer:
        """Runs until the player has a map on the screen."""
        run, player = self._run, TestPlayer(self._run, client)
        run.add(client)
        run.step()
        run.step_until(lambda: not run.has(client) or client.is_in_play)
        if not run.has(client):
            raise LoginRefusedError(run.farewells[client].reason)
        _ = player.hero  # The session forgets the hero when it ends.
        return player


def _key_of(device: str) -> bytes:
    return hashlib.sha256(device.encode()).digest() if device else b""
