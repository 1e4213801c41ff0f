from hypothesis import given
from hypothesis import strategies as st

from tileglide_protocol.commands import Command, InputFlag
from tileglide_protocol.grid import Cell, Projection, Terrain, Tile
from tileglide_protocol.steps import MAX_STEP_DURATION, SUBTICKS, glide_start, may_step
from tileglide_protocol.stride import Stride, advance
from tileglide_protocol.wire.codec import encode_section

RIGHT, DOWN, RUN = InputFlag.RIGHT, InputFlag.DOWN, InputFlag.RUN
RESTING = Stride(0, Tile(0, 0), walk_duration=512, run_duration=256)

paces = st.integers(SUBTICKS, 3 * SUBTICKS) | st.just(MAX_STEP_DURATION)
arrows = st.sampled_from([0, 0, RIGHT, DOWN, RIGHT | RUN])
keys = st.lists(st.tuples(arrows, arrows), max_size=40)


def open_ground(tile):
    return Cell(Terrain.FLOOR) if tile.depth == 0 else None


def plan(commands, stride=RESTING, cell_at=open_ground):
    """The stride after each command that plans a step, by its number."""
    planned = {}
    for command in commands:
        before, stride = stride, advance(stride, command, cell_at, Projection.ORTHOGONAL)
        if stride.tile != before.tile:
            planned[command.number] = stride
    return planned


def hold(flags, ticks):
    return [Command(n, flags, pressed=flags if n == 1 else 0) for n in range(1, ticks + 1)]


def tap(number, flags):
    return Command(number, pressed=flags, released=flags)


def test_a_hold_walks_on_every_other_command_and_runs_on_each():
    assert list(plan(hold(RIGHT, 6))) == [1, 3, 5]
    assert list(plan(hold(RIGHT | RUN, 3))) == [1, 2, 3]


def test_a_tap_in_mid_glide_is_kept_until_the_glide_ends():
    planned = plan([tap(1, RIGHT), tap(2, DOWN)])

    assert (planned[2].tile, planned[2].wait, planned[2].busy) == (Tile(1, 1), 1, 512)


def test_only_one_tap_is_kept():
    assert list(plan(tap(n, RIGHT) for n in range(1, 8))) == [1, 2, 4, 6]


def test_a_long_rest_earns_no_extra_steps():
    assert list(plan(Command(n, RIGHT) for n in (1, 500, 501, 502))) == [1, 500, 502]


def test_a_blocked_step_costs_no_time():
    def corridor(tile):
        return open_ground(tile) if tile.x == 0 else None

    planned = plan([Command(1, RIGHT), Command(2, DOWN)], cell_at=corridor)

    assert {n: (each.tile, each.wait) for n, each in planned.items()} == {2: (Tile(0, 1), 0)}


@given(keys, paces, paces)
def test_each_planned_step_is_due_when_the_step_rule_first_allows_it(keys, walk, run):
    commands = [Command(n, held, pressed) for n, (held, pressed) in enumerate(keys, 1)]
    glide_end = 0

    for number, stride in plan(commands, Stride(0, Tile(0, 0), walk, run)).items():
        due = number + stride.wait
        assert may_step(glide_end, due)
        assert due == number or not may_step(glide_end, due - 1)
        glide_end = glide_start(glide_end, due) + stride.duration(commands[number - 1])
        assert stride.busy == glide_end - number * SUBTICKS
        assert encode_section("stride", stride)


@given(keys, paces, paces)
def test_leaving_out_idle_commands_changes_nothing(keys, walk, run):
    commands = [Command(n, held, pressed) for n, (held, pressed) in enumerate(keys, 1)]
    start = Stride(0, Tile(0, 0), walk, run)

    assert plan([each for each in commands if not each.is_idle], start) == plan(commands, start)
