from itertools import pairwise

import pytest

from tests.support.frames import (
    BLUE,
    CANOPY,
    FIGURE_COLOURS,
    GIANT,
    GRASS,
    HERO,
    PINK,
    PLANKS,
    ROOF,
    STEP,
    TILE_COLOURS,
    WALL,
    Studio,
    actor,
    count,
    hero,
    pixels,
    square,
    whole,
)
from tileglide_protocol.grid import OFFSETS, Projection, Terrain
from tileglide_protocol.look import SubLayer

EIGHTHS = [n / 8 for n in range(9)]
AROUND = [*OFFSETS, OFFSETS[0]]
STAIRS = Terrain.FLOOR | Terrain.SLOPE
both_projections = pytest.mark.parametrize("projection", Projection)


def nearness(projection, someone):
    return someone.y + someone.x * (projection is Projection.ISOMETRIC)


@both_projections
def test_circling_a_pillar_either_way_gives_the_same_picture_at_each_eighth(projection):
    studio = Studio(projection)
    studio.wall((0, 0))
    for a, b in pairwise(AROUND):
        for share in EIGHTHS:
            there = pixels(studio.show(actor(a, b, share)))
            assert (there == pixels(studio.show(actor(b, a, 1 - share)))).all(), (a, b, share)


@both_projections
@pytest.mark.parametrize("depth", [0, 1])
def test_a_pillar_hides_those_behind_it_and_nobody_in_front(projection, depth):
    studio = Studio(projection)
    studio.put(square(4, depth), PLANKS)
    watcher = hero((2, -1, depth))
    studio.wall((0, 0, depth))
    pillar, hidden = count(studio.show(watcher), TILE_COLOURS[WALL]), 0
    for a, b in pairwise(AROUND):
        for share in EIGHTHS:
            walker = actor((*a, depth), (*b, depth), share)
            shown = studio.visible(BLUE, watcher, walker)
            if nearness(projection, walker) >= 0:
                assert shown == whole(BLUE), walker
            else:
                assert count(studio.surface, TILE_COLOURS[WALL]) == pillar, walker
                hidden += shown < whole(BLUE)
    assert hidden > 8


@both_projections
@pytest.mark.parametrize("depth", [0, 1])
@pytest.mark.parametrize("figure", [BLUE, GIANT])
def test_floor_never_covers_feet_in_any_direction(projection, depth, figure):
    studio = Studio(projection, size=(300, 260))
    studio.put(square(5, depth), PLANKS)
    watcher = hero((-1, -3, depth))
    size = {"size": 2, "parts": 0b1111} if figure == GIANT else {}
    for step in OFFSETS:
        for share in EIGHTHS:
            walker = actor((0, 0, depth), (*step, depth), share, figure=figure, **size)
            assert studio.visible(figure, watcher, walker) == whole(figure), walker


def test_two_actors_abreast_never_trade_places_while_they_cross_the_screen():
    studio = Studio()
    for share in (n / 97 for n in range(44, 54)):
        blue = actor((0, 1), (1, 0), share)
        pink = actor((1, 0), (0, 1), share, figure=PINK)
        # As far out as arithmetic can leave it, in either direction.
        blue = blue._replace(y=blue.y + (-1) ** round(share * 97) * 1e-12)
        for pair in ((blue, pink), (pink, blue)):
            assert studio.visible(PINK, *pair) == whole(PINK)


@pytest.mark.parametrize("depth", [0, 1])
def test_the_nearer_of_two_actors_is_in_front_however_small_its_lead(depth):
    studio = Studio()
    studio.put(square(4, depth), PLANKS)
    for share in EIGHTHS[:-1]:
        step = (0, 0, depth), (1, 1, depth)
        pair = actor(*step, share + 0.01), actor(*step, share, figure=PINK)
        assert studio.visible(BLUE, hero((2, -1, depth)), *pair) == whole(BLUE)


def test_an_item_lies_under_whoever_stands_on_it():
    item = actor((0, 0), figure=PINK, sub_layer=SubLayer.ITEM)
    assert Studio().visible(BLUE, actor((0, 0)), item) == whole(BLUE)


def test_a_long_wall_stays_whole_while_someone_walks_behind_it_and_not_in_front():
    studio = Studio()
    studio.wall(*((x, 0) for x in range(-4, 3)))
    wall = count(studio.show(), TILE_COLOURS[WALL])
    for share in EIGHTHS:
        assert count(studio.show(actor((-2, -1), (-1, -1), share)), TILE_COLOURS[WALL]) == wall
        assert studio.visible(BLUE, actor((-2, 1), (-1, 1), share)) == whole(BLUE)


def test_a_giant_in_front_of_two_storeys_is_drawn_over_both():
    studio = Studio()
    studio.wall(*((x, -1, depth) for x in range(-3, 4) for depth in (0, 1)))
    for share in EIGHTHS:
        giant = actor((-1, 0), (0, 0), share, figure=GIANT, size=2, parts=0b1111)
        assert studio.visible(GIANT, hero((3, 0)), giant) == whole(GIANT)


def test_a_giant_is_drawn_in_one_place_whichever_parts_are_in_sight():
    studio = Studio()
    giants = [actor((0, 0), (1, 0), 0.4, figure=GIANT, size=2, parts=n) for n in (0b1111, 0b1000)]
    assert (pixels(studio.show(giants[0])) == pixels(studio.show(giants[1]))).all()


def test_a_roof_hides_someone_behind_the_house():
    studio = Studio()
    studio.put(square(1, depth=1), ROOF, terrain=0)
    for share in EIGHTHS:
        assert studio.visible(BLUE, actor((-2, -2), (-2, -1), share)) < whole(BLUE)
        assert studio.visible(BLUE, actor((1, 2), (2, 2), share)) == whole(BLUE)


def test_stairs_never_cover_whoever_climbs_them_to_the_next_depth():
    studio = Studio()
    flight = [(1, 0, 0, 0), (0, 0, 0, 0.25), (-1, 0, 0, 0.5), (-2, 0, 0, 0.75), (-3, 0, 1, 0)]
    for x, y, _, height in flight[1:-1]:
        studio.put([(x, y)], GRASS, STEP, terrain=STAIRS, height=round(32 * height))
    studio.put(square(1, 1, around=(-4, 0)), PLANKS)
    for a, b in pairwise(flight):
        for share in EIGHTHS:
            assert studio.visible(BLUE, actor(a, b, share)) == whole(BLUE), (a, share)
            assert studio.visible(BLUE, actor(b, a, share)) == whole(BLUE), (b, share)


def test_a_terrace_hides_the_feet_of_someone_who_walks_behind_it():
    studio = Studio()
    studio.put([(x, 0) for x in range(-3, 3)], GRASS, STEP, height=8)
    terrace = count(studio.show(), TILE_COLOURS[STEP])
    for share in EIGHTHS:
        assert studio.visible(BLUE, actor((-1, -1), (0, -1), share)) < whole(BLUE)
        assert count(studio.surface, TILE_COLOURS[STEP]) == terrace


@both_projections
def test_actors_pass_under_an_overhead_layer(projection):
    studio = Studio(projection)
    studio.put([(0, 0)], GRASS, CANOPY)
    canopy = count(studio.show(), TILE_COLOURS[CANOPY])
    for share in EIGHTHS:
        assert count(studio.show(actor((0, 0), (0, 1), share)), TILE_COLOURS[CANOPY]) == canopy


def test_the_roof_over_the_hero_gives_way_with_whoever_is_on_it_and_no_other_does():
    studio = Studio(size=(400, 300))
    studio.put(square(1, 1), ROOF, terrain=0)
    studio.put(square(1, 1, around=(5, 0)), PLANKS)
    studio.put([(1, 1, 1)], GRASS)
    upstairs = actor((1, 1, 1))
    assert studio.visible(BLUE, hero((0, 2), (0, 1), 0.4), upstairs) == whole(BLUE)
    assert count(studio.surface, TILE_COLOURS[ROOF])

    assert studio.visible(BLUE, hero((0, 2), (0, 1), 0.6), upstairs) == 0
    assert not count(studio.surface, TILE_COLOURS[ROOF])
    assert count(studio.surface, TILE_COLOURS[PLANKS])
    assert count(studio.surface, FIGURE_COLOURS[HERO]) == whole(HERO)


def test_the_floor_above_stays_away_while_the_hero_climbs_under_its_stairwell():
    studio = Studio()
    studio.put([(0, 0)], GRASS, STEP, terrain=STAIRS, height=8)
    studio.put([tile for tile in square(2, 1) if tile[:2] != (0, 0)], PLANKS)
    assert not count(studio.show(hero((0, 0, 0, 0.25))), TILE_COLOURS[PLANKS])


def test_a_cellar_lies_under_the_lawn_until_the_hero_is_in_it():
    studio = Studio()
    studio.show(hero((0, 0)))
    studio.put(square(2, -1), PLANKS)
    assert studio.visible(HERO, hero((0, 0), (1, 1), 0.4)) == whole(HERO)
    assert not count(studio.surface, TILE_COLOURS[PLANKS])

    assert studio.visible(HERO, hero((0, 0, -1))) == whole(HERO)
    assert not count(studio.surface, TILE_COLOURS[GRASS])
    assert studio.surface.get_at(studio.pixel_of(1, 0, -1))[:3] == TILE_COLOURS[PLANKS]


def test_a_wall_thins_over_the_hero_and_over_nobody_else():
    studio = Studio(size=(400, 200))
    studio.wall(*((x, 1) for x in range(-9, 4)))
    surface = studio.show(hero((0, 0)), actor((-6, 0)))
    (hero_x, hero_y), (other_x, other_y) = studio.pixel_of(0, 0), studio.pixel_of(-6, 0)
    red, green, blue, _ = surface.get_at((hero_x, hero_y - 8))
    assert (red, green, blue) != TILE_COLOURS[WALL]
    assert min(green, blue) > 100  # washed pale, so that it does not seem to be in front
    assert surface.get_at((other_x, other_y - 8))[:3] == TILE_COLOURS[WALL]


def test_the_wall_beside_a_hidden_hero_stays_whole():
    studio = Studio(size=(400, 200))
    studio.wall(*((x, 1) for x in range(-9, 4)))
    surface, (x, y) = studio.show(hero((0, 0))), studio.pixel_of(0, 0)
    assert surface.get_at((x, y - 8))[:3] != TILE_COLOURS[WALL]
    assert surface.get_at((x - 7, y - 8))[:3] == TILE_COLOURS[WALL]
