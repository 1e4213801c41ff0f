"""Keeps the ground and the standing scenery in step with the frames and the camera."""

from collections.abc import Collection, Mapping

from pygame import Rect

from tileglide_client.presentation.frame import Frame
from tileglide_client.view.cutaway import Cutaway, cutaway, nearest_tile
from tileglide_client.view.ground import Ground
from tileglide_client.view.lens import Lens, Size
from tileglide_client.view.sprites import Sprites
from tileglide_client.view.standing import Standing
from tileglide_client.view.vicinity import Vicinity
from tileglide_protocol.grid import Terrain, Tile

# Fog and roofs take this long to change: about a step, so that walking moves them steadily.
FADE_US = 200_000


class Landscape:
    """The scenery of one region, for one size of window. It redoes only what has changed."""

    def __init__(self, frame: Frame, window: Size, lens: Lens, sprites: Sprites) -> None:
        self._window, self._lens, self._sprites = window, lens, sprites
        self.ground = Ground(window, lens, sprites, frame.manifest.background)
        self.standing = Standing(sprites)
        self.cutaway = Cutaway()
        self.progress = 1.0
        """How far the present fade has come."""
        self._fade_from_us = frame.now_us - FADE_US
        self._showing: Mapping[int, int] = {}
        self._revision = 0
        self._hero_tile: Tile | None = None
        self._start_afresh(frame)

    def follow(self, frame: Frame, window: Rect, *, smoothly: bool) -> None:
        """Catches up with a frame, whose window holds some world pixels."""
        changed = self._take_changes(frame)
        smoothly = smoothly and window.colliderect(self.ground.area)
        self.progress = min((frame.now_us - self._fade_from_us) / FADE_US, 1) if smoothly else 1
        hero, ground, vicinity = nearest_tile(frame.hero), self.ground, self.vicinity

        moved = bool(changed) or not ground.area.contains(window)
        patches = self._animate(frame.animated_sprites)
        if moved and (area := ground.area_around(window)) != ground.area:
            vicinity.cover(area, hero[:2])
            patches += ground.move(area)
        patches += vicinity.stale_ground
        vicinity.stale_ground = []
        patches = ground.paint(patches, vicinity.ground, self._showing)

        before = self.cutaway
        if moved or hero != self._hero_tile:
            cell, self._hero_tile = frame.scenery.cells.get(hero), hero
            on_stairs = cell is not None and bool(cell.terrain & Terrain.SLOPE)
            self.cutaway = cutaway(vicinity, hero, on_stairs=on_stairs)
        if moved or self.cutaway != before:
            self._reshade(frame, changed)
        else:
            ground.light(patches)
        if not smoothly:
            self.progress, self._fade_from_us = 1, frame.now_us - FADE_US
        self.standing.fade(self.progress)

    def _reshade(self, frame: Frame, changed: Collection[Tile]) -> None:
        fields = self.vicinity.fog.fields(self.vicinity.tiles, nearest_tile(frame.hero))
        self.ground.start_fade(self.progress)
        self.ground.relight(fields)
        pieces = self.vicinity.standing.within(self.ground.area)
        self.standing.arrange(pieces, fields, frame.scenery.sight, self.cutaway, disclosed=changed)
        self.progress, self._fade_from_us = 0, frame.now_us

    def _take_changes(self, frame: Frame) -> Collection[Tile]:
        changed = frame.scenery.changed_since(self._revision)
        self._revision, depths = frame.scenery.revision, self.vicinity.depths
        if changed is None or any(tile.depth not in depths for tile in changed):
            self._start_afresh(frame)
            return ()
        self.vicinity.refresh(changed)
        return changed

    def _start_afresh(self, frame: Frame) -> None:
        scenery = frame.scenery
        known = {tile.depth for tile in (*scenery.cells, *scenery.sight)} or {frame.hero.tile.depth}
        depths = range(min(known), max(known) + 1)
        self.vicinity = Vicinity(frame.manifest, scenery, self._sprites, self._lens, depths)
        self._revision, self.ground.area = scenery.revision, Rect()

    def _animate(self, showing: Mapping[int, int]) -> list[Rect]:
        """Where the ground shows another frame of an animation than before."""
        before, self._showing = self._showing, showing
        if showing == before:
            return []
        turned = {sprite for sprite, _ in showing.items() ^ before.items()}
        pieces = self.vicinity.ground.within(self.ground.area)
        return [piece.box for piece in pieces if piece.sprite in turned]
