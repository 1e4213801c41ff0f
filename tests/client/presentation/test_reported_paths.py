"""The property that makes interpolation honest, over random worlds, links and frame rates."""

import math
from collections import defaultdict
from random import Random
from typing import NamedTuple

import pytest

from tests.support.random_worlds import random_flags, random_world
from tileglide_protocol.grid import OFFSETS, STOREY
from tileglide_protocol.messages import Update
from tileglide_protocol.records import Appear, Clear, ClearReason, Climb, Step
from tileglide_protocol.steps import SUBTICKS
from tileglide_tools.lab import Simulation
from tileglide_tools.link import load_net

ROUNDING = 1e-6


class Leg(NamedTuple):
    origin: tuple
    destination: tuple
    start: float
    end: float

    def passes(self, point, by):
        """Whether it goes through a point, no later than a time."""
        a, b = self.origin, self.destination
        share = math.dist(a, point) / math.dist(a, b) if a != b else 0
        on_it = math.dist([p + (q - p) * share for p, q in zip(a, b, strict=True)], point)
        when = self.start + share * (self.end - self.start)
        return on_it < ROUNDING and share < 1 + ROUNDING and when < by + ROUNDING


class Ledger:
    """What the server reported, and what was true when it did."""

    def __init__(self, simulation):
        self.legs, self.cleared_on, self._truth = defaultdict(list), {}, {}
        self._simulation = simulation
        self._step, simulation.server.step = simulation.server.step, self._note_truth

    def listen(self):
        connection = self._simulation.game.connection
        receive = connection.receive
        connection.receive = lambda data: self._note_commit(receive(data), connection.replica)

    def _note_truth(self, now_us):
        tick = self._simulation.server.tick
        self._step(now_us)
        entities = self._simulation.player.region.entities.items()
        self._truth[tick] = {i: (e.generation, e.tile, e.look.health) for i, e in entities}

    def _note_commit(self, commit, replica):
        if commit is None:
            return None
        held = {i: (e.generation, e.tile, e.look.health) for i, e in replica.entities.items()}
        assert held.items() <= self._truth.pop(commit.tick).items()
        if commit.snapshot.header.update is Update.NEW_MAP:
            self.legs.clear()
            self.cleared_on.clear()
        for record, entity in commit.records:
            self._note_record(record, entity, commit.tick)
        return commit

    def _note_record(self, record, entity, tick):
        identity = entity.entity_id, entity.generation
        legs, end = self.legs[identity], entity.glide_end / SUBTICKS
        x, y, _ = here = (entity.tile.x, entity.tile.y, entity.tile.depth + entity.height / STOREY)
        if isinstance(record, Step | Climb):
            legs.append(Leg(legs[-1].destination, here, end - record.duration / SUBTICKS, end))
        elif isinstance(record, Appear) and record.under_way:
            dx, dy = OFFSETS[record.direction]
            legs.append(Leg((x - dx, y - dy, here[2]), here, end - record.duration / SUBTICKS, end))
        elif isinstance(record, Appear):
            legs.append(Leg(here, here, tick, tick))
        elif isinstance(record, Clear) and record.reason is ClearReason.REVOKED:
            legs.clear()
        elif isinstance(record, Clear):
            self.cleared_on[identity] = tick


def play(seed, ticks):
    random = Random(seed)
    first_tick = random.choice((0, 2**32 - 20))
    simulation = Simulation(
        random_world(random),
        net=load_net(random.choice(("none", "clean", "jitter-50", "jitter-150", "50-150"))),
        seed=seed,
        tick_us=random.choice((50_000, 125_000, 250_000)),
        frame_us=random.choice((11_000, 16_667, 33_333, 140_000)),
        first_tick=first_tick,
    )
    holds = (
        f"{at}:{random_flags(random).replace(' ', '+') or 'run'}:5" for at in range(0, ticks, 5)
    )
    simulation.game.run_script(f"input seq {'/'.join(holds)}")
    ledger, confirmed_to, drawn = Ledger(simulation), -math.inf, 0
    list(simulation.frames(first_tick - 1))
    ledger.listen()

    for frame in filter(None, simulation.frames(first_tick + ticks)):
        assert frame.time.tick <= frame.tick
        # During a hold, a glide that is already confirmed runs on.
        confirmed_to = max(confirmed_to, frame.time.tick + frame.time.held)
        for actor in frame.actors:
            point, legs = (actor.x, actor.y, actor.z), ledger.legs[actor.identity]
            assert any(leg.passes(point, confirmed_to) for leg in legs[:-80:-1]), (
                frame.time,
                actor,
            )
        lingering = sum(tick > frame.time.tick for tick in ledger.cleared_on.values())
        disclosed = len(simulation.game.connection.replica.entities)
        assert simulation.game.diagnostics.entities <= disclosed + lingering
        drawn += len(frame.actors)
        if random.random() < 0.003:
            simulation.skip_frames(random.randrange(1_400_000))
    return drawn


@pytest.mark.parametrize("seed", range(8))
def test_entities_are_drawn_on_reported_paths_and_never_ahead(seed):
    assert play(seed, ticks=80) > 0
