"""Ticks are 100 ms and tick k arrives at 100k ms, so a frame at 152 ms draws render time 0.5."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.timing import MS, SECOND, TICK_US, arrivals, frame_times
from tileglide_client.motion import Glider, StaleTickError


def after(*snapshots, reach=1, **options):
    glider = Glider(100 * MS, reach=reach)
    for tick, positions in enumerate(snapshots):
        glider.commit(tick, positions, tick * 100 * MS, **options)
    return glider


def drawn(glider, now_ms):
    return {key: (pose.x, pose.y) for key, pose in glider.sample(now_ms * MS).items()}


def test_nothing_is_drawn_before_the_first_snapshot():
    assert Glider().sample(0) == {}


def test_twins_that_swap_tiles_pass_each_other():
    glider = after({"a": (0, 0), "b": (1, 0)}, {"a": (1, 0), "b": (0, 0)})

    assert drawn(glider, 127) == {"a": (0.25, 0), "b": (0.75, 0)}


def test_entities_come_and_go_when_the_render_time_reaches_their_tick():
    glider = after({"old": (0, 0)}, {"new": (5, 5)})

    assert [drawn(glider, ms) for ms in (201, 202)] == [{"old": (0, 0)}, {"new": (5, 5)}]


@pytest.mark.parametrize(
    ("options", "x"),
    [
        ({}, 0),
        ({"reach": 2}, 1),
        ({"reach": 2, "step_ticks": {"a": 4}}, 0.25),
        ({"reach": 2, "teleported": {"a"}}, 0),
    ],
)
def test_reach_step_length_and_teleports_decide_how_a_move_is_drawn(options, x):
    assert drawn(after({"a": (0, 0)}, {"a": (2, 0)}, **options), 152) == {"a": (x, 0)}


@pytest.mark.parametrize(
    ("tick", "position", "step_ticks"),
    [(0, (1, 1), 1), (2, (1,), 1), (2, (math.nan, 1), 1), (2, ("1", "1"), 1), (2, (1, 1), 0)],
)
def test_a_bad_commit_changes_nothing(tick, position, step_ticks):
    glider = after({"a": (0, 0)}, {"a": (1, 0)})

    with pytest.raises(ValueError, match=r"older|must be"):
        glider.commit(tick, {"b": (0, 0), "a": position}, 200 * MS, step_ticks={"a": step_ticks})

    assert (glider.timeline.newest_tick, drawn(glider, 152)) == (1, {"a": (0.5, 0)})


@given(
    st.lists(
        st.tuples(st.sampled_from([(0, 0), (1, 0), (0, 1), (1, 1), (3, 0)]), st.integers(0, 600)),
        min_size=2,
        max_size=16,
    )
)
def test_an_entity_is_only_drawn_on_a_step_that_has_arrived_and_never_goes_back(walk):
    tiles = [(0, 0)]
    for (dx, dy), _ in walk[1:]:
        tiles.append((tiles[-1][0] + dx, tiles[-1][1] + dy))
    stamps, glider, known, last = arrivals([delay for _, delay in walk]), Glider(), 0, (0, 0)

    for now_us in frame_times(0, len(walk) * TICK_US + 2 * SECOND, fps=20):
        while known < len(tiles) and stamps[known] <= now_us:
            glider.commit(known, {"a": tiles[known]}, stamps[known])
            known += 1
        for pose in glider.sample(now_us).values():
            a, b, at = pose.origin[:2], pose.destination[:2], (pose.x, pose.y)
            assert b in tiles[:known]
            assert a == b or (a == tiles[tiles.index(b) - 1] and math.dist(a, b) < 2)
            assert math.dist(a, at) + math.dist(at, b) == pytest.approx(math.dist(a, b))
            assert at >= last
            last = at
    assert last == tiles[-1]


@pytest.mark.parametrize(("tick", "arrived_us"), [(2.5, 250_000), (2, math.nan), (2, None)])
def test_a_bad_tick_or_time_is_refused_and_spoils_nothing(tick, arrived_us):
    glider = after({"a": (0, 0)}, {"a": (1, 0)})

    with pytest.raises(ValueError, match="must be"):
        glider.commit(tick, {}, arrived_us)
    glider.commit(2, {"a": (2, 0)}, 250_000, teleported=None)

    assert glider.sample(2_000_000)["a"].x == 2


def test_the_first_snapshot_shows_at_once():
    assert drawn(after({"a": (3, 4)}), 0) == {"a": (3, 4)}


def test_a_walker_glides_across_a_lost_snapshot():
    glider = after({"a": (0, 0)}, {"a": (1, 0)})
    glider.commit(3, {"a": (3, 0)}, 300 * MS)

    assert drawn(glider, 452) == {"a": (2.5, 0)}  # the loss has added a spare tick of delay
    assert glider.registry.snaps == {}
    with pytest.raises(StaleTickError):
        glider.commit(2, {"a": (2, 0)}, 360 * MS)


@pytest.mark.parametrize("arguments", [{"tick_duration_us": 0.125}, {"reach": 0}])
def test_a_glider_that_could_not_work_is_refused_at_once(arguments):
    with pytest.raises(ValueError, match="must be"):
        Glider(**arguments)


@pytest.mark.parametrize("positions", [{"a": None}, [("a", (1, 0))]])
def test_positions_of_the_wrong_shape_are_refused(positions):
    with pytest.raises(ValueError, match="must be"):
        Glider().commit(0, positions, 0)
