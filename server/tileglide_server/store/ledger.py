"""The heroes that this process owns, and all that it has yet to write."""

from collections.abc import Callable
from dataclasses import dataclass

from tileglide_server.rules.outside import Entrance
from tileglide_server.rules.runtime import Runtime
from tileglide_server.saved import Document
from tileglide_server.store.places import place_of
from tileglide_server.store.records import Checkpoint, Granted, HeroSave, Message, Release
from tileglide_server.world.plan import Spot
from tileglide_server.world.player import Player

# While the store is away, only the newest lines of chat wait for it.
_MOST_MESSAGES = 256

Waiter = Callable[[bool], object]
"""It is told whether the checkpoint that it waited for was written, or was lost with the lease."""


@dataclass(slots=True)
class _Entry:
    id: int
    document: Document
    is_guest: bool
    saved_at: Spot | None = None


class Ledger:
    """It gathers changes into `next`, which `close` turns into `unsaved`."""

    def __init__(self, runtime: Runtime) -> None:
        self.next = Checkpoint(1)
        self.unsaved: Checkpoint | None = None
        """It is written again and again, unchanged, until the store has confirmed it."""
        self._runtime = runtime
        self._entries: dict[Player, _Entry] = {}
        self._players: dict[int, Player] = {}
        self._next_waiters: list[Waiter] = []
        self._unsaved_waiters: list[Waiter] = []

    @property
    def is_awaited(self) -> bool:
        """Whether somebody is waiting for the next checkpoint."""
        return self.next.is_awaited or bool(self._next_waiters)

    def player(self, hero_id: int) -> Player | None:
        return self._players.get(hero_id)

    def id_of(self, player: Player) -> int | None:
        """None for a guest who came in while the store was away."""
        entry = self._entries.get(player)
        return entry.id if entry else None

    def is_releasing(self, hero_id: int) -> bool:
        return any(release.id == hero_id for release in self.next.releases)

    def track(self, hero: Granted, player: Player) -> None:
        """Saves a hero from now on."""
        document = self._runtime.document_of(player)
        self._entries[player] = _Entry(hero.id, document, is_guest=hero.account is None)
        self._players[hero.id] = player

    def release(self, player: Player, token: bytes | None, bound_for: Spot | None = None) -> None:
        """Gives up a hero that has just left the game. With a token, its player is expected."""
        if entry := self._entries.pop(player, None):
            del self._players[entry.id]
            self._save(entry, bound_for or self._runtime.instances.place_of(player))
            entrance = Entrance.WARP if bound_for else Entrance.RESUMED
            is_forgotten = entry.is_guest and token is None
            self.next.releases.append(Release(entry.id, token, entrance, is_forgotten))

    def give_back(self, hero: Granted, token: bytes) -> None:
        """Gives up a hero that never entered the game. A new one then claims no name."""
        self.next.releases.append(Release(hero.id, token, hero.entrance, hero.is_new))

    def post(self, message: Message) -> None:
        """Sends a message to the other processes, with the next checkpoint."""
        self.next.messages.append(message)
        del self.next.messages[:-_MOST_MESSAGES]

    def after_next(self, waiter: Waiter) -> None:
        """Brings the next checkpoint forward, and calls `waiter` once its fate is known."""
        self._next_waiters.append(waiter)

    def close(self, edition: int, *, with_walkers: bool, ends_turn: bool) -> None:
        """Takes every change so far. Heroes that have only moved can be left out."""
        spot_of = self._runtime.instances.place_of
        for player, entry in self._entries.items():
            if entry.document.has_changes or (with_walkers and spot_of(player) != entry.saved_at):
                self._save(entry, spot_of(player))
        closed, self.next = self.next, Checkpoint(self.next.number + 1)
        closed.world, closed.ends_turn = self._runtime.world_document.take_changes(), ends_turn
        closed.edition = edition + bool(closed.world)
        self.unsaved, self._unsaved_waiters, self._next_waiters = closed, self._next_waiters, []
        if closed.is_empty:
            self.confirm()

    def confirm(self) -> None:
        """The store has written `unsaved`."""
        waiters, self.unsaved, self._unsaved_waiters = self._unsaved_waiters, None, []
        for waiter in waiters:
            waiter(True)

    def forget_changes(self) -> None:
        """The lease is lost, so nothing may be written but the bans, which belong to no process."""
        bans = (self.unsaved.bans if self.unsaved else {}) | self.next.bans
        waiters = self._unsaved_waiters + self._next_waiters
        self.unsaved, self.next = None, Checkpoint(self.next.number, bans=bans)
        self._unsaved_waiters, self._next_waiters = [], []
        for waiter in waiters:
            waiter(False)

    def _save(self, entry: _Entry, spot: Spot) -> None:
        entry.saved_at = spot
        place = place_of(self._runtime.engine.plan, spot)
        self.next.heroes.append(HeroSave(entry.id, place, entry.document.take_changes()))
