"""The store's transactions, one at a time, on the real databases."""

import contextlib
from collections import Counter

import pytest

from tests.support.postgres import query
from tileglide_server.store import leases
from tileglide_server.store.directory import Directory, Process
from tileglide_server.store.errors import LeaseLostError, StoreError
from tileglide_server.store.records import (
    Checkpoint,
    Claim,
    Denied,
    GameSettings,
    Granted,
    HeroSave,
    KeyChange,
    Redirect,
    Release,
    SavedPlace,
)
from tileglide_server.store.store import Store

SETTINGS = GameSettings({"town": "town", "inn": "town", "cave": "cave"}, "town", region_capacity=2)
CAVE = SavedPlace("cave", 3, 4, 0)


@pytest.fixture
def start():
    with contextlib.ExitStack() as stores:

        def start(location, url="ws://a"):
            store = stores.enter_context(Store(location, SETTINGS))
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
    return store.poll(heartbeat=True)


def test_a_hero_is_found_again_by_its_name_and_key(start, location):
    store = start(location)
    ann = login(store, "Ann")
    store.save(Checkpoint(1, [HeroSave(ann.id, CAVE, '{"gold":3}')], [Release(ann.id)]))
    assert resume(store, b"Ann") is Denied.UNKNOWN_TOKEN
    assert login(store, "ann") == Granted(ann.id, "Ann", False, CAVE, {"gold": 3})


@pytest.mark.parametrize("name", ["ann lee", "ANN  LEE", "\uff21nn Lee", "An\u200bn Lee"])
def test_a_name_belongs_to_its_key(start, location, name):
    store = start(location)
    login(store, "Ann Lee")
    assert login(store, name, b"another key") is Denied.NAME_TAKEN
    guest = login(store, name, None)
    assert (guest.name, guest.is_guest) == (f"{name} (guest)", True)


def test_a_damaged_hero_is_refused_and_left_as_it_is(start, location):
    store = start(location)
    login(store, "ann")
    query(location, "UPDATE tileglide_heroes SET data = '{oops'")
    assert login(store, "ann") is Denied.DAMAGED
    assert query(location, "SELECT data FROM tileglide_heroes") == [("{oops",)]


def test_a_hand_over_carries_the_hero_to_the_least_loaded_process(pair):
    a, b = pair
    ann, _ = login(a, "ann"), login(a, "bob")
    a.save(Checkpoint(1, [HeroSave(ann.id, CAVE, '{"gold":3}')], [Release(ann.id, b"ann")]))
    assert resume(a, b"ann", is_leaving=True) == Redirect("ws://b")
    assert resume(b, b"ann")[:5] == (ann.id, "ann", False, CAVE, {"gold": 3})
    assert a.poll(heartbeat=True).directory.players == [("ann", False)]


def test_a_login_is_sent_to_its_region_until_that_is_full(pair):
    a, b = pair
    assert isinstance(login(a, "ann"), Granted)
    assert login(b, "bob") == Redirect("ws://a")
    assert login(a, "cy") == Redirect("ws://b")


def test_a_busy_process_gives_up_its_empty_regions(pair):
    a, b = pair
    ann = login(a, "ann")
    a.claim([], regions=["cave"])
    assert a.poll(heartbeat=True).directory.homes == {"town": a.epoch, "cave": a.epoch}
    login(a, "bob")
    assert a.poll(heartbeat=True).directory.homes == {"town": a.epoch}
    a.save(Checkpoint(1, [HeroSave(ann.id, CAVE)], [Release(ann.id, b"ann")]))
    assert resume(a, b"ann", is_leaving=True) == Redirect(b.url)


def test_a_client_that_cannot_follow_stays(pair):
    a, b = pair
    login(a, "ann")
    assert isinstance(login(b, "old", None, can_follow=False), Granted)


def test_a_second_login_is_sent_to_the_owner_with_a_new_token(pair):
    a, b = pair
    ann = login(a, "ann")
    assert login(b, "ann", token=b"second") == Redirect("ws://a")
    assert resume(b, b"ann") is Denied.UNKNOWN_TOKEN
    assert resume(a, b"second").id == ann.id


def test_a_guest_leaves_no_row(pair, shared):
    a, _ = pair
    a.save(Checkpoint(1, releases=[Release(login(a, "ann", None).id)]))
    a.poll(heartbeat=True)
    assert query(shared, "SELECT count(*) FROM tileglide_heroes") == [(0,)]


def test_a_process_that_lost_its_lease_can_write_nothing(pair, shared):
    a, b = pair
    ann = login(a, "ann")
    fall_silent(shared, a, leases.LEASE_S)
    assert resume(b, b"ann") is Denied.NOT_YET
    heartbeat_after_a_steady_lease(b)
    assert resume(b, b"ann").id == ann.id
    with pytest.raises(LeaseLostError):
        a.save(
            Checkpoint(
                1, [HeroSave(ann.id, CAVE, '{"gold":9}')], world={"stale": KeyChange(None, "1")}
            )
        )
    assert query(shared, "SELECT data FROM tileglide_heroes") == [("{}",)]
    assert a.join() == {}


def test_after_an_outage_owners_get_time_to_renew(pair, shared):
    a, b = pair
    fall_silent(shared, a, 60)
    b._renewed -= 60
    b._steady_since -= 600
    assert a.epoch in b.poll(heartbeat=True).directory.processes


def test_a_process_frozen_within_a_transaction_is_cut_off(pair, shared):
    a, b = pair
    a.poll(heartbeat=False)
    fall_silent(shared, a, leases.LEASE_S)
    with pytest.raises(StoreError), a._fenced() as fenced:
        fenced.connection.exec_driver_sql("SET idle_in_transaction_session_timeout = 0")
        assert any(
            a.epoch not in heartbeat_after_a_steady_lease(b).directory.processes for _ in range(200)
        )


def test_a_checkpoint_that_is_repeated_is_written_once(pair):
    a, b = pair
    checkpoint = Checkpoint(
        1, world={"bank": KeyChange(None, "1")}, releases_world=True, messages=["hello"]
    )
    a.save(checkpoint)
    b.save(Checkpoint(1, world={"bank": KeyChange("1", "2"), "day": KeyChange(None, "7")}))
    a.save(checkpoint)
    news = b.poll(heartbeat=False)
    assert (news.world, news.messages) == ({"bank": 2, "day": 7}, ["hello"])
    assert b.poll(heartbeat=False)[1:3] == ([], None)


def test_a_plain_write_undoes_nothing_that_it_has_not_seen(pair, caplog):
    a, b = pair
    a.save(Checkpoint(1, world={"bank": KeyChange(None, "5")}))
    b.save(Checkpoint(1, world={"bank": KeyChange(None, "0"), "day": KeyChange(None, "7")}))
    assert b.poll(heartbeat=False).world == {"bank": 5, "day": 7}
    assert "world.saved['bank']" in caplog.text


def test_one_process_at_a_time_holds_the_world(pair):
    a, b = pair
    assert a.poll(heartbeat=False, wants_world=True).holds_world
    assert not b.poll(heartbeat=False, wants_world=True).holds_world
    a.save(Checkpoint(1, world={"bank": KeyChange(None, "5")}, releases_world=True))
    assert b.poll(heartbeat=False, wants_world=True)[2:] == ({"bank": 5}, True)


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
