from tests.support.worlds import lawn, world
from tileglide_server import Server


def test_a_few_players_start_together_and_a_crowd_spreads_out():
    playing = Server(world(lawn(201))).runtime

    tiles = [playing.join("someone").hero.tile for _ in range(400)]

    start = tiles[0]
    assert len(set(tiles)) == 400
    assert max(tile.distance(start) for tile in tiles[:8]) <= 4
    assert sum(tile.distance(start) <= 14 for tile in tiles) < 200
