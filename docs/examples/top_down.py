"""A top-down game with its own server and its own renderer, made smooth by `Glider`.

The server is a stand-in that ticks eight times a second over a jittery link. The renderer is a line
of text: `o` is where the server last put the walker, and `@` is where to draw it.
"""

import random
import time
from collections import deque

from tileglide_client import Glider

TICK_US = 125_000
COLUMNS_PER_TILE = 6


def now_us() -> int:
    return time.monotonic_ns() // 1000


def my_server(ticks: int) -> deque[tuple[int, int, dict[str, tuple[int, int]]]]:
    """For each tick: when its message arrives, its number, and everybody's tile."""
    start_us = now_us()
    return deque(
        (
            start_us + tick * TICK_US + random.randrange(60_000),
            tick,
            {"walker": (abs(tick % 20 - 10), 0)},
        )
        for tick in range(ticks)
    )


def my_renderer(x: float, tile_x: int) -> None:
    row = [" "] * (10 * COLUMNS_PER_TILE + 1)
    row[tile_x * COLUMNS_PER_TILE] = "o"
    row[round(x * COLUMNS_PER_TILE)] = "@"
    print(f"\r|{''.join(row)}| x = {x:5.2f}", end="", flush=True)


def main() -> None:
    inbox = my_server(ticks=41)
    glider: Glider[str] = Glider(TICK_US)
    while inbox:
        while inbox and inbox[0][0] <= now_us():
            arrived_us, tick, tiles = inbox.popleft()
            glider.commit(tick, tiles, arrived_us)  # once a tick
        for name, pose in glider.sample(now_us()).items():  # once a frame
            my_renderer(pose.x, tiles[name][0])
        time.sleep(1 / 60)
    print()


if __name__ == "__main__":
    main()
