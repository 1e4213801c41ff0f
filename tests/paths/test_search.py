from hypothesis import given
from hypothesis import strategies as st

from tileglide_paths import find_path
from tileglide_protocol.grid import DIRECTIONS, Tile

START = Tile(0, 0)


def open_ground(tile):
    return [tile.neighbour(direction) for direction in DIRECTIONS]


def yard(walls):
    """Eight tiles square."""
    return lambda tile: [
        each for each in open_ground(tile) if 0 <= min(each) <= max(each) < 8 and each not in walls
    ]


def test_a_straight_way_does_not_weave():
    assert find_path(open_ground, START, Tile(4, 0), 100).tiles == [
        Tile(x, 0) for x in (1, 2, 3, 4)
    ]


def test_the_way_to_the_start_is_empty():
    assert find_path(open_ground, START, START, 100) == ([], 0)


def test_a_goal_out_of_reach_gives_the_way_to_the_nearest_tile():
    wall = {Tile(4, y) for y in range(8)}

    assert find_path(yard(wall), START, Tile(7, 0), 100).tiles[-1] == Tile(3, 0)


def test_a_search_asks_about_no_more_tiles_than_its_budget():
    asked = []

    path = find_path(lambda tile: asked.append(tile) or open_ground(tile), START, Tile(0, 0, 1), 50)

    assert len(asked) == path.searched == 50


tiles = st.builds(Tile, st.integers(0, 7), st.integers(0, 7), st.just(0))


@given(walls=st.sets(tiles, max_size=30), goal=tiles)
def test_a_path_is_as_short_as_a_flood_finds(walls, goal):
    neighbours, steps, queue = yard(walls), {START: 0}, [START]
    for tile in queue:
        for there in set(neighbours(tile)) - steps.keys():
            steps[there] = steps[tile] + 1
            queue.append(there)

    path = [START, *find_path(neighbours, START, goal, 1000).tiles]

    assert all(path[at + 1] in neighbours(tile) for at, tile in enumerate(path[:-1]))
    assert len(path) - 1 == steps[path[-1]]
    assert (path[-1] == goal) == (goal in steps)
