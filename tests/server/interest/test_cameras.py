"""A camera moves sight, and discloses what can be seen from where it is and no more."""

import gc
import weakref

import pytest

from tests.support.party import Party
from tests.support.worlds import lawn, world
from tileglide_protocol.game_info import Speech
from tileglide_protocol.grid import Tile
from tileglide_protocol.limits import MAX_CUES
from tileglide_protocol.messages import Snapshot
from tileglide_protocol.records import Step
from tileglide_protocol.view import Follow
from tileglide_server.interest.sight import SightBudget, Sights
from tileglide_server.rules import WHOLE_MAP, Panel

TWO_ROOMS = "@..#..d"


def handle(party, body):
    return party.server.runtime.handles.entity(body)


def kinds_known(party, guest=None):
    guest = guest or party.me
    return sorted(guest.player.region.entities[each].kind for each in guest.replica.entities)


def xs_in_sight(party):
    return sorted(tile.x for tile in party.me.replica.sight)


def test_a_fixed_camera_sees_from_its_tile_and_the_hero_is_still_told_of_itself():
    party = Party(world(TWO_ROOMS))
    party.drop("potion", 2, 0)
    handle(party, party.me.hero).view.camera = party.rules.world.at(5, 0)
    party.run()
    party.press("right")

    assert (xs_in_sight(party), kinds_known(party)) == ([3, 4, 5, 6], ["dummy", "hero"])
    assert (party.me.replica.hero.tile.x, len(party.me.records(Step))) == (1, 1)

    handle(party, party.me.hero).view.camera = None
    party.run()
    assert (xs_in_sight(party), kinds_known(party)) == ([0, 1, 2, 3], ["hero", "potion"])


def test_a_whole_room_shows_through_walls_but_shows_nobody_invisible_and_no_other_map():
    party = Party(world("@.#d!.d", seam_x=5))
    handle(party, party.the("potion")).hidden = True
    party.rules.world.view.camera = WHOLE_MAP
    party.run()

    assert (xs_in_sight(party), kinds_known(party)) == ([0, 1, 2, 3, 4], ["dummy", "hero"])
    assert max(tile.x for tile in party.me.replica.cells) == 4


def test_a_camera_that_follows_sees_what_its_entity_sees_and_never_where_it_hides():
    party = Party(world("@#...#..d", view_radius=2))
    dummy = handle(party, party.the("dummy"))
    handle(party, party.me.hero).view.camera = dummy
    party.run()
    assert xs_in_sight(party) == [6, 7, 8]
    assert party.me.replica.view.camera == Follow(party.the("dummy").entity_id)

    dummy.hidden = True
    dummy.teleport((3, 0))
    party.run()
    assert kinds_known(party) == ["hero"]
    assert Tile(3, 0) not in party.me.replica.cells


def test_a_hero_who_only_watches_is_known_to_its_own_player_alone():
    party = Party(world("@...."))
    other, hero = party.join("other"), handle(party, party.me.hero)
    party.run()
    hero.watching = True
    party.run()
    hero.teleport((3, 0))
    party.run()

    assert (len(party.me.replica.entities), len(other.replica.entities)) == (2, 1)
    assert (party.me.replica.hero.tile.x, party.me.replica.hero_state.is_watching) == (3, True)


def test_only_the_panel_that_changed_is_sent_and_a_new_map_gets_them_all_again():
    party = Party(world("@...."))
    hero = handle(party, party.me.hero)
    hero.view.light = 0.5
    for name in "ab":
        hero.show(Panel(name, ["same"]))
    party.run(2)
    hero.show(Panel("a", ["same"]))
    hero.view.light = 0.5
    party.run()
    unchanged = party.me.commits[-1].snapshot
    hero.show(Panel("a", ["new"]))
    party.run()

    assert unchanged == Snapshot(unchanged.header)
    assert [panel.name for panel in party.me.commits[-1].snapshot.panels] == ["a"]

    panels, view = party.me.replica.panels, party.me.replica.view
    hero.teleport(party.rules.world.open("field").start)
    party.run()
    assert party.me.commits[-1].snapshot.manifest is not None
    assert (party.me.replica.panels, party.me.replica.view) == (panels, view)


def test_each_viewer_hears_the_first_cues_of_those_that_it_can_see():
    party = Party(world(TWO_ROOMS))
    other, dummy = party.join("other"), party.the("dummy")
    party.region.teleport(other.hero, party.region, Tile(5, 0))
    party.run()
    for number in range(MAX_CUES + 5):
        party.region.add_cue(dummy, Speech(dummy.entity_id, str(number)))
    party.region.add_cue(party.me.hero, Speech(party.me.hero.entity_id, "mine"))
    party.run()
    heard = [[cue.text for cue in it.commits[-1].snapshot.cues] for it in (party.me, other)]

    assert heard == [["mine"], [str(number) for number in range(MAX_CUES)]]


def test_a_region_that_is_viewed_again_shows_what_changed_meanwhile_and_its_copy_does_not():
    party = Party(world("@...."))
    hero, home = handle(party, party.me.hero), party.rules.world.start
    home.at(2, 0).opaque = True
    party.run()
    hero.teleport(party.rules.world.open("field").start)
    party.run(2)
    hero.teleport(home)
    party.run()
    untouched = Party(party.server.game)
    untouched.run()

    assert (xs_in_sight(party), xs_in_sight(untouched)) == ([0, 1, 2], [0, 1, 2, 3, 4])


def test_a_region_with_no_viewer_keeps_no_sights():
    party = Party(world(lawn(9)))
    party.press("right", 4)
    (sights,) = map(weakref.ref, party.server._broadcast.sight_budget.users)
    party.leave(party.me)
    party.run()
    gc.collect()

    assert sights() is None


@pytest.mark.parametrize("regions", [1, 5])
def test_one_budget_bounds_the_sights_of_all_regions(regions):
    ground, budget = Party(world(lawn(15))).region.ground, SightBudget(most_bytes=20_000)
    everybody = [Sights(ground, budget) for _ in range(regions)]
    for x in range(15):
        for y in range(15):
            everybody[x % regions].seen_from(ground.footing(Tile(x, y)))
            assert budget.used_bytes <= 20_000

    assert budget.used_bytes > 15_000
