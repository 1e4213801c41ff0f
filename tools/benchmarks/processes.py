"""What a second process costs: CPU for each player, the delay of a hand-over, and the database.

    pg_virtualenv -t -o fsync=on python tools/benchmarks/processes.py

Bots with keys walk about in two fields, each a region, and every hero's data changes every 10 s.
One process serves both fields, and then two serve one each. docs/scaling.md has the figures.
"""

import argparse
import asyncio
import contextlib
import json
import secrets
import statistics
import sys
import tempfile
import time
from collections.abc import AsyncIterator
from pathlib import Path
from random import Random
from typing import NamedTuple

import psutil
import psycopg
from PIL import Image

from tileglide_client.bot import Bot, join
from tileglide_tools.bots.stroll import HEADINGS
from tileglide_tools.many_sockets import run_with_sockets

SIDE = 96
TRAVELLERS = 10
RULES = """
import time
from tileglide_server.rules import Rules, action

class TwoFields(Rules):
    map = "east.tmj"
    region_capacity = 100_000

    def on_join(self, hero):
        hero.every(10, self.earn, hero)

    def earn(self, hero):
        hero.inventory["coin"] += 1

    def on_arrive(self, hero):
        hero.hud["left at"] = hero.saved["left at"]

    @action(key="e")
    def east(self, hero):
        self.send(hero, "east")

    @action(key="q")
    def west(self, hero):
        self.send(hero, "west")

    def send(self, hero, field):
        hero.saved["left at"] = repr(time.monotonic())
        x, y = (self.world.random.randrange(2, SIDE) for _ in "xy")
        hero.teleport(self.world.find(field).at(x, y))
"""


class Totals(NamedTuple):
    """Counters, or their growth in a second."""

    server_s: float
    database_s: float
    transactions: float
    rows_written: float
    log_bytes: float


def write_game(folder: Path) -> None:
    (folder / "rules.py").write_text(f"SIDE = {SIDE}{RULES}", "utf-8")
    Image.new("RGB", (32, 32), "green").save(folder / "grass.png")
    grid, size = {"tilewidth": 32, "tileheight": 32}, {"width": SIDE, "height": SIDE}
    image = {"image": "grass.png", "imagewidth": 32, "imageheight": 32}
    for name, other in ("east", "west"), ("west", "east"):
        # A warp, in a corner that is walled off, only so that the other field is loaded.
        link = [{"name": "dest_map", "type": "string", "value": f"{other}.tmj"}]
        places = [
            {"id": 1, "type": "start", "name": name, "x": 16 * SIDE, "y": 16 * SIDE},
            {"id": 2, "type": "warp", "x": 0, "y": 0, "properties": link},
        ]
        walls = [int(each in (1, SIDE, SIDE + 1)) for each in range(SIDE**2)]
        layers = [
            {"type": "tilelayer", "name": "Ground", **size, "data": [1] * SIDE**2},
            {"type": "tilelayer", "name": "Collision", **size, "data": walls},
            {"type": "objectgroup", "name": "Places", "objects": places},
        ]
        tilesets = [{"firstgid": 1, "name": "grass", **grid, **image}]
        record = {"orientation": "orthogonal", **grid, **size, "tilesets": tilesets}
        text = json.dumps({"type": "map", **record, "layers": layers})
        (folder / f"{name}.tmj").write_text(text, "utf-8")


@contextlib.asynccontextmanager
async def serving(game: Path, store: str) -> AsyncIterator[tuple[int, str]]:
    words = str(game), "--store", store, "--port", "0", "--log-level", "warning", "--no-web"
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-m", "tileglide_tools", "serve", *words,
        stdin=asyncio.subprocess.DEVNULL, stdout=asyncio.subprocess.PIPE,
    )  # fmt: skip
    try:
        assert process.stdout is not None
        yield process.pid, (await process.stdout.readline()).decode().split()[-1]
    finally:
        process.terminate()
        await process.wait()


def login(url: str) -> contextlib.AbstractAsyncContextManager[Bot]:
    return join(url, secrets.token_hex(5), key=secrets.token_bytes(32))


async def walk(url: str, number: int, settled: asyncio.Event) -> None:
    chance = Random(number)
    async with login(url) as bot:
        bot.press("west" if number % 2 else "east")
        async for _ in bot.ticks():
            if settled.is_set():
                if chance.random() < 1 / 8:
                    bot.hold(chance.choice(HEADINGS))
            elif "left at" in bot.hud or number % 2 == 0:
                bot.connection.skims = True
                settled.set()


async def travel(url: str, number: int, delays: list[float]) -> None:
    """Changes fields now and then, and times each from the tick that it left to its first MAP."""
    chance, left_at, is_west, is_bound = Random(number), None, False, False
    async with login(url) as bot:
        async for _ in bot.ticks():
            if bot.hud.get("left at", left_at) != left_at:
                left_at, is_west, is_bound = bot.hud["left at"], not is_west, False
                delays.append(time.monotonic() - float(left_at))
            if not is_bound and chance.random() < 1 / 6:
                bot.press("east" if is_west else "west")
                is_bound = True


def totals(servers: list[int], store: str) -> Totals:
    with psycopg.connect(store) as database:
        [(transactions, rows, log_bytes, backends)] = database.execute(
            "SELECT xact_commit, tup_updated + tup_inserted + tup_deleted,"
            " (pg_current_wal_lsn() - '0/0')::float8,"
            " (SELECT array_agg(pid) FROM pg_stat_activity WHERE pid <> pg_backend_pid())"
            " FROM pg_stat_database WHERE datname = current_database()"
        )
    return Totals(_cpu_s(servers), _cpu_s(backends), transactions, rows, log_bytes)


def _cpu_s(processes: list[int]) -> float:
    total = 0.0
    for each in processes:
        with contextlib.suppress(psutil.Error):
            total += sum(psutil.Process(each).cpu_times()[:2])
    return total


async def run(game: Path, count: int, options: argparse.Namespace) -> tuple[Totals, list[float]]:
    delays: list[float] = []
    async with contextlib.AsyncExitStack() as stack:
        servers = [
            await stack.enter_async_context(serving(game, options.store)) for _ in range(count)
        ]
        pids, url = [pid for pid, _ in servers], servers[0][1]
        await asyncio.sleep(2)  # for them to hear of each other
        async with asyncio.TaskGroup() as group:
            bots = []
            for first in range(0, options.players, 10):
                batch = {n: asyncio.Event() for n in range(first, min(first + 10, options.players))}
                bots += [group.create_task(walk(url, *each)) for each in batch.items()]
                await asyncio.gather(*(each.wait() for each in batch.values()))
            await asyncio.sleep(5)
            before, began = await asyncio.to_thread(totals, pids, options.store), time.monotonic()
            await asyncio.sleep(options.seconds)
            after, ended = await asyncio.to_thread(totals, pids, options.store), time.monotonic()
            bots += [group.create_task(travel(url, n, delays)) for n in range(TRAVELLERS)]
            await asyncio.sleep(options.seconds)
            for bot in bots:
                bot.cancel()
    growth = ((b - a) / (ended - began) for a, b in zip(before, after, strict=True))
    return Totals(*growth), delays


async def main(options: argparse.Namespace) -> None:
    ratios: list[float] = []
    delays: dict[int, list[float]] = {1: [], 2: []}
    with tempfile.TemporaryDirectory() as folder:
        write_game(Path(folder))
        for _ in range(options.pairs):
            cpu = {}
            for count in 1, 2:
                rates, times = await run(Path(folder), count, options)
                each = Totals(*(rate / options.players for rate in rates))
                cpu[count] = each.server_s
                delays[count] += times
                print(
                    f"{count} process(es), a second: for each player, {each.server_s * 1e6:.0f} us "
                    f"of server CPU, {each.database_s * 1e6:.0f} us of database CPU, "
                    f"{each.rows_written:.2f} rows and {each.log_bytes:.0f} bytes of log; "
                    f"{rates.transactions:.1f} transactions in all",
                    flush=True,
                )
            ratios.append(cpu[2] / cpu[1])
    print(f"CPU with two processes over one: median {statistics.median(ratios):.2f}")
    for count, times in delays.items():
        cuts = statistics.quantiles(times, n=100, method="inclusive")
        print(
            f"{len(times)} warps with {count} process(es): "
            f"median {cuts[49] * 1000:.0f} ms, p99 {cuts[98] * 1000:.0f} ms"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument(
        "--store", default="postgresql://", help="a scratch database, on this machine"
    )
    parser.add_argument("--players", type=int, default=300)
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--pairs", type=int, default=3)
    arguments = parser.parse_args()
    run_with_sockets(main(arguments), 2 * arguments.players)
