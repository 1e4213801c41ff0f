"""The village game: bots play it through, and its scenes are tried one by one."""

import copy

import pytest

from tests.support.adventurer import KEYS, Adventurer, Keyboard, Mouse, play_until, solutions
from tileglide_server.games.village.guide import _ON_SCREEN
from tileglide_server.games.village.quest import STEPS
from tileglide_server.rules import Bar, Status
from tileglide_server.testing import Playtest

RAIDERS = ("goblin", "wolf", "skeleton", "shaman", "giant", "ghost")
SECOND = 8


@pytest.fixture
def table():
    return Playtest("village")


def join_at(table, name, step, place=None, **saved):
    player = table.join(name, {"step": step, **saved})
    if place:
        player.hero.teleport(table.world.find(place))
        table.step(SECOND)
    return player


def raiders(table):
    return [e for e in table.world.entities() if e.kind in RAIDERS and e.location.map == "Village"]


def finish(table, bots):
    return play_until(table, bots, lambda: all(bot.step == "peace" for bot in bots))


def test_a_hero_alone_finishes_by_keyboard_and_the_raids_stop(table):
    ann = table.join("ann")
    assert table.warnings == ()
    assert "talk to the Elder" in ann.hud["Goal"]
    assert ann.hud["Way"] == "Straight up"
    assert ann.dialogue is None

    seconds = finish(table, [Adventurer(table.rules, ann, Keyboard)])
    table.step(60 * SECOND)

    assert seconds > 4 * 60
    assert [step.outcome for step in STEPS[:-1]] == ann.chat[:-1]
    assert ann.chat[-1] == "ann saved the village!"
    assert ann.dialogue.speaker == "The End"
    assert {"horn", "fanfare", "goal", "wind_up", "door_open", "shot", "hit"} <= set(ann.sounds)
    assert raiders(table) == []


def test_a_pair_finishes_by_mouse_and_keyboard_and_then_a_latecomer_does_it_all(table):
    ann, bob = table.join("ann"), table.join("bob")
    finish(table, [Adventurer(table.rules, ann, Mouse), Adventurer(table.rules, bob, Keyboard)])
    bob.leave()

    cat = table.join("cat")
    finish(table, [Adventurer(table.rules, cat, Mouse)])

    assert [step.outcome for step in STEPS[:-1]] == cat.chat[:-1]


def test_progress_comes_back_on_a_fresh_server(table):
    ann = join_at(table, "ann", "raid")
    play_until(table, [Adventurer(table.rules, ann)], lambda: ann.hud["Raiders"].value >= 3)
    felled, health, arrows = ann.hero.saved["deeds"], ann.hero.health, ann.hero.arrows

    # As after a crash, with no leaving.
    again = Playtest("village").join("ann", copy.deepcopy(dict(ann.hero.saved)))

    assert again.hud["Raiders"] == Bar(len(felled), 10)
    assert (again.hero.health, again.hero.arrows) == (health, arrows)


def test_the_way_is_shown_on_every_step_from_every_map(table):
    ann = table.join("ann")
    for place in ("cave landing", "halls landing", "lair landing", "meadow landing"):
        ann.hero.teleport(table.world.find(place))
        for step in STEPS[:-1]:
            ann.hero.saved["step"] = step.name
            table.step(4)
            assert (ann.hud["Goal"], bool(ann.hud["Way"])) == (step.goal, True)


def test_the_guards_win_nobody_any_credit(table):
    ann = join_at(table, "ann", "raid")
    first = raiders(table)
    table.step_until(lambda: any(raider.gone for raider in first))

    assert ann.hud["Raiders"] == Bar(0, 10)


def test_a_gate_opens_for_the_hero_with_the_key_and_not_for_a_friend(table):
    ann = join_at(table, "ann", "gate", "before the iron gate", inventory={"Iron key": 1})
    bob = join_at(table, "bob", "thief", "before the iron gate")
    (gate,) = table.world.find("Iron gate").entities
    bob.click(gate)
    ann.click(gate)

    assert (ann.hero.location.map, bob.hero.location.map) == ("Halls", "Cave")
    assert bob.notices[-1].startswith("It will not open yet. Catch the thief")


@pytest.mark.parametrize("number", [1, 2, 3])
def test_a_hall_has_a_solution_and_does_not_start_in_it(table, number):
    ann = join_at(table, "ann", "mirrors", f"hall {number}")
    parts = [e for e in ann.hero.nearby(9) if e.kind in ("lamp", "pane", "brazier", "crystal")]
    for foe in ann.hero.nearby(30):
        if foe.max_health:
            foe.remove()
    table.step(15 * SECOND)
    assert ann.hud["Crystals"].value == 0

    for pane, facing in next(solutions(parts)).items():
        if pane.facing is not facing:
            ann.click(pane)

    table.step_until(lambda: ann.hud["Crystals"].value == 1, 15 * SECOND)


def test_after_a_wrong_rune_the_stones_sing_again_and_number_their_notes(table):
    for wolf in table.world.entities("wolf"):
        wolf.remove()
    ann = join_at(table, "ann", "stones", "stone circle")
    runes, song = table.world.entities("rune"), []
    while not any(notice.startswith("Now touch") for notice in ann.notices):
        song += [rune for rune in runes if rune.figure.name == "rune_lit" and rune not in song]
        table.step()

    ann.click(song[1])
    table.step(7 * SECOND)
    assert ann.hud["Songs"].value == 0
    assert [word for word in ann.speech if word.isdigit()] == ["1", "2", "3"]

    for rune in song:
        ann.click(rune)
    table.step(4)
    assert ann.hud["Songs"].value == 1


def test_space_beside_a_sheep_is_still_the_sword(table):
    ann = join_at(table, "ann", "sheep", "Clover")
    ann.press("action")

    assert table.rules.attacks_made(ann.hero)["strike"] == 1


def test_a_friend_who_stands_about_cannot_keep_a_sheep(table):
    idler = join_at(table, "idler", "sheep", "Clover")
    idler.hero.max_health = 9999
    ann = join_at(table, "ann", "sheep", "meadow landing", deeds=["Bramble", "Nettle"])
    assert idler.notices[-1] == "Clover follows you."

    play_until(table, [Adventurer(table.rules, ann)], lambda: "Wool coat" in ann.inventory, 1)


def test_a_fallen_hero_rises_at_the_maps_landing_after_a_count(table):
    ann = join_at(table, "ann", "mirrors", "hall 1")
    table.rules.hurt(ann.hero, 999)
    table.step(SECOND + 4)
    assert ann.hud["Fallen"] == "Back on your feet in 2 s"

    table.step(2 * SECOND)
    assert ann.hero.location == table.world.find("halls landing")
    assert "Fallen" not in ann.hud


def test_a_friend_helps_a_fallen_hero_up_where_it_lies(table):
    ann = join_at(table, "ann", "mirrors", "hall 1")
    bob = join_at(table, "bob", "mirrors", "halls landing")
    table.rules.hurt(ann.hero, 999)
    table.step(4 * SECOND)
    assert Status.FALLEN in ann.hero.status

    bob.walk_to(19, 13)
    table.step_until(lambda: ann.hero.health, 2 * SECOND)
    table.step(12 * SECOND)

    assert ann.notices[-1] == "bob helps you up."
    assert ann.hero.location == table.world.find("hall 1")


def test_the_king_grows_with_the_party(table):
    ann = join_at(table, "ann", "king", "arena")
    table.step(2 * SECOND)
    alone = ann.hud["Giant King"].maximum
    join_at(table, "bob", "peace", "arena")
    table.step(5 * SECOND)

    assert alone < ann.hud["Giant King"].maximum < 2 * alone


def test_the_king_hurts_only_on_ground_that_he_has_marked_for_over_a_second(table):
    ann = join_at(table, "ann", "king", "arena")
    table.step_until(lambda: table.world.entities("warning"))
    marked_on = table.world.tick
    table.step_until(lambda: ann.hero.health < 100)
    assert table.world.tick - marked_on > SECOND

    table.step_until(lambda: table.world.entities("warning"))
    health = ann.hero.health
    ann.walk_to(Adventurer(table.rules, ann).refuge())
    table.step_until(lambda: not table.world.entities("warning"))
    assert ann.hero.health >= health


def test_a_fall_costs_little_and_softens_the_next_try(table):
    ann = join_at(table, "ann", "king", "arena")
    (king,) = table.world.entities("king")
    king.health = king.max_health // 2
    table.rules.hurt(ann.hero, 999)
    table.step(15 * SECOND)
    table.rules.hurt(ann.hero, 40)

    assert king.health == king.max_health * 55 // 100
    assert ann.hero.health == 70


def test_the_raiders_return_for_a_newcomer_and_leave_with_it(table):
    join_at(table, "ann", "peace")
    table.step()
    assert raiders(table) == []

    bob = table.join("bob")
    assert raiders(table)

    bob.leave()
    table.step(SECOND)
    assert raiders(table) == []


def test_the_elder_starts_the_story_again_but_asks_first(table):
    ann = join_at(table, "ann", "peace")
    ann.hero.inventory["Ember"] = 1
    ann.click(table.world.entities("elder")[0])
    ann.choose("Start the story again.")
    ann.choose(ann.dialogue.choices[0])
    assert ann.inventory["Ember"] == 1

    ann.click(table.world.entities("elder")[0])
    ann.choose("Start the story again.")
    ann.choose("Yes, start again.")
    table.step(SECOND)

    assert (ann.hud["Goal"], ann.inventory) == (STEPS[0].goal, {"Gold": 4})


@pytest.mark.parametrize(
    ("start", "step"),
    [
        ("village landing", "lookout"),
        ("Lookout", "shepherd"),
        ("Lookout", "doorkeeper"),
        ("village portal's back", "doorkeeper"),
        ("stone circle", "lookout"),
        ("hall 3", "elder"),
    ],
)
def test_the_way_line_alone_leads_there(table, start, step):
    ann = table.join("ann", {"step": step})
    ann.hero.teleport(table.world.at(25, 25) if "back" in start else table.world.find(start))
    ann.hero.max_health = 60_000
    table.step(4)
    keys = {words: KEYS[direction] for direction, words in _ON_SCREEN.items()}

    for _ in range(300):
        if ann.hud["Way"] == "You are there":
            break
        ann.press(keys[ann.hud["Way"].partition(",")[0]])

    assert ann.hero.touches(table.rules.goal_of(ann.hero))


def test_two_friends_who_each_blow_the_horn_are_announced_once(table):
    ann, bob = (join_at(table, name, "horn", inventory={"War horn": 1}) for name in ("ann", "bob"))
    for each in (ann, bob):
        each.click(table.world.entities("elder")[0])
    for each in (ann, bob):
        each.choose("Blow the horn.")

    assert [line for line in ann.chat if "saved the" in line] == ["ann and bob saved the village!"]


def test_a_hat_is_bought_worn_taken_off_and_dropped_for_a_friend(table):
    ann = join_at(table, "ann", "peace", inventory={"Gold": 12, "Wool coat": 1})
    bob = join_at(table, "bob", "peace")
    ann.click(table.world.entities("pedlar")[0])
    ann.pick("Feathered hat", "Pedlar")
    assert (ann.inventory["Gold"], ann.panels["Pedlar"].choices) == (2, [])
    assert bob.figures_of(ann.hero) == ["hero", "coat_worn", "hat_worn"]

    ann.dismiss()
    ann.pick("Wool coat")
    assert ann.dialogue.choices == ("Take off",)
    ann.choose("Take off")
    ann.pick("Feathered hat")
    ann.choose("Drop")
    bob.walk_to(ann.hero)

    assert bob.figures_of(ann.hero) == ["hero"]
    assert (bob.inventory["Feathered hat"], bob.figures_of(bob.hero)[1:]) == (1, ["hat_worn"])


def test_a_newcomer_has_a_bag_with_gold_for_one_potion_and_gets_it_only_once():
    table = Playtest("village")
    ann = table.join("ann")
    ann.click(next(each for each in table.world.entities() if each.name == "Pedlar"))
    ann.pick("4 gold")
    ann.hero.inventory["Potion"] -= 1

    assert table.join("ann", ann.leave()).inventory == {}
