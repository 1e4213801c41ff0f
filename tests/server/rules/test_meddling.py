"""Whatever hooks do in mid-tick, the tick ends, and a real client accepts every MAP."""

import contextlib
from random import Random

import pytest

from tests.support.party import Party
from tileglide_server import load_game
from tileglide_server.rules import WHOLE_MAP, ClipKind, Direction, GoneError, Rules, Ticks, action

ROOM = "@..... ..#... ...... ...#.. ......"
KEYS = ["up", "down", "left", "right", "run", "action", "throw"]


class Chaos(Rules):
    nesting = 0

    def on_start(self):
        self.matches = []
        for _ in range(5):
            self.spawn()
            place = self.place().on_enter(self.meddle).on_exit(self.meddle)
            place.on_push(self.meddle).on_use(self.meddle)
            self.place().guard(self.meddle)
        self.world.every(Ticks(1), self.meddle)

    @action(key="f")
    def throw(self, hero):
        self.meddle(hero)

    def on_arrive(self, hero):
        self.meddle(hero)

    def place(self):
        random = self.world.random
        starts = [self.world.start, self.world.find("B"), *(it.start for it in self.matches[-2:])]
        home = random.choice([self.world.start, *starts])
        return home.at(random.randrange(5), random.randrange(4))

    def open_match(self, it):
        self.matches.append(match := self.world.open(self.map, linger=1).on_close(self.meddle))
        match.start.on_enter(self.meddle).on_exit(self.meddle)
        it.teleport(match.start)

    def spawn(self):
        hare = self.world.spawn("hare", self.place(), size=self.world.random.choice([1, 1, 2]))
        hare.on_touch(self.meddle).on_push(self.meddle).on_use(self.meddle).on_remove(self.meddle)

    def meddle(self, *involved):
        random, everybody = self.world.random, self.world.entities()
        own = [each for each in involved if hasattr(each, "gone")]
        it = random.choice(own if own and random.random() < 0.7 else everybody)
        other, way = random.choice(everybody), random.choice(list(Direction))
        speed, coin = random.choice([0.1, 0.7, 1, 4]), random.random() < 0.3
        deeds = [
            lambda: it.teleport(self.place()),
            lambda: it.teleport(it),
            lambda: it.step(way),
            lambda: it.walk_to(self.place(), lambda: self.meddle(it)),
            lambda: it.follow(other),
            lambda: it.shoot(
                "arrow", way if coin else other, self.meddle, self.meddle, speed=speed
            ),
            lambda: it.animate(ClipKind.STRIKE),
            lambda: it.say("Ha!"),
            lambda: self.open_match(it),
            lambda: it.instance.close(),
            lambda: it.go_back(),
            lambda: it.ask("Well?", {"Yes": self.meddle}, speaker=other, on_dismiss=self.meddle),
            lambda: setattr(it.view, "camera", random.choice([other, self.place(), WHOLE_MAP])),
            lambda: setattr(it, "watching", coin),
            *(it.remove, it.wander, it.stop, self.spawn, self.spawn),
            *(lambda name=name: setattr(it, name, coin) for name in ("hidden", "blocks", "frozen")),
            *(
                lambda name=name: setattr(self.place(), name, coin)
                for name in ("blocked", "opaque")
            ),
            lambda: setattr(it, "speed", speed),
            lambda: setattr(it, "facing", way),
            lambda: setattr(it, "figure", "wolf"),
            lambda: setattr(it, "target", other),
        ]
        self.nesting += 1
        with contextlib.suppress(TypeError, ValueError, AttributeError, GoneError):
            if self.nesting < 4:
                random.choice(deeds)()
        self.nesting -= 1
        return random.random() < 0.6


@pytest.mark.parametrize("seed", range(8))
def test_no_hook_can_break_a_tick_or_a_client(on_map, draw_map, tmp_path, seed):
    cellar = draw_map(tmp_path / "cellar.tmj", ROOM.replace("@", "B"))
    game = on_map(type("Game", (Chaos,), {"more_maps": [cellar]}), ROOM)
    party, random = Party(load_game(game), seed=seed), Random(seed)
    party.join("other")

    for _ in range(200):
        for guest in party.guests:
            if random.random() < 0.4:
                guest.hold(" ".join(random.sample(KEYS, random.randrange(4))))
            elif random.random() < 0.2:
                guest.target(random.choice(list(guest.player.region.entities.values())))
        party.run()
        for guest in party.guests:
            real = guest.player.region.entities
            known = guest.replica.entities
            assert {n: each.tile for n, each in known.items()} == {n: real[n].tile for n in known}
