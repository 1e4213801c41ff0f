"""The handle by which a game acts on a player's hero, and shows that player things."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from tileglide_protocol import limits
from tileglide_protocol.extensions import DISMISS, ChatLine, Dialogue, InventoryItem
from tileglide_protocol.grid import Direction
from tileglide_protocol.messages import UNLIMITED_ARROWS
from tileglide_protocol.steps import SUBTICKS
from tileglide_server.rules import checks
from tileglide_server.rules.entity import SLOWEST, Entity
from tileglide_server.rules.hud import MAX_HERO_ROWS, HudValues
from tileglide_server.rules.inventory import HeroData, ItemCounts
from tileglide_server.rules.location import Location, Where
from tileglide_server.rules.saved import SavedData
from tileglide_server.rules.sounds import Sound
from tileglide_server.rules.timers import Timer
from tileglide_server.world.body import Body, step_duration
from tileglide_server.world.plan import Spot
from tileglide_server.world.player import Player

if TYPE_CHECKING:
    from tileglide_server.rules.runtime import Runtime

UNLIMITED = UNLIMITED_ARROWS
# A hero takes one command a tick, and so one step.
_FASTEST = 1
# A talk ends when the hero has walked this far from where it began.
_EARSHOT = 3


class _Question(NamedTuple):
    answers: list[Callable[[Hero], object] | None]
    watch: Timer | None


class Hero(Entity):
    """An entity that a player steers. What is shown through it, only that player sees."""

    __slots__ = ("_asked", "_hud", "_inventory", "_player", "_question", "_saved", "_travelling")

    def __init__(self, runtime: Runtime, player: Player, saved: dict[str, Any] | None) -> None:
        super().__init__(runtime, player.hero)
        self._player = player
        self._saved = HeroData(saved, self._show_inventory)
        self._hud = HudValues(MAX_HERO_ROWS, self._show_hud)
        self._inventory = ItemCounts(self._saved)
        self._question: _Question | None = None
        self._asked = 0
        self._travelling = False

    @property
    def saved(self) -> SavedData:
        """JSON values that are kept from one session to the next."""
        return self._saved

    @property
    def hud(self) -> HudValues:
        """`hero.hud["Gold"] = 3` shows a value, and `del` hides it."""
        return self._hud

    @property
    def inventory(self) -> ItemCounts:
        """`hero.inventory["Key"] += 1`. It is shown, and saved."""
        return self._inventory

    @property
    def is_guest(self) -> bool:
        """Whether its player has no key, so that nothing of it is kept."""
        return self._player.is_guest

    @property
    def travelling(self) -> bool:
        """Within `on_join` and `on_leave`, whether it only moves from one process to another."""
        return self._travelling

    @property
    def heading(self) -> Direction | None:
        """Within an action, the direction whose key is down, if any."""
        return self._player.heading

    @property
    def target(self) -> Entity | None:
        """The entity that is marked on its player's screen, until that leaves sight."""
        target = self._player.target
        return target.handle if target and not target.is_gone else None

    @target.setter
    def target(self, target: Entity | None) -> None:
        self._present.select(target._live if target else None)

    @property
    def frozen(self) -> bool:
        """If so, its player can chat and answer, but not move or act, and it touches nothing."""
        return self._player.is_frozen

    @frozen.setter
    def frozen(self, frozen: bool) -> None:
        self._present.is_frozen = bool(frozen)
        if frozen:
            self._player.halt()

    @property
    def arrows(self) -> int | None:
        """A count that clients show beside health, or `UNLIMITED`. With None they show none."""
        return self._player.screen.arrows

    @arrows.setter
    def arrows(self, count: int | None) -> None:
        screen = self._present.screen
        screen.arrows = None if count is None else checks.whole("arrows", count, 0, UNLIMITED)
        screen.is_dirty = True

    @property
    def speed(self) -> float:
        """Tiles a tick while it walks, from 1/16 to 1."""
        return SUBTICKS / self._player.walk.stride.walk_duration

    @speed.setter
    def speed(self, speed: float) -> None:
        walk = self._present.walk
        walk.set_pace(_duration(speed), walk.stride.run_duration)

    @property
    def run_speed(self) -> float:
        """The same, while it runs."""
        return SUBTICKS / self._player.walk.stride.run_duration

    @run_speed.setter
    def run_speed(self, speed: float) -> None:
        walk = self._present.walk
        walk.set_pace(walk.stride.walk_duration, _duration(speed))

    def walk_to(self, where: Where, then: Callable[[], object] | None = None) -> None:
        """Walks as a click would, over tiles that its player has seen, until a key is pressed.

        It calls `then()` if it gets onto the tile or beside it. To an entity, it walks up to it.
        """
        arrived = self._runtime.guarded(then) if then else None
        if isinstance(where, Entity) and arrived:
            self._present.approach(where._live, arrived)
        else:
            self._present.walk_to(self._tile_of(where), arrived)

    def stop(self) -> None:
        """Ends any walk."""
        self._present.halt()

    def teleport(self, where: Where) -> None:
        """Puts it on any open tile, at once."""
        player, there = (
            self._present,
            self._runtime.locate(where, self._body.region, self.tile.depth),
        )
        if not there._region.ground.is_open(there.tile):
            raise ValueError(f"a hero cannot stand on {there!r}")
        if there._region.index == player.region.index and not there._region.asleep:
            player.arrive(there._region, there.tile)
        else:
            player.go_to(Spot(there._region.index, there.tile))

    def notify(self, text: str) -> None:
        """Shows a line in the middle of its player's screen, for a few seconds."""
        self._present.screen.notify(checks.prose("the notice", text, limits.MAX_TEXT_BYTES))

    def tell(self, text: str) -> None:
        """Adds a line to its player's chat log."""
        line = ChatLine("", checks.prose("the line", text, limits.MAX_TEXT_BYTES))
        self._present.screen.print(line)

    def hear(self, sound: Sound) -> None:
        """Plays a sound to its player alone."""
        self._present.screen.play(self._runtime.catalogue.cue(sound))

    def ask(
        self,
        text: str,
        choices: Mapping[str, Callable[[Hero], object] | None] | None = None,
        *,
        speaker: Entity | str = "",
    ) -> None:
        """Opens a dialogue, in place of any other. The choice that is picked is called with it.

        If the speaker is an entity, walking away closes the dialogue.
        """
        if not isinstance(choices := choices or {}, Mapping):
            raise TypeError(f"the choices are {choices!r}, not a dict from texts to functions")
        checks.whole("the number of choices", len(choices), 0, limits.MAX_CHOICES)
        dialogue = Dialogue(
            self._asked % 0xFFFF + 1,
            checks.prose("the speaker", getattr(speaker, "name", speaker), limits.MAX_NAME_BYTES),
            checks.prose("the text", text, limits.MAX_DIALOGUE_BYTES),
            tuple(checks.prose("a choice", each, limits.MAX_PHRASE_BYTES) for each in choices),
        )
        answers = [
            then and checks.hook(f"the choice {it!r}", then, "hero") for it, then in choices.items()
        ]
        self.close_dialogue()
        in_person = isinstance(speaker, Entity)
        watch = self.every(checks.Ticks(2), self._leave_talk, self.location) if in_person else None
        self._asked, self._question = dialogue.number, _Question(answers, watch)
        self._player.screen.dialogue = dialogue

    def close_dialogue(self) -> None:
        """Closes the dialogue, if one is open."""
        if self._question and self._question.watch:
            self._question.watch.cancel()
        screen = self._present.screen
        self._question, screen.dialogue, screen.is_dirty = None, None, True

    def _answer(self, number: int, choice: int) -> None:
        """A stale answer is no fault: the dialogue may have changed while it was under way."""
        if self.gone or self._question is None or number != self._asked:
            return
        answers = self._question.answers or [None]
        if choice < len(answers) or choice == DISMISS:
            self.close_dialogue()
            if then := choice != DISMISS and answers[choice]:
                self._runtime.call(then, self)

    def _leave_talk(self, began_at: Location) -> None:
        if self.distance(began_at) > _EARSHOT:
            self.close_dialogue()

    def _show_hud(self) -> None:
        screen = self._player.screen
        screen.hud = tuple((self._runtime.world.hud._rows | self._hud._rows).values())
        screen.is_dirty = True

    def _show_inventory(self) -> None:
        screen, icons = self._player.screen, self._runtime.icons
        items = self._saved.checked_inventory().items()
        screen.inventory = tuple(InventoryItem(name, n, icons.get(name)) for name, n in items)
        screen.is_dirty = True

    def _redraw(self) -> None:
        self._player.screen.is_dirty = True

    @property
    def _present(self) -> Player:
        self._check_is_here()
        return self._player

    def _not_a_hero(self, verb: str) -> Body:
        raise TypeError(f"a hero cannot {verb}: its player steers it; see walk_to and teleport")


def _duration(speed: float) -> int:
    return step_duration(checks.number("a hero's speed", speed, SLOWEST, _FASTEST))
