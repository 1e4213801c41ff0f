"""A player who is away reports less often, and is none the sooner dropped for a stall."""

from itertools import pairwise

import pytest

from tests.support.worlds import world
from tileglide_client.connection import Connection
from tileglide_protocol.commands import Command, InputFlag
from tileglide_protocol.messages import Login
from tileglide_server import Server

TICK_US = 125_000


def play(*, seconds=40, presses_at=None, stalls_at=None):
    """Returns when the client sent anything, and when it was dropped, in seconds."""
    server, connection, sent = Server(world("@..")), Connection(Login("ada")), []
    session = server.connect(0)
    for tick in range(seconds * 8):
        now, now_us = tick / 8, tick * TICK_US
        if now == presses_at:
            connection.send(Command(1, pressed=InputFlag.RUN), now_us)
        for data in connection.outgoing(now_us) if not stalls_at or now < stalls_at else ():
            server.receive(session, data, now_us)
            sent.append(now)
        server.step(now_us)
        for _, message in server.outgoing():
            if not isinstance(message, bytes):
                return sent, now
            connection.receive(message)
    return sent, None


def gaps(times):
    return [later - earlier for earlier, later in pairwise(times[1:])]


def test_after_eight_idle_seconds_it_reports_every_three_until_it_has_input_again():
    sent, dropped = play(seconds=20, presses_at=15.125)

    assert (gaps(sent), dropped) == ([1] * 8 + [3, 3] + [1] * 5, None)


@pytest.mark.parametrize("stalls_at", [14.25, 15.5, 17.125])
def test_it_outlasts_a_stall_of_nine_seconds_but_not_of_thirteen(stalls_at):
    _, dropped = play(stalls_at=stalls_at)

    assert 9 <= dropped - stalls_at <= 12.125
