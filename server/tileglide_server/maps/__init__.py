"""Reads a Tiled map, unedited, into a world that can be played.

The work goes in three stages. `read` parses Tiled's files, `interpret` decides what their layers,
tiles and objects mean, and `assemble` joins the maps into a world.
"""

from tileglide_server.maps.assemble.report import MapOverview, MapReport, inspect_map, overview_map
from tileglide_server.maps.assemble.world import load_world
from tileglide_server.maps.errors import MapError
from tileglide_server.maps.options import MapOptions

__all__ = [
    "MapError",
    "MapOptions",
    "MapOverview",
    "MapReport",
    "inspect_map",
    "load_world",
    "overview_map",
]
