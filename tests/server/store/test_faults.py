"""Bots carry and trade coins across warps while processes die and freeze and PostgreSQL restarts.

The trades have no guards, some hooks raise half way, and all processes share a chest.
Three witnesses: the sum of all coins in each snapshot of the database, a trigger that sees every
write to a hero, and each process's own record of when it played whom. `pytest -s` shows figures.
"""

import asyncio
import contextlib
import itertools
import os
import signal
import statistics
import sys
import time
from collections import defaultdict
from random import Random

import psutil
import pytest
from sqlalchemy.exc import OperationalError

from tests.server.store.coins import CHEST, PURSE, walk_on, write_game
from tests.server.store.processes import Regular, until
from tests.support.postgres import query

BOTS = 24
HAND_OVERS = 1000
ROUNDS = int(os.environ.get("TILEGLIDE_FAULT_ROUNDS", "1"))

AUDIT = """
CREATE TABLE wrong_writes (hero bigint, writer text, was text, became text);
CREATE FUNCTION audit() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    IF current_setting('application_name') IS DISTINCT FROM
            (SELECT 'tileglide ' || owner FROM tileglide_heroes WHERE id = old.hero)
        OR (CASE old.key WHEN '"visits"' THEN new.value::int - old.value::int END) NOT IN (0, 1)
    THEN INSERT INTO wrong_writes
        VALUES (old.hero, current_setting('application_name'), old.value, new.value);
    END IF;
    RETURN new;
END $$;
CREATE TRIGGER audit BEFORE UPDATE ON tileglide_hero_data FOR EACH ROW EXECUTE FUNCTION audit();
"""
COINS = """
SELECT count(*), coalesce(sum((value::json->>'coin')::int), 0)
    + (SELECT sum(value::int) FROM tileglide_world_data)
FROM tileglide_hero_data WHERE key = '"inventory"'
"""
DEEDS = ["give", "give", "bank", "take", "post", "fumble", "grab", "loot", "refill"]


def visits(game):
    """For each hero, when each process began and ceased to play it."""
    spans = defaultdict(list)
    for log in game.glob("*.log"):
        current = {}
        for line in log.read_text().split("\n")[:-1]:
            when, name, _, what = line.split("\t")
            if what == "joined":
                spans[name].append(current.setdefault(name, [float(when), 0, int(log.stem)]))
            current[name][1] = float(when)
            if what == "left":
                del current[name]
    return {name: sorted(each) for name, each in spans.items()}


def hand_overs(game):
    pairs = (pair for each in visits(game).values() for pair in itertools.pairwise(each))
    return sum(one[2] != other[2] for one, other in pairs)


class Trial:
    """Three processes, their bots, and the things that can be done to them."""

    def __init__(self, postgres, store, servers):
        self.postgres, self.store, self.servers = postgres, store, servers
        self.bots = [Regular(f"bot {n}", servers[n % 3].url, self.act) for n in range(BOTS)]
        self.sums, self.freezes, self.chance = [], [], Random(1)

    def act(self, bot):
        walk_on(bot)
        if self.chance.random() < 0.6:
            bot.press(self.chance.choice(DEEDS))

    async def count_coins(self):
        while True:
            with contextlib.suppress(OperationalError):
                self.sums.extend(await asyncio.to_thread(query, self.store, COINS))
            await asyncio.sleep(0.2)

    async def everybody_plays(self):
        before = {bot: bot.ticks for bot in self.bots}
        await until(lambda: all(bot.ticks > ticks + 8 for bot, ticks in before.items()))

    def leases(self):
        return set(query(self.store, "SELECT epoch FROM tileglide_processes"))

    async def kill(self, server):
        server.kill()
        await self.everybody_plays()
        await server.start()

    async def freeze(self, server):
        before = self.leases()
        server.process.send_signal(signal.SIGSTOP)
        await until(lambda: psutil.Process(server.process.pid).status() == psutil.STATUS_STOPPED)
        self.freezes.append((server.process.pid, time.monotonic()))
        await until(lambda: before - self.leases(), every_s=0.5)
        await self.everybody_plays()
        server.process.send_signal(signal.SIGCONT)
        await until(lambda: len(self.leases()) == len(self.servers), every_s=0.5)

    async def crash_the_database(self, _):
        await asyncio.to_thread(self.postgres.stop)
        await asyncio.sleep(1)
        await asyncio.to_thread(self.postgres.start)

    async def upgrade(self, server):
        server.process.terminate()
        assert await server.ended() == 0
        await server.start()

    async def inflict(self, fault):
        """On the process that plays the most heroes."""
        await self.everybody_plays()
        busiest = statistics.mode(bot.process for bot in self.bots)
        for bot in self.bots:
            bot.longest_gap_s = 0
        await fault(next(each for each in self.servers if each.process.pid == busiest))
        await self.everybody_plays()
        gap_s = max(bot.longest_gap_s for bot in self.bots)
        print(f"{fault.__name__}: nobody went without a tick for over {gap_s:.1f} s")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot freeze a process by a signal")
async def test_no_hero_is_in_two_places_and_no_coin_is_made_or_lost(
    postgres, shared, serve, tmp_path
):
    game = write_game(tmp_path / "game", halls=7, settings="region_capacity = 4")
    servers = await asyncio.gather(*(serve(game, "--store", shared) for _ in range(3)))
    query(shared, AUDIT)
    trial = Trial(postgres, shared, servers)
    async with asyncio.TaskGroup() as group:
        jobs = trial.count_coins(), *(bot.run() for bot in trial.bots)
        tasks = [group.create_task(job) for job in jobs]
        for fault in [trial.kill, trial.freeze, trial.crash_the_database, trial.upgrade] * ROUNDS:
            await trial.inflict(fault)
        for count in range(0, HAND_OVERS + 1, 100):  # It is patient for as long as they go on.
            await until(lambda count=count: hand_overs(game) > count, every_s=1)
        for task in tasks:
            task.cancel()
    assert await asyncio.gather(*(server.stop() for server in servers)) == [0, 0, 0]

    print(f"{hand_overs(game)} hand-overs, {len(trial.sums)} counts of the coins")
    assert [
        (heroes, coins) for heroes, coins in trial.sums if coins != heroes * PURSE + CHEST
    ] == []
    assert query(shared, COINS) == [(BOTS, BOTS * PURSE + CHEST)]
    assert query(shared, "SELECT * FROM wrong_writes") == []
    for name, spans in visits(game).items():
        for (began, ended, process), (next_began, *_) in itertools.pairwise(spans):
            # One that wakes has its heroes until it hears of its lost lease, but saves none.
            froze = [at for pid, at in trial.freezes if pid == process and at > began]
            assert min([ended, *froze]) <= next_began, f"{name} was played in two places"
