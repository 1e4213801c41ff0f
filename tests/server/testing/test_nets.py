"""Players on links of their own."""

from itertools import pairwise

import pytest

from tileglide_server.rules import Rules
from tileglide_server.testing import Playtest
from tileglide_tools.link import NetError


class Lawn(Rules):
    map = "field"


def frames_until_moving(table, player, entity):
    start, frames = player.drawn(entity), 0
    while player.drawn(entity) == start:
        table.step_frames()
        frames += 1
    return frames


def test_each_player_has_its_own_delay_and_prediction():
    delays = {}
    for net, predict in ("clean", False), ("50-150", False), ("50-150", True):
        table = Playtest(Lawn)
        table.join("other", net="jitter-150")
        ann = table.join("ann", net=net, predict=predict)
        table.step(24)
        ann.hold("right")
        delays[net, predict] = frames_until_moving(table, ann, ann.hero)

    assert delays["50-150", True] <= 2 < delays["clean", False] < delays["50-150", False]


def test_another_hero_is_drawn_gliding_behind_where_the_server_has_it():
    table = Playtest(Lawn)
    ann, bob = table.join("ann", net="50-150"), table.join("bob")
    table.step(40)
    bob.hold("right")
    table.step(8)
    xs = []
    for _ in range(30):
        table.step_frames()
        xs.append(ann.drawn(bob.hero).x)

    assert all(0 < after - before < 0.1 for before, after in pairwise(xs))
    assert xs[-1] < bob.tile.x


@pytest.mark.parametrize("predict", [False, True])
def test_verbs_wait_until_the_player_has_seen_their_result(predict):
    table = Playtest(Lawn)
    ann = table.join("ann", net="jitter-150", predict=predict)
    x, y, _ = ann.tile
    for step in range(1, 5):
        ann.walk_to(x + 2 * step, y + step)
        assert ann.drawn(ann.hero)[:2] == ann.tile[:2] == (x + 2 * step, y + step)
    ann.press("left")
    ann.say("Here.")

    assert (ann.tile.x, ann.chat) == (x + 7, ["ann: Here."])


def test_a_player_with_no_net_draws_nothing_and_a_bad_net_is_named():
    table = Playtest(Lawn)
    ann = table.join("ann")

    with pytest.raises(AssertionError, match="net="):
        ann.drawn(ann.hero)
    with pytest.raises(NetError, match="slowish"):
        table.join("bob", net="slowish")
