"""Keeps a world in SQLite or PostgreSQL, and lets several processes share one in PostgreSQL.

    game = load_game("my_game")
    with open_store("world.sqlite", game) as store:
        server = Server(game, saved=store.saved)
        asyncio.run(serve(server, keeper=StoreKeeper(store, server)))

`keeper.py` runs on the host's loop, and is the place to start reading. It calls `store.py`, whose
transactions run on a thread. docs/saves.md and docs/scaling.md are the manual.

The names listed here are public. The modules behind them may change.
"""

from tileglide_server.store.errors import StoreError, StoreInUseError
from tileglide_server.store.keeper import StoreKeeper
from tileglide_server.store.opening import open_store
from tileglide_server.store.store import Store

__all__ = ["Store", "StoreError", "StoreInUseError", "StoreKeeper", "open_store"]
