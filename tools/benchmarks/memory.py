"""Watches the memory of a `tileglide serve` that saves, while bots come and go.

The soak shares its process with the bots and the proxy, so it cannot tell whose memory grows.
"""

import argparse
import asyncio
import contextlib
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from random import Random

import psutil

from tileglide_client.bot import join
from tileglide_protocol.limits import KEY_BYTES
from tileglide_tools.bots import Stroll

_VISIT_TICKS = 40, 480
_SHOT_CHANCE = 0.05


async def come_and_go(url: str, random: Random, counts: Counter[str]) -> None:
    """Each visit is a new player's, with a new name and key."""
    while True:
        name, key = f"bot {random.getrandbits(40):x}", random.randbytes(KEY_BYTES)
        stroll, ticks_left = Stroll(random.getrandbits(32)), random.randint(*_VISIT_TICKS)
        with contextlib.suppress(ConnectionError):
            async with join(url, name, key=key) as bot:
                counts["visits"] += 1
                async for _ in bot.ticks():
                    bot.hold(stroll.keys(bot.hero.tile))
                    if random.random() < _SHOT_CHANCE:
                        bot.press("throw")
                    if not (ticks_left := ticks_left - 1):
                        break


async def watch(url: str, server: psutil.Process, bots: int, minutes: int) -> None:
    """Prints a line a minute."""
    counts: Counter[str] = Counter()
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(come_and_go(url, Random(n), counts)) for n in range(bots)]
        for minute in range(1, minutes + 1):
            await asyncio.sleep(60)
            rss_mb = server.memory_info().rss / 1e6
            print(f"{minute} min: {rss_mb:.1f} MB, {counts['visits']:,} visits", flush=True)
        for task in tasks:
            task.cancel()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=25)
    parser.add_argument("--bots", type=int, default=8)
    parser.add_argument("--speed", default="4", help="divides the tick")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        options = "--port", "0", "--speed", arguments.speed, "--log-level", "warning"
        command = sys.executable, "-m", "tileglide_tools", "serve", *options
        store = "--store", str(Path(folder, "world.sqlite"))
        with subprocess.Popen(
            [*command, *store], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                assert server.stdout is not None
                url = server.stdout.readline().split()[-1]
                asyncio.run(
                    watch(url, psutil.Process(server.pid), arguments.bots, arguments.minutes)
                )
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
