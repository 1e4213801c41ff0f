"""The real-time client in a world of several processes, which the tests play themselves."""

import asyncio
import contextlib
import socket
import ssl

import pytest

from tests.support.live import LOOPBACK, Client, hostile, opening
from tileglide_client.address import Address
from tileglide_client.app.retries import Processes
from tileglide_client.connection import Credentials
from tileglide_protocol.endpoint import LOGIN_SUBPROTOCOL
from tileglide_protocol.extensions import Addresses, Transfer
from tileglide_protocol.messages import Hello
from tileglide_protocol.wire import decode_client, encode

ANN = Credentials(b"k" * 32, "member")
TICKET = b"t" * 16


class Process:
    """Answers each login with the next of its `answers`: messages, and perhaps a close code."""

    def __init__(self):
        self.answers, self.logins = [], []

    async def __call__(self, client):
        self.logins.append(decode_client(await client.recv()))
        for each in self.answers.pop(0) if len(self.answers) > 1 else self.answers[0]:
            if isinstance(each, int):
                await client.close(each)
            else:
                await client.send(each if isinstance(each, bytes) else encode(each))
        await client.wait_closed()


@contextlib.asynccontextmanager
async def process(subprotocols=(LOGIN_SUBPROTOCOL,)):
    played = Process()
    async with hostile(played, subprotocols=subprotocols) as played.port:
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
        async with Client(first.port, "ann", ANN) as client:
            await client.until(lambda frame: frame.tick >= 500)

    assert (first.logins[0].key, first.logins[0].credential) == ANN
    assert second.logins == [first.logins[0]._replace(token=TICKET)]
    assert (client.reports, client.game.diagnostics.reconnections) == ([], 0)
    assert None not in client.frames


async def test_a_server_that_takes_no_logins_gets_a_hello_and_never_the_key():
    async with process(subprotocols=None) as old:
        old.answers = [opening()]
        async with Client(old.port, "ann", ANN) as client:
            await client.until(lambda frame: True)

    assert old.logins == [Hello("ann")]


async def test_after_a_hand_over_to_a_dead_process_the_first_address_gets_the_ticket(dead_url):
    async with process() as first:
        first.answers = [[Transfer(dead_url, TICKET), 4002], opening()]
        async with Client(first.port) as client:
            await client.until(lambda frame: True)

    assert [login.token for login in first.logins] == [b"", TICKET]


@pytest.mark.parametrize("ending", [[1001], []], ids=["stops", "freezes"])
async def test_when_the_first_process_fails_another_is_tried(ending, dead_url, monkeypatch):
    monkeypatch.setattr("tileglide_client.app.remote._SHORT_SILENCE_US", 200_000)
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
    monkeypatch.setattr("tileglide_client.app.retries.GIVE_UP_US", 0)
    async with process() as only, asyncio.timeout(60):
        only.answers = [[Transfer(only.url, TICKET), 4002]]
        with pytest.raises(ConnectionError, match="keep handing the hero on"):
            await Client(only.port).running


def test_a_key_that_went_over_tls_is_never_sent_without_it():
    processes = Processes(Address("one.test", 443, tls=ssl.create_default_context()))
    processes.learn(["ws://two.test", "wss://three.test"])
    processes.fail()

    assert processes.current == processes.first._replace(host="three.test")
