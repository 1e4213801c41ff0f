"""A player's view of the world: the camera, the light and the music."""

from typing import NamedTuple

from tileglide_protocol.game_info import FULL_VOLUME
from tileglide_protocol.grid import Bounds, Tile
from tileglide_protocol.manifest import WHITE, Colour


class Follow(NamedTuple):
    """A camera on another entity. While that is not disclosed, the camera stays where it is."""

    entity_id: int


class LookAt(NamedTuple):
    """A fixed camera, with a tile in the middle of the screen."""

    tile: Tile


class Frame(NamedTuple):
    """A fixed camera, zoomed to show the whole of a rectangle of tiles."""

    bounds: Bounds
    depth: int = 0


Camera = Follow | LookAt | Frame


class View(NamedTuple):
    """It takes effect when the render time reaches its tick."""

    camera: Camera | None = None  # None follows the hero
    light: Colour = WHITE  # multiplied into the world, but not the panels
    music: int | None = None  # an index into `GameInfo.sounds`, played in a loop
    volume: int = FULL_VOLUME
    fade_ms: int = 0  # how long the change from the last view takes
