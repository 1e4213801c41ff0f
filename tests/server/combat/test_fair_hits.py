"""What a player saw decides a hit, and a client that lies about it gains only a stated limit."""

import pytest

from tests.support.worlds import game
from tileglide_protocol import ticks
from tileglide_protocol.commands import Command, InputFlag, Target
from tileglide_protocol.limits import DEFAULT_TICK_US
from tileglide_protocol.messages import Login, Report
from tileglide_protocol.steps import SUBTICKS
from tileglide_protocol.wire import encode
from tileglide_server import Server
from tileglide_server.combat import Combat, Kind
from tileglide_server.rules import Direction

STRIKE, THROW, DOWN = map(int, (InputFlag.ACTION, InputFlag.THROW, InputFlag.DOWN))
# The hero starts at (0, 2), facing east. Others walk south past it.
FIELD = " ".join(["......", "......", "@.....", *["......"] * 14])
QUARRY = Kind("quarry", figure="goblin", health=100, speed=1)


class Table:
    """A server, and a client that says what a test wants it to about what it has seen."""

    def __init__(self, drawing=FIELD, round_trip=1, is_predicted=False, first_tick=100, **settings):
        rules = type("Game", (Combat,), settings)
        plan = game(rules, drawing, view_radius=14)
        self.server = Server(plan, strict=True, first_tick=first_tick)
        self.rules, self.world = self.server.rules, self.server.rules.world
        self.round_trip, self.is_predicted, self._now_us = round_trip, is_predicted, 0
        self.session = self.join("me")
        self.hero = self.world.heroes[0]
        self.run(20)

    def join(self, name):
        session = self.server.connect(self._now_us)
        self.server.receive(session, encode(Login(name)), self._now_us)
        return session

    def run(self, count=1, *, ago=None, seen_ago=None, **input):
        """With `ago`, each tick has a command that was looking that many ticks back."""
        for _ in range(count):
            tick, command = self.server.tick, None
            if ago is not None:
                render_time = ticks.wrap(round((tick - ago) * SUBTICKS))
                command = Command(self._now_us // DEFAULT_TICK_US, render_time=render_time, **input)
            seen = ticks.wrap(tick - (seen_ago or self.round_trip))
            report = Report(seen, self._now_us, command, self.is_predicted)
            self.server.receive(self.session, encode(report), self._now_us)
            self.server.step(self._now_us)
            assert all(isinstance(each, bytes) for _, each in self.server.outgoing())
            self._now_us += DEFAULT_TICK_US

    def send_past(self, walker, ticks_ago):
        """Walks an entity south until it was drawn on the hero's row that long before next tick."""
        walker.walk_to((walker.tile.x, 16))
        while walker.tile.y < 2:
            self.run()
        self.run(ticks_ago - 1)
        return walker

    def quarry(self, ticks_ago, x=1):
        return self.send_past(self.rules.spawn(QUARRY, (x, 0), mindless=True), ticks_ago)

    def is_struck(self, victim, ago, **more):
        before = victim.health
        self.run(ago=ago, pressed=STRIKE, **more)
        return victim.health < before


@pytest.mark.parametrize("first_tick", [100, 2**24 - 26, 2**32 - 26])
@pytest.mark.parametrize(
    ("ago", "is_hit"), [(2.4, False), (2.6, True), (4, True), (5.4, True), (5.6, False)]
)
def test_a_blow_lands_if_its_victim_was_drawn_within_reach(first_tick, ago, is_hit):
    table = Table(round_trip=4, first_tick=first_tick)

    assert table.is_struck(table.quarry(ticks_ago=4), ago) is is_hit


def test_a_blow_lands_on_the_fastest_creature_that_has_stopped_far_away():
    table = Table(round_trip=4)
    quarry = table.rules.spawn(QUARRY, (1, 0), speed=4, mindless=True)
    table.send_past(quarry, ticks_ago=4)
    quarry.speed = 0.1

    assert quarry.tile.y == 16
    assert table.is_struck(quarry, ago=4.5)


def test_a_game_can_have_blows_judged_in_the_present():
    table = Table(round_trip=4, fair_hits=False)

    assert not table.is_struck(table.quarry(ticks_ago=4), ago=4)


@pytest.mark.parametrize(("is_predicted", "is_hit"), [(False, True), (True, False)])
def test_a_running_hero_strikes_from_where_it_was_drawn(is_predicted, is_hit):
    table = Table(round_trip=4, is_predicted=is_predicted)
    dummy = table.rules.spawn("dummy", (1, 3))
    table.hero.speed = 1
    table.run(6)
    table.run(5, ago=5, held=DOWN)
    table.hero.target = dummy

    assert table.is_struck(dummy, ago=5) is is_hit


@pytest.mark.parametrize(("press_age", "y"), [(0.1, 7), (0.9, 6)])
def test_a_predicted_hero_strikes_from_where_it_was_drawn_as_the_key_went_down(press_age, y):
    seen = []
    table = Table(
        round_trip=4, is_predicted=True, strike=lambda _, hero: seen.append(hero.seen_at(hero).tile)
    )
    table.hero.speed = 1
    table.run(5, ago=4, held=DOWN)

    table.run(ago=4 + press_age, held=DOWN, pressed=STRIKE)

    assert seen == [(0, y, 0)]


@pytest.mark.parametrize(("round_trip", "limit"), [(1, 4), (3, 6), (5, 8), (40, 8)])
def test_no_claim_reaches_further_back_than_the_round_trip_and_the_limit_allow(round_trip, limit):
    def is_hit(ticks_ago):
        table = Table(round_trip=round_trip)
        # The quarry stays within reach for a tick and a half after it is on the hero's row.
        return table.is_struck(table.quarry(ticks_ago), ago=ticks_ago)

    assert (is_hit(limit + 1), is_hit(limit + 2)) == (True, False)


def test_one_report_that_pretends_to_be_late_buys_nothing():
    table = Table(round_trip=1)

    assert not table.is_struck(table.quarry(ticks_ago=7), ago=7, seen_ago=7)


def test_a_claim_to_have_seen_the_future_counts_as_the_present():
    table = Table()

    assert table.is_struck(table.quarry(ticks_ago=1), ago=-1000)


@pytest.mark.parametrize(("ticks_ago", "is_hit"), [(7, True), (8, False)])
def test_a_hero_as_victim_is_looked_for_less_far_back(ticks_ago, is_hit):
    table = Table(round_trip=8, heroes_fight=True)
    table.join("other")
    other = table.world.heroes[1]
    other.teleport((1, 0))
    other.speed = 1
    table.run(10)
    other.walk_to((1, 12))
    while other.tile.y < 2:
        table.run()
    table.run(ticks_ago - 1)

    assert table.is_struck(other, ago=ticks_ago) is is_hit


def test_a_wall_that_has_gone_up_since_stops_the_blow():
    table = Table(round_trip=4)
    quarry = table.quarry(ticks_ago=4)
    table.world.at(1, 2).blocked = table.world.at(0, 3).blocked = True

    assert not table.is_struck(quarry, ago=3)


def test_an_entity_is_not_hit_where_it_passed_while_it_was_hidden():
    table = Table(round_trip=4)
    quarry = table.rules.spawn(QUARRY, (1, 0), mindless=True)
    quarry.hidden = True
    table.send_past(quarry, ticks_ago=3)
    quarry.hidden = False
    table.run()

    assert not table.is_struck(quarry, ago=4)


def test_an_entity_that_has_hidden_or_been_teleported_since_is_not_hit():
    for escape in (lambda it: setattr(it, "hidden", True), lambda it: it.teleport((5, 9))):
        table = Table(round_trip=4)
        escape(quarry := table.quarry(ticks_ago=4))

        assert not table.is_struck(quarry, ago=4)


def test_a_foe_that_has_since_gone_out_of_sight_is_hit_where_it_was_drawn():
    table = Table(" ".join(["..", "..", "@.", "#.", *["#."] * 13]), round_trip=5)
    quarry = table.quarry(ticks_ago=6)

    assert not table.hero.sees(quarry)
    assert table.is_struck(quarry, ago=6)


@pytest.mark.parametrize("has_wall_gone", [False, True])
def test_a_game_is_not_told_of_a_place_that_was_behind_a_wall(has_wall_gone):
    seen = []
    drawing = " ".join([".#....", ".#....", "@#....", ".#....", *["......"] * 13])

    def ask(_, hero):
        seen.extend(map(hero.seen_at, (quarry, lurker)))

    table = Table(drawing, round_trip=5, strike=ask)
    lurker = table.world.spawn("wolf", (5, 0))
    quarry = table.quarry(ticks_ago=6, x=2)
    table.world.at(1, 2).opaque = not has_wall_gone

    table.run(ago=6, pressed=STRIKE)

    assert table.hero.sees(quarry)
    assert seen == [None, None]


def test_a_game_can_ask_where_its_player_saw_an_entity_and_how_late_it_sees():
    seen = []
    table = Table(round_trip=3, strike=lambda _, hero: seen.append(hero.seen_at(quarry).tile))
    quarry = table.quarry(ticks_ago=4, x=4)

    table.run(ago=4, pressed=STRIKE)

    assert (seen, table.hero.lag) == ([(4, 2, 0)], 0.5)
    assert table.hero.seen_at(quarry) == quarry.location


@pytest.mark.parametrize(("ago", "is_hit"), [(5, True), (7, False), (2, False)])
def test_a_straight_shot_hits_what_it_would_have_met_with_no_lag(ago, is_hit):
    table = Table(round_trip=5)
    quarry = table.quarry(ticks_ago=4, x=3)

    table.run(ago=ago, pressed=THROW)
    table.run(12)

    assert (quarry.health < 100) is is_hit


def test_a_straight_shot_hits_a_slow_walker_that_is_still_on_the_tile_where_it_was_drawn():
    table = Table(round_trip=2)
    quarry = table.rules.spawn(QUARRY, (4, 1), speed=0.2, mindless=True)
    table.send_past(quarry, ticks_ago=5)

    table.run(ago=2, pressed=THROW)
    table.run(12)

    assert quarry.health < 100


@pytest.mark.parametrize("by_click", [False, True])
def test_space_or_a_click_stops_somebody_who_was_drawn_walking_past(by_click):
    table, talks = Table(round_trip=4), []
    pedlar = table.world.spawn("villager", (1, 0), speed=1).on_use(lambda *_: talks.append(1))
    table.send_past(pedlar, ticks_ago=4)
    (body,) = (each for each in table.session.player.region.entities.values() if each.triggers)
    click = Target(body.entity_id, body.generation, body.tile._replace(y=3))

    table.run(ago=4, **({"click": click} if by_click else {"pressed": STRIKE}))

    assert talks == [1]


class TestWhenShown:
    def waited(self, table, **commands):
        """How many ticks after this one a hook runs."""
        began, ran = table.server.tick, []
        table.hero.when_shown(lambda: ran.append(table.server.tick))
        table.run(20, **commands)
        return [tick - began for tick in ran]

    def test_it_runs_at_once_for_a_hero_that_is_not_predicted(self):
        table, ran = Table(round_trip=4), []

        table.hero.when_shown(lambda: ran.append(1))

        assert ran == [1]

    def test_it_waits_for_the_first_command_made_after_the_player_saw_this_tick(self):
        assert self.waited(Table(round_trip=3, is_predicted=True), ago=4.5, held=DOWN) == [5]

    def test_with_no_commands_it_waits_for_the_usual_lag(self):
        assert self.waited(Table(round_trip=3, is_predicted=True)) == [4]

    @pytest.mark.parametrize(("round_trip", "limit"), [(1, 4), (40, 8)])
    def test_a_client_that_claims_never_to_have_seen_it_gains_only_the_limit(
        self, round_trip, limit
    ):
        table = Table(round_trip=round_trip, is_predicted=True)

        assert self.waited(table, ago=90, held=DOWN) == [limit]

    def test_a_client_that_falls_silent_in_mid_walk_gains_only_the_limit(self):
        table = Table(round_trip=1, is_predicted=True)
        table.run(ago=2, held=DOWN)

        assert self.waited(table) == [4]


@pytest.mark.parametrize(("is_predicted", "health"), [(True, 100), (False, 82)])
def test_a_predicted_hero_dodges_a_slow_blow_that_it_was_drawn_clear_of(is_predicted, health):
    table = Table(round_trip=4, is_predicted=is_predicted)
    giant = table.rules.spawn("giant", (1, 1), mindless=True)
    table.run()

    table.rules.swing(giant, Direction.WEST)
    table.run(8, ago=5, held=DOWN)

    assert table.hero.health == health


def test_a_predicted_hero_that_stays_put_is_hit_by_a_slow_blow():
    table = Table(round_trip=4, is_predicted=True)

    table.rules.swing(table.rules.spawn("giant", (1, 1), mindless=True), Direction.WEST)
    table.run(8)

    assert table.hero.health == 82
