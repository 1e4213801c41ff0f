"""Sets off the triggers that a hero stands on, leans on or uses."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tileglide_protocol.grid import Direction, Tile
from tileglide_protocol.steps import may_step
from tileglide_server.world.triggers import Triggers

if TYPE_CHECKING:
    from tileglide_server.world.player import Player

# What has refused a hero is not asked again for a second, however long the key stays down.
_REBUFF_TICKS = 8
# Ahead first, then round to each side.
_TURNS = (0, -1, 1, -2, 2, -3, 3, 4)


class Contacts:
    """One hero's."""

    def __init__(self, player: Player) -> None:
        self.touching: list[Triggers] = []
        self._player, self._hero = player, player.hero
        self._rebuff: tuple[Tile, int] | None = None

    def feel(self) -> None:
        """Catches up with what is on the hero's tile."""
        hero, before = self._hero, self.touching
        here = hero.region, hero.footing
        self.touching = now = hero.region.triggers_at(hero.tile)
        hooks = [hook for each in before if each not in now for hook in each.exit]
        for hook in hooks:
            hook(self._player)
        for hook in [hook for each in now if each not in before for hook in each.enter]:
            if (hero.region, hero.footing) == here:  # an earlier hook may have moved it
                hook(self._player)

    def let_go(self) -> None:
        """Exits all that it touches, as the hero leaves the world."""
        touching, self.touching = self.touching, []
        for hook in [hook for each in touching for hook in each.exit]:
            hook(self._player)

    def use_nearest(self) -> bool:
        """Uses what is underfoot, or else ahead, or else beside. Returns whether anything was."""
        hero, ground = self._hero, self._hero.region.ground
        around = (hero.tile.neighbour((hero.facing + turn) % 8) for turn in _TURNS)
        for tile in (hero.tile, *around):
            usable = (each for each in hero.region.triggers_at(tile) if each.use)
            triggers = next((each for each in usable if each is not hero.triggers), None)
            if triggers and hero.can_touch(ground.footing(tile)):
                self.use(triggers, tile)
                return True
        return False

    def use(self, triggers: Triggers, tile: Tile) -> None:
        """Turns to a tile and uses something on it. What can only be pushed is pushed."""
        self._hero.turn(facing := self._hero.direction_to(tile))
        for hook in list(triggers.use):
            hook(self._player)
        if not triggers.use and facing % 2 == 0:
            self.push(facing, is_fresh=True)

    def push(self, direction: Direction, is_fresh: bool) -> bool:
        """Leans on whatever blocks the way. Returns whether anything was asked to give."""
        region, tile = self._hero.region, self._hero.tile.neighbour(direction)
        hooks = [hook for each in region.triggers_at(tile) for hook in each.push]
        if not hooks or region.ground.exits(self._hero.tile)[direction]:
            return False
        tick = region.calendar.tick
        is_moving = any(b.blocks and not may_step(b.glide_end, tick) for b in region.at(tile))
        if is_moving or (self._is_rebuffed(tile) and not is_fresh):
            return False
        self._rebuff = tile, tick + _REBUFF_TICKS
        for hook in hooks:
            hook(self._player, direction)
        return True

    def admits(self, tile: Tile) -> bool:
        """Whether every guard lets the hero onto a tile. One that it is within is not asked."""
        region = self._hero.region
        inside = region.tile_triggers.get(self._hero.tile, ())
        entered = (each for each in region.tile_triggers.get(tile, ()) if each not in inside)
        guards = [guard for each in entered for guard in each.guard]
        if guards and self._is_rebuffed(tile):
            return False
        if all(guard(self._player) for guard in guards):
            return True
        self._rebuff = tile, region.calendar.tick + _REBUFF_TICKS
        return False

    def _is_rebuffed(self, tile: Tile) -> bool:
        tick = self._hero.region.calendar.tick
        return self._rebuff is not None and self._rebuff[0] == tile and tick < self._rebuff[1]
