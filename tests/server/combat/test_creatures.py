import pytest

from tests.support.party import Party
from tests.support.worlds import lawn, patrol, world
from tileglide_protocol.grid import Tile
from tileglide_protocol.manifest import ClipKind
from tileglide_protocol.records import Clear, ClearReason, Hit
from tileglide_server import Kind
from tileglide_server.rules import Status
from tileglide_server.world.plan import Spawn, Spot


def tiles_visited(party, entity, ticks):
    visited = set()
    for _ in range(ticks):
        party.run()
        visited.update(entity.tiles())
    return visited


@pytest.mark.parametrize("speed", [0.1, 0.25, 0.85, 1, 1.5, 4])
def test_a_walker_covers_ground_at_its_own_speed(speed):
    spawns = [patrol("hare", (0, 0), (199, 0), speed=speed)]
    party = Party(world("@" + "." * 199, spawns=spawns))
    party.run(41)

    assert party.the("hare").tile.x == pytest.approx(40 * speed, abs=1)


def test_a_wanderer_roams_but_keeps_near_its_home():
    party = Party(world(lawn(21), spawns=[Spawn("villager", Tile(10, 10))]))

    visited = tiles_visited(party, party.the("villager"), 300)

    assert len(visited) > 10
    assert max(tile.distance(Tile(10, 10)) for tile in visited) == 3


def test_creatures_keep_out_of_doors_and_warps():
    party = Party(world("@#.+.r...", warps={Tile(7, 0): Spot(0, Tile(0, 0))}))

    assert {tile.x for tile in tiles_visited(party, party.the("runner"), 60)} == {4, 5, 6}


def test_a_wolf_reaches_a_hero_before_a_goblin_and_a_goblin_before_a_giant():
    def first_blow(mark):
        party = Party(world(f"@.....{mark}. ........"))
        party.run(40)
        return party.me.records(Hit)[0][0]

    assert first_blow("w") < first_blow("g") < first_blow("t")


def test_a_monster_leaves_alone_a_hero_beyond_its_leash():
    party = Party(world("@" + "." * 10 + "g"))
    party.run(200)

    assert party.me.hero.health == 100


def test_a_giant_does_not_fit_through_a_gap_of_one_tile():
    party = Party(world("..#.t. @..... ..#..."))

    assert min(tile.x for tile in tiles_visited(party, party.the("giant"), 100)) == 3


def test_any_part_of_a_giant_can_be_struck():
    party = Party(world("t. .. .@"))
    party.press("up action")

    assert party.the("giant").health == 200 - 14


@pytest.mark.parametrize(("drawing", "health"), [("@# #d", 500), ("@# .d", 486)])
def test_a_blow_reaches_round_one_wall_but_not_between_two(drawing, health):
    party = Party(world(drawing))
    party.press("down right action")

    assert party.the("dummy").health == health


def test_a_ghost_neither_hurts_nor_is_hurt_while_it_is_invisible():
    party = Party(world("@i"), first_tick=40)
    party.run()
    party.press("action", then=13)
    ghost = party.the("ghost")

    assert (ghost.invisible, ghost.health, party.me.hero.health) == (True, 25, 100)
    party.run(4)
    assert (ghost.invisible, party.me.hero.health) == (False, 93)


def test_three_blows_fell_a_goblin_and_another_takes_its_place():
    party = Party(world("@g"))
    goblin = party.the("goblin")
    for _ in range(3):
        party.press("action")
    assert party.me.replica.entities[goblin.entity_id].look.pose is ClipKind.FALLEN

    party.run(6)
    assert [clear.reason for _, clear in party.me.records(Clear)] == [ClearReason.DIED]
    party.run(40)
    heir = party.the("goblin")
    assert (heir.entity_id, heir.generation, heir.health) == (goblin.entity_id, 1, 36)


def test_a_fallen_hero_can_do_nothing_and_rises_whole_at_the_start():
    party = Party(world("@" + "." * 20 + "g"))
    party.press("right run", 19)
    party.me.hero.set_health(1)
    while not party.me.notices:
        party.run()
    fell_on = party.me.hero.tile

    party.press("left throw action", 10)
    assert (party.me.hero.tile, party.rules.attacks_made(party.rules.world.heroes[0])) == (
        fell_on,
        {},
    )
    party.run(6)
    hero = party.me.replica.hero
    assert (hero.tile, hero.look.health, hero.look.pose) == (Tile(0, 0), 100, ClipKind.IDLE)


def test_players_cannot_hurt_each_other():
    party = Party(world("@."))
    other = party.join("other")
    party.press("action throw cast", then=5)

    assert other.hero.tile == Tile(1, 0)
    assert other.hero.health == 100


def test_frost_halves_a_heros_speed_for_three_seconds():
    party = Party(world("." * 30 + "@..m"))
    while not party.rules.world.heroes[0].status & Status.SLOWED:
        party.run()
    party.region.remove(party.the("shaman"), ClearReason.GONE)

    party.press("left run", 8, then=16)
    assert (party.me.hero.tile.x, party.rules.world.heroes[0].status) == (26, 0)
    party.press("left run", 8)
    assert party.me.hero.tile.x == 18


def test_a_potion_heals_and_makes_a_walk_as_fast_as_a_run_for_eight_seconds():
    party = Party(world("@!" + "." * 30))
    party.me.hero.set_health(20)
    party.press("right", then=2)
    assert (party.me.hero.health, party.all("potion")) == (70, [])

    party.press("right", 8, then=56)
    assert (party.me.hero.tile.x, party.rules.world.heroes[0].status) == (9, 0)
    party.press("right", 8)
    assert party.me.hero.tile.x == 13


@pytest.mark.parametrize("wrong", [{"speed": 5}, {"speed": 0}, {"health": 0}, {"size": 3}])
def test_a_kind_beyond_the_limits_is_refused_by_name(wrong):
    with pytest.raises(ValueError, match=f"the {next(iter(wrong))} of 'imp'"):
        Kind("imp", **wrong)
