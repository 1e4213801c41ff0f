"""Entities, and the regions that they are in. Each refers to the other, so they share a file.

Every arrival, move and departure goes through `Region`. Every other change that viewers must be
told of goes through a method of `Body`.
"""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any, NamedTuple, Protocol

from tileglide_protocol.game_info import SoundCue, Speech
from tileglide_protocol.grid import Direction, Terrain, Tile
from tileglide_protocol.look import FULL_HEALTH, Look, SubLayer, Tag
from tileglide_protocol.manifest import ClipKind
from tileglide_protocol.records import ClearReason, Motion
from tileglide_protocol.steps import SUBTICKS
from tileglide_server.world.calendar import Calendar
from tileglide_server.world.gait import Gait
from tileglide_server.world.ground import Footing, FootingCache, Ground
from tileglide_server.world.news import Leg, News
from tileglide_server.world.path_budget import PathBudget
from tileglide_server.world.plan import RegionPlan
from tileglide_server.world.shape import Shape
from tileglide_server.world.trail import DURATION_BITS, RING_LENGTH, Glide, Trail

_GENERATIONS = 2**16
_HERO, _USABLE = int(Tag.HERO), int(Tag.USABLE)
_WARP, _DOOR = int(Terrain.WARP), int(Terrain.DOOR)
_DEFAULT_GAIT = Gait()


@dataclass(slots=True, eq=False)
class Triggers:
    """What a game has asked to hear of one entity, or of some tiles. Each hook is given a hero."""

    enter: list[Callable[[Body], object]] = field(default_factory=list)
    exit: list[Callable[[Body], object]] = field(default_factory=list)
    use: list[Callable[[Body], object]] = field(default_factory=list)
    push: list[Callable[[Body, Direction], object]] = field(default_factory=list)
    guard: list[Callable[[Body], object]] = field(default_factory=list)
    """A step onto the tiles is taken only if each of these gives a true answer."""
    prompt: str = "Use"
    """What a player is told that Space would do."""


@dataclass(slots=True, eq=False)
class Body(Shape):
    """One entity, as the engine holds it. Times are in subticks."""

    entity_id: int
    generation: int
    region: Region
    look: Look
    sub_layer: SubLayer  # as in its look, which is slower to read
    glide_end: int
    shown_since: int  # when it was last spawned, teleported or made visible
    kind: str = ""  # the game's own word for it
    gait: Gait = _DEFAULT_GAIT
    step_duration: int = _DEFAULT_GAIT.durations()[0]
    motion_flags: int = int(Motion.INTERPOLATABLE)
    health: int = 0
    max_health: int = 0  # 0 in a game that gives it none
    invisible: bool = False
    blocks: bool = False
    off_limits: int = _WARP | _DOOR  # the terrain that it keeps out of, when it walks by itself
    is_gone: bool = False
    leg: Leg | None = None  # its latest, unless it has teleported since
    trail: Trail | None = None  # likewise
    steps_this_tick: int = 0
    news: News | None = None
    triggers: Triggers | None = None
    touched: set[Body] | None = None  # for a hero: those that it has touched and not yet left
    when_gone: tuple[Callable[[], object], ...] = ()
    when_gait_changes: Callable[[], object] | None = None

    @property
    def name(self) -> str:
        """The label over its head."""
        return self.look.name

    @property
    def uses_doors(self) -> bool:
        """Whether the map's doors open for it."""
        return not self.off_limits & _DOOR

    def legs(self) -> list[Leg]:
        """The steps of the last tick that it stepped on, in order."""
        legs, leg = [], self.leg
        while leg is not None:
            legs.append(leg)
            leg = leg.before
        return legs[::-1]

    def glide_at(self, time: int) -> Glide:
        """Where it was drawn at a recent render time."""
        tile = self.footing.tile
        return self.trail.glide_at(time, self.ground, tile) if self.trail else Glide(tile, tile, 0)

    def note(self) -> News:
        """This tick's news, to add to."""
        if self.news is None:
            self.news = News()
            self.region.shared.with_news.append(self)
        return self.news

    def turn(self, facing: Direction) -> None:
        """Faces another way."""
        if facing is not self.facing:
            self.facing, self.note().turned = facing, True

    def act(self, clip: ClipKind, facing: Direction) -> None:
        """Turns and plays a clip. On a tick with a step too, this comes first."""
        self.facing, self.note().act = facing, (clip, facing)

    def restyle(self, **traits: Any) -> None:
        """Changes some traits of its look. Its size and sub-layer never change."""
        if (look := self.look._replace(**traits)) != self.look:
            news = self.note()
            news.look_before = news.look_before or self.look
            self.look = look
            self.region.has_usable_entities |= bool(look.tags & _USABLE)

    def set_tag(self, tag: Tag, on: bool) -> None:
        """Puts one of its look's tags on, or takes it off."""
        self.restyle(tags=self.look.tags | tag.value if on else self.look.tags & ~tag.value)

    def set_health(self, health: int) -> None:
        """Sets its health, within 0 and its maximum."""
        self.health = max(0, min(health, self.max_health))
        self.restyle(health=per_cent(self.health, self.max_health))

    def set_max_health(self, most: int) -> None:
        """Sets its maximum, and fills its health."""
        self.max_health = most
        self.set_health(most)

    def set_invisible(self, invisible: bool) -> None:
        """Hides it from every player, or shows it again."""
        if self.invisible and not invisible:
            self.shown_since = self.region.calendar.tick * SUBTICKS
        self.invisible = invisible

    def set_gait(self, gait: Gait) -> None:
        """Changes the speed of its later steps."""
        self.gait, (self.step_duration, _) = gait, gait.durations()
        shared = self.region.shared
        if self.step_duration < shared.quickest_step and self.sub_layer is not SubLayer.FLYING:
            shared.quickest_step = self.step_duration
        if self.when_gait_changes:
            self.when_gait_changes()


def per_cent(health: int, max_health: int) -> int:
    """Rounded up, so that only an entity with no health left shows none."""
    return FULL_HEALTH if health >= max_health else math.ceil(health * FULL_HEALTH / max_health)


class Mover(Protocol):
    """Takes an entity's steps for it."""

    def take_turn(self, tick: int) -> None:
        """Called once a tick."""


class PlacedCue(NamedTuple):
    """Speech or a sound, for those who can see where it comes from."""

    source: Body | Tile
    cue: Speech | SoundCue


class IdPool:
    """IDs are used again, which keeps them small. The generation tells their holders apart."""

    def __init__(self) -> None:
        self._free: deque[tuple[int, int]] = deque()
        self._issued = 0

    def take(self) -> tuple[int, int]:
        """An ID and its generation."""
        if self._free:
            return self._free.popleft()
        self._issued += 1
        return self._issued, 0

    def release(self, body: Body) -> None:
        """Frees an entity's ID, once every viewer has been told that it is gone."""
        self._free.append((body.entity_id, (body.generation + 1) % _GENERATIONS))


@dataclass(slots=True)
class Shared:
    """What all the regions of a server have in common."""

    calendar: Calendar
    ids: IdPool = field(default_factory=IdPool)
    footings: FootingCache = field(default_factory=FootingCache)
    paths: PathBudget = field(default_factory=PathBudget)
    quickest_step: int = SUBTICKS  # of any entity so far, projectiles apart
    # The entities that the end of this tick must tidy, so that it need look at no others.
    with_steps: list[Body] = field(default_factory=list)
    with_news: list[Body] = field(default_factory=list)


class Region:
    """One copy of some connected maps, and all that is on them."""

    def __init__(self, index: int, plan: RegionPlan, shared: Shared) -> None:
        self.index = index
        """Which of the world's planned regions it is a copy of, or -1 if it was made in play."""
        self.ground = Ground(plan, shared.calendar, shared.footings)
        self.shared, self.calendar = shared, shared.calendar
        self.asleep = False
        """If so, nothing in it moves by itself and its entities' timers wait."""
        self.is_closed = False
        self.entities: dict[int, Body] = {}
        self.heroes: dict[Body, None] = {}
        self.door_users: dict[Body, None] = {}
        self.movers: dict[Body, Mover] = {}
        self.flights: dict[Body, Mover] = {}
        """The movers of projectiles, which go after everybody else."""
        self.gliding_triggers: dict[Body, None] = {}
        """The entities with triggers that have stepped lately, and may glide through a hero."""
        self.tile_triggers: dict[Tile, list[Triggers]] = {}
        self.has_usable_entities = False
        """Whether it has ever had any. If not, a hero's prompt need not look for one."""
        self.cues: list[PlacedCue] = []
        """Those of this tick."""
        self.occupants: dict[tuple[int, int, int], dict[Body, None]] = {}
        """The entities on each tile that has any. Code that calls a game reads it through `at`."""

    def at(self, tile: tuple[int, int, int]) -> Sequence[Body]:
        """The entities that have a part on a tile."""
        return tuple(self.occupants.get(tile, ()))

    def around(self, tile: Tile, radius: int) -> Iterator[Body]:
        """The entities that have a part within a square at a tile's depth, each once."""
        (x, y, depth), occupants = tile, self.occupants
        if (2 * radius + 1) ** 2 < len(occupants):
            across, down = range(x - radius, x + radius + 1), range(y - radius, y + radius + 1)
            groups = list(filter(None, map(occupants.get, product(across, down, (depth,)))))
        else:
            groups = [
                bodies
                for (left, top, level), bodies in occupants.items()
                if level == depth and abs(left - x) <= radius and abs(top - y) <= radius
            ]
        return iter({body: None for bodies in groups for body in bodies})

    def triggers_at(self, tile: Tile) -> list[Triggers]:
        """Those of the visible entities on a tile, then the tile's own."""
        bodies = self.occupants.get(tile, ())
        of_bodies = [each.triggers for each in bodies if each.triggers and not each.invisible]
        return of_bodies + self.tile_triggers.get(tile, [])

    def add_cue(self, source: Body | Tile, cue: Speech | SoundCue) -> None:
        """Shows speech or plays a sound, for those who can see its source."""
        if not self.asleep:
            self.cues.append(PlacedCue(source, cue))

    def create(self, look: Look, tile: Tile) -> Body:
        """Puts a new entity on a tile. It may step from the next tick."""
        ground, now = self.ground, self.calendar.tick * SUBTICKS
        shape = ground, ground.footing(tile), look.size, Direction.EAST
        body = Body(*shape, *self.shared.ids.take(), self, look, look.sub_layer, now, now)
        if look.tags & _HERO:
            body.touched, body.off_limits = set(), _WARP
        self._enter(body)
        return body

    def step(self, body: Body, direction: Direction, there: Footing, duration: int) -> None:
        """Moves an entity to the next tile. The caller has checked the way, and `may_step`."""
        here = body.footing
        is_level = here.height == there.height and here.tile.depth == there.tile.depth
        # This is the server's hottest code, so `glide_start` and the trail's ring are written out.
        start, tick_before = body.glide_end, (self.calendar.tick - 1) * SUBTICKS
        body.glide_end = end = (start if start > tick_before else tick_before) + duration
        if body.steps_this_tick:
            before = body.leg
        else:
            before = None
            self.shared.with_steps.append(body)
        body.leg = Leg(here, there, direction, duration, end, is_level, before)
        body.steps_this_tick += 1
        body.facing = direction
        if (trail := body.trail) is None:
            trail = body.trail = Trail()
        trail.newest = at = (trail.newest + 2) % RING_LENGTH
        ring = trail.ring
        ring[at], ring[at + 1] = here.address, end << DURATION_BITS | duration
        if body.triggers:
            self.gliding_triggers[body] = None
        if body.size > 1 or body.blocks:
            self._vacate(body)
            body.footing = there
            self._occupy(body)
            return
        # The same for one tile, in two lookups if it leaves nobody and meets nobody.
        body.footing, occupants = there, self.occupants
        if len(group := occupants.pop(here.tile)) > 1:
            del group[body]
            occupants[here.tile], group = group, {body: None}
        if (others := occupants.setdefault(there.tile, group)) is not group:
            others[body] = None

    def teleport(self, body: Body, region: Region, tile: Tile) -> None:
        """Puts an entity on any tile, of this region or another. It stops whatever moved it."""
        self._leave(body, is_for_good=region is not self)
        del self.entities[body.entity_id]
        body.region, body.ground, body.footing = region, region.ground, region.ground.footing(tile)
        body.glide_end = body.shown_since = self.calendar.tick * SUBTICKS
        body.leg = body.trail = None
        body.steps_this_tick, body.note().teleported = 0, True
        region._enter(body)

    def set_blocks(self, body: Body, blocks: bool) -> None:
        """Makes an entity block the tiles that it stands on, or stop doing so."""
        self._vacate(body)
        body.blocks = blocks
        self._occupy(body)

    def set_uses_doors(self, body: Body, uses_doors: bool) -> None:
        """Makes the map's doors open for an entity, or stop doing so."""
        body.off_limits = _WARP if uses_doors else _WARP | _DOOR
        if uses_doors:
            self.door_users[body] = None
        else:
            self.door_users.pop(body, None)

    def remove(self, body: Body, reason: ClearReason) -> None:
        """Takes an entity out, if it is still here. Viewers see the rest of its tick first."""
        if body.is_gone:
            return
        body.is_gone, body.note().fate = True, reason
        self._leave(body, is_for_good=True)
        for event in body.when_gone:
            event()

    def _enter(self, body: Body) -> None:
        self.entities[body.entity_id] = body
        self._occupy(body)
        if body.touched is not None:
            self.heroes[body] = None
        if body.uses_doors:
            self.door_users[body] = None
        if body.look.tags & _USABLE:
            self.has_usable_entities = True
        if body.sub_layer is SubLayer.ITEM:
            self._spare_heroes_on(body)

    def _spare_heroes_on(self, item: Body) -> None:
        """A flat thing put under a hero counts as touched, so it is not picked up at once."""
        for tile in item.tiles():
            here = self.occupants[tile]
            for body in here if len(here) < len(self.heroes) else self.heroes:
                if body.touched is not None and body in here:
                    body.touched.add(item)

    def _leave(self, body: Body, *, is_for_good: bool) -> None:
        self._vacate(body)
        for each in (self.movers, self.flights, self.door_users, self.gliding_triggers):
            each.pop(body, None)
        if body in self.heroes:
            del self.heroes[body]
            if is_for_good and not self.heroes:
                self.ground.forget_footings()

    def _occupy(self, body: Body) -> None:
        for tile in body.tiles():
            self.occupants.setdefault(tile, {})[body] = None
            if body.blocks:
                self.ground.add_blockers(tile, 1)

    def _vacate(self, body: Body) -> None:
        for tile in body.tiles():
            del self.occupants[tile][body]
            if not self.occupants[tile]:
                del self.occupants[tile]
            if body.blocks:
                self.ground.add_blockers(tile, -1)
