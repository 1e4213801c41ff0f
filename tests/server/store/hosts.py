"""Hosts with real stores and sockets, several to one process, with short ticks."""

import asyncio
import contextlib

from tests.server.store.processes import key_of
from tileglide_client.bot import join
from tileglide_server import Host, HostOptions, Server, load_game
from tileglide_server.store import StoreKeeper, open_store


@contextlib.asynccontextmanager
async def hosted(folder, location, **options):
    game = load_game(folder)
    with await asyncio.to_thread(open_store, location, game) as store:
        server = Server(game, saved=store.saved, tick_duration_us=20_000, **options)
        async with Host(server, HostOptions(port=0), StoreKeeper(store, server)) as host:
            yield host


def login(host, name, **options):
    """With the key that goes with the name, unless another is given."""
    return join(getattr(host, "url", host), name, **{"key": key_of(name), **options})


def hero_of(host, name):
    """The game's handle for a hero, if this host plays it."""
    return next((each for each in host.server.rules.world.heroes if each.name == name), None)
