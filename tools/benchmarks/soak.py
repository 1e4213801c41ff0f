"""Bots join, leave and resume through a faulty proxy: python tools/benchmarks/soak.py

On every tick, each bot's entities must be exactly those that the server had disclosed to it, on
the same tiles. At the end nothing may be left over. It exits with 1 on any fault.
"""

import argparse
import asyncio
import gc
import logging
import sys
import time
from collections import Counter
from random import Random
from statistics import median
from typing import Any
from weakref import WeakSet

import psutil

from tileglide_client.bot import Bot, join
from tileglide_protocol.grid import Tile
from tileglide_protocol.limits import DEFAULT_TICK_US
from tileglide_server import Host, HostOptions, Server, load_world
from tileglide_server.host.peer import Peer
from tileglide_server.session import GRACE_US, MAX_LAG_US, Session
from tileglide_tools.bots import Stroll
from tileglide_tools.link import load_net
from tileglide_tools.many_sockets import run_with_sockets
from tileglide_tools.proxy import Proxy

_VISIT_TICKS = 40, 480
_CALM_S = 4, 16
# The last is long enough for the server to give up on everybody.
_STALLS_S = 0.3, 0.3, 1, 1, 3, 3, MAX_LAG_US / 1e6 + 2
_CUT_CHANCE, _RESUME_CHANCE, _CLICK_CHANCE = 0.4, 0.8, 0.01
_RETRY_S = 0.5
_SAMPLE_S = 10
# Longer than any stall, so that a late MAP can still be checked.
_TRUTH_US = 20_000_000
# Bounded caches go on filling as bots explore. A leak for each tick or visit is far more.
_MOST_GROWTH = 1.05

Disclosed = dict[int, tuple[int, Tile]]


class CandidServer(Server):
    """Remembers what it had disclosed to whom on recent ticks."""

    def __init__(self, seed: int, speed: float) -> None:
        super().__init__(load_world(), seed=seed, tick_duration_us=round(DEFAULT_TICK_US / speed))
        self.sessions: WeakSet[Session] = WeakSet()
        self.truth: dict[int, dict[bytes, Disclosed]] = {}

    def connect(self, *arguments: Any, **keywords: Any) -> Session:
        self.sessions.add(session := super().connect(*arguments, **keywords))
        return session

    def step(self, now_us: int) -> None:
        tick = self.tick
        super().step(now_us)
        self.truth.pop(tick - _TRUTH_US // self.tick_duration_us, None)
        self.truth[tick] = {
            session.token: {
                entity_id: (entity.generation, entity.tile)
                for entity_id, entity in session.player.region.entities.items()
                if session.viewer.knows(entity)
            }
            for session in self.sessions
            if session.player and session.viewer
        }


class Soak(logging.Handler):
    """The run, and a handler that counts whatever is logged as an error."""

    def __init__(self, seed: int, speed: float) -> None:
        super().__init__(logging.ERROR)
        self.server = CandidServer(seed, speed)
        self.counts: Counter[str] = Counter()
        self.faults: Counter[str] = Counter()
        self._random = Random(seed)

    def emit(self, record: logging.LogRecord) -> None:
        self.faults[self.format(record)] += 1

    async def run(self, bots: int, seconds: float) -> None:
        async with Host(self.server, HostOptions(port=0)) as host:
            await asyncio.sleep(_RETRY_S)
            before = self._holdings()
            proxy = Proxy("127.0.0.1", host.port, load_net("jitter-150"))
            url = f"ws://127.0.0.1:{await proxy.start()}"
            async with asyncio.TaskGroup() as group:
                tasks = [group.create_task(self._come_and_go(url)) for _ in range(bots)]
                tasks.append(group.create_task(self._disturb(proxy)))
                await self._watch_memory(seconds)
                for task in tasks:
                    task.cancel()
            await proxy.close()
            await asyncio.sleep(GRACE_US / 1e6 + 2)
            after = self._holdings()
        print(f"left over: {', '.join(f'{after[k] - before[k]} {k}' for k in after)}")
        self.faults.update({f"{name} left over": n for name, n in (after - before).items()})

    async def _come_and_go(self, url: str) -> None:
        token, hero_id = b"", 0
        while True:
            try:
                async with join(url, "soak", token=token) as bot:
                    resumed = bot.token == token
                    self.counts["resumes" if resumed else "joins"] += 1
                    if resumed and bot.hero.entity_id != hero_id:
                        self.faults["resumed another hero"] += 1
                    token, hero_id = bot.token, bot.hero.entity_id
                    await self._visit(bot)
                token = b""
            except ConnectionError:
                token = token if self._random.random() < _RESUME_CHANCE else b""
                await asyncio.sleep(_RETRY_S)

    async def _visit(self, bot: Bot) -> None:
        random = self._random
        stroll, last_tick = Stroll(random.getrandbits(32)), bot.replica.tick
        last_tick += random.randint(*_VISIT_TICKS)
        async for replica in bot.ticks():
            known = {key: (each.generation, each.tile) for key, each in replica.entities.items()}
            self.counts["ticks checked"] += 1
            if known != self.server.truth[replica.tick][bot.token]:
                self.faults["a client was out of step"] += 1
            if replica.tick >= last_tick:
                return
            bot.hold(stroll.keys(bot.hero.tile))
            if random.random() < _CLICK_CHANCE:
                bot.target(random.choice(list(replica.entities.values())))
            elif random.random() < _CLICK_CHANCE:
                bot.walk_to(random.choice(list(replica.sight)))

    async def _disturb(self, proxy: Proxy) -> None:
        while True:
            await asyncio.sleep(self._random.uniform(*_CALM_S))
            if self._random.random() < _CUT_CHANCE:
                self.counts["connections cut"] += proxy.cut()
                continue
            self.counts["stalls"] += 1
            proxy.pause()
            try:
                await asyncio.sleep(self._random.choice(_STALLS_S))
            finally:
                proxy.resume()

    async def _watch_memory(self, seconds: float) -> None:
        began = time.monotonic()
        samples_mb: list[float] = []
        while (left_s := began + seconds - time.monotonic()) > 0:
            await asyncio.sleep(min(_SAMPLE_S, left_s))
            gc.collect()  # The bots make far more garbage than the server, and it is no leak.
            samples_mb.append(psutil.Process().memory_info().rss / 1e6)
            counts = ", ".join(f"{count:,} {name}" for name, count in sorted(self.counts.items()))
            print(
                f"{time.monotonic() - began:.0f} s: {samples_mb[-1]:.1f} MB, {counts}", flush=True
            )
        if quarter := len(samples_mb) // 4:
            third, last = median(samples_mb[-2 * quarter : -quarter]), median(samples_mb[-quarter:])
            print(f"memory: {third:.1f} MB in the third quarter, {last:.1f} MB in the last")
            if last > third * _MOST_GROWTH:
                self.faults["memory keeps growing"] += 1

    def _holdings(self) -> Counter[str]:
        gc.collect()
        return Counter(
            sessions=len(self.server.sessions),
            heroes=len(self.server.engine.players),
            peers=sum(isinstance(each, Peer) for each in gc.get_objects()),
            tasks=len(asyncio.all_tasks()),
            sockets=len(psutil.Process().net_connections("tcp")),
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--bots", type=int, default=8)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--speed", type=float, default=4, help="divides the tick")
    arguments = parser.parse_args()
    soak = Soak(arguments.seed, arguments.speed)
    logging.getLogger().addHandler(soak)
    run_with_sockets(soak.run(arguments.bots, arguments.minutes * 60), 4 * arguments.bots)
    if not soak.counts["ticks checked"]:
        soak.faults["no bot ever played"] += 1
    for fault, count in soak.faults.items():
        print(f"FAULT, {count} times: {fault}")
    print("failed" if soak.faults else "no leak, no exception, no client out of step")
    sys.exit(bool(soak.faults))


if __name__ == "__main__":
    main()
