"""What is saved when, and the races between a server and its store. All in virtual time."""

import pytest
import sqlalchemy as sa

from tests.server.store.cluster import TICK_US, Cluster
from tests.server.store.coins import CHEST, PURSE, write_game
from tests.support.postgres import query
from tileglide_server.session import GRACE_US
from tileglide_server.store import StoreError, leases
from tileglide_server.store.inline import read_hero


@pytest.fixture
def world(game, location):
    with Cluster(game, location) as cluster:
        yield cluster


@pytest.fixture
def cluster(tmp_path, shared):
    with Cluster(write_game(tmp_path / "game", settings="region_capacity = 1"), shared) as cluster:
        yield cluster


@pytest.fixture
def pair(cluster):
    """A player on each of two processes."""
    a, _ = cluster.start(), cluster.start()
    ann, bob = cluster.login(a, "ann"), cluster.login(a, "bob")
    cluster.run(1)
    assert ann.process is not bob.process
    return ann, bob


def stored_world(location):
    rows = query(location, "SELECT key, value FROM tileglide_world_data WHERE value IS NOT NULL")
    return {key.strip('"'): value for key, value in rows}


def statements_of(process):
    seen = []
    engine = process.store.database._engine
    sa.event.listen(engine, "after_cursor_execute", lambda *call: seen.append(call[2:4]))
    return seen


def test_a_hero_who_has_only_moved_is_saved_before_a_crash(game, file):
    with Cluster(game, file) as world:
        server = world.start()
        ann = world.login(server, "ann")
        world.run(3.5)
        ann.hero.teleport((2, 0))
        world.run(3.5)
        world.kill(server)
        assert world.login(world.start(), "ann").hero.tile.x == 2


def test_a_hero_who_leaves_while_a_second_login_is_being_read_loses_nothing(world):
    server = world.start()
    first = world.login(server, "ann")
    second = world.login(server, "ann", settles=False)
    job = server.rounds.next_job(world.now_us)
    stale = job.work()
    first.hero.inventory["coin"] = 7
    first.leave()
    server.rounds.finish(job, stale, world.now_us)
    world.settle()
    assert second.hero.inventory["coin"] == 7


def test_a_job_whose_answer_is_lost_is_repeated_to_no_harm(world):
    server = world.start()

    def lose_answers():
        job = server.rounds.next_job(world.now_us)
        job.work()
        server.rounds.fail(job, StoreError("the line went dead"), world.now_us)
        world.run(0.25)

    ann = world.login(server, "ann", settles=False)
    lose_answers()
    ann.hero.inventory["coin"] = server.world.saved["day"] = 7
    ann.leave()
    lose_answers()
    assert world.login(server, "ann").hero.inventory["coin"] == 7
    assert stored_world(world.location)["day"] == "7"


def test_a_crowd_of_logins_takes_no_more_round_trips_than_one(world):
    server = world.start()
    world.login(server, "first")
    seen, counts = statements_of(server), []
    for size in (1, 64):
        crowd = [world.login(server, f"{size} x{n}", settles=False) for n in range(size)]
        server.keeper.run(server.rounds.next_job(world.now_us), world.now_us)
        server.deliver()
        assert all(each.welcome for each in crowd)
        counts.append(len(seen) - sum(counts))
    assert counts[0] == counts[1] <= 14


def test_a_checkpoint_writes_only_the_keys_that_changed(world):
    server = world.start()
    hero = world.login(server, "ann").hero
    hero.saved["diary"] = server.world.saved["annals"] = "long ago"
    world.run(3.5)
    seen = statements_of(server)
    hero.saved["mood"] = server.world.saved["weather"] = "sunny"
    del server.world.saved["bank"]
    world.run(3.5)
    assert (repr(seen).count("sunny"), repr(seen).count("long ago")) == (2, 0)
    assert set(stored_world(world.location)) == {"chest", "annals", "weather"}


def test_a_transaction_that_on_leave_asks_for_runs_when_the_server_stops(cluster, pair):
    ann, _ = pair
    ann.process.rules.on_leave = ann.process.rules.post
    cluster.stop(ann.process)
    assert stored_world(cluster.location)["bank"] == "1"
    assert read_hero(ann.process.store, "ann")["inventory"] == {"coin": PURSE - 1}


def test_the_best_heroes_include_those_offline_and_those_not_yet_saved(world):
    server, found = world.start(), []
    scores = {"ann": 3, "bob": 10, "cy": 2.5, "di": "many", "ed": True}
    for name, score in scores.items():
        client = world.login(server, name)
        client.hero.saved["wins"] = score
        client.hero.saved['t"é'] = {"laps": {'b"é': score, "note": "\0"}}
        if name != "cy":
            client.leave()
    server.world.best_heroes("wins", found.append)
    server.world.best_heroes(('t"é', "laps", 'b"é'), found.append, count=2, lowest=True)
    server.world.best_heroes(("wins", "nothing"), found.append)
    world.run(0.25)
    assert repr(found) == repr(
        [[("bob", 10), ("ann", 3), ("cy", 2.5)], [("cy", 2.5), ("ann", 3)], []]
    )


def test_while_the_store_is_away_a_login_soon_hears_why(game, file):
    with Cluster(game, file) as world:
        server = world.start()
        refuse = "SELECT RAISE(FAIL, 'disk is full')"
        query(file, f"CREATE TRIGGER no BEFORE INSERT ON tileglide_heroes BEGIN {refuse}; END")
        ann, guest = world.login(server, "ann"), world.login(server, "bob", key=b"")
        world.run(1)
        assert (ann.code, guest.welcome.name) == ("NOT_NOW", "bob (guest)")
        assert "cannot reach its saves" in ann.farewell.reason
        world.run(5)
        assert server.rounds.health.failing_us(world.now_us) == 6_000_000
        query(file, "DROP TRIGGER no")
        world.run(0.5)
        assert world.login(server, "ann").welcome
        assert not server.rounds.health.is_failing


def test_a_lone_process_on_postgresql_needs_no_transaction(cluster):
    server = cluster.start()
    ann = cluster.login(server, "ann")
    server.in_hook(server.rules.grab, ann.hero)
    assert (ann.hero.inventory["coin"], server.world.saved["chest"]) == (PURSE + CHEST, 0)
    assert cluster.start().world.saved["chest"] == 0


def test_with_two_processes_a_chest_opened_in_a_plain_hook_is_refused(cluster, pair, caplog):
    for each in pair:
        each.process.in_hook(each.process.rules.grab, each.hero)
    assert [each.hero.inventory["coin"] for each in pair] == [PURSE, PURSE]
    assert "world.transaction" in caplog.text


def test_with_two_processes_a_chest_opened_in_a_transaction_pays_once(cluster, pair):
    for each in pair:
        each.process.rules.loot(each.hero)
    cluster.run(0.5)
    assert sorted(each.hero.inventory["coin"] for each in pair) == [PURSE, PURSE + CHEST]
    assert [each.process.world.saved["chest"] for each in pair] == [0, 0]


def test_plain_writes_and_deletions_reach_the_other_process(cluster, pair):
    a, b = (each.process for each in pair)
    a.in_hook(a.world.saved.__setitem__, "king", "ann")
    b.in_hook(b.world.saved.__setitem__, "day", 2)
    b.world.transaction(lambda: b.world.saved.pop("bank"))
    cluster.run(4)
    assert dict(a.world.saved) == dict(b.world.saved) == {"chest": CHEST, "king": "ann", "day": 2}


def test_a_hero_is_not_saved_before_the_transaction_that_its_hook_asked_for(cluster, pair):
    ann, bob = pair
    cluster.run(3)
    bob.process.rules.bank(bob.hero)
    bob.process.keeper.run(bob.process.rounds.next_job(cluster.now_us), cluster.now_us)
    bob.process.is_frozen = True  # in the middle of its turn
    ann.process.in_hook(ann.process.rules.post, ann.hero)
    for seconds, paid in [(4, 0), (2, 1)]:
        cluster.run(seconds)
        assert read_hero(ann.process.store, "ann")["inventory"] == {"coin": PURSE - paid}
        assert stored_world(cluster.location)["bank"] == str(paid)


def test_a_hand_over_waits_for_the_transactions_of_its_hero(cluster, pair):
    ann, _ = pair
    ann.process.rules.bank(ann.hero)
    ann.process.rounds.drain()
    cluster.run(0.5)
    assert (ann.hero.inventory["coin"], ann.hero.saved["visits"]) == (PURSE - 1, 2)


def test_a_transaction_does_not_outlive_a_lost_lease(cluster, pair):
    ann, _ = pair
    process = ann.process
    cluster.run(3)
    process.in_hook(process.rules.post, ann.hero)
    process.is_frozen = True
    cluster.run(leases.LEASE_S + 2)
    process.is_frozen = False
    cluster.run(1)
    assert (ann.hero.inventory["coin"], process.world.saved["bank"]) == (PURSE, 0)


def test_a_ban_reaches_the_other_process(cluster, pair):
    ann, bob = pair
    twin = cluster.login(bob.process, "twin", key=ann._login.key)
    twin.hero.ban("cheating")
    cluster.run(0.5)
    assert (ann.code, twin.code, bob.code) == ("KICKED", "KICKED", None)
    assert {cluster.login(each, "ann").code for each in cluster.processes.values()} == {"KICKED"}


def test_a_code_leads_to_its_instance_from_a_login_or_the_rules_on_any_process(cluster, pair):
    ann, bob = pair
    elsewhere = bob.process
    match = ann.process.world.open("hall1.tmj")
    code = match.code
    cluster.settle()
    bob.hero.inventory["coin"] = 7
    bob.hero.join(code)
    cy = cluster.login(elsewhere, "cy", room=code.lower())
    cluster.run(0.5)
    assert sorted(hero.name for hero in match.heroes) == ["bob", "cy"]
    assert (bob.hero.inventory["coin"], cy.code) == (7, None)

    match.close()
    cluster.settle()
    assert query(cluster.location, "SELECT * FROM tileglide_instances") == []
    assert not cluster.login(elsewhere, "di", room=code).hero.instance.private


def buy(client):
    """The hook takes the price, and its transaction hands over the ware."""
    hero, world = client.hero, client.process.world

    def deliver(hero):
        world.saved["bank"] += 1
        hero.inventory["ware"] += 1

    hero.inventory["coin"] -= 1
    world.transaction(deliver, hero)


@pytest.mark.parametrize("others", [0, 1])
@pytest.mark.parametrize("is_kicked", [False, True])
def test_a_hero_who_leaves_waits_for_its_transactions(cluster, others, is_kicked):
    first, *_ = [cluster.start() for _ in range(1 + others)]
    ann = cluster.login(first, "ann")
    cluster.run(1)
    ann.process.in_hook(buy, ann)
    if is_kicked:
        ann.hero.kick("out")
        ann.process.server.carry_out_expulsions()
    else:
        ann.leave()
    cluster.run(0.5)
    assert ann.process.server.heroes == 0
    assert read_hero(first.store, "ann")["inventory"] == {"coin": PURSE - 1, "ware": 1}
    assert stored_world(cluster.location)["bank"] == "1"


def test_a_banned_hero_that_waits_for_a_transaction_is_not_resumed_and_goes_in_the_end(pair):
    ann, _ = pair
    server = ann.process.server
    ann.process.in_hook(buy, ann)
    ann.hero.ban("")
    server.step(server.now_us)
    back = ann._cluster.login(ann.process, "x", key=b"", token=ann.welcome.token, settles=False)
    ann.process.deliver()
    assert (back.code, server.heroes) == ("KICKED", 1)
    for _ in range(GRACE_US // TICK_US + 2):  # The store does nothing.
        server.step(server.now_us)
    assert server.heroes == 0


def test_a_crowd_that_asks_for_the_best_heroes_shares_one_query(world):
    server, found = world.start(), []
    world.login(server, "ann").hero.saved["wins"] = 1
    statements = statements_of(server)
    for _ in range(300):
        server.world.best_heroes("wins", found.append)
    world.run(0.25)
    assert found == [[("ann", 1)]] * 300
    assert sum("NULLS LAST" in text for text, _ in statements) == 1


def test_after_a_slow_ranking_the_store_is_left_to_saves_and_logins(game, file):
    with Cluster(game, file) as world:
        server, found = world.start(), []
        server.world.best_heroes("wins", found.append)
        job = server.rounds.next_job(world.now_us)
        world.now_us += 1_000_000
        server.keeper.run(job, world.now_us)
        server.world.best_heroes("visits", found.append)
        assert world.login(server, "ann").welcome
        world.run(3.5)
        assert found == [[]]
        world.run(1)
        assert found == [[], [("ann", 1)]]


def test_a_client_is_told_of_no_process_that_it_cannot_reach(cluster, pair):
    ann, _ = pair
    ann.session.reach = lambda url: None
    ann.process.rounds.drain()
    cluster.run(0.5)
    assert ann.code == "REFUSED"
    assert "--public-url" in ann.farewell.reason
