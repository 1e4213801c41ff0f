"""Keeps the ground and the standing scenery in step with the frames and the camera.

A change of sight is the dearest thing that happens, so it is cut into *chores* of about a
millisecond, and each frame does one or a few. They take in the tiles, shade what stands, and paint
the next ground sheet, which then fades in. A short frame that has read a MAP, or reached a tick,
is busy enough and does none.
"""

import math
from collections.abc import Iterator, Mapping

from pygame import Rect

from tileglide_client.presentation.frame import Frame
from tileglide_client.view.cutaway import Cutaway, cutaway, nearest_tile
from tileglide_client.view.draw_list import DrawList
from tileglide_client.view.fog import Fields
from tileglide_client.view.ground_sheet import GroundSheet
from tileglide_client.view.lens import Lens, Size
from tileglide_client.view.sprites import Sprites
from tileglide_client.view.standing import FADE_US, Standing
from tileglide_client.view.vicinity import Vicinity
from tileglide_protocol.grid import Terrain, Tile

# One chore a frame at 120 fps and two at 60, so that they take as long at any frame rate.
_CHORE_US = 8_333
# However busy frames are, no more than these in a row do nothing.
_MOST_WAITS = 2
# The size of a chore that takes in tiles, and of one that paints them.
_TILES_A_CHORE, _PATCHES_A_CHORE = 120, 60
# The standing scenery that a frame may tint for each chore that it has time for: two large trees.
_TINT_BYTES_A_CHORE = 200_000


class Landscape:
    """The scenery of one region, for one size of window. It redoes only what has changed."""

    def __init__(self, frame: Frame, window: Size, lens: Lens, sprites: Sprites) -> None:
        self._lens, self._sprites = lens, sprites
        self.ground = GroundSheet(window, lens, sprites, frame.manifest.background)
        self.standing = Standing(sprites)
        self.cutaway = Cutaway()
        self.progress = 1.0
        """How far the ground's fade has come."""
        self.busy = False
        """Whether the last frame did much, so that other work had better wait for the next."""
        self._frame, self._window = frame, Rect()
        self._tint_budget_bytes = math.inf
        self._laid_us = self._now_us = frame.now_us - FADE_US
        self._showing: Mapping[int, int] = {}
        self._revision = self._waits = 0
        self._changed: set[Tile] = set()
        self._chores: Iterator[bool] | None = None
        self._fields: Fields | None = None
        self._hero_tile = _eye_of(frame)
        self._start_afresh()

    @property
    def settled(self) -> bool:
        """Whether time alone changes nothing more."""
        owed = self._chores or self._waits or self._changed
        return self.progress == 1 and not owed and self.standing.settled

    def follow(self, frame: Frame, window: Rect, *, smoothly: bool) -> None:
        """Catches up with a frame, whose window holds some world pixels."""
        last, self._frame, self._window = self._frame, frame, window
        before_us, self._now_us = self._now_us, frame.now_us
        self.progress = min((frame.now_us - self._laid_us) / FADE_US, 1)
        self._gather_changes()
        turns = max(round((frame.now_us - before_us) / _CHORE_US), 1)
        has_news = frame.tick != last.tick or int(frame.time.tick) != int(last.time.tick)

        if not (smoothly and self.ground.area.contains(window)):
            smoothly = smoothly and window.colliderect(self.ground.area)
            self._waits, self.busy = 0, smoothly
            self._animate()
            for _ in self._chores or ():
                pass
            for _ in self._renew():
                pass
            self._chores = None
        elif has_news and turns == 1 and self._waits < _MOST_WAITS:
            self._waits, self.busy = self._waits + 1, True
        else:
            self._waits, self.busy = 0, self._animate()
            self._do_chores(turns - (self.busy and turns == 1))

        if not smoothly:
            before_us = self._laid_us = frame.now_us - FADE_US
            self.progress = 1
        self.standing.fade(before_us, frame.now_us)
        budget_bytes = 0 if self._waits else turns * _TINT_BYTES_A_CHORE
        self._tint_budget_bytes = budget_bytes if smoothly else math.inf

    def standing_list(self) -> DrawList:
        """The standing scenery of the frame that was followed, in world pixels."""
        return self.standing.draw_list(self._frame.animated_sprites, self._tint_budget_bytes)

    def _do_chores(self, turns: int) -> None:
        for _ in range(turns):
            self._chores = self._chores or self._renew()
            if not next(self._chores, False):
                self._chores = None
                return
            self.busy = True

    def _gather_changes(self) -> None:
        """Notes the tiles that have changed. One with new sprites, a door say, shows at once."""
        scenery = self._frame.scenery
        if scenery.revision == self._revision:
            return
        changed, self._revision = scenery.changed_since(self._revision), scenery.revision
        if changed is None or not scenery.depths.issubset(self.vicinity.depths):
            self._start_afresh()
            return
        self._changed |= changed
        if self._fields is not None and (swapped := self.vicinity.swapped_among(changed)):
            patches = self.vicinity.refresh(swapped)
            self.ground.light(self.ground.paint(patches, self.vicinity.ground, self._showing))
            self._arrange(self._fields)

    def _start_afresh(self) -> None:
        frame, scenery = self._frame, self._frame.scenery
        known = scenery.depths or {frame.hero.tile.depth}
        depths = range(min(known), max(known) + 1)
        self.vicinity = Vicinity(frame.manifest, scenery, self._sprites, self._lens, depths)
        self._revision, self._surveyed = scenery.revision, Rect()
        self._changed, self._chores, self._fields = set(), None, None
        self.ground.forget()

    def _animate(self) -> bool:
        """Repaints the ground where it shows another frame of an animation. Returns if it did."""
        before, showing, ground = self._showing, self._frame.animated_sprites, self.ground
        if showing == before:
            return False
        self._showing = showing
        turned = {sprite for sprite, _ in showing.items() ^ before.items()}
        patches = ground.paint(self.vicinity.ground.boxes_of(turned), self.vicinity.ground, showing)
        ground.light(patches)
        return bool(patches)

    def _renew(self) -> Iterator[bool]:
        """Brings everything up to date, if it is not. It pauses after each chore."""
        ground, vicinity, stale = self.ground, self.vicinity, []
        changed, self._changed = [*self._changed], set()
        for start in range(0, len(changed), _TILES_A_CHORE):
            stale += vicinity.refresh(changed[start : start + _TILES_A_CHORE])
            yield True
        moved = bool(changed) or not self._surveyed.contains(ground.wanted_around(self._window))
        if moved:
            self._surveyed = ground.area_around(self._window)
            vicinity.cover(self._surveyed, _eye_of(self._frame)[:2])
        if not (self._cut_away(again=moved) or moved):
            return
        yield True
        fields = self._fields = vicinity.fog.fields(vicinity.tiles, self._hero_tile)
        yield True
        self._arrange(fields)
        yield True
        ground.paint(ground.move(self._surveyed), vicinity.ground, self._showing)
        for start in range(0, len(stale), _PATCHES_A_CHORE):
            yield True
            ground.paint(stale[start : start + _PATCHES_A_CHORE], vicinity.ground, self._showing)
        yield from ground.prepare_next(fields)
        ground.show_next(self.progress)
        self.progress, self._laid_us = 0, self._now_us
        yield True

    def _cut_away(self, *, again: bool) -> bool:
        """Whether what gives way has changed."""
        hero, before = _eye_of(self._frame), self.cutaway
        if again or hero != self._hero_tile:
            cell, self._hero_tile = self._frame.scenery.cells.get(hero), hero
            on_stairs = cell is not None and bool(cell.terrain & Terrain.SLOPE)
            self.cutaway = cutaway(self.vicinity, hero, on_stairs=on_stairs)
        return self.cutaway is not before and self.cutaway != before

    def _arrange(self, fields: Fields) -> None:
        self.standing.arrange(self.vicinity.standing.within(self._surveyed), fields, self.cutaway)


def _eye_of(frame: Frame) -> Tile:
    """The tile that roofs are cut away over: the hero's, or the camera's for one who watches."""
    if frame.hero_state.is_watching:
        return Tile(round(frame.view.x), round(frame.view.y), math.floor(frame.view.z))
    return nearest_tile(frame.hero)
