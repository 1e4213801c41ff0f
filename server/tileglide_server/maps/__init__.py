"""Reads a Tiled map, unedited, into a world that can be played.

The work goes in three stages. `parser` turns either of Tiled's formats into a `document`.
`survey` interprets one document by the tables in `conventions`. `atlas` follows seams and warps
from one survey to the next, and `world` makes the plan from them all.
"""

from tileglide_server.maps.errors import MapError
from tileglide_server.maps.options import MapOptions
from tileglide_server.maps.report import MapReport, inspect_map
from tileglide_server.maps.world import load_world

__all__ = ["MapError", "MapOptions", "MapReport", "inspect_map", "load_world"]
