import pytest

from tileglide_protocol.commands import InputFlag
from tileglide_protocol.game_info import Feature
from tileglide_protocol.look import Tag
from tileglide_protocol.messages import Say
from tileglide_server.combat import Combat
from tileglide_server.rules import UNLIMITED, Bar, ClipKind, Rules, Sound, Status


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


def test_a_flood_of_chat_is_cut_short_and_its_sender_is_told(play, send):
    table, ann = play(Rules)
    for number in range(7):
        send(ann, Say(str(number)))
    table.step(8)
    send(ann, Say("later"))
    table.step()

    assert ann.chat == ["ann: 0", "ann: 1", "ann: 2", "ann: 3", "ann: 4", "ann: later"]
    assert ann.notices == ["That line was not sent: you are typing too fast."]


@pytest.mark.parametrize(
    ("rules", "vitals", "actions"),
    [(Rules, [], ["action"]), (Combat, ["Health", "Arrows"], ["strike", "throw", "cast"])],
)
def test_only_a_game_with_combat_shows_health_arrows_and_weapons(play, rules, vitals, actions):
    _, ann = play(rules)

    assert (list(ann.vitals), [each.name for each in ann.replica.game.actions]) == (vitals, actions)


def test_health_and_arrows_follow_the_hero(play):
    table, ann = play(Rules)
    ann.hero.max_health, ann.hero.arrows = 20, UNLIMITED
    table.step()
    assert ann.vitals == {"Health": Bar(20, 20), "Arrows": "unlimited"}

    ann.hero.health = 7
    table.step()
    assert ann.vitals["Health"] == Bar(7, 20)

    ann.hero.max_health, ann.hero.arrows = 0, None
    table.step()
    assert ann.panels == {}


def test_a_hero_with_no_arrows_cannot_throw(play):
    table, ann = play(Combat)
    masks = []
    for count in 0, 0, 3:
        ann.hero.arrows = count
        table.step()
        masks.append(ann.replica.hero_state.unavailable)

    assert masks == [InputFlag.THROW, InputFlag.THROW, 0]


@pytest.mark.parametrize(
    ("settings", "features"),
    [
        ({}, Feature.CHAT | Feature.LAB_BUTTONS),
        ({"predict": True, "lab_buttons": False, "chat": False}, Feature.PREDICT),
    ],
)
def test_clients_are_told_the_games_settings(play, settings, features):
    _, ann = play(type("Game", (Rules,), settings))

    assert ann.replica.game.features == features


def test_layers_a_tint_and_a_status_reach_other_players_as_traits(play):
    table, ann = play(Rules)
    bob = table.join("bob")
    hero = ann.hero

    hero.layers, hero.tint, hero.foe = ["guard", "ghost"], (255, 0, 0), True
    hero.status = Status.SLOWED | Status.CHARGING | Status.FALLEN
    table.step()
    look = bob.look_of(hero)
    assert bob.figures_of(hero) == ["hero", "guard", "ghost"]
    assert (look.tint, look.tags) == ((255, 0, 0, 255), Tag.HERO | Tag.FOE)
    assert (len(look.badges), look.aura.alpha, look.pose) == (2, 255, ClipKind.FALLEN)

    hero.layers, hero.tint, hero.foe, hero.status = [], None, False, Status(0)
    table.step()
    assert bob.look_of(hero) == ann.look_of(bob.hero)._replace(name="ann", figure=look.figure)


OGG_PAGE = b"OggS\0\0" + (8000 * 601).to_bytes(8, "little") + bytes(14)


@pytest.mark.parametrize(
    ("header", "message"),
    [
        (b"OpusHead" + bytes(20), "is neither a WAV nor an Ogg Vorbis file"),
        (b"\x01vorbis" + bytes(5) + (8000).to_bytes(4, "little"), "in seconds is 601"),
    ],
)
def test_a_sound_that_a_client_cannot_play_is_refused_where_it_is_named(tmp_path, header, message):
    (tmp_path / "song.ogg").write_bytes(OGG_PAGE + header)

    with pytest.raises(ValueError, match=f"song.ogg {message}"):
        Sound(tmp_path / "song.ogg")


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


def test_a_leaderboard_can_be_asked_for_before_the_server_has_started(play):
    class Game(Rules):
        def on_start(self):
            self.answers = []
            self.world.best_heroes("wins", self.answers.append)

    table, _ = play(Game)
    table.step(2)

    assert table.rules.answers == [[]]
