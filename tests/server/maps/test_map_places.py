"""Where players start, and where warps lead."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays

from tests.support.maps import floor, layer, objects, props, sprites_at, thing, write_map
from tileglide_protocol.grid import Terrain, Tile
from tileglide_server.maps import MapError, MapOptions, inspect_map
from tileglide_server.maps.interpret.open_ground import largest_area
from tileglide_server.world.plan import Spot


@pytest.mark.parametrize(
    "mark",
    [
        objects("", thing(3, 2, type="START")),
        objects("", thing(3, 2, **{"class": "PlayerSpawn"})),
        objects("", thing(3.5, 2.5, 0, 0, name="Spawn Point", point=True)),
        objects("", thing(3, 2, name="player_start_1")),
        objects("", thing(3, 2, type="spawn"), visible=False),
        objects("", thing(3, 3, name="Player", gid=2)),
        objects("Start", thing(3, 2)),
        layer("start", ".... .... ...2"),
        layer("lobby", ".... .... ...2", properties=props(startLayer=True)),
    ],
)
def test_an_object_or_a_layer_marks_the_start_and_is_not_drawn(load, mark):
    world = load(floor(), mark)

    assert world.start == Spot(0, Tile(3, 2))
    assert len(sprites_at(world, 3, 2)) == 1


@pytest.mark.parametrize("mark", [props(hero_pos="3,2"), props(DefaultWarpLocation="3 2")])
def test_a_map_property_marks_the_start(load, mark):
    assert load(floor(), properties=mark).start.tile == Tile(3, 2)


def test_an_isometric_start_divides_both_coordinates_by_the_tile_height(load):
    start = objects("", {"type": "start", "x": 96, "y": 32, "width": 32, "height": 32})

    world = load(floor(), start, orientation="isometric", tilewidth=64, tileheight=32)

    assert world.start.tile == Tile(3, 1)


@pytest.mark.parametrize(
    "spawn", [{"name": "Maggot"}, {"properties": props(monster_id=2)}, {"name": "enemy spawn"}]
)
def test_another_games_monster_spawn_is_not_the_start(load, spawn):
    assert load(floor(5, 5), objects("", thing(0, 0, type="spawn", **spawn))).start.tile == (
        2,
        2,
        0,
    )


def test_unmarked_the_start_is_the_middle_of_the_largest_open_area(load):
    assert load(layer("Ground", "11.111 11.111 11.111")).start.tile == Tile(4, 1)


def flood(free, row, column):
    area, frontier = set(), [(row, column)]
    while frontier:
        y, x = place = frontier.pop()
        if place in free and place not in area:
            area.add(place)
            frontier += [(y + 1, x), (y - 1, x), (y, x + 1), (y, x - 1)]
    return area


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=12)).filter(np.any))
def test_the_largest_area_is_what_a_flood_fill_finds(walkable):
    free = set(map(tuple, np.argwhere(walkable)))

    found = set(map(tuple, np.argwhere(largest_area(walkable))))

    assert found == flood(free, *min(found))
    assert len(found) == max(len(flood(free, *place)) for place in free)


def test_a_start_in_a_wall_moves_to_the_nearest_floor_with_a_warning(load):
    world = load(floor(4, 1), layer("Collision", "11.."), objects("", thing(0, 0, type="start")))

    (warning,) = world.warnings
    assert world.start.tile == Tile(2, 0)
    assert "nobody can stand on (0, 0)" in warning


@pytest.mark.parametrize("start", [Tile(3, 1), "back door"])
def test_an_option_sets_the_start(load, start):
    marks = objects("", thing(0, 0, type="start"), thing(3, 1, name="BackDoor"))

    assert load(floor(), marks, options=MapOptions(start=start)).start.tile == Tile(3, 1)


@pytest.mark.parametrize(
    ("layers", "reason"),
    [
        ([objects("Things")], "it has no tile layers"),
        ([layer("Ground", "..")], "its tile layers are empty"),
        ([floor(2, 1), layer("Collision", "11")], "every tile that has a floor is blocked"),
        ([layer("Ground", "11", visible=False)], "it is hidden in Tiled"),
    ],
)
def test_a_map_with_nothing_to_stand_on_says_why(load, path, layers, reason):
    with pytest.raises(MapError, match=f"nothing to stand on: .*{reason}"):
        load(*layers)

    assert inspect_map(path).start is None


def warp(kind="warp", **properties):
    return objects("", thing(0, 0, type=kind, properties=props(**properties)))


@pytest.mark.parametrize(
    "mark",
    [
        warp("WARP", DEST_MAP="cave", DEST_X=3, DEST_Y=2),
        warp(dest_map="cave.tmx", dest_x="48", dest_y="32"),
        warp("Teleport", intermap="maps/cave.txt,3,2"),
        warp("event", act1="transition_teleport player,cave.tmx,3,2,0.3"),
        warp("door", targetMap="cave.json", targetSpawn="ladder"),
        warp("area", exitUrl="cave.tmx#ladder"),
        warp("", TouchAction="MagicWarp Cave 3 2"),
        warp("", Action="LockedDoorWarp 3 2 Cave 900 1700"),
        layer("exit", "1... .... ....", properties=props(exitUrl="cave.tmx#ladder")),
    ],
)
def test_a_warp_in_any_games_notation_leads_to_the_other_map(load, tmp_path, mark):
    write_map(tmp_path / "cave.tmx", floor(), objects("", thing(3, 2, name="Ladder")))

    first, _ = load(floor(), mark).regions

    assert first.warps == {Tile(0, 0): Spot(1, Tile(3, 2))}
    assert first.terrain[0, 0, 0] & Terrain.WARP


def test_a_portal_named_after_a_map_leads_to_its_start(load, tmp_path):
    write_map(tmp_path / "cave.tmx", floor(), objects("", thing(3, 2, type="start")))
    portals = objects("MAP_PORTAL_LAYER", thing(0, 0, name="CAVE"), thing(1, 0, name="Nowhere"))

    assert load(floor(), portals).regions[0].warps == {Tile(0, 0): Spot(1, Tile(3, 2))}


def test_warps_listed_in_a_map_property_move_in_from_beyond_the_edge(load, tmp_path):
    write_map(tmp_path / "cave.tmx", floor())

    world = load(floor(), properties=props(Warp="-1 1 Cave 3 1 2 3 Cave 2 0 9 9"))

    assert world.regions[0].warps == {
        Tile(0, 1): Spot(1, Tile(3, 1)),
        Tile(2, 2): Spot(1, Tile(2, 0)),
    }


def test_a_warp_may_lead_to_an_object_of_its_own_map(load):
    marks = objects("", thing(0, 0, type="teleport", properties=props(target=2)), thing(3, 2))

    assert load(floor(), marks).regions[0].warps == {Tile(0, 0): Spot(0, Tile(3, 2))}


def test_maps_that_lead_to_each_other_are_each_loaded_once(load, path):
    write_map(path.parent / "cave.tmx", floor(), warp(dest_map=path.name, dest_x=1, dest_y=1))

    _, cave = load(floor(), warp(dest_map="cave")).regions

    assert cave.warps == {Tile(0, 0): Spot(0, Tile(1, 1))}


def test_a_door_in_a_wall_opens_when_its_warp_is_followed(load):
    world = load(floor(2, 1), layer("Collision", "1."), warp(dest_x=1, dest_y=0))

    assert world.regions[0].terrain[0, 0, 0] == Terrain.FLOOR | Terrain.WARP


def test_a_warp_to_an_absent_map_is_counted_and_does_nothing(load, path):
    world = load(floor(), warp(dest_map="cave"))

    report = inspect_map(path)
    assert (world.regions[0].warps, world.warnings) == ({}, ())
    assert (report.warps, report.followed_warps) == (1, 0)
    assert report.ignored == ('map "cave": not there, so warps to it do nothing',)


def test_a_warp_to_a_broken_map_is_a_warning_and_play_goes_on(load, tmp_path):
    (tmp_path / "cave.tmx").write_text("<map")

    world = load(floor(), warp(dest_map="cave"))

    (warning,) = world.warnings
    assert "cave.tmx: broken XML" in warning
    assert len(world.regions) == 1


def test_an_option_leaves_other_maps_alone(load, tmp_path):
    write_map(tmp_path / "cave.tmx", floor())

    world = load(floor(), warp(dest_map="cave"), options=MapOptions(follow_links=False))

    assert len(world.regions) == 1
