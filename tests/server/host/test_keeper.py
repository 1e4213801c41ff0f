import asyncio
import socket

import pytest

from tests.support.hosting import TICK_US, http, until
from tests.support.worlds import lawn, world
from tileglide_client.bot import join
from tileglide_server import Host, HostOptions, Server
from tileglide_server.host.keeper import NoKeeper


def kept(keeper):
    return Host(Server(world(lawn(9)), tick_duration_us=TICK_US), HostOptions(port=0), keeper)


async def test_a_keeper_drains_while_players_still_play_and_closes_after_them():
    seen = []

    class Noting(NoKeeper):
        async def start(self, url, deliver):
            seen.append((url, host.server.tick))

        async def drain(self):
            tick = host.server.tick
            await until(host, lambda: host.server.tick > tick)
            seen.append(((await http(host, "/healthz"))[0], host.server.players))

        async def close(self):
            seen.append(host.server.players)

    host = kept(Noting())
    async with asyncio.timeout(30), host, join(host.url):
        await host.close()

    assert seen == [(f"{host.url}/", 0), (503, 1), 0]


async def test_a_keeper_that_cannot_start_frees_the_port():
    class Failing(NoKeeper):
        async def start(self, url, deliver):
            raise LookupError

    host = kept(Failing())
    with pytest.raises(LookupError):
        await host.start()

    socket.create_server(("127.0.0.1", host.port)).close()
