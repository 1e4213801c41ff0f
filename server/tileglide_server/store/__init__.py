"""Keeps a world in SQLite or PostgreSQL, and lets several processes share one in PostgreSQL.

    game = load_game("my_game")
    with open_store("world.sqlite", game) as store:
        server = Server(game, saved=store.saved)
        asyncio.run(serve(server, keeper=StoreKeeper(store, server)))

`rounds.py` decides what is done when, and is the place to start reading. Its jobs are the
transactions of `store.py`, which `keeper.py` runs on a thread. docs/saves.md, docs/scaling.md and
docs/admin.md are the manual.

The names listed here are public. The modules behind them may change.
"""

from tileglide_server.store.errors import StoreError, StoreInUseError
from tileglide_server.store.keeper import StoreKeeper
from tileglide_server.store.opening import open_store
from tileglide_server.store.store import Store

__all__ = ["Store", "StoreError", "StoreInUseError", "StoreKeeper", "open_store"]
