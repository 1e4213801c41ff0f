"""The handles by which a game acts: `Location`, `Placement`, `Entity`, `Hero` and `Instance`.

They share a file because their methods take and return each other. Whatever needs no other handle
is in a base class: see `tiles`, `looks`, `walking`, `players` and `boards`. `Handles` is the
seam: it gives the one handle of each of the engine's bodies and regions.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, Self, TypeAlias, TypeVarTuple
from weakref import WeakValueDictionary

from tileglide_protocol import limits
from tileglide_protocol.game_info import ChatLine
from tileglide_protocol.grid import Direction, Tile
from tileglide_protocol.look import Tag
from tileglide_protocol.standard_panels import DIALOGUE
from tileglide_server.rules import checks
from tileglide_server.rules.boards import Board, Display
from tileglide_server.rules.chat import Chat
from tileglide_server.rules.dialogues import dialogue
from tileglide_server.rules.figures import Figure
from tileglide_server.rules.forms import Form
from tileglide_server.rules.instances import Copy, Instances
from tileglide_server.rules.looks import body_of, live_body_of
from tileglide_server.rules.players import Membership, PlayerSide, membership_of
from tileglide_server.rules.sounds import Sound
from tileglide_server.rules.stage import Stage
from tileglide_server.rules.tiles import Tiles, as_tile, check_inside, region_of
from tileglide_server.rules.timers import Timer
from tileglide_server.rules.walking import FASTEST, SLOWEST, Walker
from tileglide_server.world import Body, Player, Region, Triggers, flight, movers, step_duration
from tileglide_server.world.plan import MapObject, Spot

Where: TypeAlias = "Location | Entity | tuple[int, int] | tuple[int, int, int]"
_Arguments = TypeVarTuple("_Arguments")
# A hero takes one command a tick, and so one step.
_FASTEST_HERO = 1
_FURTHEST = limits.MAX_REGION_SIDE


class Location(Tiles):
    """A tile of one instance. Two handles to the same tile are equal."""

    __slots__ = ("_handles",)

    def __init__(self, handles: Handles, region: Region, tile: Tile) -> None:
        super().__init__(handles.stage, region, tile)
        self._handles = handles

    @property
    def instance(self) -> Instance:
        """The running copy of a region that it lies in."""
        return self._handles.instance(self._region)

    @property
    def entities(self) -> list[Entity]:
        """Those that stand here, heroes too."""
        bodies = {body: None for tile in self.tiles for body in self._region.at(tile)}
        return self._handles.in_play(bodies)

    def at(self, x: int, y: int, depth: int | None = None) -> Location:
        """Another tile of the same instance, by default at the same depth."""
        tile = as_tile((x, y, self._tile.depth if depth is None else depth))
        return Location(self._handles, self._region, tile)

    def neighbour(self, direction: Direction) -> Location:
        """The next tile in a direction."""
        return self.at(*self._tile.neighbour(checks.member("the direction", direction, Direction)))

    def find(self, name: str) -> Placement:
        """Like `World.find`, but it looks in this instance first."""
        return self._handles.find(name, self._region)

    def on_enter(self, hook: Callable[[Self, Hero], object]) -> Self:
        """Calls `hook(location, hero)` when a hero comes onto it from outside."""
        self._triggers().enter.append(self._handles.trigger(hook, self))
        return self

    def on_exit(self, hook: Callable[[Self, Hero], object]) -> Self:
        """Calls `hook(location, hero)` when a hero has gone off it."""
        self._triggers().exit.append(self._handles.trigger(hook, self))
        return self

    def on_use(self, hook: Callable[[Self, Hero], object], prompt: str = "Use") -> Self:
        """Calls `hook(location, hero)` for Space on it or beside it, or for a click on it."""
        _add_use(self._triggers(), self._handles.trigger(hook, self), prompt)
        return self

    def on_push(self, hook: Callable[[Self, Hero, Direction], object]) -> Self:
        """Calls `hook(location, hero, direction)` when it is blocked and a hero walks into it."""
        self._triggers().push.append(self._handles.trigger(hook, self, "direction"))
        return self

    def guard(self, admits: Callable[[Self, Hero], bool]) -> Self:
        """Lets a hero step onto it only if `admits(location, hero)`. Prefer `blocked`."""
        self._triggers().guard.append(self._handles.trigger(admits, self))
        return self

    def _triggers(self) -> Triggers:
        triggers = Triggers()
        for tile in self._checked_tiles():
            self._region.tile_triggers.setdefault(tile, []).append(triggers)
        return triggers


class Placement(Location):
    """An object from Tiled, in play. Its `tile` is the one under its middle."""

    __slots__ = ("_object",)

    def __init__(self, handles: Handles, region: Region, source: MapObject) -> None:
        super().__init__(handles, region, source.tile)
        self._object = source

    @property
    def tiles(self) -> Sequence[Tile]:
        """All the tiles that its shape covers."""
        return self._object.tiles or (self._tile,)

    @property
    def kind(self) -> str:
        """Its class in Tiled."""
        return self._object.kind

    @property
    def name(self) -> str:
        """Its name in Tiled."""
        return self._object.name

    @property
    def properties(self) -> Mapping[str, Any]:
        """Its custom properties, with their types. Names match in any case."""
        return self._object.properties

    @property
    def route(self) -> tuple[Tile, ...]:
        """The corners of a polyline or a polygon."""
        return self._object.route

    @property
    def source(self) -> str:
        """Its file and ID, for messages."""
        return self._object.source


class Entity(Walker):
    """Anything that stands on a tile. There is one handle for each, so `is` and dicts work.

    Once it is `gone` it can still be read, but to act on it raises `GoneError`.
    """

    __slots__ = ("_handles",)

    def __init__(self, handles: Handles, body: Body) -> None:
        super().__init__(handles.stage, body)
        self._handles = handles
        handles.remember(body, self)

    # Where it is

    @property
    def location(self) -> Location:
        """Its tile, with its instance."""
        return Location(self._handles, self._body.region, self.tile)

    @property
    def instance(self) -> Instance:
        """The running copy of a region that it is in."""
        return self._handles.instance(self._body.region)

    def distance(self, other: Where) -> float:
        """Steps over open ground between their nearest tiles. Infinite to another instance."""
        there = self._locate(other)
        if region_of(there) is not self._body.region:
            return float("inf")
        return self._body.gap_to(there.tile, other.size if isinstance(other, Entity) else 1)

    def direction_to(self, other: Where) -> Direction:
        """The direction that points most nearly at something."""
        size = other.size if isinstance(other, Entity) else 1
        return self._body.direction_to(self._tile_of(other), size)

    def path_to(self, where: Where) -> list[Location]:
        """The steps of its shortest way to a place, or to as near as it can get.

        The search runs at once and can take 30 ms, so do not ask it for a crowd on every tick.
        """
        here = self.location
        return [here.at(*step) for step in movers.path_to(live_body_of(self), self._tile_of(where))]

    def nearby(self, radius: int) -> list[Entity]:
        """The others within a number of tiles, at its depth, nearest first."""
        body, (x, y, _) = self._body, self.tile
        found = body.region.around(body.tile, checks.whole("the radius", radius, 0, _FURTHEST))
        others = [each for each in found if each is not body]
        others.sort(key=lambda b: ((b.tile.x - x) ** 2 + (b.tile.y - y) ** 2, b.entity_id))
        return self._handles.in_play(others)

    def sees(self, other: Entity) -> bool:
        """Whether another is there to be seen, with no wall or shut door between them."""
        return flight.sees(self._body, body_of(other))

    def touches(self, other: Where) -> bool:
        """Whether something is on its tile or the next, at its height, with no wall between."""
        if isinstance(other, Entity):
            return self._body.touches(body_of(other))
        there, region = self._locate(other), self._body.region
        footings = map(region.ground.footing, there.tiles)
        return region_of(there) is region and any(map(self._body.can_touch, footings))

    def has_clear_shot(self, other: Entity) -> bool:
        """Whether a shot in one of the eight directions would get to another entity."""
        return flight.is_lined_up(self._body, body_of(other))

    def has_line_of_fire(self, other: Entity) -> bool:
        """Whether a shot that is aimed at another entity would get there."""
        return flight.line_of_fire(self._body, body_of(other)) is not None

    # Moving

    def walk_to(self, where: Where, then: Callable[[], object] | None = None) -> None:
        """Walks round what is in the way, as near as it can get, and then calls `then()`."""
        body, arrived = self._steerable("walk"), then and self._stage.calls.guarded(then)
        body.region.movers[body] = movers.Travel(body, self._tile_of(where), arrived)

    def follow(self, other: Entity, distance: int = 1) -> None:
        """Walks after another entity, round what is in the way, until it is within a distance."""
        body, gap = self._steerable("follow"), checks.whole("the distance", distance, 0, _FURTHEST)
        body.region.movers[body] = movers.Follow(body, live_body_of(other), gap)

    def wander(self, radius: int = 3, rest: float = 2, home: Where | None = None) -> None:
        """Strolls within a radius of where it is, or of `home`, resting up to `rest` seconds."""
        body = self._steerable("wander")
        body.region.movers[body] = movers.Wander(
            body,
            self._tile_of(self if home is None else home),
            checks.whole("the radius", radius, 1, 0xFFFF),
            self._stage.ticks("the rest", rest),
            self._stage.engine.random,
        )

    def patrol(self, route: Iterable[Where]) -> None:
        """Walks from each corner to the next, round and round."""
        body, corners = self._steerable("patrol"), [self._tile_of(each) for each in route]
        if not corners:
            raise ValueError("the route has no corners")
        body.region.movers[body] = movers.Patrol(body, corners)

    def teleport(self, where: Where) -> None:
        """Puts it anywhere, at once, and ends any walk."""
        body, there = self._steerable("be teleported"), self._locate(where)
        body.region.teleport(body, self._handles.open_region_of(there, body.size), there.tile)
        self._stage.timers.wake([body])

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
        """Fires a projectile and returns it, or None if the region has too many in flight.

        `on_hit(shot, entity)` is asked of each entity in its way; True ends the flight. Aimed at
        an entity that is within reach and in sight, it follows that entity and gets there.
        """
        handles, call = self._handles, self._stage.calls.call
        way = (
            live_body_of(aim)
            if isinstance(aim, Entity)
            else checks.member("the aim", aim, Direction)
        )
        duration, reach = _flight(speed, reach)
        hits = checks.hook("on_hit", on_hit, "shot", "entity")
        misses = checks.hook("on_miss", on_miss or repr, "shot")
        number = self._stage.catalogue.figure_number(figure)
        if (body := flight.launch(live_body_of(self), number, duration)) is None:
            return None
        shot = Entity(handles, body)
        body.kind = shot.figure.name
        body.region.flights[body] = flight.Flight(
            body,
            self._body,
            way,
            reach,
            lambda other: call(hits, shot, handles.entity(other)),
            partial(call, misses, shot),
        )
        return shot

    def play(self, sound: Sound) -> None:
        """Plays a sound on its tile. The entity may be gone, as a coin is that has been taken."""
        self.location.play(sound)

    # Hooks

    def on_touch(self, hook: Callable[[Self, Hero], object]) -> Self:
        """Calls `hook(entity, hero)` when a hero and it come to share a tile."""
        self._triggers().enter.append(self._handles.trigger(hook, self))
        return self

    def on_use(self, hook: Callable[[Self, Hero], object], prompt: str = "Use") -> Self:
        """Calls `hook(entity, hero)` for Space beside it, or after a click has walked up to it.

        `prompt` is the word that a player beside it is shown for Space, such as "Talk".
        """
        _add_use(self._triggers(), self._handles.trigger(hook, self), prompt)
        self._body.set_tag(Tag.USABLE, True)
        return self

    def on_push(self, hook: Callable[[Self, Hero, Direction], object]) -> Self:
        """Calls `hook(entity, hero, direction)` when it `blocks` and a hero walks into it."""
        self._triggers().push.append(self._handles.trigger(hook, self, "direction"))
        self._body.set_tag(Tag.PUSHABLE, True)
        return self

    def on_remove(self, hook: Callable[[Self], object]) -> Self:
        """Calls `hook(entity)` once it is gone, unless it went because its instance closed."""
        checks.hook("a callback", hook, "entity")
        live_body_of(self).when_gone += (partial(self._stage.calls.call, hook, self),)
        return self

    def _locate(self, where: Where) -> Location:
        return self._handles.locate(where, self._body.region, self.tile.depth)

    def _tile_of(self, where: Where) -> Tile:
        if region_of(there := self._locate(where)) is not self._body.region:
            raise ValueError(f"{there!r} is in another region than {self!r}: use teleport")
        return there.tile

    def _triggers(self) -> Triggers:
        body = live_body_of(self)
        body.triggers = body.triggers or Triggers()
        return body.triggers


class Hero(PlayerSide, Entity):
    """An entity that a player steers. What is shown through it, only that player sees."""

    __slots__ = ("_member",)

    def __init__(self, handles: Handles, member: Membership) -> None:
        self._member = member
        super().__init__(handles, member.player.hero)

    @property
    def target(self) -> Entity | None:
        """The entity that is marked on its player's screen, until that entity leaves sight."""
        target = self._member.player.target
        return self._handles.entity(target) if target and not target.is_gone else None

    @target.setter
    def target(self, target: Entity | None) -> None:
        self._present().select(live_body_of(target) if target else None)

    @property
    def run_speed(self) -> float:
        """Tiles a tick while it runs, from 1/16 to 1."""
        return self._body.gait.run

    @run_speed.setter
    def run_speed(self, speed: float) -> None:
        self._set_gait(run=self._checked_speed(speed))

    def walk_to(self, where: Where, then: Callable[[], object] | None = None) -> None:
        """Walks as a click would, over tiles that its player has seen, until a key is pressed.

        It calls `then()` if it gets onto the tile or beside it. To an entity, it walks up to it.
        """
        arrived = self._stage.calls.guarded(then) if then else None
        if isinstance(where, Entity) and arrived:
            self._present().approach(live_body_of(where), arrived)
        else:
            self._present().walk_to(self._tile_of(where), arrived)

    def stop(self) -> None:
        """Ends any walk."""
        self._present().halt()

    def teleport(self, where: Where) -> None:
        """Puts it on any open tile, at once."""
        player, there, instances = self._present(), self._locate(where), self._handles.instances
        region = region_of(there)
        if not region.ground.is_open(there.tile):
            raise ValueError(f"a hero cannot stand on {there!r}")
        # `world.start` and `world.find` give places in first copies, and mean any copy of them.
        names_a_copy = isinstance(where, Entity) or not instances.is_first(region)
        instances.send(player, Spot(region.index, there.tile), region if names_a_copy else None)

    def join(self, code: str) -> None:
        """Looks for the instance with a code, in every process, and has `on_invite` called."""
        self._handles.join_room(self._present(), checks.prose("the code", code, 255))

    def go_back(self) -> None:
        """Leaves an instance that `world.open` made, for the place that it came from.

        It stops `watching`, and is no longer `frozen` unless it has fallen.
        """
        self._handles.instances.go_back(self._present())

    # What its player saw: see docs/fairness.md

    def seen_at(self, entity: Entity) -> Location | None:
        """Within an action or a click, where its player saw an entity, or None if it saw none."""
        at = self._member.player.seen.footing_of(body_of(entity))
        return Location(self._handles, self._body.region, at.tile) if at else None

    def seen_in_reach(self) -> list[Entity]:
        """Within an action, the entities that its player saw on its tile or beside it."""
        return self._handles.in_play(self._member.player.seen.within_reach())

    def seen_in_line(
        self, direction: Direction, *, speed: float = 2, reach: int = 10
    ) -> list[Entity]:
        """Within an action, those that a shot would have met, had it left when the player fired."""
        direction = checks.member("the direction", direction, Direction)
        seen = self._member.player.seen
        return self._handles.in_play(seen.in_line_of_fire(direction, *_flight(speed, reach)))

    # Panels

    def show(self, panel: Form) -> None:
        """Shows a `Panel` to its player alone, in place of any that has the same name."""
        self._check_is_live()
        self._member.seat.show(panel)

    def ask(
        self,
        text: str,
        choices: Mapping[str, Callable[[Hero], object] | None] | None = None,
        *,
        speaker: Entity | str = "",
        dismissible: bool | None = None,
        on_dismiss: Callable[[Hero], object] | None = None,
    ) -> None:
        """Opens a dialogue, in place of any other. The choice that is picked is given the hero.

        If it ends with no choice, as when a speaker is gone or far, `on_dismiss(hero)` is called.
        """
        form = dialogue(text, choices or {}, speaker, dismissible, on_dismiss)
        self.close_dialogue()  # so that no answer to the last question is taken for this one
        self.show(form)

    def close_dialogue(self) -> None:
        """Closes the dialogue, if one is open."""
        self._check_is_live()
        self.hide(DIALOGUE)

    def _health_changed(self) -> None:
        self._board().touch()

    def _checked_speed(self, speed: float) -> float:
        return checks.number("a hero's speed", speed, SLOWEST, _FASTEST_HERO)

    def _not_a_hero(self, verb: str) -> Body:
        raise TypeError(f"a hero cannot {verb}: its player steers it; see walk_to and teleport")


class Instance(Display):
    """A running copy of a region, with its own heroes, entities, timers, HUD, panels and view."""

    __slots__ = ("__weakref__", "_copy", "_handles")

    def __init__(self, handles: Handles, copy: Copy) -> None:
        self._handles, self._copy = handles, copy

    def __repr__(self) -> str:
        return f"<Instance of {self.start.map}{', closed' if self.closed else ''}>"

    @property
    def data(self) -> dict[str, Any]:
        """For the game's own use. It is neither shown nor saved."""
        return self._copy.data

    @property
    def private(self) -> bool:
        """Whether `world.open` made it, so that only those whom the game sends there can enter."""
        return self._copy.is_private

    @property
    def closed(self) -> bool:
        """Whether it has ended."""
        return self._copy.region.is_closed

    @property
    def code(self) -> str:
        """Six characters by which friends can join it. It has none until this is first read."""
        return self._handles.instances.code_of(self._copy)

    @property
    def start(self) -> Location:
        """The start of its map."""
        return Location(self._handles, self._copy.region, self._copy.start)

    @property
    def heroes(self) -> list[Hero]:
        """In the order that they came, with those who only watch."""
        return [self._handles.hero(body) for body in self._copy.region.heroes]

    def entities(self, kind: str | None = None) -> list[Entity]:
        """All that are in it, or those of one kind."""
        return self._handles.entities_in(self._copy.region, kind)

    def at(self, x: int, y: int, depth: int = 0) -> Location:
        """One of its tiles."""
        return self.start.at(x, y, depth)

    def find(self, name: str) -> Placement:
        """Its Tiled object with a name. Raises LookupError if it has none."""
        return self._handles.find(name, self._copy.region, elsewhere=False)

    def announce(self, text: str) -> None:
        """Adds a line to the chat log of each of its heroes."""
        line = ChatLine("", checks.prose("the line", text, limits.MAX_TEXT_BYTES))
        self._handles.chat.say_in(self._copy.region, line)

    def after(
        self, seconds: float, hook: Callable[[*_Arguments], object], *arguments: *_Arguments
    ) -> Timer:
        """Calls `hook(*arguments)` later, unless the instance has closed by then."""
        self._check_is_live()
        return self._handles.stage.timer(self._copy.region, seconds, hook, arguments, repeats=False)

    def every(
        self, seconds: float, hook: Callable[[*_Arguments], object], *arguments: *_Arguments
    ) -> Timer:
        """Calls `hook(*arguments)` again and again, until the instance closes."""
        self._check_is_live()
        return self._handles.stage.timer(self._copy.region, seconds, hook, arguments, repeats=True)

    def on_close(self, hook: Callable[[Instance], object]) -> Self:
        """Calls `hook(instance)` as it closes, while its heroes and entities are still in it."""
        self._check_is_live()
        checks.hook("a callback", hook, "instance")
        self._copy.on_close.append(partial(self._handles.stage.calls.call, hook, self))
        return self

    def close(self) -> None:
        """Sends its heroes back to where they came from, and ends all that it owns."""
        if not self.private:
            raise TypeError("only an instance that world.open made can be closed")
        self._handles.instances.close(self._copy)

    def _board(self) -> Board:
        return self._copy.board

    def _check_is_live(self) -> None:
        self._handles.instances.copy_of(self._copy.region)


class Handles:
    """Gives the game's handle for each of the engine's bodies and regions."""

    def __init__(
        self,
        stage: Stage,
        instances: Instances,
        chat: Chat,
        join_room: Callable[[Player, str], object],
    ) -> None:
        self.stage, self.instances, self.chat, self.join_room = stage, instances, chat, join_room
        self._entities: dict[Body, Entity] = {}
        self._heroes: dict[Body, Hero] = {}
        self._instances: dict[Region, Instance] = {}
        # Those that the game still holds. A region as a key would keep its own handle alive.
        self._closed_by_id: WeakValueDictionary[int, Instance] = WeakValueDictionary()

    def remember(self, body: Body, entity: Entity) -> None:
        """Notes a new handle."""
        self._entities[body] = entity
        if isinstance(entity, Hero):
            self._heroes[body] = entity

    def forget(self, body: Body) -> None:
        """Lets go of an entity that the engine will not speak of again."""
        self._entities.pop(body, None)
        self._heroes.pop(body, None)
        self.stage.timers.end(body)

    def entity(self, body: Body) -> Entity:
        """The handle of any body that the engine has not forgotten."""
        return self._entities[body]

    def hero(self, body: Body) -> Hero:
        """The handle of a player's body."""
        return self._heroes[body]

    def instance(self, region: Region) -> Instance:
        """The handle of a region, even of one that has closed."""
        if (instance := self._instances.get(region) or self._closed_by_id.get(id(region))) is None:
            instance = self._instances[region] = Instance(self, self.instances.record_of(region))
            if region.is_closed:
                self.closed(region)
        return instance

    def closed(self, region: Region) -> None:
        """Lets go of an instance that has closed."""
        if instance := self._instances.pop(region, None):
            self._closed_by_id[id(region)] = instance

    def in_play(self, bodies: Iterable[Body]) -> list[Entity]:
        """The handles of some bodies, leaving out any that are gone or that only watch."""
        handles = (self._entities[body] for body in bodies if not body.is_gone)
        return [each for each in handles if not (isinstance(each, Hero) and each.watching)]

    def entities_in(self, region: Region, kind: str | None) -> list[Entity]:
        """All of a region's, or those of one kind."""
        if not isinstance(kind, str | None):
            raise TypeError(f'the kind is {kind!r}, not a text such as "coin"')
        return self.in_play(each for each in region.entities.values() if kind in (None, each.kind))

    def locate(self, where: object, region: Region, depth: int = 0) -> Location:
        """Any `Where`. Bare numbers are in the region given, and two are at the depth given."""
        if isinstance(where, Location):
            return where
        if isinstance(where, Entity):
            return where.location
        tile = as_tile(where)
        is_flat = isinstance(where, tuple | list) and len(where) == 2
        return Location(self, region, tile._replace(depth=depth) if is_flat else tile)

    def open_region_of(self, there: Location, size: int) -> Region:
        """The region of a place that an entity is to be put on. Raises if it cannot be."""
        region = self.instances.copy_of(region_of(there)).region
        check_inside(region, there.tile, size)
        return region

    def find(self, name: str, first: Region, *, elsewhere: bool = True) -> Placement:
        """The first Tiled object with a name, in one region or else in the world's own."""
        if not isinstance(name, str):
            raise TypeError(f"the name is {name!r}, not a text")
        regions = first, *(self.stage.engine.first_regions if elsewhere else ())
        for region in regions:
            for source in region.ground.plan.objects:
                if source.name.casefold() == name.casefold():
                    return Placement(self, region, source)
        names = {source.name for region in regions for source in region.ground.plan.objects}
        raise LookupError(f"no object is named {name!r}{checks.hint(name, names)}")

    def trigger(
        self, hook: Callable[..., object], owner: Location | Entity, *parameters: str
    ) -> Callable[..., object]:
        """Wraps a game's hook for the engine. It is not called once its owner is gone."""
        what = "entity" if isinstance(owner, Entity) else "location"
        checks.hook("a trigger", hook, what, "hero", *parameters)

        def call(hero: Body, *more: object) -> object:
            is_gone = owner.gone if isinstance(owner, Entity) else region_of(owner).is_closed
            return is_gone or self.stage.calls.call(hook, owner, self._heroes[hero], *more)

        return call


def player_of(hero: Hero) -> Player:
    """The engine's side of a hero."""
    return membership_of(hero).player


def _add_use(triggers: Triggers, hook: Callable[..., object], prompt: str) -> None:
    triggers.prompt = checks.label("the prompt", prompt, limits.MAX_NAME_BYTES)
    triggers.use.append(hook)


def _flight(speed: float, reach: int) -> tuple[int, int]:
    duration = step_duration(checks.number("speed", speed, SLOWEST, FASTEST))
    return duration, checks.whole("the reach", reach, 1, _FURTHEST)
