from tests.support.worlds import lawn, patrol, world
from tileglide_server import Server


def test_a_walker_keeps_its_way_while_the_ground_forgets_tiles(monkeypatch):
    monkeypatch.setattr("tileglide_server.world.ground.MAX_FOOTINGS", 20)
    server = Server(world(lawn(31), spawns=[patrol("runner", (0, 0), (30, 0))]))
    region = server.world.regions[0]

    for tick in range(26):
        server.step(tick * 125_000)

    assert [each.tile for each in region.entities.values()] == [(25, 0, 0)]
    assert len(region.ground._footings) <= 20
