"""A hero's region as its player saw it: entities on the tiles that they were drawn on.

Only positions are taken from the past. Walls, doors, and who is alive or hidden count as they are
now, so looking back never reaches through a wall or brings anybody back.
"""

from functools import cached_property
from typing import NamedTuple

from tileglide_protocol.grid import Direction, Tile
from tileglide_protocol.look import SubLayer
from tileglide_protocol.steps import SUBTICKS
from tileglide_server.world import lines
from tileglide_server.world.clicks import Knowledge
from tileglide_server.world.ground import Footing
from tileglide_server.world.region import Body
from tileglide_server.world.shape import Shape

_FLYING = SubLayer.FLYING


class RenderTimes(NamedTuple):
    """When a player saw each sort of entity, in subticks, once the server has bounded its claim."""

    creatures: int
    heroes: int
    own_hero: int


class Seen:
    """Answers where one player saw entities.

    With no render times, as for a bot or outside a player's command, it answers for the present.
    """

    def __init__(
        self,
        hero: Body,
        knowledge: Knowledge | None = None,
        times: RenderTimes | None = None,
        *,
        has_camera: bool = False,
    ) -> None:
        """With `has_camera`, the game shows the player more than its hero can see."""
        self._hero, self._knowledge, self._times = hero, knowledge, times
        self._has_camera = has_camera

    @property
    def is_past(self) -> bool:
        """Whether it looks back. A hero that has been teleported since was looking elsewhere."""
        return self._times is not None and self._hero.shown_since <= self._times.creatures

    @property
    def hero(self) -> Shape:
        """Where the player saw its own hero."""
        return self._past_hero if self.is_past else self._hero

    def footing_of(self, body: Body) -> Footing | None:
        """Where the player saw an entity, or None if it cannot have."""
        if body is self._hero:
            return self.hero.footing
        shape = self._shape_of(body)
        if shape is None or (shape is body and self._times and not self._knows(body)):
            return None
        return shape.footing

    def within_reach(self) -> list[Body]:
        """The entities that the hero was seen to touch, projectiles apart."""
        return list(self.shapes_within_reach())

    def shapes_within_reach(self) -> dict[Body, Shape]:
        """The same entities, each with where it was seen."""
        hero, near = self.hero, self._once_near if self.is_past else self._around(1)
        shapes = ((body, self._shape_of(body, within=1)) for body in near)
        return {body: shape for body, shape in shapes if shape and hero.touches(shape)}

    def in_line_of_fire(self, direction: Direction, duration: int, reach: int) -> list[Body]:
        """The entities that a shot would have met by now, had it left when the player fired it."""
        if not self.is_past:
            return []
        ground, now = self._hero.ground, self._hero.region.calendar.tick * SUBTICKS
        assert self._times is not None, "it looks back"
        steps = min(reach, (now - self._times.creatures) // duration + 1)
        bodies, met = self._around(steps), dict[Body, None]()
        here: Footing | None = self.hero.footing
        for step in range(steps):
            if (here := here and lines.next_in_flight(ground, here, direction)) is None:
                break
            for body in bodies:
                # The shot is over a tile from one step to the next, so both moments count.
                for later in (step * duration, (step + 1) * duration):
                    shape = self._shape_of(body, later, within=step + 1)
                    if shape and here.tile in shape.tiles() and here.is_level_with(shape.footing):
                        met[body] = None
        return list(met)

    @cached_property
    def _past_hero(self) -> Shape:
        assert self._times is not None, "it looks back"
        return self._shape_at(self._hero, self._times.own_hero)

    @cached_property
    def _once_near(self) -> list[Body]:
        return self._around(1)

    def _around(self, distance: int) -> list[Body]:
        """The entities that may have been within a distance of the hero, but for projectiles."""
        hero, region, (x, y, depth) = self._hero, self._hero.region, self.hero.tile
        if not (self._times and self.is_past):
            bodies = region.around(hero.tile, distance)
            return [each for each in bodies if each is not hero and each.sub_layer is not _FLYING]
        since, quickest = self._times.creatures, region.shared.quickest_step
        steps = (region.calendar.tick * SUBTICKS - since) // quickest + 2
        radius, near = distance + min(steps, region.ground.plan.view_radius), []
        # One that was level with the hero may have taken the stairs since.
        for level in filter(region.ground.depths.__contains__, (depth, depth - 1, depth + 1)):
            for body in region.around(Tile(x, y, level), radius):
                left, top, _ = body.footing.tile
                far = distance if body.glide_end <= since else radius
                is_near = -far - body.size < left - x <= far and -far - body.size < top - y <= far
                if is_near and body is not hero and body.sub_layer is not _FLYING:
                    near.append(body)
        return near

    def _shape_of(self, body: Body, later: int = 0, within: int | None = None) -> Shape | None:
        """Where an entity was seen, or `later` than that. None if not `within` a distance."""
        hero, times = self._hero, self._times
        if body.is_gone or body.invisible or body.region is not hero.region:
            return None
        if times is None or not self.is_past:
            return body
        time = (times.heroes if body in hero.region.heroes else times.creatures) + later
        # One that has appeared since was not on the screen at all, so it counts where it is now.
        shape = self._shape_at(body, time) if body.shown_since <= time else body
        if within is not None and self.hero.gap_to(shape.tile, shape.size) > within:
            return None
        return shape if shape is body or self._was_shown(body, shape, time) else None

    def _was_shown(self, body: Body, shape: Shape, time: int) -> bool:
        """Whether the player was shown that an entity was on a tile that it has left."""
        if self._has_camera and self._knows(body):
            return True
        eye = self._shape_at(self._hero, time)
        in_view = eye.gap_to(shape.tile, shape.size) <= eye.ground.plan.view_radius
        return in_view and lines.has_seen_since(eye, shape, time // SUBTICKS)

    def _knows(self, body: Body) -> bool:
        return self._knowledge is not None and self._knowledge.knows(body)

    @staticmethod
    def _shape_at(body: Body, time: int) -> Shape:
        if time >= body.glide_end or (tile := body.glide_at(time).tile) == body.tile:
            return body
        return Shape(body.ground, body.ground.footing(tile), body.size, body.facing)
