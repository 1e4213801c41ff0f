"""What a hook, a transaction and a checkpoint cost, beside a small world and beside large ones.

    python tools/benchmarks/saves.py
    python tools/benchmarks/saves.py --store postgresql:///scratch   # its tables are dropped

Each changes one small key of the world and one of a hero. A checkpoint's time includes the
store's own work in this process. On PostgreSQL a second process takes each change in.
"""

import argparse
import contextlib
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from tileglide_protocol.messages import Login
from tileglide_protocol.wire import encode
from tileglide_server import Server, load_game
from tileglide_server.rules import Hero, Rules
from tileglide_server.store import open_store, schema
from tileglide_server.store.inline import InlineKeeper, put_world
from tileglide_server.store.locations import open_database
from tileglide_server.store.rounds import CHECKPOINT_US

# The number of keys, and of the items in each.
WORLDS = {"0.5 MB": (100, 200), "50 MB": (10_000, 200), "100,000 keys": (100_000, 2)}
ROUNDS, CALLS = 60, 30
MOST_RATIO = 2


class Houses(Rules):
    """A house for each player."""

    map = "ring"

    def paint(self, hero: Hero, colour: int) -> None:
        """Writes without reading, which any number of processes may do."""
        self.world.saved["paint"] = hero.saved["paint"] = colour

    def pay(self, hero: Hero) -> None:
        """Reads and writes."""
        hero.inventory["Gold"] += 1
        self.world.saved["house 7"]["rent"] += 1


@contextlib.contextmanager
def empty_store(location: str | None) -> Iterator[str | Path]:
    """A new file, or the given database without its tables."""
    if location is None:
        with tempfile.TemporaryDirectory() as folder:
            yield Path(folder) / "world.sqlite"
        return
    with contextlib.closing(open_database(location)) as database:
        with database.transaction() as connection:
            schema.metadata.drop_all(connection)
            connection.exec_driver_sql(f"DROP TABLE IF EXISTS {schema.VERSION_TABLE}")
        yield location


def cpu_us(work: Callable[[], object]) -> float:
    """The CPU time of one call."""
    began = time.process_time()
    work()
    return (time.process_time() - began) * 1e6


def measure(location: str | Path, keys: int, items: int) -> dict[str, float]:
    """The median CPU time of each thing, in microseconds."""
    game, now_us = load_game(Houses), 0
    with open_store(location, game) as store:
        house = {"rent": 0, "things": ["a chair with three legs"] * items}
        put_world(store, {f"house {number}": house for number in range(keys)})
    with contextlib.ExitStack() as stack:
        servers, keepers = [], []
        for number in range(2 if store.database.is_shared else 1):
            store = stack.enter_context(open_store(location, game, clock=lambda: 1e9))
            store.url = f"ws://{number}"
            servers.append(Server(game, saved=store.saved, strict=True))
            keepers.append(InlineKeeper(store, servers[-1], now_us))
        server, keeper = servers[0], keepers[0]
        server.receive(server.connect(now_us), encode(Login("ann", key=bytes(32))), now_us)
        keeper.pump(now_us)
        rules, runtime = server.rules, server.runtime
        assert isinstance(rules, Houses)
        [hero] = rules.world.heroes

        def hooks() -> None:
            for colour in range(CALLS):
                runtime.calls.call(rules.paint, hero, now_us + colour)

        def transactions() -> None:
            for _ in range(CALLS):
                rules.world.transaction(rules.pay, hero)
            with runtime.world_document.exclusively():
                runtime.transactions.run()

        samples: dict[str, list[float]] = {"hook": [], "transaction": [], "checkpoint": []}
        for _ in range(ROUNDS):
            now_us += CHECKPOINT_US
            samples["hook"].append(cpu_us(hooks) / CALLS)
            samples["transaction"].append(cpu_us(transactions) / CALLS)
            samples["checkpoint"].append(cpu_us(lambda: keeper.pump(now_us)))  # noqa: B023
            for other in keepers[1:]:
                taken_in_us = cpu_us(lambda: other.pump(now_us))  # noqa: B023
                samples.setdefault("other process", []).append(taken_in_us)
        assert {each.rules.world.saved["house 7"]["rent"] for each in servers} == {ROUNDS * CALLS}
    return {name: statistics.median(each) for name, each in samples.items()}


def main() -> int:
    """Prints a row for each world, and fails if a large one costs over twice the small one."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--store", help="a PostgreSQL database that may be emptied")
    given, results = parser.parse_args().store, []
    for name, size in WORLDS.items():
        with empty_store(given) as location:
            results.append(measure(location, *size))
        cells = (f"{it} {us:.0f} us ({us / results[0][it]:.2f}x)" for it, us in results[-1].items())
        print(f"{name:>13}: {', '.join(cells)}")
    return any(us > MOST_RATIO * results[0][it] for each in results for it, us in each.items())


if __name__ == "__main__":
    raise SystemExit(main())
