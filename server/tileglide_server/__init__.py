"""The authoritative server: a game on integer tiles, and what each player may see of it.

    server = Server(load_game("my_game"))
    asyncio.run(serve(server, port=8765))

Games are written with `tileglide_server.rules`, and tested with `tileglide_server.testing`.
The names listed here are public. The modules behind them may change.
"""

from tileglide_server.combat import Kind, Side
from tileglide_server.host import Host, HostError, HostOptions, serve
from tileglide_server.maps import MapError, MapOptions
from tileglide_server.rules import GameError
from tileglide_server.rules.loading import GamePlan
from tileglide_server.stock import Server, load_game, load_world
from tileglide_server.world.plan import WorldPlan

__all__ = [
    "GameError",
    "GamePlan",
    "Host",
    "HostError",
    "HostOptions",
    "Kind",
    "MapError",
    "MapOptions",
    "Server",
    "Side",
    "WorldPlan",
    "load_game",
    "load_world",
    "serve",
]
