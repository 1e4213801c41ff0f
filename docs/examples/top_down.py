"""A top-down game with its own server and its own renderer, made smooth by `Glider`.

The server is a stand-in that ticks eight times a second, over a link with jitter and loss. The
renderer is a line of text: `@` is a walker, and `c` is a cat that leaves half-way through.
"""

import random
import time
from collections import deque

from tileglide import Glider, Pose

TICK_US = 125_000
LOSS = 0.05
COLUMNS_PER_TILE = 6


def now_us() -> int:
    return time.monotonic_ns() // 1000


def my_server(ticks: int) -> deque[tuple[int, int, dict[str, tuple[int, int]]]]:
    """For each tick that is not lost: when it arrives, its number, and everybody's tile."""
    start_us, inbox = now_us(), deque[tuple[int, int, dict[str, tuple[int, int]]]]()
    for tick in range(ticks):
        tiles = {"@": (abs(tick % 20 - 10), 0)}
        if tick < ticks // 2:
            tiles["c"] = (tick // 2, 0)
        if random.random() >= LOSS:
            inbox.append((start_us + tick * TICK_US + random.randrange(60_000), tick, tiles))
    return inbox


def my_renderer(poses: dict[str, Pose]) -> None:
    row = [" "] * (10 * COLUMNS_PER_TILE + 1)
    for letter, pose in poses.items():
        row[round(pose.x * COLUMNS_PER_TILE)] = letter
    print(f"\r|{''.join(row)}|", end="", flush=True)


def main() -> None:
    inbox = my_server(ticks=41)
    glider: Glider[str] = Glider(TICK_US)
    while inbox:
        while inbox and inbox[0][0] <= now_us():
            arrived_us, tick, tiles = inbox.popleft()
            glider.commit(tick, tiles, arrived_us, step_ticks={"c": 2})  # once a tick
        my_renderer(glider.sample(now_us()))  # once a frame
        time.sleep(1 / 60)
    print()


if __name__ == "__main__":
    main()
