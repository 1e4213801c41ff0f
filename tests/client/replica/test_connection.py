import pytest

from tests.support.wire_fixtures import messages
from tileglide_client.connection import Connection, RefusedError
from tileglide_protocol import ProtocolError
from tileglide_protocol.closing import CloseCode
from tileglide_protocol.commands import Command
from tileglide_protocol.grid import Tile
from tileglide_protocol.messages import Login, Refusal, Report, Welcome
from tileglide_protocol.wire import decode_client, encode

WELCOME, FIRST_MAP = messages("sequences/opening")


def sent(connection, now_us):
    return [decode_client(data) for data in connection.outgoing(now_us)]


@pytest.fixture
def playing():
    connection = Connection(Login("ada"))
    connection.receive(WELCOME)
    connection.receive(FIRST_MAP)
    connection.outgoing(0)
    return connection


def test_nothing_but_the_login_is_sent_before_the_welcome():
    connection = Connection(Login("ada", bytes(16)))
    connection.send(Command(1, held=1), 0)

    assert sent(connection, 0) == [Login("ada", bytes(16))]
    assert sent(connection, 5_000_000) == []


def test_before_any_map_the_tick_seen_is_the_one_before_the_welcomes():
    connection = Connection(Login("ada"))
    connection.receive(encode(Welcome(0, 125_000, bytes(16))))

    assert sent(connection, 7)[1:] == [Report(2**32 - 1, 7)]


def test_an_idle_client_reports_once_a_second(playing):
    playing.send(Command(1), 500_000)

    assert sent(playing, 999_999) == []
    assert sent(playing, 1_000_000) == [Report(100, 1_000_000)]
    assert sent(playing, 1_999_999) == []


def test_a_command_stands_in_for_the_idle_report(playing):
    playing.send(Command(8, held=1), 900_000)

    assert sent(playing, 1_000_000) == [Report(100, 900_000, Command(8, held=1))]
    assert sent(playing, 1_899_999) == []


def test_ticks_and_stamps_are_wrapped_in_reports():
    connection = Connection(Login("ada"))
    for data in messages("sequences/tick_wrap"):
        connection.receive(data)

    assert sent(connection, 2**32 + 5)[1:] == [Report(1, 5)]


def test_a_map_is_acknowledged_only_once_it_is_whole(playing):
    start, rest = messages("sequences/continuations")

    assert playing.receive(start) is None
    assert sent(playing, 1_000_000)[0].seen_tick == 100
    assert playing.receive(rest).tick == 101
    assert sent(playing, 2_000_000)[0].seen_tick == 101


def test_a_commit_gives_each_record_with_the_state_that_it_left(playing):
    commit = playing.receive(*messages("sequences/four_steps_in_a_tick"))

    assert [(entity.tile.x, entity.glide_end / 256) for _, entity in commit.records] == [
        (7, 100.25),
        (8, 100.5),
        (9, 100.75),
        (10, 101),
    ]
    assert (commit.cells, commit.sight) == ({}, None)


def test_a_commit_gives_only_the_tiles_that_it_brought(playing):
    commit = playing.receive(*messages("sequences/climb_to_another_depth"))

    assert set(commit.cells) == commit.sight == {Tile(4, 5, -1)}


def test_the_parts_of_an_object_are_found_from_its_hidden_head(playing):
    playing.receive(messages("sequences/multi_part_with_hidden_head")[0])

    assert list(playing.replica.entities[3].look.part_offsets()) == [(1, 0), (1, 1)]


def test_a_refusal_gives_the_servers_reason():
    with pytest.raises(RefusedError, match=r"^the server is full$"):
        Connection(Login("ada")).receive(encode(Refusal("the server is full")))


def test_a_refusal_from_another_version_names_both_whatever_its_reason():
    with pytest.raises(RefusedError, match=r"version 1, this client version 2 \(too new\)"):
        Connection(Login("ada")).receive(*messages("valid/refusal_from_version_1"))


def test_a_welcome_from_another_version_names_both():
    with pytest.raises(ProtocolError, match=r"welcome.version: .*version 1, .*version 2"):
        Connection(Login("ada")).receive(*messages("malformed/welcome_version_1"))


def test_no_delta_is_applied_after_one_was_missed(playing):
    with pytest.raises(ProtocolError):
        playing.receive(*messages("malformed/step_truncated"))

    with pytest.raises(ProtocolError, match=r"entities\.step\.entity_id: truncated"):
        playing.receive(*messages("sequences/clear_retires"))
    assert 2 in playing.replica.entities


def test_a_farewell_is_kept_with_its_code(playing):
    playing.receive(*messages("valid/farewell"))

    assert playing.farewell == (CloseCode.KICKED, "be kind")


def test_a_recovery_code_is_unknown_from_the_question_to_the_answer(playing):
    playing.receive(*messages("valid/recovery_code"))
    assert playing.recovery_code == "7KQM-2XHD-9TWB"

    playing.ask_recovery_code()

    assert playing.recovery_code is None
    assert playing.outgoing(1) == messages("valid/ask_recovery_code")
