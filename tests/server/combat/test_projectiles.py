import pytest

from tests.support.party import Party
from tests.support.worlds import world
from tileglide_protocol.grid import Tile
from tileglide_protocol.records import Clear, ClearReason, Hit
from tileglide_server.combat import Combat, items
from tileglide_server.world import flight
from tileglide_server.world.plan import Spawn

FIRST_ARROWS, MOST_ARROWS = Combat.first_arrows, Combat.most_arrows


def impacts(guest):
    """The tick and x of each."""
    return [
        (commit.tick, entity.tile.x)
        for commit in guest.commits
        for record, entity in commit.records
        if isinstance(record, Clear) and record.reason is ClearReason.IMPACT
    ]


@pytest.mark.parametrize(("flag", "tick", "damage"), [("throw", 2, 12), ("cast", 6, 11)])
def test_a_shot_hurts_the_first_in_its_way_and_leaves_nothing(flag, tick, damage):
    party = Party(world("@.....dd"))
    party.press(flag, then=8)

    assert impacts(party.me) == [(tick, 6)]
    assert [(at, hit.damage) for at, hit in party.me.records(Hit)] == [(tick, damage)]
    assert party.all("spent_arrow") == []


def test_a_bolt_grows_stronger_for_a_second_of_charging():
    party = Party(world("@..d"))
    party.press("cast", 8, then=5)
    party.press("cast", 30, then=5)

    assert [hit.damage for _, hit in party.me.records(Hit)] == [32, 32]


@pytest.mark.parametrize(
    ("drawing", "tick", "x"),
    [
        ("@.#.d", 0, 1),
        ("@..#d", 0, 2),
        ("@....+d", 1, 4),
        ("@..=d", 0, 2),
        ("@.~~..", 2, 5),
        ("@" + "." * 10 + "d", 4, 10),
    ],
)
def test_an_arrow_drops_on_the_tick_that_it_can_go_no_further(drawing, tick, x):
    party = Party(world(drawing, view_radius=12))
    party.press("throw", then=8)

    assert impacts(party.me) == [(tick, x)]
    assert party.the("spent_arrow").tile == Tile(x, 0)


def test_an_arrow_does_not_slip_between_two_diagonal_walls():
    party = Party(world("@# #d"))
    party.press("down right throw", then=3)

    assert party.the("dummy").health == 500


def test_a_mirror_sends_an_arrow_back_past_its_shooter():
    party = Party(world("d.@..M"))
    party.press("throw", then=5)

    assert (party.the("dummy").health, party.me.hero.health) == (488, 100)


@pytest.mark.parametrize("gap", range(3, 9))
def test_an_arrow_and_a_charging_wolf_never_pass_through_each_other(gap):
    route = (Tile(0, 0), Tile(gap, 0))
    party = Party(world("@" + "." * gap, spawns=[Spawn("wolf", route[1], route=route)]))
    party.press("throw", then=4)

    assert party.the("wolf").health == 18


def test_a_spent_arrow_is_picked_up_by_walking_over_it():
    party = Party(world("@...#"))
    party.press("throw", then=3)
    assert party.rules.world.heroes[0].arrows == FIRST_ARROWS - 1

    party.press("right", 6)
    assert (party.rules.world.heroes[0].arrows, party.all("spent_arrow")) == (FIRST_ARROWS, [])


def test_an_arrow_that_drops_at_a_heros_feet_is_picked_up_without_a_step():
    party = Party(world("@.....M"))
    party.press("throw", then=7)

    assert (party.rules.world.heroes[0].arrows, party.all("spent_arrow")) == (FIRST_ARROWS, [])


def test_an_arrow_that_nobody_fetches_is_gone_in_half_a_minute():
    party = Party(world("@..#"))
    party.press("throw", then=239)
    assert party.all("spent_arrow")

    party.run()
    assert not party.all("spent_arrow")


def test_a_quiver_holds_from_no_arrows_to_its_limit():
    party = Party(world("@..#"))
    hero = party.rules.world.heroes[0]
    party.rules.give_arrows(hero, 1000)
    assert hero.arrows == MOST_ARROWS

    party.rules.give_arrows(hero, 1 - MOST_ARROWS)
    party.press("throw", 5)
    assert (hero.arrows, len(party.all("spent_arrow"))) == (0, 1)
    assert party.me.notices == ["No arrows left. Pick up those that missed."]


def test_past_the_cap_on_projectiles_a_shot_is_refused_and_costs_no_arrow(monkeypatch):
    monkeypatch.setattr(flight, "MAX_PROJECTILES", 1)
    party = Party(world("@" + "." * 12))
    party.press("throw")
    party.press("throw")

    assert (len(party.all("arrow")), party.rules.world.heroes[0].arrows) == (1, FIRST_ARROWS - 1)
    assert party.me.notices == ["Too much is in the air to shoot."]


def test_past_the_cap_on_litter_the_oldest_gives_way(monkeypatch):
    monkeypatch.setattr(items, "MAX_LITTER", 2)
    party = Party(world("@..#"))
    party.press("throw")
    oldest = party.the("spent_arrow")
    party.press("throw", 12)

    assert len(party.all("spent_arrow")) == 2
    assert oldest not in party.all("spent_arrow")
