"""The authoritative server: a world on integer tiles, and what each player may see of it.

    server = Server(load_world("village"))
    server.spawn(Kind("imp", figure="goblin", speed=0.85, damage=3), Tile(22, 20))
    asyncio.run(serve(server, port=8765))

The names listed here are public. The modules behind them may change.
"""

from pathlib import Path

from tileglide_server import maps
from tileglide_server.content import DEFAULT_MAP, bundled_maps
from tileglide_server.host import Host, HostError, HostOptions, serve
from tileglide_server.maps import MapError, MapOptions
from tileglide_server.server import Server
from tileglide_server.world.kinds import Kind, Side
from tileglide_server.world.plan import WorldPlan

__all__ = [
    "Host",
    "HostError",
    "HostOptions",
    "Kind",
    "MapError",
    "MapOptions",
    "Server",
    "Side",
    "WorldPlan",
    "load_world",
    "serve",
]


def load_world(name: str | Path = DEFAULT_MAP, options: MapOptions | None = None) -> WorldPlan:
    """Reads a bundled map by its name, or a Tiled map by its path. Raises `MapError`."""
    path = bundled_maps().get(name, Path(name)) if isinstance(name, str) else name
    return maps.load_world(path, options or MapOptions())
