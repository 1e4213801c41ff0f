"""Finds what has changed since the last checkpoint.

Nothing is marked as it changes. Between two ticks, each hero is compared with what the store has,
which costs a tick nothing and also sees changes deep within a list.
"""

import json
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass

from tileglide_protocol.grid import Tile
from tileglide_server.rules.saved import MAX_SAVED_BYTES, Entrance
from tileglide_server.store.errors import log, warn_of_lost_change
from tileglide_server.store.places import place_of
from tileglide_server.store.records import (
    Checkpoint,
    Data,
    HeroSave,
    KeyChange,
    Release,
    put,
    write_data,
)
from tileglide_server.world.plan import Spot, WorldPlan
from tileglide_server.world.player import Player

# While the store is away, only the newest lines of chat wait for it.
_MOST_MESSAGES = 256
_ABSENT = object()


class Baseline:
    """A game's live data, and a copy of it as the store has it."""

    def __init__(self, live: Data, stored: Data) -> None:
        self.live = live
        self._warned: set[str] = set()
        self._set_stored(stored)

    def changes(self, whose: str, *, by_text: bool = False) -> dict[str, KeyChange]:
        """The keys that differ. Only `by_text`, which is slower, tells 1 from 1.0 and True."""
        live, stored, texts = self.live, self.stored, self._texts
        changes = {key: KeyChange(texts[key], None) for key in stored.keys() - live.keys()}
        for key, value in live.items():
            if not by_text and value == stored.get(key, _ABSENT):
                continue
            try:
                if len(text := write_data(value)) > MAX_SAVED_BYTES:
                    raise ValueError(f"it has {len(text)} bytes, and may have {MAX_SAVED_BYTES}")
            except (TypeError, ValueError, RecursionError) as error:
                if self._is_first_warning(key):
                    log.error("saved[%r] of %s keeps its last good value: %s", key, whose, error)
            else:
                if text != texts.get(key):
                    changes[key] = KeyChange(texts.get(key), text)
        return changes

    def note_stored(self, changes: Mapping[str, KeyChange]) -> None:
        for key, (_, text) in changes.items():
            put(self.stored, key, text)
            if text is None:
                self._texts.pop(key, None)
            else:
                self._texts[key] = text

    def stored_text(self) -> str:
        """The whole as JSON, with no key encoded again."""
        return "{" + ",".join(f"{write_data(key)}:{it}" for key, it in self._texts.items()) + "}"

    def merge(self, stored: Data) -> None:
        """Takes in other processes' changes. They were saved first, so they win over our own."""
        before, texts_before = self.stored, self._texts
        self._set_stored(stored)
        for key in stored.keys() | before.keys():
            if (text := self._texts.get(key)) != texts_before.get(key):
                unchanged = before.get(key, _ABSENT), stored.get(key, _ABSENT)
                if self.live.get(key, _ABSENT) not in unchanged and self._is_first_warning(key):
                    warn_of_lost_change(key)
                put(self.live, key, text)

    def reset(self, stored: Data) -> None:
        """Drops every unsaved change."""
        self.live.clear()
        self.live.update(stored)
        self._set_stored(stored)

    def _set_stored(self, stored: Data) -> None:
        self._texts = {key: write_data(value) for key, value in stored.items()}
        self.stored = {key: json.loads(text) for key, text in self._texts.items()}

    def _is_first_warning(self, key: str) -> bool:
        is_first = key not in self._warned
        self._warned.add(key)
        return is_first


@dataclass(slots=True)
class _Entry:
    id: int
    data: Baseline
    region: int = -1
    tile: Tile | None = None


class Ledger:
    """The heroes that this process owns, and all that it has yet to write."""

    def __init__(self, plan: WorldPlan, world: Baseline) -> None:
        self.world = world
        self.messages: deque[str] = deque(maxlen=_MOST_MESSAGES)
        self.holds_world = False
        """Whether this process alone may change the world's data, until its next checkpoint."""
        self.unsaved: Checkpoint | None = None
        """It is written again and again, unchanged, until the store has confirmed it."""
        self._plan = plan
        self._entries: dict[Player, _Entry] = {}
        self._players: dict[int, Player] = {}
        self._last_saves: list[HeroSave] = []
        self._releases: dict[int, Release] = {}
        self._count = 0

    @property
    def is_urgent(self) -> bool:
        """Whether somebody is waiting for the next checkpoint."""
        return bool(self._releases or self.messages or self.holds_world)

    def player(self, hero_id: int) -> Player | None:
        return self._players.get(hero_id)

    def has(self, player: Player) -> bool:
        return player in self._entries

    def is_releasing(self, hero_id: int) -> bool:
        return hero_id in self._releases

    def track(self, hero_id: int, player: Player, data: Baseline) -> None:
        self._entries[player], self._players[hero_id] = _Entry(hero_id, data), player

    def release(self, player: Player, token: bytes | None, bound_for: Spot | None = None) -> None:
        """Gives up a hero that has left the game. With a token, its player is expected back."""
        if entry := self._entries.pop(player, None):
            del self._players[entry.id]
            region, tile = bound_for or (player.region.index, player.hero.tile)
            self._last_saves.append(self._save(entry, player, region, tile, by_text=True))
            entrance = Entrance.WARP if bound_for else Entrance.RESUMED
            self._releases[entry.id] = Release(entry.id, token, entrance)

    def give_back(self, hero_id: int, token: bytes, entrance: Entrance) -> None:
        """Gives up a hero as it is in the store."""
        self._releases[hero_id] = Release(hero_id, token, entrance)

    def close_checkpoint(self, *, with_walkers: bool, is_last: bool = False) -> None:
        """Sets `unsaved`, if anything has changed. Heroes that have only moved can be left out."""
        saves = self._last_saves
        # Chat alone is no reason to look at everybody's data.
        with_data = with_walkers or self._releases or self.holds_world
        for player, entry in self._entries.items() if with_data else ():
            body, data = player.hero, entry.data
            region, tile = body.region.index, body.footing.tile
            has_moved = with_walkers and (tile != entry.tile or region != entry.region)
            if has_moved or data.live != data.stored:
                saves.append(self._save(entry, player, region, tile))
        self._count += 1
        checkpoint = Checkpoint(
            self._count,
            saves,
            list(self._releases.values()),
            self.world.changes("the world", by_text=is_last) if with_data else {},
            self.holds_world,
            list(self.messages),
        )
        self.unsaved = checkpoint or None
        self._last_saves, self._releases, self.holds_world = [], {}, False
        self.messages.clear()

    def confirm(self) -> None:
        """The store has written `unsaved`."""
        assert self.unsaved is not None
        self.world.note_stored(self.unsaved.world)
        self.unsaved = None

    def forget_changes(self) -> None:
        """The lease is lost, so none of it may be written."""
        self.unsaved, self._last_saves, self._releases, self.holds_world = None, [], {}, False

    def _save(
        self, entry: _Entry, player: Player, region: int, tile: Tile, *, by_text: bool = False
    ) -> HeroSave:
        entry.region, entry.tile = region, tile
        data, text = entry.data, None
        if (by_text or data.live != data.stored) and (
            changes := data.changes(repr(player.hero.name), by_text=by_text)
        ):
            data.note_stored(changes)
            text = data.stored_text()
        return HeroSave(entry.id, place_of(self._plan, region, tile), text)
