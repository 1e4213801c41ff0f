"""Finds a tile's picture, and where Tiled would draw it.

Tiled sets a tile's bottom left corner on that of its cell's bounding box, in either projection,
and then moves it by the tileset's offset. A tile object hangs from its own point by the tileset's
alignment instead. Each different way that a tile is drawn becomes one sprite.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tileglide_protocol.limits import MAX_ANIMATION_FRAMES, MAX_IMAGES, MAX_SPRITE_PX, MAX_SPRITES
from tileglide_protocol.manifest import AnimationFrame, Colour, Flip, Image, Rect, Sprite, Stance
from tileglide_server.maps.errors import MapError, quoted
from tileglide_server.maps.read.document import ImageSource, Point, TiledObject, TileRef
from tileglide_server.maps.read.geometry import Grid, turned
from tileglide_server.maps.read.images import ImageStore, MapImage

# The server adds an image of its own, for the figures.
MAX_MAP_IMAGES = MAX_IMAGES - 1
_MAX_SOURCE_PX = 0xFFFF
_MAX_TARGET_PX = 0x7FFF
_MAX_FRAME_MS = 0xFFFF
_UNKNOWN_COLUMNS = 64
_SHRUNK = MapImage(problem="smaller than its tileset says")


class ImagePart(NamedTuple):
    """A part of an image."""

    image: ImageSource
    source: Rect
    lost: bool = False  # the tileset has it, but the image has since shrunk


class Box(NamedTuple):
    """Where a picture goes, in fractional pixels, and how it is flipped."""

    x: float
    y: float
    width: float
    height: float
    flip: int = 0

    def moved(self, x: float, y: float) -> "Box":
        """The same box, elsewhere."""
        return self._replace(x=self.x + x, y=self.y + y)


class SpriteStyle(NamedTuple):
    """What a layer adds to a picture."""

    stance: Stance
    tint: Colour


class SpriteTable:
    """Numbers the distinct images and sprites of one manifest."""

    def __init__(self, file: Path) -> None:
        self.images: dict[Image, int] = {}
        self.sprites: dict[Sprite, int] = {}
        self._file = file

    def image(self, image: Image) -> int:
        """An image's index."""
        if image not in self.images and len(self.images) >= MAX_MAP_IMAGES:
            raise MapError(self._file, f"too large: over the limit of {MAX_MAP_IMAGES:,} images")
        return self.images.setdefault(image, len(self.images))

    def number(self, sprite: Sprite) -> int:
        """A sprite's number, from 1."""
        number = self.sprites.get(sprite)
        if number is None:
            if len(self.sprites) >= MAX_SPRITES:
                raise MapError(self._file, f"too large: over the limit of {MAX_SPRITES:,} sprites")
            number = self.sprites[sprite] = len(self.sprites) + 1
        return number

    def absorb(self, other: "SpriteTable") -> list[int]:
        """Adds another table's sprites, and returns the new number for each old one."""
        images = [self.image(image) for image in other.images]
        numbers = [0]
        for sprite in other.sprites:  # an animation always comes after its frames
            frames = tuple(each._replace(sprite=numbers[each.sprite]) for each in sprite.frames)
            numbers.append(self.number(replace(sprite, image=images[sprite.image], frames=frames)))
        return numbers


class SpriteMaker:
    """Makes the sprites of one map."""

    def __init__(self, file: Path, grid: Grid, images: ImageStore) -> None:
        self.table = SpriteTable(file)
        self.missing: dict[str, str] = {}  # reference: problem
        self.oversized: dict[str, None] = {}
        self.images = images
        self._file = file
        self._grid = grid

    def find_picture(self, tile: TileRef) -> ImagePart | None:
        """A tile's picture, or None if its tileset has no such tile."""
        tileset, details = tile.tileset, tile.details
        if details.image:
            width, height = self.images.size(details.image)
            size = (width or self._grid.width, height or self._grid.height)
            return ImagePart(details.image, details.crop or Rect(0, 0, *(max(s, 1) for s in size)))
        if tileset.image is None:
            return None
        image, true_size = tileset.image, self.images.open(tileset.image).size
        if true_size and (source := _in_sheet(tile, true_size)):
            return ImagePart(image, source)
        if image.width > 0 and image.height > 0:
            source = _in_sheet(tile, (image.width, image.height))
        elif true_size is None and 0 <= tile.id < (tileset.tile_count or tile.id + 1):
            # With no image and no size, any grid will do to tell the placeholders apart.
            source = _cell(tile, max(tileset.columns, 0) or _UNKNOWN_COLUMNS)
        else:
            source = None
        return ImagePart(image, source, lost=true_size is not None) if source else None

    def picture(self, tile: TileRef, user: str) -> ImagePart:
        """The picture of a tile that is drawn, and so must exist."""
        if picture := self.find_picture(tile):
            return picture
        cause = f"tileset {quoted(tile.tileset.name)} has no tile {tile.id}"
        raise MapError(self._file, f"{user}: unknown tile ID {tile.gid}: {cause}")

    def box_in_cell(self, tile: TileRef, picture: ImagePart) -> Box:
        """Where a tile of a tile layer goes, from the centre of its cell."""
        grid, art = self._grid, picture.source
        size = (grid.width, grid.height) if tile.tileset.fits_grid else (art.width, art.height)
        x, y, width, height, _ = _fitted(tile, art, size)
        bottom = y + height
        if tile.flip & Flip.DIAGONAL:
            width, height = height, width
        left, floor = -(grid.width // 2), grid.height - grid.height // 2
        return Box(left + x, floor + bottom - height, width, height, tile.flip)

    def box_of_object(self, thing: TiledObject, tile: TileRef, picture: ImagePart) -> Box:
        """Where a tile object goes on screen. It turns only by the nearest quarter."""
        grid, art = self._grid, picture.source
        size = (abs(thing.width) or art.width, abs(thing.height) or art.height)
        alignment = tile.tileset.alignment
        if alignment in ("", "unspecified"):
            alignment = "bottom" if grid.isometric else "bottomleft"
        across = 0 if "left" in alignment else 1 if "right" in alignment else 0.5
        down = 0 if "top" in alignment else 1 if "bottom" in alignment else 0.5
        x, y, width, height, flip = _fitted(tile, art, size)
        middle = (x - across * size[0] + width / 2, y + (1 - down) * size[1] + height / 2)
        middle = turned(middle, thing.rotation)
        for _ in range(round(thing.rotation / 90) % 4):
            width, height, flip = height, width, _quarter_turned(flip)
        left, top = grid.to_screen(*grid.from_saved(thing.x, thing.y))
        return Box(left + middle[0] - width / 2, top + middle[1] - height / 2, width, height, flip)

    def tile_sprite(self, tile: TileRef, picture: ImagePart, box: Box, look: SpriteStyle) -> int:
        """The number of a tile's sprite, with its animation. 0 if it cannot be drawn."""
        frames = []
        for tile_id, duration_ms in tile.details.frames[:MAX_ANIMATION_FRAMES]:
            frame = self.find_picture(tile._replace(id=tile_id))
            if frame and duration_ms > 0 and (number := self.sprite(frame, box, look)):
                frames.append(AnimationFrame(number, min(duration_ms, _MAX_FRAME_MS)))
        return self.sprite(picture, box, look, frames)

    def sprite(
        self, picture: ImagePart, box: Box, look: SpriteStyle, frames: Sequence[AnimationFrame] = ()
    ) -> int:
        """The number of a sprite. 0 if the manifest cannot describe it."""
        source = picture.source
        x, y = _pixel(box.x), _pixel(box.y)
        target = Rect(x, y, _pixel(box.x + box.width) - x, _pixel(box.y + box.height) - y)
        if min(target.width, target.height) < 1:
            return 0
        if (
            max(source.width, source.height, target.width, target.height) > MAX_SPRITE_PX
            or max(source.x, source.y) > _MAX_SOURCE_PX
            or max(abs(x), abs(y)) > _MAX_TARGET_PX
        ):
            self.oversized[picture.image.reference] = None
            return 0
        file = _SHRUNK if picture.lost else self.images.open(picture.image)
        if file.problem:
            self.missing[picture.image.reference] = file.problem
        image = self.table.image(Image(file.sha256, picture.image.colour_key))
        sprite = Sprite(image, source, target, look.stance, box.flip, look.tint, tuple(frames))
        return self.table.number(sprite)


def _in_sheet(tile: TileRef, size: tuple[int, int]) -> Rect | None:
    tileset = tile.tileset
    columns, rows = (
        max((length - tileset.margin + tileset.spacing) // (side + tileset.spacing), 0)
        for length, side in zip(size, (tileset.tile_width, tileset.tile_height), strict=True)
    )
    return _cell(tile, columns) if 0 <= tile.id < columns * rows else None


def _cell(tile: TileRef, columns: int) -> Rect:
    tileset = tile.tileset
    row, column = divmod(tile.id, columns)
    x = tileset.margin + column * (tileset.tile_width + tileset.spacing)
    y = tileset.margin + row * (tileset.tile_height + tileset.spacing)
    return Rect(x, y, tileset.tile_width, tileset.tile_height)


def _pixel(position: float) -> int:
    # Not round(), whose halves go to even numbers, so that neighbours would open a gap.
    return math.floor(round(position, 4) + 0.5)


def _fitted(tile: TileRef, art: Rect, size: Point) -> Box:
    """Art scaled into a space whose bottom left corner is the origin. Its offset scales too."""
    scale_x, scale_y = size[0] / art.width, size[1] / art.height
    if tile.tileset.keeps_aspect:
        scale_x = scale_y = min(scale_x, scale_y)
    width, height = art.width * scale_x, art.height * scale_y
    x = (size[0] - width) / 2 + tile.tileset.offset[0] * scale_x
    y = -(size[1] + height) / 2 + tile.tileset.offset[1] * scale_y
    return Box(x, y, width, height, tile.flip)


def _quarter_turned(flip: int) -> int:
    """Turning clockwise is swapping x and y, then mirroring left to right."""
    horizontal = 0 if flip & Flip.VERTICAL else Flip.HORIZONTAL
    vertical = Flip.VERTICAL if flip & Flip.HORIZONTAL else 0
    return int(horizontal | vertical | (0 if flip & Flip.DIAGONAL else Flip.DIAGONAL))
