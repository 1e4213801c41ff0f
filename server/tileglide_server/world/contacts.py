"""Sets off the triggers that a hero stands on, meets, pushes or uses."""

from tileglide_protocol.grid import OFFSETS, Direction, Tile
from tileglide_protocol.look import Tag
from tileglide_protocol.steps import may_step
from tileglide_server.world.crossings import are_drawn_together
from tileglide_server.world.region import Body, Region, Triggers
from tileglide_server.world.seen import Seen

# A push hook or a guard that has refused a hero is not called again for this long, even if the key
# stays down.
_REBUFF_TICKS = 8
# For each facing, the offsets at which Space looks: underfoot, ahead, then round to each side.
_LOOKING_ORDER = [
    [(0, 0), *(OFFSETS[(facing + turn) % 8] for turn in (0, -1, 1, -2, 2, -3, 3, 4))]
    for facing in Direction
]
_FOE = int(Tag.FOE)


class Contacts:
    """What one hero is touching."""

    def __init__(self, hero: Body) -> None:
        assert hero.touched is not None, "it is a hero"
        self.standing_on: list[Triggers] = []
        """The triggers of its tile."""
        self.touched = hero.touched
        self.is_fresh_from_hand_over = False
        """Set it when a teleport has brought the hero from another process. A step clears it."""
        self._hero = hero
        self._rebuff: tuple[Tile, int] | None = None
        self._entering: Triggers | None = None  # while their `enter` hooks run
        self._sent_by: list[Triggers] = []  # those that have teleported it since its last step

    @property
    def would_bounce(self) -> bool:
        """Whether a teleporter is sending on a hero that another process has only just sent here.

        This process does not know the hero's earlier teleporters, so it cannot detect a loop. The
        hero may go on within this process, but must not be handed over again.
        """
        return self.is_fresh_from_hand_over and self._entering is not None

    def arrive(self, time: int) -> None:
        """Sets off the triggers of the hero's tile, and of the entities at rest on it by a time."""
        hero, region, before = self._hero, self._hero.region, self.standing_on
        placed = hero.shown_since, hero.footing
        self.standing_on = now = list(region.tile_triggers.get(hero.tile, ()))
        for hook in [hook for each in before if each not in now for hook in each.exit]:
            hook(hero)
        bodies = [each for each in region.occupants.get(placed[1].tile, ()) if each.triggers]
        # Any hook may teleport the hero, and then it enters nothing more here.
        for body in bodies:
            if body.glide_end <= time and (hero.shown_since, hero.footing) == placed:
                self.touch(body)
        for triggers in now:
            if triggers not in before and (hero.shown_since, hero.footing) == placed:
                self._enter(triggers)

    def touch(self, body: Body) -> None:
        """Sets off an entity's `enter` trigger, once for each meeting."""
        is_new = body is not self._hero and body not in self.touched
        if is_new and body.triggers and not (body.invisible or body.is_gone):
            self.touched.add(body)
            self._enter(body.triggers)

    def part(self, time: int) -> None:
        """Forgets the entities that have left the hero by a time, so that they can touch again."""
        hero = self._hero
        self.touched -= {
            body
            for body in self.touched
            if body.is_gone
            or body.invisible
            or body.region is not hero.region
            or not (
                body in hero.region.occupants[hero.tile] or are_drawn_together(hero, body, time)
            )
        }

    def let_go(self) -> None:
        """Exits the triggers that the hero stands on, as it leaves the world."""
        standing_on, self.standing_on = self.standing_on, []
        for hook in [hook for each in standing_on for hook in each.exit]:
            hook(self._hero)

    def allows_teleport(self, region: Region, tile: Tile) -> bool:
        """Notes a teleport. It refuses one that would send the hero round a loop of teleporters."""
        if self._entering is None:
            self._sent_by.clear()
            return True
        if any(each in self._sent_by for each in region.triggers_at(tile)):
            return False
        self._sent_by.append(self._entering)
        return True

    def stepped(self) -> None:
        """Notes a step of the hero's own, after which any teleporter works again."""
        self.is_fresh_from_hand_over = False
        self._sent_by.clear()

    def usable(self, seen: Seen) -> tuple[Triggers, Tile] | None:
        """What Space would use, and its tile: what is underfoot, or else ahead, or else beside."""
        here, region = seen.hero, self._hero.region
        by_offset: dict[tuple[int, int], Triggers] = {}
        shapes = seen.shapes_within_reach() if region.has_usable_entities else {}
        for body, shape in shapes.items():
            if body.triggers and body.triggers.use:
                by_offset.setdefault(here.offset_to(shape.tile, shape.size), body.triggers)
        x, y, depth = here.tile
        for dx, dy in _LOOKING_ORDER[self._hero.facing]:
            tile = Tile(x + dx, y + dy, depth)
            if triggers := by_offset.get((dx, dy)):
                return triggers, tile
            for triggers in region.tile_triggers.get(tile, ()):
                if triggers.use and here.can_touch(region.ground.footing(tile)):
                    return triggers, tile
        return None

    def is_beside_triggers(self) -> bool:
        """Whether anything within a step has triggers. It is far quicker than `usable`."""
        region, (x, y, depth) = self._hero.region, self._hero.footing.tile
        for dx, dy in _LOOKING_ORDER[0]:
            tile = x + dx, y + dy, depth
            if tile in region.tile_triggers:
                return True
            for body in region.occupants.get(tile, ()):
                if body.triggers:
                    return True
        return False

    def has_foe_at_hand(self, seen: Seen) -> bool:
        """Whether a foe is within reach that cannot itself be used."""
        foes = (body for body in seen.within_reach() if body.look.tags & _FOE)
        return any(not (body.triggers and body.triggers.use) for body in foes)

    def use(self, triggers: Triggers, tile: Tile) -> None:
        """Turns to a tile and uses something on it. What can only be pushed is pushed."""
        hero = self._hero
        hero.turn(facing := hero.direction_to(tile))
        for hook in list(triggers.use):
            hook(hero)
        if not triggers.use and facing % 2 == 0:
            self.push(facing, duration=hero.step_duration, is_fresh=True)

    def push(self, direction: Direction, *, duration: int, is_fresh: bool) -> bool:
        """Calls the push hooks of whatever blocks the way. Returns whether it called any.

        An entity that steps away takes no longer over that step than the hero's `duration`. The
        hero then keeps its own cadence, which its client can predict.
        """
        hero, region = self._hero, self._hero.region
        tile, tick = hero.tile.neighbour(direction), region.calendar.tick
        hooks = [hook for each in region.triggers_at(tile) for hook in each.push]
        if not hooks or region.ground.exits(hero.tile)[direction]:
            return False
        blockers = [body for body in region.at(tile) if body.blocks]
        is_moving = any(not may_step(body.glide_end, tick) for body in blockers)
        is_rebuffed = self._is_rebuffed(tile) and not is_fresh
        if is_moving or is_rebuffed or region.ground.is_walled_off(hero.tile, tile):
            return False
        self._rebuff = tile, tick + _REBUFF_TICKS
        for body in blockers:
            body.step_duration = min(body.step_duration, duration)
        for hook in hooks:
            hook(hero, direction)
        for body in blockers:
            body.set_gait(body.gait)
        return True

    def admits(self, tile: Tile) -> bool:
        """Whether every guard lets the hero onto a tile. A guard is asked only on the way in."""
        region = self._hero.region
        inside = region.tile_triggers.get(self._hero.tile, ())
        entered = (each for each in region.tile_triggers.get(tile, ()) if each not in inside)
        guards = [guard for each in entered for guard in each.guard]
        if guards and self._is_rebuffed(tile):
            return False
        if all(guard(self._hero) for guard in guards):
            return True
        self._rebuff = tile, region.calendar.tick + _REBUFF_TICKS
        return False

    def _enter(self, triggers: Triggers) -> None:
        hero, self._entering = self._hero, triggers
        placed = hero.shown_since, hero.footing
        try:
            for hook in list(triggers.enter):
                if (hero.shown_since, hero.footing) == placed:
                    hook(hero)
        finally:
            self._entering = None

    def _is_rebuffed(self, tile: Tile) -> bool:
        tick = self._hero.region.calendar.tick
        return self._rebuff is not None and self._rebuff[0] == tile and tick < self._rebuff[1]
