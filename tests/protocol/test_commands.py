import pytest

from tileglide_protocol.commands import Command, InputFlag, WalkTo
from tileglide_protocol.grid import OFFSETS, Direction, Projection, Tile, from_screen, on_screen

UP, DOWN, LEFT, RIGHT = InputFlag.UP, InputFlag.DOWN, InputFlag.LEFT, InputFlag.RIGHT


def test_the_flags_run_from_the_lowest_bit_in_their_published_order():
    names = [InputFlag(1 << bit).name.lower() for bit in range(8)]

    assert " ".join(names) == "up down left right run throw cast action"


@pytest.mark.parametrize(
    ("held", "isometric", "orthogonal"),
    [
        (RIGHT, (1, -1), (1, 0)),
        (DOWN, (1, 1), (0, 1)),
        (LEFT, (-1, 1), (-1, 0)),
        (UP, (-1, -1), (0, -1)),
        (RIGHT | DOWN, (1, 0), (1, 1)),
        (LEFT | UP, (-1, 0), (-1, -1)),
    ],
)
def test_directions_are_as_on_screen(held, isometric, orthogonal):
    assert OFFSETS[Command(1, held).direction(Projection.ISOMETRIC)] == isometric
    assert OFFSETS[Command(1, held).direction(Projection.ORTHOGONAL)] == orthogonal


@pytest.mark.parametrize(
    ("held", "pressed", "direction"),
    [
        (0, 0, None),
        (LEFT | RIGHT, 0, None),
        (LEFT | RIGHT | UP, 0, Direction.NORTH),
        (0, RIGHT, Direction.EAST),
        (LEFT, RIGHT, Direction.EAST),
        (DOWN, RIGHT, Direction.SOUTH_EAST),
    ],
)
def test_opposites_cancel_but_a_fresh_press_beats_a_held_key(held, pressed, direction):
    assert Command(1, held, pressed).direction(Projection.ORTHOGONAL) is direction


def test_a_tap_counts_and_a_release_does_not():
    assert Command(1, held=UP, pressed=LEFT, released=LEFT | DOWN).mask == UP | LEFT


def test_a_release_or_a_click_alone_is_input():
    assert Command(1).is_idle
    assert not Command(1, released=InputFlag.CAST).is_idle
    assert not Command(1, click=WalkTo(Tile(0, 0))).is_idle


@pytest.mark.parametrize("projection", Projection)
def test_screen_and_map_directions_are_inverses(projection):
    assert [from_screen(on_screen(way, projection), projection) for way in Direction] == [
        *Direction
    ]
