"""What a player's keys and clicks do in the stock combat."""

import pytest

from tests.support.party import Party
from tests.support.worlds import game, world
from tileglide_protocol.commands import InputFlag
from tileglide_protocol.look import Tag
from tileglide_protocol.manifest import ClipKind
from tileglide_server.combat import Combat, Kind


def started(plan, **options):
    party = Party(plan, **options)
    party.run()
    return party, party.rules.world.heroes[0]


def test_space_strikes_while_a_foe_is_at_hand_and_talks_once_it_has_fallen():
    party, _ = started(world("@d .."), kinds=[Kind("dummy", health=14, roam=0)])
    talks = []
    party.rules.world.spawn("villager", (0, 1)).on_use(lambda *_: talks.append(1), prompt="Talk")
    party.run()
    assert party.me.replica.hero_state.prompt == ""

    party.press("action")
    assert (party.the("dummy").health, talks, party.me.replica.hero_state.prompt) == (0, [], "Talk")

    party.press("action")
    assert talks == [1]


def test_heroes_and_foes_are_tagged_for_the_map():
    party, _ = started(world("@.dvn"))

    tags = {
        party.me.replica.figure_of(it): it.look.tags for it in party.me.replica.entities.values()
    }

    assert tags == {"hero": Tag.HERO, "dummy": Tag.FOE, "villager": 0, "snail": 0}


def test_a_click_on_a_fallen_friend_walks_up_to_them():
    party, hero = started(world("@......"))
    friend = party.join("friend")
    fallen = party.rules.world.heroes[1]
    fallen.teleport((6, 0))
    party.run()
    party.rules.hurt(fallen, 999)

    party.me.target(friend.hero)
    party.run(12)

    assert hero.touches(fallen)


@pytest.mark.parametrize("harm_absent", [False, True])
def test_a_hero_whose_player_is_away_is_harmed_only_if_the_game_wants_that(harm_absent):
    party, hero = started(game(type("Game", (Combat,), {"harm_absent": harm_absent}), "@..g"))
    party.guests.remove(party.me)
    party.server.disconnect(party.me.session, for_good=False)

    party.run(24)
    party.rules.hurt(hero, 1)

    assert (hero.health < 100) is harm_absent


@pytest.mark.parametrize(
    "drawing", ["@%. %d. ...", "@%. %.. ..d", "@%.. %..d", "@|d", "@%d", "@#d"]
)
@pytest.mark.parametrize("is_aimed", [False, True])
def test_no_weapon_reaches_through_a_wall(drawing, is_aimed):
    party, hero = started(world(drawing))
    (dummy,) = party.rules.world.entities("dummy")
    party.press("right", then=2)

    for weapon in ("action", "throw", "cast"):
        hero.facing, hero.target = hero.direction_to(dummy), dummy if is_aimed else None
        party.press(weapon, then=6)

    assert dummy.health == 500


@pytest.mark.parametrize(
    ("drawing", "is_hurt"),
    [("@% %g", False), ("@% %k", False), ("@.%.g ..%.. .....", True), ("@.~.g ..~.. .....", True)],
)
def test_a_monster_goes_round_a_wall_and_never_strikes_through_it(drawing, is_hurt):
    party, hero = started(world(drawing))

    party.run(40)

    assert (hero.health < 100) is is_hurt


def test_a_client_is_told_each_weapons_clip_and_when_the_quiver_is_empty():
    party, hero = started(world("@..#"))
    actions = {it.name: (it.clip, it.on_release) for it in party.me.replica.game.actions}
    assert actions == {
        "strike": (ClipKind.STRIKE, False),
        "throw": (ClipKind.THROW, False),
        "cast": (ClipKind.CAST, True),
    }

    party.rules.give_arrows(hero, -39)
    party.press("throw", then=2)
    assert party.me.replica.hero_state.unavailable == InputFlag.THROW

    party.press("right", 6)
    assert party.me.replica.hero_state.unavailable == 0


def test_a_client_is_told_who_shot_and_when_its_hero_is_frozen():
    party, hero = started(world("@......."))
    party.press("cast")
    shot = party.me.replica.entities[party.the("bolt").entity_id]
    assert (shot.look.shooter, party.me.replica.stride.is_frozen) == (
        party.me.hero.entity_id,
        False,
    )

    party.rules.hurt(hero, 999)
    party.run()
    assert party.me.replica.stride.is_frozen
