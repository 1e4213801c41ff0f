import math

import pytest

from tileglide_client.motion import LastStep, Registry, RenderTime, SnapReason, Transform


def with_a_rat(**settings):
    registry = Registry(**settings)
    registry.appear("rat", Transform(0, 0), tick=0)
    return registry


def drawn(registry, tick):
    return {key: (pose.x, pose.y) for key, pose in registry.sample(RenderTime(tick)).items()}


def test_an_entity_is_absent_before_its_tick_and_then_on_its_tile():
    registry = Registry()
    registry.appear("rat", Transform(3, 4), tick=100)

    assert [drawn(registry, tick) for tick in (99.99, 100)] == [{}, {"rat": (3, 4)}]


def test_the_next_holder_of_an_id_inherits_nothing():
    registry = with_a_rat()
    registry.move("rat", Transform(1, 0), tick=1, duration=8)
    registry.retire("rat", tick=2)
    registry.appear("rat", Transform(2, 0), tick=3)
    registry.move("rat", Transform(3, 0), tick=4)

    assert [drawn(registry, tick) for tick in (2.5, 3)] == [{}, {"rat": (2, 0)}]
    assert registry.sample(RenderTime(3.5))["rat"].travelled == 0.5


def test_an_arrow_that_is_removed_as_it_arrives_is_drawn_arriving():
    registry = with_a_rat()
    registry.move("rat", Transform(1, 0), tick=1)
    registry.retire("rat", tick=1)

    assert [drawn(registry, tick) for tick in (0.75, 1)] == [{"rat": (0.75, 0)}, {}]
    assert len(registry) == 0


@pytest.mark.parametrize(
    ("there", "teleported", "reason"),
    [
        (Transform(1, 0), True, SnapReason.TELEPORT),
        (Transform(2, 0), False, SnapReason.NON_ADJACENT),
        (Transform(1, 0, depth=1), False, SnapReason.INCOMPATIBLE_DEPTH),
        (Transform(1, 0, map=1), False, SnapReason.NEW_MAP),
    ],
)
def test_a_move_that_is_no_step_snaps_once_with_no_frame_in_between(there, teleported, reason):
    registry = with_a_rat()
    registry.move("rat", there, tick=1, teleported=teleported)

    assert (drawn(registry, 0.99), registry.snaps) == ({"rat": (0, 0)}, {})
    assert (drawn(registry, 1), registry.snaps) == ({"rat": (there.x, 0)}, {"rat": reason})
    assert (drawn(registry, 1.1), registry.snaps) == ({"rat": (there.x, 0)}, {})


def test_a_slope_blends_the_height():
    registry = with_a_rat()
    registry.move("rat", Transform(1, 0, depth=1), tick=1, sloped=True)

    assert registry.pose_at("rat", 0.25).z == 0.25


def test_retired_and_shown_next_door_within_one_tick_is_a_step():
    registry = with_a_rat()
    registry.retire("rat", tick=1)
    registry.appear("rat", Transform(1, 0), tick=1)

    assert drawn(registry, 0.5) == {"rat": (0.5, 0)}


@pytest.mark.parametrize(("origin", "x"), [(Transform(4, 0), 4.75), (None, 5)])
def test_a_walker_comes_into_view_under_way_only_if_its_origin_is_known(origin, x):
    registry = Registry()
    registry.appear("rat", Transform(5, 0), 10, LastStep(end=11, duration=4, origin=origin))

    assert drawn(registry, 10) == {"rat": (x, 0)}


def test_an_erased_entity_goes_at_once():
    registry = with_a_rat()
    registry.move("rat", Transform(1, 0), tick=1)
    registry.erase("rat")

    assert drawn(registry, 0.5) == {}


def test_at_capacity_only_the_retired_make_way():
    registry = with_a_rat(capacity=1)
    with pytest.raises(ValueError, match="more than 1 entities"):
        registry.appear("bat", Transform(1, 1), tick=1)
    registry.retire("rat", tick=1)
    registry.appear("bat", Transform(1, 1), tick=1)

    assert (len(registry), drawn(registry, 1)) == (1, {"bat": (1, 1)})


def test_a_stranger_cannot_move_and_a_step_must_take_time():
    with pytest.raises(KeyError, match="has not appeared"):
        with_a_rat().move("bat", Transform(1, 0), tick=1)
    with pytest.raises(ValueError, match="must be positive"):
        with_a_rat().move("rat", Transform(1, 0), tick=1, duration=math.nan)
