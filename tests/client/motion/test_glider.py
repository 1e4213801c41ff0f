"""Ticks are 100 ms and tick k arrives at 100k ms, so a frame at 152 ms draws render time 0.5."""

import math
from itertools import pairwise
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.timing import MS, SECOND, TICK_US, arrivals, frame_times
from tileglide_client.motion import Glider, SnapReason, StaleTickError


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


@pytest.mark.parametrize("key", ["wolf", b"wolf", 7])
def test_one_key_is_no_collection_of_teleported_keys(key):
    glider = after({key: (0, 0)})

    with pytest.raises(ValueError, match="teleported must be a collection"):
        glider.commit(1, {key: (1, 0)}, 125_000, teleported=key)
    glider.commit(1, {key: (1, 0)}, 125_000, teleported=[key])


def test_the_first_snapshot_shows_at_once():
    assert drawn(after({"a": (3, 4)}), 0) == {"a": (3, 4)}


def test_a_walker_glides_across_a_lost_snapshot():
    glider = after({"a": (0, 0)}, {"a": (1, 0)})
    glider.commit(3, {"a": (3, 0)}, 300 * MS)

    assert drawn(glider, 452) == {"a": (2.5, 0)}  # the loss has added a spare tick of delay
    assert glider.registry.snaps == {}
    with pytest.raises(StaleTickError):
        glider.commit(2, {"a": (2, 0)}, 360 * MS)


@pytest.mark.parametrize(
    "arguments", [{"tick_duration_us": 0.125}, {"reach": 0}, {"reach": math.nan}]
)
def test_a_glider_that_could_not_work_is_refused_at_once(arguments):
    with pytest.raises(ValueError, match="must be"):
        Glider(**arguments)


@pytest.mark.parametrize("positions", [{"a": None}, [("a", (1, 0))]])
def test_positions_of_the_wrong_shape_are_refused(positions):
    with pytest.raises(ValueError, match="must be"):
        Glider().commit(0, positions, 0)


def walk(lost, ticks, *, step_ticks=1, jitter_ms=0, tick_us=TICK_US, **options):
    """A walker's x on each frame, and whether it snapped there, when some ticks never arrive."""
    glider, random, frames = Glider(tick_us, **options), Random(0), []
    stamps = arrivals([random.uniform(0, jitter_ms) for _ in range(ticks)], tick_us)
    inbox = [(stamp, tick) for tick, stamp in enumerate(stamps) if tick not in lost][::-1]
    for now_us in frame_times(0, (ticks - 1) * tick_us):
        while inbox and inbox[-1][0] <= now_us:
            stamp, tick = inbox.pop()
            x = math.ceil(tick / step_ticks)
            glider.commit(tick, {"a": (x, 0), "post": (0, 5)}, stamp, step_ticks={"a": step_ticks})
        if poses := glider.sample(now_us):
            assert "post" not in glider.registry.snaps
            frames.append((poses["a"].x, "a" in glider.registry.snaps))
    return frames


def random_loss(share, ticks, seed=0):
    random = Random(seed)
    return {tick for tick in range(1, ticks) if random.random() < share}


@pytest.mark.parametrize("step_ticks", [1, 2, 4])
@pytest.mark.parametrize("count", [1, 2, 3])
@pytest.mark.parametrize("first", [20, 21])
def test_up_to_three_lost_snapshots_are_glided_across(first, count, step_ticks):
    frames = walk(range(first, first + count), 60, step_ticks=step_ticks)

    assert not any(snapped for _, snapped in frames)
    assert max(b - a for (a, _), (b, _) in pairwise(frames)) < 1.1 * 8 / 60 / step_ticks


@pytest.mark.parametrize("cap_ms", [0, 100, 300])
@pytest.mark.parametrize("count", [3, 4, 9, 30])
def test_whatever_is_lost_a_jump_is_reported(count, cap_ms):
    lost = {*range(20, 20 + count), *random_loss(0.3, 120, seed=count)}
    frames = walk(lost, 120, jitter_ms=60, max_allowance_us=cap_ms * MS)

    jumps = [snapped for (a, _), (b, snapped) in pairwise(frames) if b - a > 1.5 * 8 / 60]
    assert all(jumps)
    assert jumps or count == 3


def test_each_frame_of_a_backlog_that_is_read_slowly_is_reported():
    glider = after({"a": (0, 0)})
    glider.sample(0)
    for ms in range(100, 5000, 100):
        glider.sample(ms * MS)

    for frame in range(3):
        for tick in range(1 + 12 * frame, 13 + 12 * frame):
            glider.commit(tick, {"a": (tick, 0)}, 4950 * MS)
        assert drawn(glider, 5000 + frame)["a"][0] > tick - 1
        assert glider.registry.snaps == {"a": SnapReason.BUFFER_OVERRUN}


@pytest.mark.parametrize(("tick_ms", "jitter_ms"), [(125, 0), (125, 60), (125, 150), (50, 20)])
def test_five_percent_loss_freezes_under_one_percent_of_frames(tick_ms, jitter_ms):
    frames = walk(random_loss(0.05, 960), 960, jitter_ms=jitter_ms, tick_us=tick_ms * MS)

    assert sum(a == b for a, b in pairwise(frames)) < 0.01 * len(frames)


@pytest.mark.parametrize(
    ("start", "end", "reach", "halfway"),
    [
        ((0.5, 0.0, 1.0), (1.0, 0.25, 1.5), 1, (0.75, 0.125, 1.25)),
        ((0, 0, 0), (0, 0, 0.5), 1, (0, 0, 0.25)),
        ((0.0, 0.0, 0.0), (900.0, 0.0, -40.0), math.inf, (450, 0, -20)),
        ((0.0, 0.0, 0.0), (0.25, 0.0, 0.0), 0.25, (0.125, 0, 0)),
    ],
)
def test_continuous_positions_glide_on_every_axis(start, end, reach, halfway):
    glider = after({"a": start}, {"a": end}, reach=reach)

    assert glider.sample(152 * MS)["a"][:3] == halfway


@pytest.mark.parametrize("end", [(1, 0, 1), (1, 0, 1.5)])
def test_a_change_of_storey_snaps_and_so_does_a_z_out_of_reach(end):
    glider = after({"a": (0, 0, 0)}, {"a": end})

    assert glider.sample(152 * MS)["a"][:3] == (0, 0, 0)
    assert glider.sample(202 * MS)["a"][:3] == end
    assert glider.registry.snaps == {"a": SnapReason.INCOMPATIBLE_DEPTH}


@pytest.mark.parametrize("ticks_away", [1, 2, 30])
def test_an_entity_that_returns_snaps_however_long_it_was_left_out(ticks_away):
    glider, snaps = Glider(100 * MS), []
    for tick in range(40):
        is_away = 4 <= tick < 4 + ticks_away
        glider.commit(tick, {} if is_away else {"a": (0, 0)}, tick * 100 * MS)
        for frame in range(4):
            glider.sample((tick * 100 + frame * 25) * MS)
            snaps += glider.registry.snaps.values()

    assert snaps == [SnapReason.VISIBILITY]
