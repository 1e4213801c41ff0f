"""What the reader refuses. docs/maps.md lists the same numbers.

Each limit is checked before the memory or time that it guards is spent. The limits on images and
sprites are the protocol's.
"""

from pathlib import Path

from tileglide_server.maps.errors import MapError

# A 1,000×1,000 map of twenty layers, saved as CSV, has about 80 MB.
MAX_FILE_BYTES = 128 * 2**20
# Of XML elements, groups and templates. Real maps stay under 10.
MAX_NESTING = 64
# XML elements or JSON objects and lists in one file, with each corner of a polygon, but not the
# <tile> elements of layer data.
MAX_ELEMENTS = 1_000_000
MAX_MAP_LAYERS = 1024
MAX_OBJECTS = 100_000
# The points and properties that objects take from templates and tiles, which a small file can
# multiply.
MAX_INHERITED_PARTS = 2_000_000
# Bounds decompression too: a layer may unpack to four bytes a cell and no more.
MAX_CELLS = 64_000_000
# Cells tested against the edges of shapes: a few seconds of work.
MAX_SHAPE_TESTS = 1_000_000_000
# Each is simulated on every tick, and all may crowd into one player's view.
MAX_SPAWNS = 2000
MAX_LAMPS = 20_000
# Beyond what anyone can see, and it bounds the work of baking the light.
MAX_LAMP_RADIUS = 64
MAX_WARPS = 4096
MAX_WARP_TILES = 100_000
# Loading stops following links here, nearest maps first, so that a whole game starts quickly.
MAX_MAPS = 64
# A `.world` file stops sooner, which leaves room for the maps that warps lead to.
MAX_JOINED_MAPS = 48
# Searching for a map by its title reads the maps around, until it has seen this much.
MAX_SEARCHED_FOLDERS = 400
MAX_SEARCHED_BYTES = 64 * 2**20
# Leaves room for a region's side in a signed 16-bit coordinate.
MAX_COORDINATE = 28_000


class Budget:
    """An allowance that many small requests draw on, so that their sum is bounded too."""

    def __init__(self, limit: int, unit: str) -> None:
        self._limit = limit
        self._unit = unit
        self._spent = 0

    def spend(self, amount: int, file: Path) -> None:
        """Takes from the allowance, or refuses and takes nothing."""
        if self._spent + amount > self._limit:
            raise MapError(file, f"too large: over the limit of {self._limit:,} {self._unit}")
        self._spent += amount
