"""Keeps the ground and the standing scenery in step with the frames and the camera.

A change of sight is the dearest thing that happens, so several frames share it. The first
*surveys*: it takes in the tiles. Then come four *chores*: to shade what stands, to paint the new
ground, to work out the fog over it, and to lay that, to fade in. A short frame that has just read a
MAP is busy enough, and waits.
"""

from collections import deque
from collections.abc import Callable, Mapping

from pygame import Rect

from tileglide_client.presentation.frame import Frame
from tileglide_client.view.cutaway import Cutaway, cutaway, nearest_tile
from tileglide_client.view.ground_sheet import GroundSheet
from tileglide_client.view.lens import Lens, Size
from tileglide_client.view.sprites import Sprites
from tileglide_client.view.standing import FADE_US, Standing
from tileglide_client.view.vicinity import Vicinity
from tileglide_protocol.grid import Terrain

# A survey starts when the window comes this near to the edge of the last, in pixels.
_WARNING_PX = 16, 8
# One chore a frame at 120 fps and two at 60, so that they take as long at any frame rate.
_CHORE_EVERY_US = 12_000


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
        self._laid_us = self._now_us = frame.now_us - FADE_US
        self._showing: Mapping[int, int] = {}
        self._surveyed = Rect()
        self._chores: deque[Callable[[], None]] = deque()
        self._revision, self._tick = 0, frame.tick
        self._waiting = False
        self._hero_tile = nearest_tile(frame.hero)
        self._start_afresh(frame)

    @property
    def settled(self) -> bool:
        """Whether time alone changes nothing more."""
        owed = self._chores or self._waiting
        return self.progress == 1 and not owed and self.standing.settled

    def follow(self, frame: Frame, window: Rect, *, smoothly: bool) -> None:
        """Catches up with a frame, whose window holds some world pixels."""
        before_us, self._now_us = self._now_us, frame.now_us
        self.progress = min((frame.now_us - self._laid_us) / FADE_US, 1)
        turns = 1 + (frame.now_us - before_us) // _CHORE_EVERY_US
        read_a_map, self._tick = frame.tick != self._tick, frame.tick
        urgent = not (smoothly and self.ground.area.contains(window))
        self._waiting = read_a_map and turns == 1 and not (urgent or self._waiting)

        if urgent or not (self._chores or self._waiting):
            turns -= self._survey(frame, window)
        self.busy = smoothly and bool(self._chores or self._waiting)
        smoothly = smoothly and window.colliderect(self.ground.area)
        if not (smoothly and self.ground.area.contains(window)):
            turns = len(self._chores)
        if not self._waiting:
            self._animate(frame.animated_sprites)
            for _ in range(min(turns, len(self._chores))):
                self._chores.popleft()()

        if not smoothly:
            before_us = self._laid_us = frame.now_us - FADE_US
            self.progress = 1
        self.standing.fade(before_us, frame.now_us)

    def _survey(self, frame: Frame, window: Rect) -> bool:
        """Takes in what has changed or come near, and returns whether that made chores."""
        wanted = window.inflate(2 * _WARNING_PX[0], 2 * _WARNING_PX[1])
        moved = self._take_changes(frame) or not self._surveyed.contains(wanted)
        if moved:
            self._surveyed = self.ground.area_around(window)
            self.vicinity.cover(self._surveyed, nearest_tile(frame.hero)[:2])
        if not (self._cut_away(frame, again=moved) or moved):
            return False
        self._chores = deque((self._shade, self._repaint, self._prepare_veil, self._lay))
        if self.vicinity.swapped:  # unlike fog, a door is seen to be late
            self._chores.popleft()()
        return True

    def _take_changes(self, frame: Frame) -> bool:
        changed = frame.scenery.changed_since(self._revision)
        self._revision, depths = frame.scenery.revision, self.vicinity.depths
        if changed is None or not frame.scenery.depths.issubset(depths):
            self._start_afresh(frame)
            return True
        self.vicinity.refresh(changed)
        return bool(changed)

    def _start_afresh(self, frame: Frame) -> None:
        scenery = frame.scenery
        known = scenery.depths or {frame.hero.tile.depth}
        depths = range(min(known), max(known) + 1)
        self.vicinity = Vicinity(frame.manifest, scenery, self._sprites, self._lens, depths)
        self._revision, self._surveyed, self.ground.area = scenery.revision, Rect(), Rect()

    def _animate(self, showing: Mapping[int, int]) -> None:
        """Repaints the ground where it shows another frame of an animation than before."""
        before, self._showing, ground = self._showing, showing, self.ground
        if showing != before:
            turned = {sprite for sprite, _ in showing.items() ^ before.items()}
            patches = self.vicinity.ground.boxes_of(turned)
            ground.light(ground.paint(patches, self.vicinity.ground, showing))

    def _cut_away(self, frame: Frame, *, again: bool) -> bool:
        """Whether what gives way has changed."""
        hero, before = nearest_tile(frame.hero), self.cutaway
        if again or hero != self._hero_tile:
            cell, self._hero_tile = frame.scenery.cells.get(hero), hero
            on_stairs = cell is not None and bool(cell.terrain & Terrain.SLOPE)
            self.cutaway = cutaway(self.vicinity, hero, on_stairs=on_stairs)
        return self.cutaway is not before and self.cutaway != before

    def _shade(self) -> None:
        vicinity = self.vicinity
        self._fields = vicinity.fog.fields(vicinity.tiles, self._hero_tile)
        self.standing.arrange(vicinity.standing.within(self._surveyed), self._fields, self.cutaway)

    def _repaint(self) -> None:
        self.ground.paint(self.vicinity.stale_ground, self.vicinity.ground, self._showing)
        self.vicinity.stale_ground = []

    def _prepare_veil(self) -> None:
        self.ground.prepare_veil(self._fields, self._surveyed)

    def _lay(self) -> None:
        ground = self.ground
        ground.start_fade(self.progress)
        ground.paint(ground.move(self._surveyed), self.vicinity.ground, self._showing)
        ground.change_veil()
        self.progress, self._laid_us = 0, self._now_us
