from functools import partial

import pytest

from tileglide_protocol.panels import Pick
from tileglide_server.rules import (
    Bar,
    Field,
    Figure,
    GoneError,
    Panel,
    Place,
    Row,
    Rules,
    Style,
    Text,
)

HALL = "@........"


def key_of(player, name, row=0):
    return player.replica.panels[name].rows[row].key


def test_each_kind_of_cell_reaches_the_player_and_text_stays_text(play):
    table, ann = play(Rules)
    rows = [
        Row(Figure.stock("potion"), Text("<b>Tonic</b>", Style.STRONG), 0.1 + 0.2, Bar(7, 5)),
        "two\r\n  lines\x1b[2J\u202e",
    ]

    ann.hero.show(Panel("Shop", rows, place=Place.SIDE))
    table.step()

    shown = ann.panels["Shop"]
    assert shown.rows == [(("potion",), "<b>Tonic</b>", "0.3", Bar(5, 5)), ("two\nlines?[2J?",)]
    assert (shown.place, shown.dismissible) == (Place.SIDE, False)


def test_the_nearest_panel_of_a_name_wins_and_a_latecomer_sees_the_shared_ones(play):
    table, ann = play(Rules)
    table.world.show(Panel("News", ["world"]))
    ann.hero.instance.show(Panel("News", ["instance"]))
    ann.hero.show(Panel("News", ["hero"]))
    bob = table.join("bob")
    assert (ann.panels["News"].lines, bob.panels["News"].lines) == (["hero"], ["instance"])

    ann.hero.hide("News")
    ann.hero.instance.hide("News")
    table.step()
    assert ann.panels["News"].lines == bob.panels["News"].lines == ["world"]


def test_a_shared_panel_is_dismissed_by_each_player_alone(play):
    table, ann = play(Rules)
    bob, dismissed = table.join("bob"), []
    table.world.show(Panel("Scores", ["1"], on_dismiss=dismissed.append))
    table.step()

    ann.dismiss()
    table.world.show(Panel("Scores", ["2"]))
    table.step()
    assert (ann.panels, bob.panels["Scores"].lines, dismissed) == ({}, ["2"], [ann.hero])

    table.world.hide("Scores")
    table.world.show(Panel("Scores", ["3"]))
    table.step()
    assert ann.panels["Scores"].lines == ["3"]


def note(log, what, hero):
    log.append(what)


@pytest.mark.parametrize(
    ("title", "words", "price", "enabled", "is_taken"),
    [
        ("Stall", "Sword, 8 left", 10, True, True),
        ("Stall", "Sword, 1,000 left", 10, True, True),
        ("Stall", "Sword, 9 left", 500, True, False),
        ("Stall", "Curse, 9 left", 10, True, False),
        ("Bank", "Sword, 9 left", 10, True, False),
        ("Stall", "Sword, 9 left", 10, False, False),
    ],
)
@pytest.mark.parametrize("hook", [partial, lambda f, log, price: lambda hero: f(log, price, hero)])
def test_a_late_pick_counts_only_if_its_row_still_means_the_same(
    play, send, hook, title, words, price, enabled, is_taken
):
    table, ann = play(Rules)
    paid = []
    ann.hero.show(Panel("Stall", [Row("Sword, 9 left", on_pick=hook(note, paid, 10))], name="it"))
    table.step()
    seen = key_of(ann, "it")

    row = Row(words, on_pick=hook(note, paid, price), enabled=enabled)
    ann.hero.show(Panel(title, [Row("New", on_pick=hook(note, paid, 0)), row], name="it"))
    send(ann, Pick(seen))
    table.step()

    assert paid == [10] * is_taken


def test_no_key_picks_a_row_of_another_player_or_of_a_closed_panel(play, send):
    table, ann = play(Rules)
    bob, picked = table.join("bob"), []
    ann.hero.show(Panel("Gift", [Row("Take", on_pick=picked.append)], closes_on_pick=True))
    bob.hero.show(Panel("Wait", ["..."], dismissible=False))
    table.step()
    key = key_of(ann, "Gift")

    for guess in range(1, key + 5):
        send(bob, Pick(guess))
    send(ann, Pick(key))
    send(ann, Pick(key))
    table.step()

    assert (picked, ann.panels, list(bob.panels)) == ([ann.hero], {}, ["Wait"])


def test_a_drawer_that_closes_on_a_pick_can_be_picked_from_again(play):
    table, ann = play(Rules)
    picked = []
    rows = [Row("Wave", on_pick=picked.append)]
    ann.hero.show(Panel("Emotes", rows, place=Place.DRAWER, closes_on_pick=True))
    table.step()

    ann.pick("Wave")
    ann.pick("Wave")

    assert picked == [ann.hero, ann.hero]


def test_a_field_gives_no_more_than_its_length(play, send):
    table, ann = play(Rules)
    names = []
    ann.hero.show(Panel("Name", [Field(lambda _, text: names.append(text), max_length=4)]))
    table.step()

    ann.enter(" Zoë")
    send(ann, Pick(key_of(ann, "Name"), "Bartholomew"))
    table.step()

    assert names == ["Zoë", "Bart"]


def test_an_answer_to_one_question_is_not_taken_for_the_next(play, send):
    table, ann = play(Rules)
    yes = []
    ann.hero.ask("Pay 1?", {"Yes": yes.append}, speaker="Elf")
    table.step()
    assert ann.dialogue[:3] == ("Elf", "Pay 1?", ("Yes",))

    ann.hero.ask("Pay 900?", {"Yes": yes.append}, speaker="Elf")
    send(ann, Pick(ann.dialogue.keys[0]))
    table.step()
    assert yes == []

    ann.choose("Yes")
    assert (yes, ann.dialogue) == ([ann.hero], None)


@pytest.mark.parametrize(
    "part",
    [
        lambda elf, hero: elf.remove(),
        lambda elf, hero: setattr(elf, "hidden", True),
        lambda elf, hero: elf.teleport((8, 0)),
        lambda elf, hero: hero.teleport((5, 0)),
    ],
)
def test_a_dialogue_ends_when_its_speaker_is_gone_or_far_even_for_a_pick_under_way(
    play, send, part
):
    table, ann = play(Rules, HALL)
    elf, heard = table.world.spawn("villager", (0, 0)), []
    ann.hero.ask(
        "A lamp?",
        {"Buy": partial(note, heard, "sold")},
        speaker=elf,
        on_dismiss=partial(note, heard, "ended"),
    )
    ann.walk_to(3, 0)

    send(ann, Pick(ann.dialogue.keys[0]))
    part(elf, ann.hero)
    table.step()

    assert (heard, ann.dialogue) == (["ended"], None)


def test_walking_away_ends_a_panel_and_a_speaker_who_is_gone_already_is_still_heard(play):
    table, ann = play(Rules, HALL)
    ann.hero.show(Panel("Sign", ["Keep out"], near=table.world.at(0, 0)))
    ghost = table.world.spawn("ghost", (0, 0), name="Ghost")
    ghost.remove()
    ann.hero.ask("Farewell.", speaker=ghost)

    ann.walk_to(3, 0)
    assert list(ann.panels) == ["Sign", "dialogue"]
    ann.walk_to(4, 0)
    assert list(ann.panels) == ["dialogue"]


def test_the_game_learns_of_a_dismissal_and_of_a_hero_who_quits_but_not_of_its_own_hide(play):
    table, ann = play(Rules)
    heard = []
    for name in "dismissed", "hidden", "quit":
        ann.hero.show(Panel(name, on_dismiss=partial(note, heard, name)))
    table.step()

    ann.dismiss("dismissed")
    ann.hero.hide("hidden")
    ann.leave()

    assert heard == ["dismissed", "quit"]
    with pytest.raises(GoneError):
        ann.hero.show(Panel("late"))


@pytest.mark.parametrize("freezes_first", [True, False])
def test_a_frozen_hero_cannot_dismiss_its_question_until_it_is_thawed(play, send, freezes_first):
    table, ann = play(Rules)
    ann.hero.frozen = freezes_first
    ann.hero.ask("Your calling?", {"Smith": None})
    ann.hero.frozen = True
    table.step()

    for guess in range(1, ann.dialogue.keys[0]):
        send(ann, Pick(guess))
    table.step()
    assert not ann.panels["dialogue"].dismissible

    ann.hero.frozen = False
    table.step()
    ann.choose(None)
    assert ann.dialogue is None


@pytest.mark.parametrize("dismissible", [None, False])
def test_a_speaker_who_walks_off_or_vanishes_leaves_no_hero_frozen_for_good(play, dismissible):
    table, ann = play(Rules, HALL)
    elf = table.world.spawn("villager", (1, 0))
    ann.hero.frozen = True
    ann.hero.ask("Your calling?", {"Smith": None}, speaker=elf, dismissible=dismissible)
    table.step()

    elf.teleport((8, 0))
    table.step()
    assert (ann.dialogue.choices, ann.hero.frozen) == (("Smith",), True)

    elf.remove()
    table.step()
    assert (ann.dialogue, ann.hero.frozen) == (None, False)


def test_a_hero_who_is_frozen_later_can_still_put_a_shop_away(play):
    table, ann = play(Rules)
    ann.hero.show(Panel("Shop", [Row("Buy", on_pick=print)]))
    table.step()

    ann.hero.frozen = True
    table.step()

    assert ann.panels["Shop"].dismissible


class Pantry(Rules):
    def item_actions(self, hero, item):
        return {"Eat": self.eat} if item == "Bun" else {}

    def eat(self, hero):
        hero.saved["eaten"] = hero.saved.get("eaten", 0) + 1
        hero.inventory["Bun"] -= 1


def test_a_thing_in_the_bag_is_used_only_while_the_hero_has_it(play):
    table, ann = play(Pantry)
    ann.hero.inventory.update(Gold=3, Bun=2)
    table.step()

    ann.pick("Bun")
    ann.choose("Eat")
    assert ann.inventory == {"Gold": 3, "Bun": 1}

    ann.pick("Bun")
    ann.hero.inventory["Bun"] = 0
    ann.choose("Eat")
    assert ann.hero.saved["eaten"] == 1


def test_a_bag_of_a_thousand_kinds_is_shown_a_page_at_a_time(play):
    table, ann = play(Rules)
    things = {f"{number:048}": 2**32 - 1 for number in range(1000)}
    ann.hero.inventory.update(things)
    table.step()

    seen = {}
    for _ in range(4):
        seen |= ann.inventory
        ann.pick("Next page")

    assert seen == things


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        (lambda w, h: h.show("Shop"), "show takes a Panel"),
        (lambda w, h: Panel("Shop", "text"), "not a list"),
        (lambda w, h: Panel("", ["3"]), "needs a name"),
        (lambda w, h: Panel("Shop", [None]), "None is no cell"),
        (lambda w, h: Panel("Shop", [("a", "b")]), "is no cell"),
        (lambda w, h: Panel("Shop", ["a"] * 257), "the number of rows is 257"),
        (lambda w, h: Panel("Shop", place="top"), "not a Place, such as Place.CORNER"),
        (lambda w, h: Panel("Shop", near=(1, 0)), "not an entity or a Location"),
        (lambda w, h: Row(*"abcdefg"), "cells in a row is 7"),
        (lambda w, h: Row("a", on_pick=lambda: None), r"must take \(hero\)"),
        (lambda w, h: Row("a", on_pick=partial(note, [])), r"must take \(argument 1, hero\)"),
        (lambda w, h: Row(Field(print), on_pick=print), "one Field or an on_pick"),
        (lambda w, h: Row(Field(print, max_length=64)), "max_length is 64"),
        (lambda w, h: h.show(Panel("Book", ["a" * 1000] * 70)), "a page at a time"),
        (lambda w, h: w.show(Panel("Sign", near=h)), "use hero.show"),
        (lambda w, h: h.is_showing(None), "not a Panel or a panel's name"),
        (lambda w, h: [w.show(Panel(name)) for name in "abcd"], "3 panels may be shown"),
    ],
)
def test_a_bad_panel_is_refused_where_it_is_written(play, wrong, message):
    table, ann = play(Rules)

    with pytest.raises((TypeError, ValueError), match=message):
        wrong(table.world, ann.hero)
    table.step()


def test_a_client_takes_the_most_that_a_game_can_show(play):
    table, ann = play(Rules)
    hero = ann.hero
    hero.max_health, hero.hud["a"], hero.inventory["a"] = 1, 1, 1
    hero.ask("?")
    rows = [Row(*[Bar(2**32 - 1, 2**32 - 1, "é" * 14)] * 6, on_pick=print)] * 256
    for at, display in enumerate([table.world] * 3 + [hero.instance] * 3 + [hero] * 6):
        display.show(Panel("t" * 160, rows, name=f"{at:048}"))

    table.step()

    assert len(ann.panels) == 16


def test_what_can_be_done_with_a_thing_follows_the_game_and_not_only_the_bag(play):
    class Kitchen(Pantry):
        def item_actions(self, hero, item):
            return {"Eat": self.eat} if hero.tile.x == 3 else {}

    table, ann = play(Kitchen)
    ann.hero.inventory["Bun"] = 1
    table.step()

    ann.pick("Bun")
    assert (ann.dialogue, ann.notices) == (None, ["There is nothing to do with Bun now."])

    ann.walk_to(3, 0)
    ann.pick("Bun")
    assert ann.dialogue.choices == ("Eat",)


@pytest.mark.parametrize(
    ("actions", "message"),
    [(["Eat"], "not a dict"), ({"Eat": lambda hero, item: None}, r"must take \(hero\)")],
)
def test_bad_item_actions_are_named(play, actions, message):
    table, ann = play(type("Game", (Rules,), {"item_actions": lambda *_: actions}))
    ann.hero.inventory["Bun"] = 1
    table.step()

    with pytest.raises(TypeError, match=message):
        ann.pick("Bun")


@pytest.mark.parametrize("title", ["Shop", "Two  spaces", "The house of " + "A" * 48])
def test_a_panel_is_found_and_hidden_by_the_title_that_it_was_given(play, title):
    _, ann = play(Rules)
    ann.hero.show(panel := Panel(title))
    assert ann.hero.is_showing(title) and ann.hero.is_showing(panel)

    ann.hero.hide(title)

    assert not ann.hero.is_showing(panel)


@pytest.mark.parametrize("answer", ["Pay", None])
def test_an_answer_that_raises_leaves_no_hero_frozen_for_good(play, answer):
    def pay(hero):
        hero.inventory["Gold"] -= 1
        hero.frozen = False

    table, ann = play(Rules)
    table._run.server.runtime.calls.is_strict = False
    ann.hero.frozen = True
    ann.hero.ask("A toll.", {"Pay": pay}, on_dismiss=pay)
    table.step()

    ann.choose(answer)

    assert (ann.dialogue, ann.hero.frozen) == (None, False)


def test_a_late_pick_does_nothing_once_a_keyword_of_its_row_has_changed(play, send):
    def trade(hero, buy=0, sell=0):
        hero.data["traded"] = buy, sell

    table, ann = play(Rules)
    ann.hero.show(Panel("Shop", [Row("Deal", on_pick=partial(trade, buy=1))]))
    table.step()
    key = key_of(ann, "Shop")

    ann.hero.show(Panel("Shop", [Row("Deal", on_pick=partial(trade, sell=1))]))
    send(ann, Pick(key))
    table.step()

    assert ann.hero.data == {}
