"""The store's transactions, one at a time, on the real databases."""

import contextlib
from collections import Counter

import pytest

from tests.support.postgres import query
from tileglide_server.store import leases
from tileglide_server.store.directory import Directory, Process
from tileglide_server.store.errors import LeaseLostError, StoreError
from tileglide_server.store.game_id import GameIdentity
from tileglide_server.store.locations import open_database
from tileglide_server.store.records import (
    Checkpoint,
    Claim,
    Denied,
    GameSettings,
    Granted,
    HeroSave,
    Poll,
    Redirect,
    Release,
    SavedPlace,
)
from tileglide_server.store.store import Store

SETTINGS = GameSettings(
    {"town": "town", "inn": "town", "cave": "cave"}, "town", 2, GameIdentity("game", "1")
)
HEARTBEAT = Poll(0, is_heartbeat=True)
CAVE = SavedPlace("cave", 3, 4, 0)


@pytest.fixture
def start():
    with contextlib.ExitStack() as stores:

        def start(location, url="ws://a"):
            store = stores.enter_context(Store(open_database(location), SETTINGS))
            store.url, store.room = url, 100
            store.join()
            return store

        yield start


@pytest.fixture
def pair(start, shared):
    return start(shared, "ws://a"), start(shared, "ws://b")


def login(store, name, key=b"key", token=None, **options):
    return store.claim([Claim(token or name.encode(), [name], key, **options)])[0]


def resume(store, token, **options):
    return store.claim([Claim(token, **options)])[0]


def fall_silent(shared, store, seconds):
    where = f"WHERE epoch = {store.epoch}"
    query(shared, f"UPDATE tileglide_processes SET renewed = renewed - {seconds} {where}")


def heartbeat_after_a_steady_lease(store):
    store._steady_since -= leases.LEASE_S
    store._renewed = query(store.database.name, "SELECT extract(epoch FROM now())::float8")[0][0]
    return store.poll(HEARTBEAT)


def test_a_hero_is_found_again_by_its_name_and_key(start, location):
    store = start(location)
    ann = login(store, "Ann")
    store.save(Checkpoint(1, [HeroSave(ann.id, CAVE, {"gold": "3"})], [Release(ann.id)]))
    assert resume(store, b"Ann") is Denied.UNKNOWN_TOKEN
    back = login(store, "ann")
    assert (back.id, back.name, back.place, back.data) == (ann.id, "Ann", CAVE, {"gold": "3"})


def test_a_damaged_hero_is_refused_and_left_as_it_is(start, location):
    store = start(location)
    store.save(Checkpoint(1, [HeroSave(login(store, "ann").id, CAVE, {"gold": "{oops"})]))
    assert login(store, "ann") is Denied.DAMAGED
    assert query(location, "SELECT value FROM tileglide_hero_data") == [("{oops",)]


def test_a_hand_over_carries_the_hero_to_the_least_loaded_process(pair):
    a, b = pair
    ann, _ = login(a, "ann"), login(a, "bob")
    a.save(Checkpoint(1, [HeroSave(ann.id, CAVE, {"gold": "3"})], [Release(ann.id, b"ann")]))
    assert resume(a, b"ann", is_leaving=True) == Redirect("ws://b")
    there = resume(b, b"ann")
    assert (there.id, there.place, there.data) == (ann.id, CAVE, {"gold": "3"})
    assert a.poll(HEARTBEAT).directory.players == [("ann", False)]


def test_a_login_is_sent_to_its_region_until_that_is_full(pair):
    a, b = pair
    assert isinstance(login(a, "ann"), Granted)
    assert login(b, "bob") == Redirect("ws://a")
    assert login(a, "cy") == Redirect("ws://b")


def test_a_busy_process_gives_up_its_empty_regions(pair):
    a, b = pair
    ann = login(a, "ann")
    a.claim([], regions=["cave"])
    assert a.poll(HEARTBEAT).directory.homes == {"town": a.epoch, "cave": a.epoch}
    login(a, "bob")
    assert a.poll(HEARTBEAT).directory.homes == {"town": a.epoch}
    a.save(Checkpoint(1, [HeroSave(ann.id, CAVE, {})], [Release(ann.id, b"ann")]))
    assert resume(a, b"ann", is_leaving=True) == Redirect(b.url)


def test_a_second_login_is_sent_to_the_owner_with_a_new_token(pair):
    a, b = pair
    ann = login(a, "ann")
    assert login(b, "ann", token=b"second") == Redirect("ws://a")
    assert resume(b, b"ann") is Denied.UNKNOWN_TOKEN
    assert resume(a, b"second").id == ann.id


def test_a_guest_who_does_not_come_back_leaves_no_row(pair, shared):
    a, _ = pair
    a.save(Checkpoint(1, releases=[Release(login(a, "ann", None).id, b"ann")]))
    query(
        shared, f"UPDATE tileglide_heroes SET expected_until = expected_until - {leases.EXPECTED_S}"
    )
    a.poll(HEARTBEAT)
    assert query(shared, "SELECT count(*) FROM tileglide_heroes") == [(0,)]


def test_a_process_that_lost_its_lease_can_write_nothing(pair, shared):
    a, b = pair
    ann = login(a, "ann")
    fall_silent(shared, a, leases.LEASE_S)
    assert resume(b, b"ann") is Denied.NOT_YET
    heartbeat_after_a_steady_lease(b)
    assert resume(b, b"ann").id == ann.id
    with pytest.raises(LeaseLostError):
        a.save(Checkpoint(1, [HeroSave(ann.id, CAVE, {"gold": "9"})]))
    assert query(shared, "SELECT * FROM tileglide_hero_data") == []


def test_after_an_outage_owners_get_time_to_renew(pair, shared):
    a, b = pair
    fall_silent(shared, a, 60)
    b._renewed -= 60
    b._steady_since -= 600
    assert a.epoch in b.poll(HEARTBEAT).directory.processes


def test_a_process_frozen_within_a_transaction_is_cut_off(pair, shared):
    a, b = pair
    a.poll(Poll(0))
    fall_silent(shared, a, leases.LEASE_S)
    with pytest.raises(StoreError), a._fenced() as fenced:
        fenced.connection.exec_driver_sql("SET idle_in_transaction_session_timeout = 0")
        assert any(
            a.epoch not in heartbeat_after_a_steady_lease(b).directory.processes for _ in range(200)
        )


def test_a_checkpoint_that_is_repeated_is_written_once(pair):
    a, b = pair
    first = Checkpoint(1, world={"bank": "1"}, edition=1, ends_turn=True, messages=[["hello"]])
    a.poll(Poll(0, wants_turn=True))
    a.save(first)
    b.poll(Poll(0, wants_turn=True))
    b.save(Checkpoint(1, world={"bank": "2"}, edition=2, ends_turn=True))
    a.save(first)
    news = b.poll(Poll(0))
    assert (news.world, list(news.messages.values())) == ({"bank": "2"}, [[["hello"]]])
    news = b.poll(Poll(news.edition, handled=list(news.messages)))
    assert (news.world, news.messages) == ({}, {})


def test_only_the_process_whose_turn_it_is_can_write_the_world(pair):
    a, b = pair
    assert a.poll(Poll(0, wants_turn=True)).has_turn
    assert not b.poll(Poll(0, wants_turn=True)).has_turn
    with pytest.raises(LeaseLostError):
        b.save(Checkpoint(1, world={"bank": "5"}, edition=1))
    a.save(Checkpoint(1, ends_turn=True))
    assert not a.poll(Poll(0, wants_turn=True)).has_turn  # The other asked first.
    assert b.poll(Poll(0, wants_turn=True)).has_turn


@pytest.mark.parametrize(
    ("crowds", "chosen"),
    [
        ([{"town": 50}, {}, {"cave": 1}], 1),  # its home, though that is busy
        ([{"cave": 3}, {"cave": 1}, {"cave": 2}], 3),  # the fullest copy with a place left
        ([{"cave": 3}, {"town": 2}, {"town": 1}], 3),  # a new copy, on the least loaded
        ([{"town": 100}, {"town": 100}, {"town": 100}], None),
    ],
)
def test_where_a_hero_enters_a_region_for_three(crowds, chosen):
    processes = {n: Process(n, "", 100, heroes=Counter(each)) for n, each in enumerate(crowds, 1)}
    process = Directory(2, processes, homes={"cave": 1}).choose("cave", capacity=3)
    assert (process and process.epoch) == chosen
