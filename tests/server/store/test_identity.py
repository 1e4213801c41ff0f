"""Who gets which hero: names, keys, recovery codes and bans. All in virtual time."""

import pytest

from tests.server.store.cluster import Cluster
from tests.server.store.processes import key_of
from tests.support.postgres import query
from tileglide_protocol.messages import AskRecoveryCode
from tileglide_server.store import claims, leases, logins
from tileglide_server.store.names import skeleton
from tileglide_server.store.secrets import MAX_SECRETS

STRANGER, NEIGHBOUR = "203.0.113.7", "203.0.113.8"
PHONE = key_of("phone")


@pytest.fixture
def world(game, location):
    with Cluster(game, location) as cluster:
        yield cluster


@pytest.fixture
def lone(game, file):
    with Cluster(game, file) as cluster:
        yield cluster


def recovery_code(world, client):
    client.send(AskRecoveryCode())
    world.settle()
    return client.recovery_code


@pytest.mark.parametrize(
    ("owned", "other"),
    [
        ("Ann Lee", "ANN  LEE"),
        ("Ann", "\uff21nn"),
        ("Ann", "An\u200bn"),
        ("Ann", "\u0410nn"),
        ("ann", "\u0391NN"),
        ("Bob", "\u0412\u043eb"),
        ("Bill", "BiII"),
        ("Tom", "T0rn"),
        ("Ann", "Ann\ufe0f"),
        ("Ann", "Ann\u3164"),
        ("Zo\u00eb", "Zo\u0451"),
        ("\u0412\u0435\u0440\u0430", "Bepa"),
    ],
)
def test_names_that_look_alike_have_one_skeleton(owned, other):
    assert skeleton(owned) == skeleton(other)


def test_names_that_a_reader_can_tell_apart_stay_apart():
    names = ["Ann", "Anna", "Änn", "Łucja", "Lucja", "Иван", "Ivan", "太郎", "p1", "p2", "p11"]
    assert len({skeleton(name) for name in names}) == len(names)


def test_an_owned_name_and_its_lookalikes_are_refused_and_lent_to_guests(world):
    server = world.start()
    world.login(server, "Ann")
    same, alike = world.login(server, "ANN"), world.login(server, "\u0410nn")
    assert (same.code, alike.code) == ("NAME_TAKEN", "NAME_TAKEN")
    assert "recovery code" in same.farewell.reason
    assert "looks too much like" in alike.farewell.reason
    guest = world.login(server, "\u0410nn", key=b"").welcome
    assert (guest.name, guest.is_guest) == ("\u0410nn (guest)", True)


def test_of_two_who_ask_for_one_name_at_once_the_first_gets_it(world):
    server = world.start()
    first = world.login(server, "Ann", settles=False)
    second = world.login(server, "\u0410nn", settles=False)
    world.run(0.5)
    assert (first.welcome.name, second.code) == ("Ann", "NAME_TAKEN")


def test_a_newcomer_who_never_gets_in_claims_no_name(world):
    server = world.start(max_players=1)
    world.login(server, "quitter", settles=False)
    job = server.rounds.next_job(world.now_us)
    next(iter(server.clients.values())).leave()
    server.keeper.run(job, world.now_us)
    world.settle()
    world.login(server, "ann")
    assert world.login(server, "bob").code == "FULL"
    assert query(world.location, "SELECT name FROM tileglide_heroes") == [("ann",)]


def test_one_address_cannot_claim_names_without_end(world, monkeypatch):
    monkeypatch.setattr(claims, "NAMES_PER_ADDRESS", 2)
    server = world.start()
    tries = [world.login(server, name, address=STRANGER, settles=False) for name in "abc"]
    world.settle()
    assert [each.code for each in tries] == [None, None, "REFUSED"]
    assert world.login(server, "a", address=STRANGER).welcome
    assert world.login(server, "d", address=NEIGHBOUR).welcome
    world.now_us += claims.NAMES_PERIOD_S * 1_000_000
    assert world.login(server, "c", address=STRANGER).welcome


def test_a_token_that_has_expired_opens_nothing(lone):
    server = lone.start()
    token = lone.login(server, "ann").welcome.token
    lone.stop(server)
    server = lone.start()
    lone.now_us += round(leases.EXPECTED_S * 1e6)
    server.rounds._heartbeat_us = lone.now_us + 1  # It has not yet been tidied away.
    assert lone.login(server, "thief", token=token).welcome.name == "thief"


def test_a_token_outlasts_a_quick_restart(lone):
    server = lone.start()
    token = lone.login(server, "ann").welcome.token
    lone.stop(server)
    assert lone.login(lone.start(), "whoever", token=token).welcome.name == "ann"


def test_a_recovery_code_adds_a_key_and_the_store_holds_only_hashes(world):
    server = world.start()
    laptop = world.login(server, "ann")
    laptop.hero.inventory["coin"], identity = 7, laptop.hero.identity
    code = recovery_code(world, laptop)
    assert recovery_code(world, laptop) == code
    world.stop(server)

    server = world.start()
    typed = code.lower().replace("-", " ").replace("0", "O").replace("1", "l")
    phone = world.login(server, "player", key=PHONE, recovery_code=typed)
    assert (phone.welcome.name, phone.hero.identity) == ("ann", identity)
    for key in (key_of("ann"), PHONE):
        assert world.login(server, "ann", key=key).hero.inventory["coin"] == 7
    stored = [
        bytes(row[0]) for row in query(world.location, "SELECT digest FROM tileglide_secrets")
    ]
    assert len(stored) == 3
    assert not {PHONE, key_of("ann"), code.encode()} & set(stored)


def test_an_earlier_code_still_works_after_a_later_one_is_made(lone):
    server = lone.start()
    first, second = (recovery_code(lone, lone.login(server, "ann")) for _ in range(2))
    assert first != second
    assert lone.login(server, "x", key=PHONE, recovery_code=first).welcome.name == "ann"


def test_a_guest_gets_no_recovery_code(lone):
    assert recovery_code(lone, lone.login(lone.start(), "ann", key=b"")) == ""


def test_guessing_is_limited_for_each_address(lone):
    server = lone.start()
    code = recovery_code(lone, lone.login(server, "ann"))

    def guess(code, address):
        return lone.login(server, "x", key=PHONE, recovery_code=code, address=address)

    for number in range(logins.GUESS_BURST):
        assert "no hero has" in guess(str(number), STRANGER).farewell.reason
    assert "too many" in guess(code, STRANGER).farewell.reason
    assert guess(code, NEIGHBOUR).welcome
    lone.now_us += logins.GUESS_INTERVAL_US
    assert guess(code, STRANGER).welcome


def test_a_kick_ends_the_visit_after_its_hook_and_saves_the_hero(lone):
    server = lone.start()
    ann = lone.login(server, "ann")
    hero = ann.hero
    hero.kick("no shouting")
    hero.inventory["coin"] = 7
    lone.run(0.125)
    assert (ann.code, hero.gone) == ("KICKED", True)
    assert ann.farewell.reason.endswith(": no shouting")
    back = lone.login(server, "ann", token=ann.welcome.token)
    assert (back.welcome.resumed, back.hero.inventory["coin"]) == (False, 7)


def test_a_ban_holds_against_all_that_the_player_has_and_over_a_restart(world):
    server = world.start()
    ann = world.login(server, "ann", address=STRANGER)
    code, token = recovery_code(world, ann), ann.welcome.token
    twin = world.login(server, "twin", key=key_of("ann"))
    ann.hero.ban("cheating")
    world.run(0.125)
    assert ann.farewell.reason == twin.farewell.reason == "You are banned: cheating"
    for _ in range(2):
        tries = [
            world.login(server, "ann", token=token),
            world.login(server, "fresh", key=key_of("ann")),
            world.login(server, "x", key=PHONE, recovery_code=code),
            world.login(server, "ann", key=PHONE),
        ]
        assert [each.code for each in tries] == ["KICKED"] * 4
        assert world.login(server, "ann", key=b"", token=token).welcome.is_guest
        assert world.login(server, "new key", address=STRANGER).welcome
        world.stop(server)
        server = world.start()
    assert server.world.unban("ANN")
    assert world.login(server, "ann").welcome


def test_a_banned_hero_stays_banned_when_new_keys_have_pushed_out_the_old(lone):
    server = lone.start()
    ann = lone.login(server, "ann")
    code = recovery_code(lone, ann)
    ann.hero.ban("cheating")
    lone.run(0.125)
    for number in range(MAX_SECRETS + 1):
        lone.now_us += logins.GUESS_INTERVAL_US
        server.server.step(lone.now_us)
        assert lone.login(server, "x", key=key_of(str(number)), recovery_code=code).code == "KICKED"


def test_a_ban_can_include_the_address_and_run_out(lone):
    server = lone.start()
    lone.login(server, "ann", address=STRANGER).hero.ban("spam", 600, address=True)
    lone.run(0.125)
    lone.stop(server)
    lone.now_us += 300_000_000
    server = lone.start()
    refused = lone.login(server, "new key", address=STRANGER)
    assert refused.farewell.reason == "You are banned for 5 minutes: spam"
    assert lone.login(server, "bob", address=NEIGHBOUR).welcome
    lone.now_us += 300_000_000
    assert lone.login(server, "ann", address=STRANGER).welcome


def test_a_ban_holds_against_the_games_account_on_another_device(lone):
    server = lone.start(strict=True)
    lone.login(server, "ann", credential="user 17").hero.ban("")
    lone.run(0.125)
    assert lone.login(server, "bob", key=PHONE, credential="user 17").code == "KICKED"


def test_a_hero_can_be_banned_as_it_joins(lone):
    server = lone.start()
    server.rules.on_join = lambda hero: hero.ban("not you")
    first = lone.login(server, "ann")
    lone.run(0.125)
    assert (first.code, server.server.heroes) == ("KICKED", 0)
    assert lone.login(server, "ann").welcome is None


def test_an_identity_is_the_keys_and_not_the_names(lone):
    server = lone.start()
    first = lone.login(server, "ann")
    identity = first.hero.identity
    first.leave()
    lone.settle()
    query(lone.location, "DELETE FROM tileglide_heroes WHERE name = 'ann' AND owner IS NULL")
    assert lone.login(server, "ann", key=PHONE).hero.identity not in (identity, None)
    assert lone.login(server, "bob", key=b"").hero.identity.startswith("guest-")
