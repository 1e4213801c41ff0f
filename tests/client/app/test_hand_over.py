"""The real-time client in a world of several processes, which the tests play themselves."""

import asyncio
import contextlib
import socket

import pytest

from tests.support.live import LOOPBACK, Client, hostile, opening
from tileglide_protocol.closing import CloseCode, Farewell
from tileglide_protocol.messages import Addresses, Transfer
from tileglide_protocol.wire import decode_client, encode

ANN = {"key": b"k" * 32, "credential": "member"}
TICKET = b"t" * 16


class Process:
    """Answers each login with the next of its `answers`: messages, and perhaps a close code."""

    def __init__(self):
        self.answers, self.logins = [], []

    async def __call__(self, client):
        self.logins.append(decode_client(await client.recv()))
        for each in self.answers.pop(0) if len(self.answers) > 1 else self.answers[0]:
            if isinstance(each, int):
                await client.send(encode(Farewell(CloseCode(each), "as scripted")))
                await client.close(each)
            else:
                await client.send(each if isinstance(each, bytes) else encode(each))
        await client.wait_closed()


@contextlib.asynccontextmanager
async def process():
    played = Process()
    async with hostile(played) as played.port:
        played.url = f"ws://{LOOPBACK}:{played.port}"
        yield played


@pytest.fixture
def dead_url():
    with socket.socket() as unused:
        unused.bind((LOOPBACK, 0))
        yield f"ws://{LOOPBACK}:{unused.getsockname()[1]}"


async def test_a_hand_over_is_followed_with_the_key_and_the_ticket_and_no_word_of_it():
    async with process() as first, process() as second:
        first.answers = [[*opening(), Transfer(second.url, TICKET), 4002]]
        second.answers = [opening(first_tick=500)]
        async with Client(first.port, "ann", **ANN) as client:
            await client.until(lambda frame: frame.tick >= 500)

    assert (first.logins[0].key, first.logins[0].credential) == tuple(ANN.values())
    assert second.logins == [first.logins[0]._replace(token=TICKET)]
    assert (client.reports, client.game.diagnostics.reconnections) == ([], 0)
    assert None not in client.frames


async def test_after_a_hand_over_to_a_dead_process_the_first_address_gets_the_ticket(dead_url):
    async with process() as first:
        first.answers = [[Transfer(dead_url, TICKET), 4002], opening()]
        async with Client(first.port) as client:
            await client.until(lambda frame: True)

    assert [login.token for login in first.logins] == [b"", TICKET]


@pytest.mark.parametrize("ending", [[1001], []], ids=["stops", "freezes"])
async def test_when_the_first_process_fails_another_is_tried(ending, dead_url, monkeypatch):
    monkeypatch.setattr("tileglide_client.reconnect._SHORT_SILENCE_US", 200_000)
    async with process() as first, process() as second:
        first.answers = [[*opening(), Addresses((dead_url, second.url)), *ending]]
        second.answers = [opening(first_tick=500)]
        async with Client(first.port) as client:
            await client.until(lambda frame: frame.tick >= 500)

    assert len(first.logins) == 1
    assert client.reports[1] == f"reconnected to {second.url}"


async def test_a_login_that_is_told_to_try_again_soon_does():
    async with process() as busy:
        busy.answers = [[1013], [1013], opening()]
        async with Client(busy.port) as client:
            await client.until(lambda frame: True)

    assert len(busy.logins) == 3


async def test_processes_that_only_hand_the_hero_on_are_given_up(monkeypatch):
    monkeypatch.setattr("tileglide_client.app.remote.SLOW_AFTER_US", 0)
    async with process() as only, asyncio.timeout(60):
        only.answers = [[Transfer(only.url, TICKET), 4002]]
        with pytest.raises(ConnectionError, match="keep handing the hero on"):
            await Client(only.port).running
