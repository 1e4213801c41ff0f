import asyncio
import socket
import sys
from itertools import count

import pytest
from websockets.asyncio.client import ClientConnection
from websockets.frames import Opcode

from tests.support.hosting import hosting
from tileglide_client.bot import join
from tileglide_server.host import tail_probe
from tileglide_server.host.tail_probe import LOSSY_CHECKS, PROBE, SENDS_PER_CHECK, TailProbe


@pytest.fixture
def lost(monkeypatch):
    """A list with an item for each retransmission. Probes do not wait."""
    segments = []
    monkeypatch.setattr(tail_probe, "retransmissions", lambda _: len(segments))
    monkeypatch.setattr(tail_probe, "PROBE_AFTER_S", 0)
    return segments


async def send(probe, times):
    for _ in range(times):
        probe.sent()
        await asyncio.sleep(1e-9)


async def test_only_a_connection_that_has_lately_lost_a_packet_is_probed(lost):
    written = []
    probe = TailProbe(None, written.append)

    await send(probe, 3 * SENDS_PER_CHECK)
    assert written == []

    lost.append("a segment")
    await send(probe, 2 * LOSSY_CHECKS * SENDS_PER_CHECK)
    assert written == [PROBE] * LOSSY_CHECKS * SENDS_PER_CHECK


async def test_a_burst_gets_one_probe_and_a_closed_connection_none(lost):
    written = []
    probe = TailProbe(None, written.append)
    lost.append("a segment")

    for _ in range(2 * SENDS_PER_CHECK):
        probe.sent()
    await asyncio.sleep(1e-9)
    probe.sent()
    probe.cancel()
    await asyncio.sleep(1e-9)

    assert written == [PROBE]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux counts them")
def test_the_kernel_reports_no_loss_on_a_new_or_a_closed_socket():
    with socket.socket() as connection:
        assert tail_probe.retransmissions(connection) == 0
    assert tail_probe.retransmissions(connection) == 0


async def test_a_client_plays_on_through_probes(monkeypatch):
    losses, pongs, process = count(), [], ClientConnection.process_event

    def spy(connection, event):
        if getattr(event, "opcode", None) is Opcode.PONG:
            pongs.append(event)
        process(connection, event)

    monkeypatch.setattr(ClientConnection, "process_event", spy)
    monkeypatch.setattr(tail_probe, "retransmissions", lambda _: next(losses))
    monkeypatch.setattr(tail_probe, "PROBE_AFTER_S", 0)

    async with hosting() as host, join(host.url) as bot:
        async for _ in bot.ticks():
            if len(pongs) >= 5:
                break
        assert bot.hero is not None
