"""Each scene plays what its summary promises, unattended, within its default length."""

from functools import cache
from itertools import groupby, pairwise

import pytest

from tests.support.screen import actors, snaps
from tileglide_client.motion import SnapReason
from tileglide_client.presentation.frame import EffectKind
from tileglide_protocol.grid import Terrain
from tileglide_protocol.limits import DEFAULT_TICK_US
from tileglide_protocol.records import ClearReason
from tileglide_server import Server
from tileglide_tools.lab import SCENES, Scene, Simulation
from tileglide_tools.link import load_net

on_each_net = pytest.mark.parametrize("net", ["none", "jitter-150"])
load = cache(Scene.load)


@cache
def play(name, net):
    scene = SCENES[name]
    simulation = Simulation(load(scene), net=load_net(net), frame_us=DEFAULT_TICK_US // 3)
    simulation.before_frame += scene.hands(simulation.game, load(scene))
    return list(filter(None, simulation.frames(scene.ticks)))


def runs(values):
    return [value for value, _ in groupby(values)]


def marked(frames, kind):
    """The figures that have had an effect."""
    effects = ((f, effect) for f in frames for effect in f.effects if effect.kind is kind)
    return {f.manifest.figures[effect.actor.look.figure].name for f, effect in effects}


def hero_snaps(frames):
    return [s.reason for f in frames for s in f.snaps if s.entity_id == f.hero.identity.entity_id]


@on_each_net
@pytest.mark.parametrize("name", ["village", "volley", "tower", "seam"])
def test_a_scene_ends_soon_after_its_hero_has_done(name, net):
    frames = play(name, net)
    last_move = max(b.tick for a, b in pairwise(frames) if a.hero[1:4] != b.hero[1:4])

    assert 4 <= SCENES[name].ticks - last_move <= 32


@on_each_net
def test_village_passes_a_fight_a_door_and_a_ramp_and_ends_in_the_cave(net):
    frames, markers = play("village", net), load(SCENES["village"]).markers
    outdoors = [frame for frame in frames if frame.place.name == "Village"]
    trodden, cells = {frame.hero.tile for frame in outdoors}, outdoors[-1].scenery.cells

    assert {"goblin", "guard"} <= marked(outdoors, EffectKind.DAMAGE)
    assert {markers["house"].tile, markers["terrace"].tile} <= trodden
    for terrain in (Terrain.DOOR, Terrain.SLOPE):
        assert any(cells[tile].terrain & terrain for tile in trodden)
    assert runs(frame.place.name for frame in frames) == ["Village", "Cave"]
    assert hero_snaps(frames) == [SnapReason.NEW_MAP]
    assert frames[-1].hero.tile == markers["cave"].tile


@on_each_net
def test_crossing_has_twins_that_swap_runners_that_circle_and_a_giant(net):
    frames = play("crossing", net)
    twins = [actors(frame, "goblin") for frame in frames]
    runners = [runner for frame in frames for runner in actors(frame, "runner")]

    assert len(runs(a.x < b.x for a, b in twins)) > 4
    assert all(a.tile != b.tile for a, b in twins)
    assert len({(runner.look.name, runner.tile) for runner in runners}) == 2 * 8
    assert len({giant.tile for frame in frames for giant in actors(frame, "giant")}) == 12
    assert snaps(frames) == []


@on_each_net
def test_volley_has_shots_that_hit_reflect_stop_and_are_picked_up(net):
    frames = play("volley", net)
    lying = [len(actors(frame, "spent_arrow")) for frame in frames]

    assert marked(frames, EffectKind.DAMAGE) == {"dummy"}
    assert marked(frames, EffectKind.IMPACT) == {"arrow", "bolt"}
    for figure in ("arrow", "bolt"):
        headings = {(a.identity, a.facing) for frame in frames for a in actors(frame, figure)}
        assert len(headings) > len(dict(headings)), f"no {figure} turned"
    assert max(lying) >= 3
    assert lying[-1] < max(lying)


@on_each_net
def test_tower_glides_up_two_storeys_and_down_again(net):
    frames = play("tower", net)

    assert runs(frame.hero.tile.depth for frame in frames) == [0, 1, 2, 1, 0]
    assert max(abs(b.hero.z - a.hero.z) for a, b in pairwise(frames)) < 0.125
    assert (frames[-1].hero.tile, hero_snaps(frames)) == (frames[0].hero.tile, [])


@on_each_net
def test_seam_glides_to_the_next_map_and_back(net):
    frames = play("seam", net)

    assert runs(frame.place.name for frame in frames) == ["Village", "Meadow", "Village"]
    assert max(abs(b.hero.y - a.hero.y) for a, b in pairwise(frames)) < 0.5
    assert (frames[-1].hero.tile, hero_snaps(frames)) == (frames[0].hero.tile, [])


def test_within_ten_seconds_things_move_fight_and_shoot_near_the_start():
    frames = list(filter(None, Simulation(load(SCENES["village"]), frame_us=125_000).frames(80)))
    start = frames[0].hero.tile
    near = [actor for frame in frames for actor in frame.actors if actor.tile.distance(start) <= 12]

    assert len({actor.identity for actor in near if actor.origin != actor.destination}) > 10
    assert {"arrow", "frost"} <= marked(frames, EffectKind.IMPACT)
    assert marked(frames, EffectKind.KILL)


def test_the_raid_goes_on_and_a_hero_at_the_start_is_safe():
    server = Server(load(SCENES["village"]))
    world, player, blows, deaths = server.engine, server.runtime.join("me"), [0], 0
    for tick in range(1200):
        server.runtime.simulate()
        news = [entity.news for entity in player.region.entities.values() if entity.news]
        blows += [tick for each in news if each.damage]
        deaths += sum(each.fate is ClearReason.DIED for each in news)
        world.finish_tick()

    assert max(b - a for a, b in pairwise([*blows, 1200])) < 80
    assert (deaths > 20, player.hero.health) == (True, 100)
