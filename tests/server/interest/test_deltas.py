from tests.support.party import Party
from tests.support.worlds import joined, lawn, patrol, region, world
from tileglide_protocol.game_info import Speech
from tileglide_protocol.grid import Tile
from tileglide_protocol.limits import MAX_ENTITIES, MAX_SERVER_MESSAGE_BYTES
from tileglide_protocol.messages import Snapshot, Update
from tileglide_protocol.records import Appear, Change, Clear, ClearReason, Step
from tileglide_server.world.plan import Spawn, Spot


def started(plan, **options):
    party = Party(plan, **options)
    party.run()
    return party


def newest_records(guest):
    return guest.commits[-1].snapshot.entities


def names_known(guest):
    return {entity.look.name for entity in guest.replica.entities.values()}


def test_a_tick_on_which_nothing_happens_is_a_bare_header():
    party = started(world("@.d"))
    party.run(2)
    snapshot = party.me.commits[-1].snapshot

    assert snapshot == Snapshot(snapshot.header)
    assert [commit.tick for commit in party.me.commits] == [0, 1, 2]


def test_a_tile_is_sent_once():
    party = started(world("@.......", view_radius=2))
    party.press("right run", 7)
    party.press("left run", 7)

    assert [tile.x for commit in party.me.commits for tile in commit.cells] == list(range(8))


def test_a_door_at_the_back_of_a_house_does_not_give_away_who_is_there():
    party = started(world("..###.. @.#.+.. ..###.. .......", "__^^^ __^^^ __^^^"))
    door, other = Tile(4, 1), party.join("other")
    shut = party.me.replica.cells[door]
    party.region.teleport(other.hero, party.region, Tile(5, 1))
    party.run(2)

    assert names_known(party.me) == {"me"}
    assert other.replica.cells[door] != shut == party.me.replica.cells[door]


def test_from_outdoors_a_house_shows_its_roof_and_walls_but_nothing_inside():
    party = started(world("@.#### ..#d.# ..####", "__^^^^ __^^^^ __^^^^"))
    cells = party.me.replica.cells

    assert {Tile(3, 1, 1), Tile(2, 1), Tile(5, 1)} <= cells.keys()
    assert (Tile(3, 1) in cells, len(party.me.replica.entities)) == (False, 1)


def test_from_outdoors_a_window_in_an_upper_wall_leaves_no_hole():
    party = started(world("@.### ..#.# ..###", "__### __~.# __###", "__^^^ __^^^ __^^^"))

    assert Tile(2, 1, 1) in party.me.replica.cells
    assert Tile(3, 1, 1) not in party.me.replica.cells


def test_from_outdoors_nothing_of_a_cellar_shows():
    party = started(world("### #.# ###", "@.. ... ...", lowest_depth=-1))

    assert {tile.depth for tile in party.me.replica.cells} == {0}


def test_a_giant_is_disclosed_part_by_part_under_one_id_even_with_its_head_hidden():
    spawns = [patrol("giant", (0, 0), (4, 0), speed=1)]
    party = started(world("....@. ......", spawns=spawns, view_radius=2))
    giant, seen = party.the("giant"), []
    for _ in range(2):
        party.run()
        known = party.me.replica.entities[giant.entity_id]
        seen.append((known.tile.x, list(known.look.part_offsets())))

    assert seen == [(1, [(1, 0), (1, 1)]), (2, [(0, 0), (1, 0), (0, 1), (1, 1)])]
    assert [type(record) for _, record in party.me.records(of=giant)] == [Appear, Step, Change]


def test_replacing_an_object_by_one_with_the_same_art_is_a_delta():
    party = started(world("@.!"))
    old = party.the("potion")
    party.region.remove(old, ClearReason.GONE)
    new = party.drop("potion", *old.tile)
    party.run()

    assert [(type(record), record.entity_id) for record in newest_records(party.me)] == [
        (Clear, old.entity_id),
        (Appear, new.entity_id),
    ]


def test_a_change_of_flags_alone_is_a_delta():
    party = started(world("@.d"))
    dummy = party.the("dummy")
    dummy.motion_flags, dummy.note().look_before = 0, dummy.look
    party.run()

    assert [type(record) for record in newest_records(party.me)] == [Change]
    assert party.me.replica.entities[dummy.entity_id].motion_flags == 0


def test_what_comes_and_goes_within_a_tick_without_a_step_is_never_disclosed():
    party = started(world("@.."))
    party.region.remove(party.drop("potion", 2, 0), ClearReason.GONE)
    party.run()

    assert newest_records(party.me) == ()


def test_a_cue_from_a_tile_reaches_only_those_who_see_that_tile():
    party = started(world("@.#.."))
    for x in (1, 3, -400, 5000):
        party.region.add_cue(Tile(x, 0), Speech(1, f"from {x}"))
    party.run()

    assert party.me.commits[-1].snapshot.cues == (Speech(1, "from 1"),)


def test_turning_invisible_is_a_revocation_and_nothing_more_is_said_until_it_ends():
    party = started(world("@~... ~~.i. ~~..."), first_tick=39)
    party.run(17)
    _, (vanished, clear), (back, appear) = party.me.records(of=party.the("ghost"))

    assert (vanished, clear.reason) == (40, ClearReason.REVOKED)
    assert (back, type(appear)) == (56, Appear)


def test_a_walker_brings_its_glide_into_view_only_if_its_origin_is_disclosed():
    party = started(world("@....", spawns=[patrol("hare", (4, 0), (0, 0))], view_radius=2))
    party.run(3)
    ((_, appear),) = party.me.records(Appear, of=party.the("hare"))
    assert (appear.tile.x, appear.under_way) == (2, False)

    late = party.join("late")
    party.run()
    assert late.records(Appear, of=party.the("hare"))[0][1].under_way


def test_a_large_map_goes_in_continuations_and_commits_whole():
    plan = world(lawn(63), view_radius=31)
    party = started(plan)
    _, *parts = party.me.messages

    assert len(parts) > 1
    assert max(map(len, parts)) <= MAX_SERVER_MESSAGE_BYTES
    assert [len(commit.cells) for commit in party.me.commits] == [63 * 63]


def test_a_viewer_is_told_of_no_more_entities_than_a_client_must_hold_and_the_rest_wait():
    party = started(world("@..", spawns=[Spawn("potion", Tile(2, 0))] * (MAX_ENTITIES + 5)))
    replica = party.me.replica
    assert (len(replica.entities), replica.hero.look.name) == (MAX_ENTITIES, "me")

    for potion in party.all("potion")[:6]:
        party.region.remove(potion, ClearReason.GONE)
    party.run(2)
    assert replica.entities.keys() == party.region.entities.keys()


def test_players_see_each_other_join_change_region_and_leave():
    here = region("@.. ...", warps={Tile(0, 1): Spot(1, Tile(0, 0))})
    party = started(joined(here, region("...")))
    other = party.join("other")
    party.run()
    assert names_known(party.me) == names_known(other) == {"me", "other"}

    party.press("down", then=3)
    assert (names_known(party.me), names_known(other)) == ({"me"}, {"other"})
    assert len(party.me.replica.cells) == 3

    heir = party.join("heir")  # takes the slot that `me` has left
    party.run()
    assert names_known(heir) == {"heir", "other"}
    others_id = other.hero.entity_id
    party.leave(other)
    party.run()
    assert newest_records(heir) == (Clear(others_id, ClearReason.GONE),)


def test_crossing_a_seam_is_a_step_onto_a_connected_map():
    party = started(world("@...", seam_x=1))
    party.press("right", then=0)
    snapshot = party.me.commits[-1].snapshot

    assert (snapshot.header.update, snapshot.place.name) == (Update.CONNECTED_MAP, "east")
    assert [type(record) for record in snapshot.entities] == [Step]


def test_lamplight_fades_with_distance_and_stops_at_walls():
    party = started(world(".#*..@ ......", ambient_light=0))
    light = {tile: cell.light for tile, cell in party.me.replica.cells.items()}

    assert [light[Tile(x, 0)] for x in (2, 3, 4)] == [255, 204, 153]
    party.press("down left")
    party.press("left run", 4)
    assert party.me.replica.cells[Tile(0, 0)].light == 0
