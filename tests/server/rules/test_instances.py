import gc
import weakref

import pytest

from tileglide_server.combat import Combat
from tileglide_server.rules import GoneError, Invite, Panel, Rules, Ticks, placed
from tileglide_server.rules.handles import player_of
from tileglide_server.testing import Playtest

TOWN = "@......"


@pytest.fixture(params=["in more_maps", "read on first use"])
def town(request, play, draw_map, tmp_path):
    """Like `play`, with a cave that `table.cave()` opens."""

    def town(rules=Rules, drawing="c.@..", objects=(), **settings):
        cave = draw_map(tmp_path / "cave.tmj", drawing, objects)
        more_maps = [cave] if request.param == "in more_maps" else []
        table, ann = play(type("Game", (rules,), {"more_maps": more_maps, **settings}), TOWN)
        table.cave = lambda *grid, **options: table.world.open(cave, *grid, **options)
        return table, ann

    return town


class Coins(Rules):
    @placed("c")
    def coin(self, spot):
        self.world.spawn("potion", spot, kind="coin")


def test_an_instance_has_its_own_heroes_things_ground_hud_and_chat(town):
    table, ann = town(Coins)
    bob, cat = table.join("bob"), table.join("cat")
    first, second = table.cave(), table.cave()
    ann.hero.teleport(first.start)
    bob.hero.teleport(second.start)
    first.entities("coin")[0].remove()
    first.at(3, 0).blocked, first.hud["Wave"] = True, 1

    for player in ann, cat:
        player.say("hello")
    first.announce("Go!")
    table.world.announce("Restart soon")
    table.step()

    assert (first.heroes, ann.tile, ann.hero.instance) == ([ann.hero], (2, 0, 0), first)
    assert (len(second.entities("coin")), second.at(3, 0).blocked) == (1, False)
    assert (ann.hud, bob.hud, ann.sees(bob.hero)) == ({"Wave": 1}, {}, False)
    assert ann.chat == ["ann: hello", "Go!", "Restart soon"]
    assert (bob.chat, cat.chat) == (["Restart soon"], ["cat: hello", "Restart soon"])


def test_closing_sends_heroes_back_and_ends_all_that_it_owned(town):
    table, ann = town(Coins)
    ann.walk_to(4, 0)
    match, heard = table.cave(), []
    (coin,) = match.entities("coin")
    match.start.on_exit(lambda *_: heard.append("exit"))
    match.on_close(lambda it: heard.append(it.heroes))
    match.view.light, match.hud["Wave"] = 0, 1
    match.show(Panel("Lobby"))
    timer = match.every(1, heard.append, "timer")
    ann.hero.teleport(match.start)
    table.step(2)

    match.close()
    match.close()
    table.step(16)

    assert (ann.hero.location, ann.panels, ann.view.light) == (table.world.at(4, 0), {}, 1)
    assert (match.closed, coin.gone, timer.active) == (True, True, False)
    assert heard == [[ann.hero], "exit"]
    for late in (
        lambda: ann.hero.teleport(match.start),
        lambda: table.world.spawn("wolf", match.start),
        lambda: match.after(1, print),
        lambda: match.show(Panel("Lobby")),
    ):
        with pytest.raises(GoneError, match="this instance has closed"):
            late()


def test_a_map_for_instances_has_no_shared_copy_and_is_given_data(play, draw_map, tmp_path):
    class Game(Rules):
        instance_maps = [draw_map(tmp_path / "house.tmj", "@b")]

        @placed("b")
        def bed(self, spot):
            self.world.spawn("dummy", spot, name=spot.instance.data["owner"])

    table, _ = play(Game)
    (tmp_path / "house.tmj").unlink()

    table.world.open(Game.instance_maps[0], data={"owner": "ann"})

    assert ([bed.name for bed in table.world.entities("dummy")], table.warnings) == (["ann"], ())


def test_nobody_is_left_frozen_or_watching_by_an_instance_that_closes(town):
    table, ann = town()
    match = table.cave()
    ann.hero.watching = ann.hero.frozen = True
    ann.hero.teleport(match.start)

    match.close()
    ann.press("right")

    assert ann.hero.location == table.world.at(1, 0)


def test_a_hero_comes_back_beside_the_door_that_sent_it_and_is_saved_there(town):
    table, ann = town()
    opened = []

    def enter(_door, hero):
        opened.append(table.cave())
        opened[-1].at(4, 0).on_enter(lambda _, hero: hero.go_back())
        hero.teleport(opened[-1].start)

    table.world.at(3, 0).on_enter(enter)
    ann.walk_to(3, 0)
    assert table._run.server.runtime.instances.place_of(player_of(ann.hero)) == (0, (2, 0, 0))

    ann.walk_to(4, 0)
    table.step(8)
    assert (ann.hero.location, len(opened)) == (table.world.at(2, 0), 1)


def test_a_warp_leads_within_the_instance_or_out_to_the_shared_world(town):
    def warp(at, **properties):
        listed = [{"name": name, "value": value} for name, value in properties.items()]
        return {"type": "warp", "x": 16 * at, "y": 0, "properties": listed}

    warps = [warp(1, map="cave", x=4, y=0), warp(6, map="map", x=5, y=0)]
    table, ann = town(drawing="@.#....", objects=warps)
    match = table.cave()
    ann.hero.teleport(match.start)
    table.step()

    ann.walk_to(1, 0)
    assert ann.hero.location == match.at(4, 0)
    ann.walk_to(6, 0)
    assert ann.hero.location == table.world.at(5, 0)


def test_an_empty_instance_sleeps_and_closes_after_its_wait(town):
    table, ann = town()
    match, house, thoughts = table.cave(linger=4), table.cave(linger=None), []
    wolf = table.world.spawn("wolf", match.start)
    wolf.every(Ticks(2), thoughts.append, "every")
    wolf.after(Ticks(2), thoughts.append, "after")
    wolf.wander(rest=0)
    table.step(31)
    assert (thoughts, wolf.location) == ([], match.start)

    ann.hero.teleport(match.start)
    table.step(2)
    assert thoughts == ["every", "after"]
    table.step(40)
    ann.hero.go_back()
    table.step(31)
    assert not match.closed
    table.step(600)
    assert (match.closed, house.closed) == (True, False)


def test_timers_wait_in_a_region_whose_home_is_another_process(play):
    table, ann = play(Rules)
    instances, fired = table._run.server.runtime.instances, []
    table.world.spawn("wolf", (3, 0)).after(Ticks(3), fired.append, 1)
    instances.set_home(0, False)
    ann.leave()

    table.step(9)
    assert fired == []
    instances.set_home(0, True)
    table.step(9)
    assert fired == [1]


def test_friends_join_by_a_code_however_it_is_typed_and_the_game_may_refuse(town):
    class Game(Rules):
        def on_invite(self, hero, instance):
            if len(instance.heroes) < 3:
                super().on_invite(hero, instance)

    table, ann = town(Game)
    bob, cat = table.join("bob"), table.join("cat")
    match = table.cave()
    ann.hero.teleport(match.start)
    ann.hero.show(Panel("Lobby", [Invite(match)]))
    table.step()
    code = ann.panels["Lobby"].code

    bob.hero.join(f" {code[:3].lower()}-{code[3:]}\n")
    cat.hero.join(f"https://example.org/#room={code}")
    table.join("dan").hero.join(code)
    assert [hero.name for hero in match.heroes] == ["ann", "bob", "cat"]

    match.close()
    bob.hero.join(code)
    table.step()
    assert bob.notices == [f'No room has the code "{code}". It may have closed.']


def test_guessing_codes_is_slow(town):
    table, ann = town()
    match = table.cave()

    for guess in [*"ABCDE", match.code]:
        ann.hero.join(guess)
    assert match.heroes == []
    table.step(24)
    ann.hero.join(match.code)
    assert match.heroes == [ann.hero]


def test_nothing_of_a_closed_instance_is_kept(town):
    class Game(Combat):
        @placed("c")
        def den(self, spot):
            self.spawn("goblin", spot, respawn=True).after(3600, print)
            self.world.every(3600, print, spot)

    table, ann = town(Game)
    match = table.cave()
    match.after(3600, match.close)
    match.show(Panel("Lobby", [Invite(match)]))
    ann.hero.teleport(match.start)
    table.step(2)
    region = weakref.ref(player_of(ann.hero).region)

    match.close()
    del match
    table.step(2)
    gc.collect()

    assert region() is None


LEGEND = {"#": (3, 0), ".": "F", "$": "c", "@": "@"}


def test_a_grid_copies_whole_tiles_with_their_objects(town):
    floor = {"name": "F", "x": 16, "y": 0}
    table, ann = town(Coins, "c.@#", [floor])

    maze = table.cave(["$.#$", ".@#.", "...."], LEGEND)
    ann.hero.teleport(maze.start)
    table.step()

    coins = maze.entities("coin")
    assert (ann.tile, [coin.tile[:2] for coin in coins]) == ((1, 1, 0), [(0, 0), (3, 0)])
    assert [ann.sees(coin) for coin in coins] == [True, False]
    maze.at(3, 2).paint("ground", "plank")
    ann.walk_to(3, 1)
    assert table.cave(["###.#", "#####"], LEGEND).start.tile == (3, 0, 0)


@pytest.mark.parametrize(
    ("grid", "legend", "message"),
    [
        (["..", "."], {".": "@"}, "row 1 of the grid has 1 tiles, and row 0 has 2"),
        ([".x"], {".": "@"}, "holds 'x', which the legend lacks"),
        (["."], {".": "lava"}, "no object named 'lava'"),
        (["."], {".": (9, 0)}, "outside the map"),
        (["#"], {"#": (3, 0)}, "no tile that a hero can stand on"),
        ([], {".": "@"}, "height is 0"),
        (["." * 513], {".": "@"}, "width is 513"),
        (["."], None, "needs a legend"),
    ],
)
def test_a_bad_grid_is_refused(town, grid, legend, message):
    table, _ = town(drawing="c.@#")

    with pytest.raises((TypeError, ValueError), match=message):
        table.cave(grid, legend)


def test_a_map_is_found_beside_the_rules(draw_map, tmp_path):
    for name in "town", "cave":
        draw_map(tmp_path / f"{name}.tmj", "..@")
    rules = "from tileglide_server.rules import *\nclass Game(Rules):\n    map = 'town.tmj'\n"
    (tmp_path / "rules.py").write_text(rules)
    world = Playtest(tmp_path).world

    assert (world.open("cave.tmj").start.map, world.open("town.tmj").private) == ("cave", True)
    with pytest.raises(FileNotFoundError, match="there is no map 'cav"):
        world.open("cav.tmj")
    with pytest.raises(TypeError, match=r"only an instance that world\.open made"):
        world.start.instance.close()


class Crowded(Rules):
    region_capacity = 2


@pytest.mark.parametrize(
    "place",
    [
        lambda world, ann: world.start,
        lambda world, ann: world.find("@"),
        lambda world, ann: ann.hero,
        lambda world, ann: ann.hero.location,
    ],
)
def test_no_teleport_overfills_a_copy(play, place):
    table, ann = play(Crowded)
    _, cat = table.join("bob"), table.join("cat")

    cat.hero.teleport(place(table.world, ann))

    assert cat.hero.instance.heroes == [cat.hero]


def test_a_hero_keeps_its_own_copy_unless_it_is_sent_to_a_friend_with_room(play):
    table, ann = play(Crowded)
    bob, cat = table.join("bob"), table.join("cat")
    bob.leave()

    cat.hero.teleport(table.world.start)
    assert cat.hero.instance is not ann.hero.instance
    cat.hero.teleport(ann.hero)
    assert cat.hero.instance is ann.hero.instance


def test_a_spawner_stops_when_its_copy_closes_and_a_heros_timer_does_not(play):
    class Game(Rules):
        region_capacity = 1

        @placed("c")
        def den(self, spot):
            self.world.every(5, lambda: self.world.spawn("wolf", spot))
            self.world.after(5, self.hatch, spot)

        def hatch(self, spot):
            self.world.spawn("hare", spot)
            self.world.after(5, self.hatch, spot)

    table, ann = play(Game, "@.c")
    bob = table.join("bob")
    copy = bob.hero.instance
    table.world.after(30, ann.hero.teleport, copy.at(1, 0))
    bob.leave()

    table.step(8 * 41)

    assert (copy.closed, ann.hero.location) == (True, table.world.at(1, 0))
    assert {each.instance for each in table.world.entities()} == {ann.hero.instance}


def test_an_overdue_timer_is_called_as_soon_as_its_instance_wakes(town):
    table, ann = town()
    house, ripe = table.cave(linger=None), []
    table.world.spawn("potion", house.start).after(10, ripe.append, "turnip")
    table.step(100)

    ann.hero.teleport(house.start)
    table.step(2)

    assert ripe == ["turnip"]


def test_a_hero_who_lands_on_the_exit_leaves_only_when_it_steps_back_onto_it(town):
    table, ann = town()
    house = table.cave()
    house.start.on_enter(lambda _, hero: hero.go_back())
    table.world.at(3, 0).on_enter(lambda _, hero: hero.teleport(house.start))

    ann.walk_to(3, 0)
    table.step(8)
    assert ann.hero.instance is house

    ann.walk_to(3, 0)
    ann.walk_to(2, 0)
    assert ann.hero.location == table.world.at(2, 0)


def test_a_hero_whose_way_back_has_been_built_on_comes_back_at_the_start(town):
    table, ann = town()
    ann.walk_to(4, 0)
    ann.hero.teleport(table.cave().start)
    for x in 3, 4, 5:
        table.world.at(x, 0).blocked = True

    ann.hero.go_back()

    assert ann.hero.location == table.world.start


def test_what_was_in_a_closed_instance_can_still_say_so(town):
    table, _ = town()
    held, places = table.cave(), [table.cave().start]
    wolf = table.world.spawn("wolf", held.start)

    held.close()
    places[0].instance.close()
    gc.collect()

    assert wolf.instance is held
    assert (places[0].instance.closed, places[0].instance.private) == (True, True)


def test_an_invitation_to_a_closed_instance_is_shown_and_leads_nowhere(town):
    table, ann = town()
    match = table.cave()
    match.close()

    ann.hero.show(Panel("Rooms", [Invite(match)]))
    table.step()
    ann.hero.join(ann.panels["Rooms"].code)
    table.step()

    assert ann.notices == [f'No room has the code "{match.code}". It may have closed.']


def test_guests_have_identities_of_their_own_to_key_a_house_by(play):
    table, _ = play(Rules)
    bob, cat = (table.log_in(name, device="").hero for name in ("bob", "cat"))

    assert len({bob.identity, bob.identity, cat.identity}) == 2
    assert bob.identity.startswith("guest-")
