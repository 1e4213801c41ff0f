"""Draws a map with its blocked tiles, walls, warps and start marked, so a wrong guess shows."""

import io
from collections.abc import Callable, Mapping
from functools import cache

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFont

from tileglide_protocol.grid import Projection, Terrain, Tile
from tileglide_protocol.manifest import Flip, Sprite
from tileglide_server.maps import MapOverview

Point = tuple[float, float]
Rgb = tuple[int, int, int]

# The picture is zoomed by a power of two, until its longer side lies between these.
_LEAST_SIDE_PX, _MOST_SIDE_PX = 640, 2560
# With more sprites than this, they are specks, and only the floor is shown.
_MOST_SPRITES = 500_000
_MOST_WALLS = 200_000
_FLOOR, _BACKGROUND = (110, 120, 110), (24, 24, 28)
_BLOCKED, _LOW, _WALL = (255, 30, 30), (255, 140, 0), (255, 240, 0)
_WARP, _DEAD_WARP, _START = (0, 220, 255), (255, 60, 255), (60, 255, 60)
_LEGEND = {
    "blocked": _BLOCKED,
    "blocked, low": _LOW,
    "wall on an edge": _WALL,
    "warp": _WARP,
    "warp, not followed": _DEAD_WARP,
    "start": _START,
}
# The ends of a tile's east, south, west and north sides, set a little inside it.
_SIDES = ((0.94, 0, 0.94, 1), (0, 0.94, 1, 0.94), (0.06, 0, 0.06, 1), (0, 0.06, 1, 0.06))
_FLIPS = {
    Flip.DIAGONAL: Image.Transpose.TRANSPOSE,
    Flip.HORIZONTAL: Image.Transpose.FLIP_LEFT_RIGHT,
    Flip.VERTICAL: Image.Transpose.FLIP_TOP_BOTTOM,
}


def draw_map(overview: MapOverview) -> Image.Image:
    """The first map and those joined to it. Storeys above the start's are left off."""
    picture = MapPicture(overview)
    picture.draw_art()
    picture.draw_marks()
    return _with_legend(picture.image)


class MapPicture:
    """A picture being drawn."""

    def __init__(self, overview: MapOverview) -> None:
        self._overview, self._region = overview, overview.region
        self._manifest = manifest = overview.region.manifest
        self._depth = overview.start.depth if overview.start else overview.region.lowest_depth
        self._plane = self._depth - overview.region.lowest_depth
        self._zoom, self._origin = 1.0, (0.0, 0.0)
        x, y, width, height = manifest.bounds
        corners = [self._at(x + u, y + v) for u in (0, width) for v in (0, height)]
        (left, *_, right), (top, *_, bottom) = map(sorted, zip(*corners, strict=True))
        rise = max((-each.target.y for each in manifest.sprites), default=0)
        top -= min(max(rise - manifest.tile_height / 2, 0), bottom - top)
        while (longer := max(right - left, bottom - top) * self._zoom) < _LEAST_SIDE_PX:
            self._zoom *= 2
        while longer > _MOST_SIDE_PX:
            self._zoom, longer = self._zoom / 2, longer / 2
        self._origin = left, top
        size = (max(round(side * self._zoom), 1) for side in (right - left, bottom - top))
        self.image = Image.new("RGBA", (next(size), next(size)), _BACKGROUND)

    def draw_art(self) -> None:
        """Draws the sprites in the order of a client: ground, upright, overhead."""
        region, manifest = self._region, self._manifest
        self._tint(region.terrain[self._plane] & Terrain.FLOOR != 0, _FLOOR, 255)
        depths = region.layers[: self._plane + 1]
        if sum(np.count_nonzero(grid) for each in depths for grid in each.values()) > _MOST_SPRITES:
            return
        art = _art_of(self._overview, self._zoom)
        slant = manifest.projection is Projection.ISOMETRIC
        for plane, layers in enumerate(depths):
            placed = []
            for number, grid in layers.items():
                for row, column in np.argwhere(grid).tolist():
                    sprite = manifest.sprites[grid[row, column] - 1]
                    line = row + slant * column
                    order = (line, number) if sprite.stance.name == "UPRIGHT" else (number, line)
                    placed.append((sprite.stance, order, row, column, sprite))
            drop = (self._plane - plane) * manifest.storey_px
            for *_, row, column, sprite in sorted(placed, key=lambda each: each[:4]):
                x, y = self._at(manifest.bounds.x + column + 0.5, manifest.bounds.y + row + 0.5)
                corner = x + sprite.target.x * self._zoom, y + (sprite.target.y + drop) * self._zoom
                self.image.alpha_composite(art(sprite), (int(corner[0] // 1), int(corner[1] // 1)))

    def draw_marks(self) -> None:
        """Tints what blocks, and outlines the rest."""
        region, (left, top, *_) = self._region, self._manifest.bounds
        terrain = region.terrain[self._plane]
        blocked, low = terrain & Terrain.BLOCKED != 0, terrain & Terrain.LOW != 0
        self._tint(blocked & ~low, _BLOCKED, 110)
        self._tint(blocked & low, _LOW, 130)
        pen = ImageDraw.Draw(self.image)
        tile_px = self._manifest.tile_width * self._zoom
        thick = max(round(tile_px / 12), 2)
        edges = np.zeros((1, 1), np.uint8) if region.edges is None else region.edges[self._plane]
        for side, (x0, y0, x1, y1) in enumerate(_SIDES):
            for row, column in np.argwhere(edges >> 2 * side & 1)[:_MOST_WALLS].tolist():
                x, y = left + column, top + row
                pen.line([self._at(x + x0, y + y0), self._at(x + x1, y + y1)], _WALL, thick)
        for tiles, colour in ((self._overview.dead_warps, _DEAD_WARP), (region.warps, _WARP)):
            for tile in tiles:
                if tile.depth == self._depth:
                    pen.line(self._outline(tile), colour, thick)
        if start := self._overview.start:
            centre, radius = self._at(start.x + 0.5, start.y + 0.5), max(tile_px * 0.3, 7)
            pen.circle(centre, radius, _START, "black", 2)

    def _at(self, x: float, y: float) -> Point:
        """The pixel of a point that is given in tiles."""
        width, height = self._manifest.tile_width, self._manifest.tile_height
        if self._manifest.projection is Projection.ISOMETRIC:
            x, y = (x - y) / 2, (x + y) / 2
        left, top = self._origin
        return (x * width - left) * self._zoom, (y * height - top) * self._zoom

    def _outline(self, tile: Tile) -> list[Point]:
        return [
            self._at(tile.x + u, tile.y + v) for u, v in ((0, 0), (1, 0), (1, 1), (0, 1), (0, 0))
        ]

    def _tint(self, tiles: np.ndarray, colour: Rgb, alpha: int) -> None:
        """Projects an image with a pixel for each tile, which costs the same for any map."""
        x, y, *_ = self._manifest.bounds
        origin, east, south = np.array([self._at(x, y), self._at(x + 1, y), self._at(x, y + 1)])
        to_pixels = np.vstack([np.column_stack([east - origin, south - origin, origin]), (0, 0, 1)])
        to_tiles = np.linalg.inv(to_pixels)[:2].ravel().tolist()
        mask = Image.fromarray(tiles.astype(np.uint8) * np.uint8(alpha))
        self.image.paste(
            colour, mask=mask.transform(self.image.size, Image.Transform.AFFINE, to_tiles)
        )


def _art_of(overview: MapOverview, zoom: float) -> Callable[[Sprite], Image.Image]:
    """Gives each sprite as it is drawn. One whose image is missing is clear."""

    @cache
    def sheet(index: int) -> Image.Image:
        image = overview.region.manifest.images[index]
        pixels = np.array(_decoded(overview.images, image.sha256))
        if image.colour_key.alpha:
            pixels[(pixels[..., :3] == image.colour_key[:3]).all(axis=-1)] = 0
        return Image.fromarray(pixels)

    @cache
    def art(sprite: Sprite) -> Image.Image:
        x, y, width, height = sprite.source
        part = sheet(sprite.image).crop((x, y, x + width, y + height))
        for bit, flip in _FLIPS.items():
            part = part.transpose(flip) if sprite.flip & bit else part
        across, down = (min(-int(-side * zoom // 1), _MOST_SIDE_PX) for side in sprite.target[2:])
        smooth = Image.Resampling.BOX if zoom < 1 else Image.Resampling.NEAREST
        part = part.resize((across, down), smooth)
        return ImageChops.multiply(part, Image.new("RGBA", part.size, tuple(sprite.tint)))

    return art


def _decoded(images: Mapping[bytes, bytes], sha256: bytes) -> Image.Image:
    try:
        return Image.open(io.BytesIO(images.get(sha256, b""))).convert("RGBA")
    except (OSError, SyntaxError, ValueError):
        return Image.new("RGBA", (1, 1))


def _with_legend(image: Image.Image) -> Image.Image:
    width = max(image.width, _LEAST_SIDE_PX)
    em = max(width // 70, 12)
    page = Image.new("RGB", (width, image.height + 3 * em), _BACKGROUND)
    page.paste(image)
    pen, font = ImageDraw.Draw(page), ImageFont.load_default(em)
    x, y = float(em), image.height + em
    for label, colour in _LEGEND.items():
        pen.rectangle((x, y, x + em, y + em), colour)
        pen.text((x + 1.4 * em, y - em / 8), label, "white", font)
        x += pen.textlength(label, font) + 2.8 * em
    return page
