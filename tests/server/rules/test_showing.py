import wave

import pytest

from tileglide_protocol.extensions import Choose, Feature, Say
from tileglide_server.combat import Combat
from tileglide_server.rules import Bar, Rules, Sound


@pytest.fixture
def bell(tmp_path):
    with wave.open(str(tmp_path / "bell.wav"), "wb") as file:
        file.setparams((1, 1, 8000, 0, "NONE", ""))
        file.writeframes(bytes(80))
    return Sound(tmp_path / "bell.wav")


def test_a_heros_values_are_private_and_the_worlds_are_shared(play):
    table, ann = play(Rules)
    table.world.hud["Round"] = 2
    ann.hero.hud["Role"], ann.hero.hud["Air"] = "spy", Bar(12, 10)
    bob = table.join("bob")
    assert (ann.hud, bob.hud) == ({"Round": 2, "Role": "spy", "Air": Bar(10, 10)}, {"Round": 2})

    del ann.hero.hud["Role"], ann.hero.hud["Air"], table.world.hud["Round"]
    table.step()
    assert ann.hud == bob.hud == {}


def test_an_inventory_comes_back_with_the_saved_data(play):
    table, ann = play(Rules)
    ann.hero.inventory["Gold"] += 3
    ann.hero.inventory["Key"] = 0
    with pytest.raises(ValueError, match="the count of 'Gold' is -1"):
        ann.hero.inventory["Gold"] -= 4

    assert table.join("ann", saved=ann.leave()).inventory == {"Gold": 3}


def test_speech_and_sound_go_only_to_those_who_can_see_their_place(play, bell):
    table, ann = play(Rules, "@.#..")
    bob = table.join("bob")
    bob.hero.teleport((4, 0))
    crier = table.world.spawn("villager", (3, 0))

    crier.say("Oyez!")
    crier.play(bell)
    table.step()
    assert (ann.speech, ann.sounds, bob.speech, bob.sounds) == ([], [], ["Oyez!"], ["bell"])

    ann.hero.hear(bell)
    table.step()
    assert (ann.sounds, bob.sounds) == (["bell"], ["bell"])


def test_notices_of_one_tick_are_all_shown_and_long_text_is_cut(play):
    table, ann = play(Rules)
    for text in ("one", "two\n  lines", "é" * 200):
        ann.hero.notify(text)
    table.step(3)

    assert ann.notices == ["one", "two lines", "é" * 126 + "…"]


def test_a_choice_is_called_once_however_often_it_is_sent(play):
    table, ann = play(Rules)
    gifts = []
    ann.hero.ask("A gift?", {"No": None, "Yes": gifts.append}, speaker="Elf")
    table.step()
    assert ann.dialogue[1:] == ("Elf", "A gift?", ("No", "Yes"))
    number = ann.dialogue.number

    ann._send(Choose(number, 7))
    ann._send(Choose(number + 1, 1))
    table.step()
    assert (gifts, ann.dialogue.number) == ([], number)

    ann._send(Choose(number, 1))
    ann.choose("Yes")
    assert (gifts, ann.dialogue) == ([ann.hero], None)


def test_walking_away_from_a_speaker_ends_the_talk(play):
    table, ann = play(Rules, "@.......")
    ann.hero.ask("Wait!", speaker=table.world.spawn("villager", (0, 0), name="Elf"))

    ann.walk_to(3, 0)
    assert ann.dialogue.speaker == "Elf"
    ann.walk_to(5, 0)
    assert ann.dialogue is None


def test_chat_is_filtered_and_takes_commands(play):
    class Game(Rules):
        def on_chat(self, hero, text):
            if text == "/where":
                hero.tell(f"At {hero.tile.x}.")
                return None
            return text.replace("darn", "****")

    table, ann = play(Game)
    bob = table.join("bob")
    for line in ("darn <b>it</b>", "/where", "   "):
        ann.say(line)

    assert ann.chat == ["ann: **** <b>it</b>", "At 0."]
    assert bob.chat == ["ann: **** <b>it</b>"]


def test_a_flood_of_chat_is_cut_short_and_its_sender_is_told(play):
    table, ann = play(Rules)
    for number in range(7):
        ann._send(Say(str(number)))
    table.step(8)
    ann._send(Say("later"))
    table.step()

    assert ann.chat == ["ann: 0", "ann: 1", "ann: 2", "ann: 3", "ann: 4", "ann: later"]
    assert ann.notices == ["That line was not sent: you are typing too fast."]


@pytest.mark.parametrize(
    ("rules", "features", "actions"),
    [
        (Rules, Feature.CHAT, ["action"]),
        (Combat, Feature.CHAT | Feature.HEALTH | Feature.ARROWS, ["strike", "throw", "cast"]),
    ],
)
def test_only_a_game_with_combat_shows_health_arrows_and_weapons(play, rules, features, actions):
    _, ann = play(rules)

    assert (ann._game.features, [each.name for each in ann._game.actions]) == (features, actions)


@pytest.mark.parametrize("name", ["", "  ", "\u200b\u200d", "\u3164", "\ufeff\u2800", "\u0301"])
def test_a_name_that_cannot_be_seen_counts_as_none(play, name):
    table, _ = play(Rules)

    assert table.join(name).hero.name == "player"


def test_clearing_the_saved_data_empties_the_inventory_on_screen_too(play):
    table, ann = play(Rules)
    ann.hero.inventory["Gold"] = 3
    table.step()

    ann.hero.saved.clear()
    table.step()

    assert ann.inventory == {}
