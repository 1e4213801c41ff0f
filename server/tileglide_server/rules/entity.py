"""The handle by which a game acts on an entity."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any, Self, TypeVarTuple

from tileglide_protocol import limits
from tileglide_protocol.extensions import Speech
from tileglide_protocol.grid import Direction, Tile
from tileglide_protocol.manifest import ClipKind
from tileglide_protocol.records import ClearReason, Status
from tileglide_protocol.steps import SUBTICKS, may_step
from tileglide_server.rules import checks
from tileglide_server.rules.figures import Figure
from tileglide_server.rules.location import Location, Where
from tileglide_server.rules.mistakes import GoneError
from tileglide_server.rules.sounds import Sound
from tileglide_server.rules.timers import Timer
from tileglide_server.world import flight, movers
from tileglide_server.world.body import Body, step_duration
from tileglide_server.world.region import PlacedCue
from tileglide_server.world.triggers import Triggers

if TYPE_CHECKING:
    from tileglide_server.rules.hero import Hero
    from tileglide_server.rules.runtime import Runtime

_Arguments = TypeVarTuple("_Arguments")
SLOWEST, FASTEST = 1 / 16, 4
_MOST = 0xFFFF


class Entity:
    """Anything that stands on a tile. There is one handle for each, so `is` and dicts work.

    Once it is `gone` it can still be read, but to act on it raises `GoneError`.
    """

    __slots__ = ("__weakref__", "_body", "_runtime", "data")

    def __init__(self, runtime: Runtime, body: Body) -> None:
        self._runtime, self._body = runtime, body
        self.data: dict[str, Any] = {}
        """For the game's own use. It is neither shown nor saved."""
        body.handle = self

    def __repr__(self) -> str:
        where = "gone" if self.gone else f"at {tuple(self.tile)}"
        return f"<{type(self).__name__} {self.name or self.kind}, {where}>"

    # What it is

    @property
    def gone(self) -> bool:
        """Whether it has left the world."""
        return self._body.is_gone

    @property
    def kind(self) -> str:
        """The game's word for it. By default, its figure's name."""
        return self._body.kind

    @property
    def size(self) -> int:
        """It covers size × size tiles."""
        return self._body.size

    @property
    def name(self) -> str:
        """The label over its head."""
        return self._body.name

    @name.setter
    def name(self, name: str) -> None:
        self._live.restyle(self._body.figure, checks.prose("the name", name, limits.MAX_NAME_BYTES))

    @property
    def figure(self) -> Figure:
        """What it looks like."""
        return self._runtime.catalogue.figures[self._body.figure]

    @figure.setter
    def figure(self, figure: Figure | str) -> None:
        self._live.restyle(self._runtime.catalogue.figure_number(figure), self._body.name)

    @property
    def hidden(self) -> bool:
        """If so, no player is told of it, shots pass through it, and its triggers are off."""
        return self._body.invisible

    @hidden.setter
    def hidden(self, hidden: bool) -> None:
        self._not_a_hero("be hidden").invisible = bool(hidden)

    @property
    def blocks(self) -> bool:
        """Whether nobody can step onto its tile."""
        return self._body.blocks

    @blocks.setter
    def blocks(self, blocks: bool) -> None:
        if blocks and self.size > 1:
            raise ValueError("only an entity of size 1 can block")
        self._body.region.set_blocks(self._steerable("block"), bool(blocks))

    @property
    def max_health(self) -> int:
        """0 for no health at all. To set it also fills `health`."""
        return self._body.max_health

    @max_health.setter
    def max_health(self, most: int) -> None:
        body = self._live
        is_hurt = body.health < body.max_health
        body.health = body.max_health = checks.whole("max_health", most, 0, _MOST)
        if is_hurt:
            body.note().changed = True
        self._redraw()

    @property
    def health(self) -> int:
        """It is kept within 0 and `max_health`, and drawn as a bar while it is not full."""
        return self._body.health

    @health.setter
    def health(self, health: int) -> None:
        if not self._live.max_health:
            raise ValueError(f"{self!r} has no health: set its max_health first")
        self._body.set_health(checks.whole("health", health, -(2**63), 2**63))

    @property
    def status(self) -> Status:
        """The conditions that players see on it. They do nothing by themselves."""
        return Status(self._body.status)

    @status.setter
    def status(self, status: Status) -> None:
        bits = int(checks.member("the status", status, Status))
        self._live.set_status(checks.whole("the status", bits, 0, sum(Status)))

    # Where it is

    @property
    def tile(self) -> Tile:
        """A step changes it at once; only the picture glides."""
        return self._body.footing.tile

    @property
    def location(self) -> Location:
        """Its tile, with its region."""
        return Location(self._runtime, self._body.region, self.tile)

    @property
    def facing(self) -> Direction:
        """The way that it looks."""
        return self._body.facing

    @facing.setter
    def facing(self, direction: Direction) -> None:
        self._live.turn(checks.member("the facing", direction, Direction))

    def distance(self, other: Where) -> float:
        """Steps over open ground between their nearest tiles. Infinite to another region."""
        there = self._runtime.locate(other, self._body.region)
        if there._region is not self._body.region:
            return float("inf")
        return self._body.gap_to(there.tile, other.size if isinstance(other, Entity) else 1)

    def direction_to(self, other: Where) -> Direction:
        """The direction that points most nearly at something."""
        size = other.size if isinstance(other, Entity) else 1
        return self._body.direction_to(self._tile_of(other), size)

    def nearby(self, radius: int) -> list[Entity]:
        """The others within a number of tiles, at its depth, nearest first."""
        body, (x, y, _) = self._body, self.tile
        found = body.region.around(body.tile, checks.whole("the radius", radius, 0, 4096))
        others = [each for each in found if each is not body]
        others.sort(key=lambda b: ((b.tile.x - x) ** 2 + (b.tile.y - y) ** 2, b.entity_id))
        return [each.handle for each in others]

    def sees(self, other: Entity) -> bool:
        """Whether another is there to be seen, with no wall or shut door between them."""
        there = other._body
        return not (there.is_gone or there.invisible or flight.line_to(self._body, there) is None)

    def touches(self, other: Entity) -> bool:
        """Whether another is on its tile or the next, at its height, with no wall between."""
        body, there = self._body, other._body
        if there.is_gone or there.region is not body.region:
            return False
        return any(body.can_touch(body.region.ground.footing(part)) for part in there.tiles())

    # Moving

    @property
    def speed(self) -> float:
        """Tiles a tick, from 1/16 to 4."""
        return SUBTICKS / self._body.step_duration

    @speed.setter
    def speed(self, speed: float) -> None:
        self._live.step_duration = step_duration(checks.number("speed", speed, SLOWEST, FASTEST))

    def step(self, direction: Direction) -> bool:
        """Takes one step now. Returns False if the way is blocked, or it is still in mid-step."""
        body = self._steerable("step")
        there = movers.way(body, checks.member("the direction", direction, Direction))
        if there is None or not may_step(body.glide_end, body.region.calendar.tick):
            return False
        body.region.step(body, direction, there, body.step_duration)
        return True

    def walk_to(self, where: Where, then: Callable[[], object] | None = None) -> None:
        """Walks round what is in the way, as near as it can get, and then calls `then()`."""
        body = self._steerable("walk")
        path = movers.path_for(body, self._tile_of(where))
        body.region.movers[body] = movers.Travel(body, path, then and self._runtime.guarded(then))

    def follow(self, other: Entity, distance: int = 1) -> None:
        """Heads straight for another entity whenever that is further than a distance."""
        body, gap = self._steerable("follow"), checks.whole("the distance", distance, 0, 4096)
        body.region.movers[body] = movers.Follow(body, other._live, gap)

    def wander(self, radius: int = 3, rest: float = 2, home: Where | None = None) -> None:
        """Strolls within a radius of where it is, or of `home`, resting up to `rest` seconds."""
        body, runtime = self._steerable("wander"), self._runtime
        body.region.movers[body] = movers.Wander(
            body,
            self._tile_of(self if home is None else home),
            checks.whole("the radius", radius, 1, _MOST),
            checks.ticks("the rest", rest, runtime.tick_duration_us),
            runtime.engine.random,
        )

    def patrol(self, route: Iterable[Where]) -> None:
        """Walks straight from each corner to the next, round and round."""
        body, corners = self._steerable("patrol"), [self._tile_of(each) for each in route]
        if not corners:
            raise ValueError("the route has no corners")
        body.region.movers[body] = movers.Patrol(body, corners)

    def stop(self) -> None:
        """Ends any walk. Each of the four above also ends the one before."""
        self._live.region.movers.pop(self._body, None)

    def teleport(self, where: Where) -> None:
        """Puts it anywhere, at once, and ends any walk."""
        body = self._steerable("be teleported")
        there = self._runtime.locate(where, body.region, self.tile.depth)._inside(body.size)
        body.region.teleport(body, there._region, there.tile)

    def remove(self, reason: ClearReason = ClearReason.GONE) -> None:
        """Takes it out of the world. That is harmless if it is gone already."""
        if not self.gone:
            body = self._not_a_hero("be removed")
            body.region.remove(body, checks.member("the reason", reason, ClearReason))

    def shoot(
        self,
        figure: Figure | str,
        aim: Direction | Entity,
        on_hit: Callable[[Entity, Entity], bool],
        on_miss: Callable[[Entity], object] | None = None,
        *,
        speed: float = 2,
        reach: int = 10,
    ) -> Entity | None:
        """Fires a projectile and returns it, or None if the region's air is full.

        `on_hit(shot, entity)` is asked of each entity in its way; True ends the flight. Aimed at
        an entity that is within reach and in sight, it follows that entity and gets there.
        """
        runtime, call = self._runtime, self._runtime.call
        way = aim._live if isinstance(aim, Entity) else checks.member("the aim", aim, Direction)
        duration = step_duration(checks.number("speed", speed, SLOWEST, FASTEST))
        reach = checks.whole("the reach", reach, 1, 4096)
        hits = checks.hook("on_hit", on_hit, "shot", "entity")
        misses = checks.hook("on_miss", on_miss or repr, "shot")
        body = flight.launch(self._live, runtime.catalogue.figure_number(figure), duration)
        if body is None:
            return None
        shot = Entity(runtime, body)
        body.kind = shot.figure.name
        body.region.flights[body] = flight.Flight(
            body,
            self._body,
            way,
            reach,
            lambda other: call(hits, shot, other.handle),
            partial(call, misses, shot),
        )
        return shot

    def has_clear_shot(self, other: Entity) -> bool:
        """Whether a shot in one of the eight directions would get to another entity."""
        return flight.is_lined_up(self._body, other._body)

    # Showing

    def say(self, text: str) -> None:
        """Shows words over its head, to those who can see it."""
        speech = Speech(self._live.entity_id, checks.prose("speech", text, limits.MAX_TEXT_BYTES))
        self._body.region.cues.append(PlacedCue(self._body, speech))

    def play(self, sound: Sound) -> None:
        """Plays a sound on its tile. It may be gone: a coin chinks as it is taken."""
        self.location.play(sound)

    def animate(self, clip: ClipKind, facing: Direction | None = None) -> None:
        """Plays one of its figure's clips once."""
        way = self.facing if facing is None else checks.member("the facing", facing, Direction)
        self._live.act(checks.member("the clip", clip, ClipKind), way)

    def show_hit(self, damage: int) -> None:
        """Shows a flash and a number. It does not change `health`."""
        self._live.note().damage += checks.whole("the damage", damage, 0, 2**63)

    # Hooks

    def on_touch(self, hook: Callable[[Self, Hero], object]) -> Self:
        """Calls `hook(entity, hero)` when a hero and it come to share a tile."""
        self._triggers().enter.append(self._runtime.for_hero(hook, self))
        return self

    def on_use(self, hook: Callable[[Self, Hero], object]) -> Self:
        """Calls `hook(entity, hero)` for Space beside it. A click walks up to it and uses it."""
        self._triggers().use.append(self._runtime.for_hero(hook, self))
        return self

    def on_push(self, hook: Callable[[Self, Hero, Direction], object]) -> Self:
        """Calls `hook(entity, hero, direction)` when it `blocks` and a hero walks into it."""
        self._triggers().push.append(self._runtime.for_hero(hook, self, "direction"))
        return self

    def on_remove(self, hook: Callable[[Self], object]) -> Self:
        """Calls `hook(entity)` once it is gone."""
        self._live.when_gone += (self._runtime.guarded(hook, self),)
        return self

    def after(
        self, seconds: float, hook: Callable[[*_Arguments], object], *arguments: *_Arguments
    ) -> Timer:
        """Calls `hook(*arguments)` later, unless it is gone by then."""
        return Timer(self._runtime, self._live, seconds, hook, arguments, repeats=False)

    def every(
        self, seconds: float, hook: Callable[[*_Arguments], object], *arguments: *_Arguments
    ) -> Timer:
        """Calls `hook(*arguments)` again and again, until it is gone."""
        return Timer(self._runtime, self._live, seconds, hook, arguments, repeats=True)

    @property
    def _live(self) -> Body:
        self._check_is_here()
        return self._body

    def _check_is_here(self) -> None:
        if self._body.is_gone:
            raise GoneError(f"{self.name or self.kind} is gone: check `gone` before you act on it")

    def _redraw(self) -> None:
        """A hero's own health is on its player's screen."""

    def _not_a_hero(self, verb: str) -> Body:
        return self._live

    def _steerable(self, verb: str) -> Body:
        body = self._not_a_hero(verb)
        if body in body.region.flights:
            raise TypeError(f"a shot cannot {verb}: turn it by its facing, or shoot another")
        return body

    def _tile_of(self, where: Where) -> Tile:
        there = self._runtime.locate(where, self._body.region, self.tile.depth)
        if there._region is not self._body.region:
            raise ValueError(f"{there!r} is in another region than {self!r}: use teleport")
        return there.tile

    def _triggers(self) -> Triggers:
        body = self._live
        body.triggers = body.triggers or Triggers()
        return body.triggers
