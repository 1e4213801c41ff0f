import pytest

from tileglide_client.connection import Connection
from tileglide_protocol.grid import Terrain, Tile
from tileglide_protocol.messages import Login
from tileglide_server import Server, load_game
from tileglide_server.rules import Rules, placed

AREA = {"type": "Trigger Area", "name": "hall", "x": 32, "y": 0, "width": 48, "height": 16}


def test_a_method_gets_each_object_of_its_class_with_its_properties(play):
    class Game(Rules):
        @placed("trigger_area")
        def area(self, spot):
            self.seen = spot.name, list(spot.tiles), spot.properties["prize"], spot.map

    prize = [{"name": "Prize", "type": "int", "value": 3}]
    table, _ = play(Game, "@......", [{**AREA, "properties": prize}])

    assert table.rules.seen == ("hall", [(2, 0, 0), (3, 0, 0), (4, 0, 0)], 3, "map")


def test_an_area_is_entered_and_left_once_for_each_visit(play):
    table, ann = play(Rules, "@......", [AREA])
    visits = []
    hall = table.world.find("hall")
    hall.on_enter(lambda _, hero: visits.append(("in", hero.tile.x)))
    hall.on_exit(lambda _, hero: visits.append(("out", hero.tile.x)))

    ann.walk_to(6, 0)
    ann.walk_to(3, 0)
    ann.leave()

    assert visits == [("in", 2), ("out", 5), ("in", 4), ("out", 3)]


def test_a_tile_that_is_blocked_in_mid_walk_stops_the_walk(play):
    table, ann = play(Rules, "@......")
    table.world.at(1, 0).on_enter(lambda *_: setattr(table.world.at(3, 0), "blocked", True))

    ann.click(table.world.at(6, 0))

    assert ann.tile.x == 2


def test_a_guard_can_tell_heroes_apart_and_is_not_asked_on_every_tick(play):
    table, ann = play(Rules, "@......", [AREA])
    bob, asked = table.join("bob"), []
    table.world.find("hall").guard(lambda _, hero: asked.append(hero.name) or hero.name == "bob")

    ann.press("right", ticks=16)
    bob.walk_to(6, 0)

    assert (ann.tile.x, bob.tile.x, asked) == (1, 6, ["ann", "ann", "bob"])


def test_a_lever_is_used_by_a_click_from_afar(play):
    table, ann = play(Rules, "@...L")
    pulled, lever = [], table.world.find("L")
    lever.blocked = True
    lever.on_use(lambda _, hero: pulled.append(hero.tile.x))

    ann.click(lever)

    assert pulled == [3]


def test_an_opaque_tile_hides_what_is_behind_it(play):
    table, ann = play(Rules)
    wolf, curtain = table.world.spawn("wolf", (4, 0)), table.world.at(2, 0)
    seen = []
    for opaque in (False, True, False):
        curtain.opaque = opaque
        table.step()
        seen.append((ann.sees(wolf), ann.hero.sees(wolf)))

    assert seen == [(True, True), (False, False), (True, True)]


def test_clients_learn_of_a_changed_tile_only_when_they_can_see_it(on_map):
    server = Server(load_game(on_map(Rules, "@.#.. ..#..")), strict=True)
    connection, session = Connection(Login("ann")), server.connect(0)
    world, bridge = server.rules.world, Tile(1, 1)

    def step():
        for data in connection.outgoing(0):
            server.receive(session, data, 0)
        server.step(0)
        for _, data in server.outgoing():
            connection.receive(data)
        return connection.replica.cells[bridge]

    before = step()
    world.heroes[0].teleport((4, 0))
    step()
    world.at(*bridge).blocked = True
    world.at(*bridge).paint("Ground", "plank")
    assert step() == before

    world.heroes[0].teleport((0, 0))
    after = step()
    assert (bool(after.terrain & Terrain.BLOCKED), after.sprites != before.sprites) == (True, True)


@pytest.mark.parametrize(
    ("layer", "tile", "message"),
    [("ground", "plonk", "there are plank"), ("roof", "plank", "it has ground")],
)
def test_painting_names_what_there_is(play, layer, tile, message):
    table, _ = play(Rules)

    with pytest.raises(ValueError, match=message):
        table.world.start.paint(layer, tile)


def test_a_slip_in_a_class_or_a_hook_is_warned_of(play):
    class Game(Rules):
        @placed("triger area")
        def area(self, spot): ...

        def on_jion(self, hero): ...

        def on_tick(self): ...

        icon = {}

    table, _ = play(Game, "@......", [AREA])

    assert table.warnings == (
        "@placed('triger area') matches no object's class: did you mean 'Trigger Area'?",
        "icon means nothing to tileglide: did you mean 'icons'?",
        "on_jion means nothing to tileglide: did you mean 'on_join'?",
        "on_tick is not a hook: use self.world.every(Ticks(1), ...)",
    )


def test_a_hero_is_teleported_to_an_object_in_another_region(play, draw_map, tmp_path):
    class Game(Rules):
        def on_arrive(self, hero):
            hero.hud["Map"] = hero.location.map

    draw_map(tmp_path / "cellar.tmj", "@..B")
    stairs = {"type": "warp", "x": 64, "y": 0, "properties": [{"name": "map", "value": "cellar"}]}
    table, ann = play(Game, objects=[stairs])
    ann.hero.inventory["Lamp"] = 1

    ann.hero.teleport(table.world.find("B"))
    table.step()

    assert (ann.tile.x, ann.hud, ann.inventory) == (3, {"Map": "cellar"}, {"Lamp": 1})


def test_a_map_that_nothing_leads_to_is_reached_by_a_teleport(play, draw_map, tmp_path):
    class Game(Rules):
        more_maps = [draw_map(tmp_path / "lair.tmj", "@.B")]

    table, ann = play(Game)
    ann.hero.teleport(table.world.find("B"))

    assert (ann.hero.location.map, ann.tile.x) == ("lair", 2)


@pytest.mark.parametrize(
    "meddle",
    [
        lambda hero: hero.stop(),
        lambda hero: setattr(hero, "frozen", True),
        lambda hero: hero.teleport(hero.location),
    ],
)
def test_a_guard_that_halts_the_hero_and_admits_it_takes_no_step(play, meddle):
    table, ann = play(Rules)
    table.world.at(2, 0).guard(lambda _, hero: meddle(hero) or True)

    ann.press("right", ticks=12)

    assert ann.tile.x == 1


def test_a_hero_can_be_put_where_an_entity_blocks(play):
    table, ann = play(Rules)
    rock = table.world.spawn("dummy", (3, 0), blocks=True)

    ann.hero.teleport(rock)
    ann.press("right", ticks=2)

    assert ann.tile.x == 4
