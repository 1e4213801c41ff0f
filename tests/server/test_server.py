"""The core's treatment of connections, in virtual time."""

import pytest

from tests.support.worlds import lawn, world
from tileglide_client.connection import Connection
from tileglide_protocol.closing import CloseCode, Farewell
from tileglide_protocol.commands import Command, InputFlag
from tileglide_protocol.messages import Login, Report
from tileglide_protocol.wire import decode_server, encode
from tileglide_server import Server

SECOND = 8  # ticks


class Line:
    """A client, joined to the server with no delay."""

    def __init__(self, session, connection):
        self.session, self.connection, self.replica = session, connection, connection.replica
        self.reads = True
        self.farewell = None


class Bench:
    def __init__(self, **options):
        self.server = Server(world(lawn(9)), **options)
        self.now_us = 0
        self.lines = {}

    def connect(self, name="ann", token=b"", key=b""):
        line = Line(self.server.connect(self.now_us), Connection(Login(name, token, key)))
        self.lines[line.session] = line
        return line

    def join(self, name="ann", token=b"", key=b""):
        line = self.connect(name, token, key)
        self.say(line, *line.connection.outgoing(self.now_us))
        self.run(1)
        return line

    def say(self, line, *messages):
        for message in messages:
            self.server.receive(line.session, message, self.now_us)
        self.deliver()

    def deliver(self):
        for session, item in self.server.outgoing():
            line = self.lines[session]
            if isinstance(item, Farewell):
                line.farewell = item
            elif line.reads:
                line.connection.receive(item)

    def run(self, ticks):
        for _ in range(ticks):
            self.server.step(self.now_us)
            self.deliver()
            self.now_us += self.server.tick_duration_us
            for line in self.lines.values():
                if line.connection.welcome:
                    self.say(line, *line.connection.outgoing(self.now_us))


def names_seen_by(line):
    return sorted(entity.look.name for entity in line.replica.entities.values())


def reports(line, count):
    return [encode(Report(line.replica.tick, 0))] * count


def test_one_of_ten_that_stops_reading_is_dropped_and_the_others_miss_nothing():
    bench = Bench()
    deaf, *others = (bench.join(f"p{number}") for number in range(10))
    bench.run(SECOND)
    deaf.reads = False  # It goes on confirming the last tick that it saw.

    bench.run(9 * SECOND)
    assert deaf.farewell is None
    bench.run(3 * SECOND)

    assert deaf.farewell == (CloseCode.LAGGING, "the client stopped keeping up")
    assert {(each.farewell, each.replica.tick) for each in others} == {
        (None, bench.server.tick - 1)
    }
    assert (bench.server.players, bench.server.heroes) == (9, 10)


def test_an_idle_client_that_reads_stays():
    bench = Bench()
    line = bench.join()
    bench.run(60 * SECOND)

    assert line.farewell is None


def test_a_connection_that_never_logs_in_is_dropped_after_five_seconds():
    bench = Bench()
    line = bench.connect()
    bench.run(5 * SECOND)
    assert line.farewell is None
    bench.run(2)

    assert line.farewell == (CloseCode.POLICY, "no login came")


def test_a_flood_is_dropped_and_its_hero_with_it():
    bench = Bench()
    witness, flooder = bench.join("ann"), bench.join("bob")
    bench.run(5 * SECOND)
    bench.say(flooder, *reports(flooder, 300))
    bench.run(1)

    assert flooder.farewell == (CloseCode.POLICY, "too many messages")
    assert names_seen_by(witness) == ["ann"]


@pytest.mark.parametrize(("per_tick", "is_flood"), [(2, False), (4, True)])
def test_a_steady_rate_is_judged_against_the_tick(per_tick, is_flood):
    bench = Bench()
    line = bench.join()
    for _ in range(60 * SECOND):
        bench.say(line, *reports(line, per_tick))
        bench.run(1)

    assert (line.farewell is not None) == is_flood


def test_all_that_a_stalled_link_held_may_come_at_once():
    bench = Bench()
    line = bench.join()
    bench.say(line, *reports(line, 10 * SECOND + 10))

    assert line.farewell is None


@pytest.mark.parametrize("ticks_before_reading", [0, 5])
def test_a_suspended_server_blames_nobody(ticks_before_reading):
    bench = Bench()
    line = bench.join()
    piled_up = reports(line, 300 * SECOND)
    bench.now_us += 300_000_000
    bench.run(ticks_before_reading)
    bench.say(line, *piled_up)
    bench.run(SECOND)

    assert line.farewell is None


def test_input_at_the_old_speed_is_no_flood_just_after_a_change():
    bench = Bench(tick_duration_us=1000)
    line = bench.join()
    bench.server.tick_duration_us = 125_000
    bench.run(1)
    bench.say(line, *reports(line, 1000))
    assert line.farewell is None

    bench.run(20 * SECOND)
    bench.say(line, *reports(line, 1000))
    assert line.farewell.code is CloseCode.POLICY


@pytest.mark.parametrize(
    ("messages", "field"),
    [
        ([b""], "tag: truncated"),
        ([b"\xff" * 20], "tag: unknown value"),
        ([encode(Login("again"))], "login"),
        ([encode(Report(99, 0))], "report.seen_tick"),
        ([encode(Report(0, 0, Command(7, InputFlag.UP)))] * 2, "report.command.number"),
    ],
)
def test_a_bad_message_ends_only_its_own_connection(messages, field):
    bench = Bench()
    witness, culprit = bench.join("ann"), bench.join("bob")
    bench.say(culprit, *messages)
    bench.run(1)

    assert culprit.farewell.code is CloseCode.BAD_MESSAGE
    assert field in culprit.farewell.reason
    assert (witness.farewell, names_seen_by(witness)) == (None, ["ann"])


def test_a_report_before_the_login_is_refused():
    bench = Bench()
    line = bench.connect()
    bench.say(line, encode(Report(0, 0)))

    assert "must come first" in line.farewell.reason
    assert bench.server.heroes == 0


def test_a_full_server_refuses_newcomers_but_not_a_player_who_resumes():
    bench = Bench(max_players=1)
    first = bench.join()
    bench.server.disconnect(first.session, for_good=False)
    late, back = bench.join("bob"), bench.join(token=first.connection.welcome.token)

    assert late.farewell.code is CloseCode.FULL
    assert "full" in late.farewell.reason
    assert back.connection.welcome.resumed


def test_a_token_resumes_the_same_hero_where_it_stood():
    bench = Bench()
    first = bench.join()
    first.connection.send(Command(5, InputFlag.DOWN, InputFlag.DOWN), bench.now_us)
    start = first.replica.hero.tile
    bench.run(4)
    bench.server.disconnect(first.session, for_good=False)
    bench.run(19 * SECOND)
    second = bench.join("other name", first.connection.welcome.token)

    before, after = first.replica.hero, second.replica.hero
    assert before.tile != start
    assert (after.entity_id, after.tile, after.look.name) == (before.entity_id, before.tile, "ann")


def test_resuming_replaces_a_connection_that_still_seems_open():
    bench = Bench()
    first = bench.join()
    second = bench.join(token=first.connection.welcome.token)
    bench.server.disconnect(first.session, for_good=True)
    bench.run(30 * SECOND)

    assert first.farewell.code is CloseCode.REPLACED
    assert (second.farewell, names_seen_by(second)) == (None, ["ann"])


def test_no_ghost_stays_after_the_grace_period():
    bench = Bench()
    witness, gone = bench.join("ann"), bench.join("bob")
    bench.server.disconnect(gone.session, for_good=False)
    bench.run(20 * SECOND)
    assert names_seen_by(witness) == ["ann", "bob"]
    bench.run(2)

    assert names_seen_by(witness) == ["ann"]
    assert not bench.join("bob", gone.connection.welcome.token).connection.welcome.resumed


def test_a_token_from_before_a_restart_gets_a_new_hero_though_the_seed_is_the_same():
    token = Bench(seed=1).join().connection.welcome.token
    restarted = Bench(seed=1)
    restarted.join("bob")
    line = restarted.join("ann", token)

    assert not line.connection.welcome.resumed
    assert line.replica.hero.look.name == "ann"


@pytest.mark.parametrize("duration_us", [0, 999, 2_000_001])
def test_a_tick_length_out_of_bounds_changes_nothing(duration_us):
    server = Bench().server
    with pytest.raises(ValueError, match="a tick lasts 1 to 2000 ms"):
        server.tick_duration_us = duration_us

    assert server.tick_duration_us == 125_000


def test_a_client_of_the_first_protocol_is_told_to_upgrade():
    server = Bench().server
    server.receive(server.connect(0), b"\x01\x00\x01\x03ann\x00", 0)
    [(_, refusal), (_, farewell)] = server.outgoing()

    assert "upgrade" in decode_server(refusal).reason
    assert farewell.code is CloseCode.REFUSED


def test_with_no_store_a_ban_holds_against_the_key_until_it_is_lifted():
    bench = Bench()
    world = bench.server.rules.world
    first = bench.join(key=bytes(32))
    world.heroes[0].ban("spam")
    bench.run(1)
    second = bench.join("bob", key=bytes(32))

    assert first.farewell == second.farewell == (CloseCode.KICKED, "You are banned: spam")
    assert world.unban("ann")
    assert bench.join(key=bytes(32)).farewell is None


def test_with_no_store_the_best_heroes_are_those_who_are_here():
    bench, found = Bench(), []
    world = bench.server.rules.world
    for name, gold in [("ann", 3), ("bob", 9), ("cy", 0)]:
        bench.join(name)
        world.heroes[-1].inventory["Gold"] = gold
    world.best_heroes(("inventory", "Gold"), found.append, count=2)
    bench.run(2)

    assert found == [[("bob", 9), ("ann", 3)]]
