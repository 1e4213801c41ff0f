"""The benchmark's tileglide clients. Arguments: PORT COUNT WALKERS CHECKED

It prints a line when all have joined. The first line of standard input starts the count, and the
second prints it. Decoding every tile for hundreds of clients would starve the server of CPU, so
while it runs they read only each MAP's header. Afterwards, the first CHECKED of them put all that
they were sent through the real client, and check each tick.
"""

import asyncio
import itertools
import json
import secrets
import sys
from collections import Counter
from random import Random

from websockets.asyncio.client import ClientConnection, connect

from benchmarks.server.field_server import VIEW_RADIUS, WALKER_PREFIX
from tileglide_client.app.clock import now_us
from tileglide_client.connection import Connection
from tileglide_protocol import limits
from tileglide_protocol.commands import Command, InputFlag
from tileglide_protocol.messages import Login
from tileglide_protocol.wire.codec import read, write
from tileglide_protocol.wire.message_layout import RAW_SECTION, RAW_SECTIONS, SECTION_TAGS
from tileglide_protocol.wire.parts import MAP_START_BYTES
from tileglide_tools.bots.stroll import HEADINGS
from tileglide_tools.many_sockets import run_with_sockets

_TERRAIN = {SECTION_TAGS[name] for name in ("manifest", "place", "tiles", "sight")}
_RUNS = [int(heading | InputFlag.RUN) for heading in HEADINGS]
_TURN_CHANCE = 1 / 3  # as often as the server's wanderers turn


class FieldClient:
    """Keeps what it is sent. It confirms as a real client does, or runs with a command a tick."""

    def __init__(self, number: int, *, walks: bool) -> None:
        self.messages: list[bytes] = []
        self.counted = slice(0, 0)
        self._name = f"{WALKER_PREFIX if walks else 'p'}{number}"
        self._walks = walks
        # With a key, so that its hero is saved.
        self._connection = Connection(Login(self._name, key=secrets.token_bytes(limits.KEY_BYTES)))
        self._connection.skims = True
        self._random = Random(number)

    async def join(self, port: int) -> ClientConnection:
        url = f"ws://127.0.0.1:{port}"
        return await connect(url, proxy=None, compression=None, ping_interval=None)

    async def play(self, socket: ClientConnection) -> None:
        connection, held = self._connection, 0
        for number in itertools.count(1):
            for message in connection.outgoing(now_us()):
                await socket.send(message)
            self.messages.append(message := await socket.recv(decode=False))
            connection.receive(message)
            if self._walks:
                if not held or self._random.random() < _TURN_CHANCE:
                    held = self._random.choice(_RUNS)
                connection.send(Command(number, held), now_us())

    def check(self) -> Counter[str]:
        """Commits every message, checks what the replica holds, and adds up the counted ones."""
        connection, totals = Connection(Login(self._name)), Counter[str]()
        replica = connection.replica
        for index, message in enumerate(self.messages):
            before = replica.entities
            if connection.receive(message) is None:
                continue
            assert replica.hero is not None and replica.hero.look.name == self._name
            for entity_id, entity in replica.entities.items():
                assert entity.tile.distance(replica.hero.tile) <= VIEW_RADIUS, "out of view"
                if entity_id in before and not entity.look.name.startswith(WALKER_PREFIX):
                    assert entity.tile.distance(before[entity_id].tile) == 1, "not one step"
            if self.counted.start <= index < self.counted.stop:
                terrain_bytes = _terrain_bytes(message)
                totals.update(updates=1, entities=len(replica.entities))
                totals.update(bytes=len(message) - terrain_bytes, terrain_bytes=terrain_bytes)
        return totals


def _terrain_bytes(message: bytes) -> int:
    sections = read(RAW_SECTIONS, message[MAP_START_BYTES:])
    return sum(len(write(RAW_SECTION, each)) for each in sections if each.tag in _TERRAIN)


async def main(port: int, clients: list[FieldClient]) -> None:
    async with asyncio.TaskGroup() as group:
        playing = [group.create_task(each.play(await each.join(port))) for each in clients]
        print("joined", flush=True)
        await asyncio.to_thread(sys.stdin.readline)
        starts = [len(each.messages) for each in clients]
        await asyncio.to_thread(sys.stdin.readline)
        for client, start, task in zip(clients, starts, playing, strict=True):
            client.counted = slice(start, len(client.messages))
            task.cancel()


if __name__ == "__main__":
    port, count, walkers, checked = map(int, sys.argv[1:])
    # Walkers are spread evenly, so that any sample has its share.
    crowd = [FieldClient(each, walks=each * walkers % count < walkers) for each in range(count)]
    run_with_sockets(main(port, crowd), count)
    totals = sum(map(FieldClient.check, crowd[:checked]), Counter[str]())
    print(json.dumps(totals))
