"""The village, with a monster of your own. Run this, then `tileglide join`."""

import asyncio
import contextlib

from tileglide import Kind, Server, Tile, load_game, serve

IMP = Kind("imp", figure="goblin", speed=0.85, health=20, damage=2, vanishes=True)

server = Server(load_game("village"), kinds=[IMP])  # a map's monsters can now be imps too
server.spawn(IMP, Tile(17, 23), name="Imp")

if __name__ == "__main__":
    with contextlib.suppress(KeyboardInterrupt):
        asyncio.run(serve(server))
