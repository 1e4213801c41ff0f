import pytest

from tests.support.party import Party
from tests.support.worlds import lawn, patrol, world
from tileglide_protocol.grid import Tile
from tileglide_protocol.records import ClearReason
from tileglide_server.rules.base import TARGET_RANGE
from tileglide_server.world.errands import NO_WAY
from tileglide_server.world.plan import Spot
from tileglide_server.world.player import Player


def clicked(plan, *tile, ticks=40):
    party = Party(plan)
    party.run()
    party.me.walk_to(*tile)
    party.run(ticks)
    return party


def test_a_click_walks_round_what_is_in_the_way():
    party = clicked(world("@~. .~. ..."), 2, 0)

    assert (party.me.hero.tile, party.me.player.walk.steps) == (Tile(2, 0), 6)


def test_a_click_climbs_stairs_that_have_been_seen():
    assert clicked(world("@123_", "____."), 4, 0, 1).me.hero.tile == Tile(4, 0, 1)


def test_a_path_goes_only_through_tiles_that_have_been_seen():
    party = clicked(world("@~. .~. .~. .~. ...", view_radius=2), 2, 0)
    assert party.me.hero.tile == Tile(0, 0)

    party.press("down", 4)
    party.me.walk_to(2, 0)
    party.run(20)
    assert party.me.hero.tile == Tile(2, 0)


@pytest.mark.parametrize("goal", [(30_000, 0, 0), (30_000, 0, -8), (5, 0, 1)])
def test_a_click_on_no_tile_at_all_goes_as_near_as_is_known(goal):
    assert clicked(world("@.....", view_radius=3), *goal).me.hero.tile == Tile(3, 0)


def test_a_path_enters_a_warp_only_to_end_there():
    plan = world("@..#. ...##", warps={Tile(1, 0): Spot(0, Tile(4, 0))})

    assert clicked(plan, 2, 0).me.hero.tile == Tile(2, 0)
    assert clicked(plan, 1, 0).me.hero.tile == Tile(4, 0)


def test_a_key_ends_a_path():
    party = clicked(world(lawn(17)), 16, 8, ticks=4)
    party.press("down", then=20)

    assert party.me.hero.tile == Tile(10, 9)


def test_a_new_click_takes_no_further_step_along_the_old_path():
    party = clicked(world(lawn(17)), 16, 8, ticks=4)
    party.me.walk_to(8, 8)
    party.run()

    assert party.me.hero.tile == Tile(9, 8)


def test_a_crowd_of_hopeless_clicks_shares_a_bounded_search_and_each_gets_its_turn(monkeypatch):
    party, searches, find_path = Party(world(lawn(45), view_radius=22)), [], Player.find_path

    def noting(player, tick):
        searches.append((party.server.tick, player, searched := find_path(player, tick)))
        return searched

    monkeypatch.setattr(Player, "find_path", noting)
    guests = [party.me, *(party.join(f"guest {number}") for number in range(5))]
    party.run()
    for _ in range(3):
        for guest in guests:
            guest.walk_to(22, 22, 1)
        party.run()

    assert [(tick, n) for tick, _, n in searches] == [(t, 1500) for t in (1, 1, 2, 2, 3, 3)]
    assert [player for _, player, _ in searches] == [guest.player for guest in guests]


def outcome(party, entity, **forged):
    party.me.target(entity, **forged)
    party.run()
    return party.me.replica.hero_state.target_id, party.me.commits[-1].snapshot.notice


def started(*drawings, **options):
    party = Party(world(*drawings, **options))
    party.run()
    return party


def test_shots_go_towards_the_target():
    party = started("@... .... .... ...d")
    dummy = party.the("dummy")

    assert outcome(party, dummy) == (dummy.entity_id, None)
    party.press("throw", then=3)
    assert dummy.health < 500


@pytest.mark.parametrize("forged", [{"entity_id": 999}, {"generation": 1}])
def test_a_forged_identity_is_refused(forged):
    party = started("@..d")

    assert outcome(party, party.the("dummy"), **forged) == (0, "That target is not in sight.")


def test_a_hidden_target_gets_the_same_answer_as_one_that_does_not_exist():
    party = started("@.#d")

    assert outcome(party, party.the("dummy")) == (0, "That target is not in sight.")


def test_the_hero_cannot_be_a_target():
    party = Party(world("@."))
    party.run()
    party.me.target(party.me.hero)
    party.run()

    assert party.me.notices == ["That cannot be a target."]


def test_a_click_on_an_item_fetches_it():
    party = Party(world("@..!"))
    party.run()
    party.me.target(party.the("potion"))
    party.run(8)

    assert (party.me.hero.tile.x, party.all("potion"), party.me.player.target) == (3, [], None)


@pytest.mark.parametrize(("beyond", "notice"), [(0, None), (1, "That target is too far away.")])
def test_a_target_must_be_in_range(beyond, notice):
    party = started("@" + "." * (TARGET_RANGE - 1 + beyond) + "d", view_radius=14)

    assert outcome(party, party.the("dummy"))[1] == notice


@pytest.mark.parametrize(("age", "notice"), [(4, None), (16, "That target is no longer there.")])
def test_a_click_may_name_a_tile_that_the_target_has_only_just_left(age, notice):
    party = started("@" + "." * 12, spawns=[patrol("goblin", (1, 0), (12, 0))], view_radius=12)
    goblin = party.the("goblin")
    seen_on = goblin.tile
    party.run(age)

    assert outcome(party, goblin, tile=seen_on)[1] == notice


def test_a_tile_beyond_the_region_does_not_pass_for_one_that_the_target_left():
    party = started("@" + "." * 12, spawns=[patrol("goblin", (1, 0), (12, 0))], view_radius=12)
    goblin, row_length = party.the("goblin"), party.me.player.region.ground.row_length
    same_address = Tile(goblin.tile.x - row_length, 1)
    party.run(4)

    assert outcome(party, goblin, tile=same_address)[1] == "That target is no longer there."


def test_a_target_cannot_be_clicked_where_it_was_before_a_teleport():
    party = started("@" + "." * 12, spawns=[patrol("goblin", (1, 0), (12, 0))], view_radius=12)
    goblin, region = party.the("goblin"), party.me.player.region
    seen_on = goblin.tile
    party.run(4)
    region.teleport(goblin, region, Tile(9, 0))

    assert outcome(party, goblin, tile=seen_on)[1] == "That target is no longer there."


def test_a_hero_that_stands_still_lets_go_of_a_target_that_is_gone():
    party = started("@..d")
    outcome(party, party.the("dummy"))
    party.run(4)
    party.me.player.region.remove(party.the("dummy"), ClearReason.GONE)
    party.run(2)

    assert party.me.player.target is None


def test_a_tile_that_the_target_was_never_on_is_refused():
    party = started("@..d")

    assert outcome(party, party.the("dummy"), tile=Tile(2, 0))[0] == 0


def test_a_target_that_turns_invisible_is_let_go_on_the_same_tick():
    party = Party(world("@~~i"), first_tick=38)
    party.run()
    assert outcome(party, party.the("ghost"))[0]

    party.run()
    assert (len(party.me.replica.entities), party.me.replica.hero_state.target_id) == (1, 0)


def test_a_click_on_a_fallen_foe_does_nothing_and_says_nothing():
    party = started("@.g")
    party.rules.hurt(party.rules.world.entities("goblin")[0], 100)

    assert outcome(party, party.the("goblin")) == (0, None)


@pytest.mark.parametrize("is_entity", [False, True])
def test_a_click_on_a_solid_thing_walks_up_to_it_and_uses_it(start, is_entity):
    party, world, hero = start("@...~.. .......")
    uses = []
    stone = world.spawn("dummy", (4, 0)) if is_entity else world.at(4, 0)
    if is_entity:
        world.at(4, 0).blocked, stone.blocks = False, True
    stone.on_use(lambda *_: uses.append(hero.tile))

    party.me.walk_to(4, 0)
    party.run(12)

    assert uses == [(3, 0, 0)]


def test_a_click_on_a_wall_stops_on_the_heros_own_side_of_it():
    assert clicked(world("@..%. ...%. ....."), 3, 0).me.hero.tile == Tile(2, 0)


def test_a_click_from_a_roof_takes_stairs_that_lead_away_from_it():
    party = started("@123__ ......", "____..")
    party.me.walk_to(5, 0, 1)
    party.run(12)
    assert party.me.hero.tile == Tile(5, 0, 1)

    party.me.walk_to(5, 1, 0)
    party.run(30)
    assert (party.me.hero.tile, party.me.notices) == (Tile(5, 1, 0), [])


@pytest.mark.parametrize(("x", "notices"), [(2, []), (4, [NO_WAY])])
def test_a_click_on_open_ground_that_no_known_way_leads_to_says_so(x, notices):
    assert clicked(world("@.~~."), x, 0).me.notices == notices
