"""What a program hands to the server is refused at once, or it works. It never fails a tick."""

import pytest

from tests.support.worlds import joined, lawn, region, world
from tileglide_protocol import Tile
from tileglide_server import Kind, Server
from tileglide_server.world.plan import Spot
from tileglide_tools.lab import Simulation


@pytest.mark.parametrize(
    "fields", [{"damage": 2.5}, {"health": "9"}, {"roam": -1}, {"side": "hostile"}, {"speed": 5}]
)
def test_a_kind_that_could_not_work_is_refused(fields):
    with pytest.raises(ValueError, match=f"the {next(iter(fields))} of 'imp'"):
        Kind("imp", **fields)


@pytest.mark.parametrize(("kind", "tile"), [("goblin", (1, 1)), (Kind("goblin"), (1.0, 1.0))])
def test_spawning_takes_a_kind_and_whole_numbers(kind, tile):
    with pytest.raises(TypeError):
        Server(world(lawn(5))).spawn(kind, tile)


def test_a_tick_length_may_be_the_result_of_a_division():
    simulation = Simulation(world(lawn(5)))
    simulation.server.tick_duration_us = 125_000 / 2

    list(simulation.frames(2))

    assert simulation.game.connection.replica.header.tick_duration_us == 62_500


def test_a_client_that_joins_as_ticks_get_much_shorter_is_not_taken_for_a_flooder():
    simulation = Simulation(world(lawn(5)), tick_us=2_000_000, frame_us=10_000)
    list(simulation.frames(0))
    simulation.server.tick_duration_us = 10_000
    simulation.cut()
    simulation.game.run_script("input right 1000")

    list(simulation.frames(10))

    assert simulation.game.diagnostics.reconnections == 1


def test_a_warp_that_was_stepped_on_fires_even_if_the_connection_is_cut():
    simulation = Simulation(joined(region("@...", warps={Tile(1, 0): Spot(0, Tile(3, 0))})))
    simulation.game.run_script("input right")
    list(simulation.frames(1))
    assert simulation.player.hero.tile == (1, 0, 0)

    simulation.cut()
    list(simulation.frames(6))

    assert simulation.player.hero.tile == (3, 0, 0)
