"""Tests a game in virtual time, with no window and no socket. docs/testing.md is the reference.

    def test_a_coin_is_picked_up_once():
        table = Playtest(Heist)
        ann, bob = table.join("ann"), table.join("bob")
        ann.walk_to(3, 1)
        bob.walk_to(3, 1)
        assert (ann.inventory, bob.inventory) == ({"Gold": 1}, {})

Players talk to the real server in bytes, so what they report is what a client would have been sent.
"""

import copy
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Generic, TypeVar, cast, overload

from tileglide_paths import path_to_click
from tileglide_protocol import limits, ticks
from tileglide_protocol.commands import Command, Target, WalkTo
from tileglide_protocol.extensions import (
    DISMISS,
    Choose,
    Dialogue,
    GameInfo,
    Speech,
    flags_by_name,
)
from tileglide_protocol.grid import Tile
from tileglide_protocol.messages import (
    ClientMessage,
    Continuation,
    MapStart,
    Report,
    Snapshot,
    Update,
)
from tileglide_protocol.records import Appear, Clear
from tileglide_protocol.steps import may_step
from tileglide_protocol.text import plain
from tileglide_protocol.wire import decode_server, decode_snapshot, encode
from tileglide_protocol.wire.parts import Joiner
from tileglide_server.admission import Arrival, shown_name
from tileglide_server.maps import MapOptions
from tileglide_server.rules import Bar, Entity, Hero, Location, Rules, World
from tileglide_server.rules.saved import SavedData
from tileglide_server.session import Farewell, Session
from tileglide_server.stock import Server, load_game

__all__ = ["Playtest", "TestPlayer"]

_Game = TypeVar("_Game", bound=Rules)
# Two minutes of play.
_PATIENCE_TICKS = 960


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
        self._server = Server(
            load_game(game, options), seed=seed, saved=_checked(saved), strict=True
        )
        self.rules = cast(_Game, self._server.rules)
        self.world: World = self.rules.world
        self._players: dict[Session, TestPlayer] = {}
        self._now_us = 0

    @property
    def warnings(self) -> tuple[str, ...]:
        """What `serve` would print about the game's maps and rules."""
        return self._server.warnings

    def join(self, name: str, saved: dict[str, Any] | None = None) -> "TestPlayer":
        """Adds a player, and runs a tick. `saved` is what its hero kept from an earlier session."""
        player = TestPlayer(self, self._server.connect(self._now_us))
        self._players[player._session] = player
        arrival = Arrival(shown_name(plain(name, limits.MAX_NAME_BYTES)), False, _checked(saved))
        self._server.enter(player._session, self._server.random_bytes(limits.TOKEN_BYTES), arrival)
        self.step()
        return player

    def step(self, ticks: int = 1) -> None:
        """Runs some ticks. There are eight to a second."""
        for _ in range(ticks):
            for player in self._players.values():
                player._report()
            self._server.step(self._now_us)
            self._now_us += self._server.tick_duration_us
            for session, message in self._server.outgoing():
                if isinstance(message, Farewell):
                    raise AssertionError(f"{session.name} was disconnected: {message.reason}")
                self._players[session]._receive(message)

    def step_until(self, is_done: Callable[[], object], ticks: int = _PATIENCE_TICKS) -> None:
        """Runs until something is true. It fails if that takes over so many ticks."""
        for _ in range(ticks):
            if is_done():
                return
            self.step()
        if not is_done():
            raise AssertionError(f"it did not happen within {ticks} ticks")


class TestPlayer:
    """A player at a `Playtest`. Its verbs run the ticks that they take, for everybody."""

    __test__ = False  # pytest would collect it, for its name

    def __init__(self, table: Playtest[Any], session: Session) -> None:
        self.hud: dict[str, Any] = {}
        """As it is shown: a whole number, a text or a `Bar` for each label."""
        self.inventory: dict[str, int] = {}
        self.dialogue: Dialogue | None = None
        """The one that is open, with its `speaker`, `text` and `choices`."""
        self.notices: list[str] = []
        """All so far, as are the three below."""
        self.chat: list[str] = []
        """A player's line reads `name: text`."""
        self.speech: list[str] = []
        self.sounds: list[str] = []
        """By their files' names, without the ending."""
        self._table, self._session = table, session
        self._game: GameInfo | None = None
        self._seen: dict[int, int] = {}  # generations by ID
        self._parts = Joiner()
        self._number = self._held = self._was_held = 0
        self._click: WalkTo | Target | None = None

    @property
    def hero(self) -> Hero:
        """The game's own handle, to arrange a situation or to look behind the screen."""
        assert self._session.player is not None, "it was admitted as it joined"
        return cast(Hero, self._session.player.hero.handle)

    @property
    def tile(self) -> Tile:
        """Where its hero is."""
        return self.hero.tile

    def sees(self, entity: Entity) -> bool:
        """Whether it has been told of an entity, and not told that it has left sight."""
        return self._seen.get(entity._body.entity_id) == entity._body.generation

    def hold(self, *names: str) -> None:
        """Keeps just these keys down from now on: directions, `run`, or actions. No tick runs."""
        flags = flags_by_name(self._game)
        wanted = {name for each in names for name in each.replace("+", " ").split()}
        if unknown := sorted(wanted - flags.keys()):
            raise ValueError(f"there is no key {unknown[0]!r}: there are {', '.join(flags)}")
        self._held = sum({flags[name] for name in wanted})

    def press(self, *names: str, ticks: int = 1) -> None:
        """Holds keys for some ticks, lets go, and waits for the hero to stand."""
        self.hold(*names)
        self._table.step(ticks)
        self.hold()
        self._settle()

    def walk_to(self, where: int | Location | Entity, y: int = 0, depth: int | None = None) -> None:
        """Clicks its way to (x, y), a location or an entity. It fails if there is no way.

        It stops early if a warp or the game takes the hero elsewhere.
        """
        here = self.hero.location
        there = here.at(where, y, depth) if isinstance(where, int) else where
        goal = self.hero._tile_of(there)
        while self.tile != goal:
            start, player = self.tile, self.hero._player
            seen = [
                t for t in self._way_to(goal) if player.knowledge and player.knowledge.has_seen(t)
            ]
            self._click, landings = WalkTo(seen[-1] if seen else goal), player.landings
            self._settle()
            if player.landings != landings:
                return
            if self.tile == start:
                raise AssertionError(f"{self.hero!r} cannot get to {tuple(goal)}")

    def click(self, what: Entity | Location) -> None:
        """Clicks once, and waits for any walk that follows, such as up to somebody to talk."""
        if isinstance(what, Entity):
            self._click = Target(what._body.entity_id, what._body.generation, what.tile)
        else:
            self._click = WalkTo(what.tile)
        self._settle()

    def say(self, text: str) -> None:
        """Types a line of chat. It may come sooner than a real player's is allowed to."""
        self._table._server.runtime.say(self.hero._player, plain(text, limits.MAX_TEXT_BYTES))
        self._table.step()

    def choose(self, choice: str | None = "") -> None:
        """Answers the dialogue, by a choice's text. With none it goes on, and None dismisses."""
        if self.dialogue is None:
            raise AssertionError("no dialogue is open")
        choices = self.dialogue.choices or ("",)
        if choice is not None and choice not in choices:
            raise AssertionError(f"{choice!r} is not among the choices: {self.dialogue.choices}")
        self._send(
            Choose(self.dialogue.number, DISMISS if choice is None else choices.index(choice))
        )
        self._table.step()

    def leave(self) -> dict[str, Any]:
        """Quits. Returns what its hero has saved, which `join` can be given."""
        del self._table._players[self._session]
        self._table._server.disconnect(self._session, for_good=True)
        self._table.step()
        return copy.deepcopy(dict(self.hero.saved))

    def _settle(self) -> None:
        player, table = self.hero._player, self._table
        table.step()
        table.step_until(
            lambda: player.is_at_rest and may_step(player.hero.glide_end, table.world.tick)
        )

    def _way_to(self, goal: Tile) -> list[Tile]:
        ground = self.hero._body.region.ground

        def exits(tile: Tile) -> Iterator[Tile]:
            return (there.tile for there in ground.exits(tile) if there)

        return list(path_to_click(exits, ground.is_warp, self.tile, goal, budget=100_000).tiles)

    def _send(self, message: ClientMessage) -> None:
        self._table._server.receive(self._session, encode(message), self._table._now_us)

    def _report(self) -> None:
        held, before, self._number = self._held, self._was_held, self._number + 1
        command = Command(self._number, held, held & ~before, before & ~held, self._click)
        self._was_held, self._click = held, None
        seen, stamp_us = ticks.wrap(self._table._server.tick - 1), ticks.wrap(self._table._now_us)
        self._send(Report(seen, stamp_us, None if command.is_idle else command))

    def _receive(self, data: bytes) -> None:
        message = decode_server(data)
        if isinstance(message, MapStart | Continuation) and (whole := self._parts.add(message)):
            self._commit(decode_snapshot(whole[0], b"".join(whole[1])))

    def _commit(self, snapshot: Snapshot) -> None:
        if snapshot.header.update is Update.NEW_MAP:
            self.hud, self.inventory, self.dialogue, self._seen = {}, {}, None, {}
        for record in snapshot.entities:
            if isinstance(record, Appear):
                self._seen[record.entity_id] = record.generation
            elif isinstance(record, Clear):
                del self._seen[record.entity_id]
        self._game = snapshot.game or self._game
        if snapshot.hud is not None:
            rows = snapshot.hud.rows
            self.hud = {
                r.label: Bar(r.value, r.maximum) if r.maximum else _value(r.text) for r in rows
            }
        if snapshot.inventory is not None:
            self.inventory = {item.name: item.count for item in snapshot.inventory.items}
        if snapshot.dialogue is not None:
            self.dialogue = snapshot.dialogue if snapshot.dialogue.number else None
        self.notices += [] if snapshot.notice is None else [snapshot.notice]
        self.chat += [f"{who}: {text}" if who else text for who, text in snapshot.chat]
        sounds = self._table._server.runtime.catalogue.sounds
        for cue in snapshot.cues:
            if isinstance(cue, Speech):
                self.speech.append(cue.text)
            else:
                self.sounds.append(sounds[cue.sound].name)


def _value(text: str) -> int | str:
    is_whole = text.removeprefix("-").isdecimal() and str(int(text)) == text
    return int(text) if is_whole else text


def _checked(saved: dict[str, Any] | None) -> dict[str, Any]:
    """A copy, since a test may use one dict twice."""
    data = SavedData()
    data.update(saved or {})
    return copy.deepcopy(dict(data))
