import math
from itertools import pairwise
from random import Random

import pytest

from tests.support.timing import pauses
from tests.support.worlds import joined, lawn, patrol, region, world
from tileglide_client.game import GameOptions
from tileglide_client.input import Click
from tileglide_client.input.keys import key_event
from tileglide_protocol.commands import WalkTo
from tileglide_protocol.grid import Tile
from tileglide_server.rules import Status
from tileglide_server.world.plan import Spot
from tileglide_tools.lab import Simulation
from tileglide_tools.link import load_net

FRAME_US = 16_667
OPEN_GROUND = world(lawn(81))


def predicting(plan=OPEN_GROUND, net="50-150", **settings):
    return Simulation(plan, net=load_net(net), options=GameOptions(predict=True), **settings)


def hero_of(simulation):
    return simulation.server.rules.world.heroes[0]


def press(simulation, key, at_us, for_us):
    waiting = [key_event(at_us, key, True), key_event(at_us + for_us, key, False)]

    def hands(now_us):
        while waiting and waiting[0].time_us <= now_us:
            simulation.game.post(waiting.pop(0))

    simulation.before_frame.append(hands)


def mash(simulation, seed, until_us):
    random = Random(seed)
    for key in ("up", "down", "left", "right", "left-shift"):
        at_us = 500_000
        while (at_us := at_us + random.randrange(1_200_000)) < until_us:
            for_us = random.choice([1_000, 30_000, 200_000, 900_000])
            press(simulation, key, at_us, for_us)
            at_us += for_us


def run(simulation, until_tick):
    return [frame for frame in simulation.frames(until_tick) if frame]


def moves(frames):
    return [math.dist((a.hero.x, a.hero.y), (b.hero.x, b.hero.y)) for a, b in pairwise(frames)]


def assert_ends_on_the_servers_tile(simulation, frames):
    hero = frames[-1].hero
    assert (hero.x, hero.y) == simulation.player.hero.tile[:2]


def assert_stays_off_walls(simulation, frames):
    ground = simulation.player.region.ground
    for frame in frames:
        xs = {math.floor(frame.hero.x + 1e-9), math.ceil(frame.hero.x - 1e-9)}
        ys = {math.floor(frame.hero.y + 1e-9), math.ceil(frame.hero.y - 1e-9)}
        assert all(ground.footing(Tile(x, y)).terrain == 1 for x in xs for y in ys), frame.hero


@pytest.mark.parametrize("phase_us", range(0, 125_000, 11_000))
def test_the_hero_moves_on_the_first_frame_after_a_press(phase_us):
    simulation, at_us = predicting(), 1_000_001 + phase_us
    press(simulation, "right", at_us, 1_000)

    frames = run(simulation, 24)

    first = next(frame for frame in frames if frame.hero.x != 40)
    assert 0 <= first.now_us - at_us <= FRAME_US
    assert frames[-1].hero.x == 41


def test_a_press_before_the_first_map_moves_the_hero_as_soon_as_it_is_drawn():
    simulation = predicting(net="latency=130")
    simulation.game.run_script("input right 8")

    frames = run(simulation, 16)

    assert frames[1].hero.x > 40
    assert simulation.game.diagnostics.corrections == 0


def test_the_replica_changes_only_on_a_map():
    simulation = predicting()
    press(simulation, "right", 1_000_000, 1_000)

    first = next(frame for frame in simulation.frames(24) if frame and frame.hero.x != 40)

    assert first.hero.tile == simulation.game.connection.replica.hero.tile == (40, 40, 0)


@pytest.mark.parametrize("seed", range(4))
def test_a_long_run_keeps_its_speed_whatever_the_jitter(seed):
    simulation = predicting(seed=seed)
    run(simulation, 40)
    simulation.game.run_script("input right+run 30")

    frames = run(simulation, 90)

    speeds = [b.hero.x - a.hero.x for a, b in pairwise(frames) if 41 < a.hero.x < 69]
    assert all(speed == pytest.approx(8 / 60, rel=0.15) for speed in speeds)
    assert len(speeds) > 190
    assert frames[-1].hero.x == 70
    assert simulation.game.diagnostics.corrections == 0


@pytest.mark.parametrize("frame_us", [7_000, FRAME_US, 1_000_000])
@pytest.mark.parametrize("seed", range(3))
def test_no_input_causes_a_correction_on_open_ground(seed, frame_us):
    simulation = predicting(seed=seed, frame_us=frame_us)
    simulation.game.run_script("input down+run 3")  # before the first MAP has come
    mash(simulation, seed, until_us=6_000_000)

    frames = run(simulation, 90)

    assert simulation.game.diagnostics.corrections == 0
    assert simulation.player.walk.steps > 5
    assert max(moves(frames[int(300_000 / frame_us) :])) <= 3 * frame_us / 125_000
    assert_ends_on_the_servers_tile(simulation, frames)


def test_a_disclosed_wall_stops_the_hero_with_no_correction():
    simulation = predicting(world("@..#.."))
    simulation.game.run_script("input seq 4:right+run:12")

    frames = run(simulation, 32)

    assert max(frame.hero.x for frame in frames) == 2
    assert simulation.game.diagnostics.corrections == 0


def test_a_wrong_guess_is_counted_and_eases_back_round_the_corner():
    simulation = predicting(world("@.. ##. ##. ##."), net="latency=300")
    run(simulation, 8)
    simulation.game.run_script("input seq 0:right+run:2/2:down+run:3")
    run(simulation, 9)
    simulation.server.rules.hurt(hero_of(simulation), 1000)

    frames = run(simulation, 24)

    assert max(frame.hero.y for frame in frames) > 0.5
    assert simulation.game.diagnostics.corrections == 1
    assert max(moves(frames)) < 0.3
    assert_stays_off_walls(simulation, frames)
    assert_ends_on_the_servers_tile(simulation, frames)


@pytest.mark.parametrize("seed", range(6))
def test_wrong_guesses_never_cross_a_wall(seed):
    maze = "....#.... .##...##. .#..#..#. ...#@#... .#.....#. .##.#.##. ........."
    simulation = predicting(world(maze), net="latency=200,jitter=100", seed=seed)
    mash(simulation, seed, until_us=10_000_000)
    frames = []
    for tick in range(8, 100, 7):
        frames += run(simulation, tick)
        simulation.server.rules.afflict(hero_of(simulation), Status.SLOWED, 3)
        if tick % 3 == 0:
            simulation.game.run_script(f"click {tick % 9} 6")

    frames += run(simulation, 150)

    assert simulation.game.diagnostics.corrections > 0
    assert max(moves(frames)) < 0.4
    assert_stays_off_walls(simulation, frames)
    assert_ends_on_the_servers_tile(simulation, frames)


def test_a_warp_is_not_guessed_past_and_cuts():
    plan = joined(region("@.....", warps={Tile(2, 0): Spot(0, Tile(5, 0))}))
    simulation = predicting(plan)
    simulation.game.run_script("input seq 4:right+run:8")

    frames = run(simulation, 32)

    assert not any(2 < frame.hero.x < 5 for frame in frames)
    assert frames[-1].hero.x == 5


def test_a_click_after_a_key_is_followed_and_is_no_correction():
    simulation = predicting()
    simulation.game.run_script("input seq 4:right:2")
    run(simulation, 7)
    simulation.game.run_script("click 41 45")

    frames = run(simulation, 40)

    assert (frames[-1].hero.x, frames[-1].hero.y) == (41, 45)
    assert max(moves(frames)) < 0.1
    assert simulation.game.diagnostics.corrections == 0


def click(simulation, x, y, at_us):
    waiting = [Click(at_us, WalkTo(Tile(x, y)))]
    simulation.before_frame.append(
        lambda now_us: waiting and at_us <= now_us and simulation.game.post(waiting.pop())
    )


@pytest.mark.parametrize("phase_us", range(0, 125_000, 31_000))
def test_the_hero_moves_on_the_first_frame_after_a_click(phase_us):
    simulation, at_us = predicting(), 1_000_001 + phase_us
    click(simulation, 44, 42, at_us)

    frames = run(simulation, 28)

    first = next(frame for frame in frames if frame.hero.x != 40)
    assert 0 <= first.now_us - at_us <= FRAME_US
    assert (frames[-1].hero.x, frames[-1].hero.y) == (44, 42)
    assert simulation.game.diagnostics.corrections == 0


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("order", ["key, click", "click, key", "click, click"])
def test_changing_between_keys_and_clicks_in_mid_walk_makes_no_pause(order, seed):
    simulation, change_us = predicting(seed=seed, frame_us=33_000), 16_000_000 + 43_000 * seed
    first, second = order.split(", ")
    if first == "key":
        press(simulation, "right", 15_000_000, change_us - 15_000_000)
    else:
        click(simulation, 47, 40, 15_000_000)
    if second == "key":
        press(simulation, "down", change_us, 1_000_000)
    else:
        click(simulation, 44, 45, change_us)

    frames = run(simulation, 152)

    assert pauses((frame.hero.x, frame.hero.y) for frame in frames) == 0
    assert simulation.game.diagnostics.corrections == 0
    assert_ends_on_the_servers_tile(simulation, frames)


@pytest.mark.parametrize("goal", [(4, 0), (2, 0), (8, 2)], ids=["round", "a wall", "shut in"])
def test_a_click_is_guessed_to_take_the_servers_way(goal):
    simulation = predicting(world("@.~...~~~ ..~...~.. ......~.."))
    click(simulation, *goal, 1_000_000)

    frames = run(simulation, 36)

    assert simulation.player.walk.steps > 0
    assert simulation.game.diagnostics.corrections == 0
    assert_ends_on_the_servers_tile(simulation, frames)


def test_a_way_too_long_to_search_in_a_frame_is_left_to_the_server(monkeypatch):
    monkeypatch.setattr("tileglide_client.prediction.planner._SEARCH_BUDGET", 3)
    simulation = predicting(world("@.~.. ..~.. ....."))
    press(simulation, "right", 900_000, 1_000)
    click(simulation, 3, 0, 1_000_000)

    frames = run(simulation, 36)

    assert (frames[-1].hero.x, frames[-1].hero.y) == (3, 0)
    assert simulation.game.diagnostics.corrections == 0
    assert_stays_off_walls(simulation, frames)


def test_sliding_along_a_wall_is_predicted():
    simulation = predicting(world("@....# ######"))
    simulation.game.run_script("input seq 4:right+down:16")

    frames = run(simulation, 32)

    assert frames[-1].hero.x == 4
    assert pauses(frame.hero.x for frame in frames) == 0
    assert simulation.game.diagnostics.corrections == 0


def test_a_clicked_path_is_followed_at_a_run_while_run_is_held():
    simulation = predicting(net="clean")
    simulation.game.run_script("input run 100; input seq 4:right:1")
    run(simulation, 6)
    simulation.game.run_script("click 48 40")

    frames = run(simulation, 24)

    assert max(frame.hero.tile.x - frame.hero.x for frame in frames) < 2
    assert frames[-1].hero.x == 48


def test_prediction_carries_on_after_a_reconnection():
    simulation = predicting()
    simulation.game.run_script("input seq 4:right+run:4/24:down+run:4")
    run(simulation, 16)
    simulation.cut()

    frames = run(simulation, 48)

    assert (frames[-1].hero.x, frames[-1].hero.y) == (44, 44)
    assert simulation.game.diagnostics.corrections == 0


def played(options):
    plan = world(lawn(21), spawns=[patrol("hare", (8, 8), (12, 8))])
    simulation = Simulation(plan, net=load_net("50-150"), options=options)
    simulation.game.run_script("input seq 4:right:6/12:up+run:3")
    return run(simulation, 32)


def test_other_entities_are_drawn_just_as_without_prediction():
    def others(frames):
        return [[actor for actor in each.actors if actor != each.hero] for each in frames]

    assert others(played(GameOptions(predict=True))) == others(played(GameOptions()))


def test_by_default_the_hero_is_never_ahead_of_its_committed_tile():
    def is_ever_ahead(frames):
        return any(
            each.hero.x > each.hero.tile.x or each.hero.y < each.hero.tile.y for each in frames
        )

    assert not is_ever_ahead(played(GameOptions()))
    assert is_ever_ahead(played(GameOptions(predict=True)))


def test_default_traces_do_not_depend_on_the_predictor(monkeypatch):
    before = [frame.actors for frame in played(GameOptions())]
    monkeypatch.setattr("tileglide_client.game.HeroPredictor", None)

    assert [frame.actors for frame in played(GameOptions())] == before


@pytest.mark.parametrize("script", ["input seq 0:right:24", "click 45 45"])
def test_a_frozen_hero_is_drawn_where_it_is(script):
    simulation = predicting()
    run(simulation, 2)
    hero_of(simulation).frozen = True
    run(simulation, 8)
    simulation.game.run_script(script)

    assert {(frame.hero.x, frame.hero.y) for frame in run(simulation, 40)} == {(40, 40)}
    assert simulation.game.diagnostics.corrections == 0


@pytest.mark.parametrize("script", ["input right 48", "click 48 47"])
@pytest.mark.parametrize(("speed", "seed"), [(0.1, 0), (0.3, 1), (0.7, 2), (1, 3)])
def test_a_change_of_speed_costs_at_most_one_correction(speed, script, seed):
    simulation = predicting(seed=seed)
    run(simulation, 16)
    simulation.game.run_script(script)
    run(simulation, 21 + seed)
    hero_of(simulation).speed = speed

    frames = run(simulation, 100)

    assert simulation.game.diagnostics.corrections <= 1
    assert max(moves(frames)) < 0.4
    assert_ends_on_the_servers_tile(simulation, frames)


def with_a_crate(drawing, x, **settings):
    simulation = predicting(world(drawing), **settings)
    run(simulation, 1)
    crate = simulation.server.rules.world.spawn("dummy", (x, 0), blocks=True)
    crate.on_push(lambda crate, hero, way: crate.step(way))
    run(simulation, 24)
    return simulation


@pytest.mark.parametrize(("keys", "seed"), [("right", 0), ("right+run", 1)])
@pytest.mark.parametrize("x", [1, 4])
def test_a_pushed_crate_and_its_hero_glide_as_one(x, keys, seed):
    simulation = with_a_crate("@" + "." * 30, x, seed=seed)
    simulation.game.run_script(f"input {keys} 20")

    frames = run(simulation, 64)

    places = [[actor.x for actor in sorted(f.actors, key=lambda a: a != f.hero)] for f in frames]
    pushing = [(hero, crate) for hero, crate in places if crate > x]
    assert pushing[-1][1] >= x + 7
    assert all(crate - hero == pytest.approx(1) for hero, crate in pushing)
    assert pauses(hero for hero, _ in pushing) == 0
    assert max(moves(frames)) < 0.16
    assert simulation.game.diagnostics.corrections == 0


@pytest.mark.parametrize("drawing", ["@...... .......", "@.#.... ......."], ids=["gives", "stuck"])
def test_the_next_press_after_a_push_is_predicted_again(drawing):
    simulation = with_a_crate(drawing, 1)
    press(simulation, "right", 3_100_000, 300_000)
    press(simulation, "down", 4_500_000, 1_000)

    first = next(frame for frame in run(simulation, 48) if frame.hero.y)

    assert first.now_us - 4_500_000 <= FRAME_US


@pytest.mark.parametrize("script", ["input right+run 32", "click 48 48"])
@pytest.mark.parametrize("is_on", [True, False])
@pytest.mark.parametrize("tick", [19, 24])
def test_switching_in_mid_walk_makes_no_jump(tick, is_on, script):
    simulation = predicting()
    simulation.game.controls.menu.predict = not is_on
    run(simulation, 16)
    simulation.game.run_script(script)
    frames = run(simulation, tick)

    simulation.game.controls.menu.predict = is_on
    frames += run(simulation, 64)

    assert max(moves(frames)) < 0.3
    assert_ends_on_the_servers_tile(simulation, frames)
    press(simulation, "up", 8_100_000, 1_000)
    first = next(f for f in run(simulation, 76) if f.hero.y != frames[-1].hero.y)
    assert (first.now_us - 8_100_000 <= FRAME_US) == is_on
