from hypothesis import given
from hypothesis import strategies as st

from tileglide_client.replica.sight import NO_SIGHT
from tileglide_protocol.grid import Bounds
from tileglide_protocol.messages import Area

BOUNDS = Bounds(-6, -6, 20, 20)


@st.composite
def areas(draw):
    corner, side = st.integers(-6, 4), st.integers(1, 10)
    width, height = draw(side), draw(side)
    padding = -width * height % 8
    bits = draw(st.integers(0, 2 ** (width * height) - 1)) << padding
    packed = bits.to_bytes((width * height + padding) // 8)
    return Area(draw(st.integers(-1, 1)), draw(corner), draw(corner), width, height, packed)


@given(st.lists(st.lists(areas(), max_size=3), max_size=4))
def test_sight_is_the_tiles_of_the_newest_areas_whatever_came_before(maps):
    sight = NO_SIGHT
    for sent in maps:
        sight = sight.replaced_by(sent, BOUNDS)
        assert sight.tiles == {tile for area in sent for tile in area.tiles()}
