"""The village, with a monster of your own. Run this, then `tileglide join`."""

import asyncio
import contextlib

from tileglide_protocol import Tile
from tileglide_server import Kind, Server, load_world, serve

IMP = Kind("imp", figure="goblin", speed=0.85, health=20, damage=2, vanishes=True)

server = Server(load_world("village"), kinds=[IMP])  # a map's monsters can now be imps too
server.spawn(IMP, Tile(17, 23), name="Imp")

if __name__ == "__main__":
    with contextlib.suppress(KeyboardInterrupt):
        asyncio.run(serve(server))
