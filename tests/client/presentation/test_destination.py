from itertools import groupby

import pytest

from tests.support.worlds import world
from tileglide_protocol.grid import Tile
from tileglide_tools.lab import Simulation


def marked(script):
    """The frames that mark a tile."""
    simulation = Simulation(world("@.....~."))
    simulation.game.run_script(script)
    frames = [frame for frame in simulation.frames(40) if frame]
    assert [tile is not None for tile, _ in groupby(f.destination for f in frames)][-2:] == [1, 0]
    return [frame for frame in frames if frame.destination]


def test_the_marker_shows_before_the_hero_moves_and_goes_as_it_arrives():
    first, *_, last = marked("click 4 0")
    assert (first.hero.x, first.destination) == (0, Tile(4, 0))
    assert last.hero.x == pytest.approx(3.5, abs=0.1)


def test_the_marker_goes_when_the_hero_can_get_no_nearer():
    assert marked("click 7 0")[-1].hero.x == 5


def test_a_key_takes_the_marker_away():
    assert marked("click 5 0; input seq 4:left:1")[-1].hero.x < 3
