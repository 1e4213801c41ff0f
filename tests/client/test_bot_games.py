"""What a bot sends and reads of a game's actions and panels, against a scripted server."""

import contextlib
import ssl

import pytest
from websockets.asyncio.server import serve

from tests.support.wire_fixtures import messages
from tileglide_client.address import Address
from tileglide_client.bot import ConnectionLostError, InputFlag, join
from tileglide_client.reconnect import MAX_HAND_OVERS
from tileglide_protocol.commands import Command
from tileglide_protocol.messages import Addresses, Login, Report, Say, Transfer
from tileglide_protocol.panels import Pick
from tileglide_protocol.wire import decode_client, encode

OPENING, SHOWN = messages("sequences/opening"), messages("sequences/shown")
NEXT_TICK = messages("sequences/shown_holds")
KEY, TICKET = b"k" * 32, b"t" * 16


@contextlib.asynccontextmanager
async def scripted(script):
    """Yields its URL and a list of all that it is sent. It sends the script to each client."""
    heard = []

    async def play(client):
        heard.append(decode_client(await client.recv()))
        for data in script:
            await client.send(data)
        with contextlib.suppress(Exception):
            async for data in client:
                heard.append(decode_client(data))

    async with serve(play, "127.0.0.1", 0) as server:
        yield f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}", heard


def commands(heard):
    return [each.command for each in heard if isinstance(each, Report) and each.command]


async def after(bot, count):
    ticks = bot.ticks()
    for _ in range(count + 1):
        await anext(ticks)


async def test_it_reads_what_is_shown_and_answers():
    async with scripted(OPENING + SHOWN + NEXT_TICK) as (url, heard), join(url, key=KEY) as bot:
        await after(bot, 1)
        assert bot.hud == {"Gold": "12", "Mana": 3}
        assert bot.cues[0].text == "Halt"
        bot.press("dash")
        bot.hold("right", InputFlag.RUN)
        bot.say(" hello\x1b ")
        bot.pick("shop", "Sword")
        bot.pick("shop", 1, "Ada")
        bot.dismiss("shop")
        await after(bot, 1)

    assert heard[0] == Login("bot", key=KEY)
    assert heard[-5:-1] == [Say("hello?"), Pick(11), Pick(13, "Ada"), Pick(10)]
    assert commands(heard) == [Command(2, 0x18, 0x18 | 1 << 23, 1 << 23, None, 101 * 256)]


async def test_a_mistake_names_what_there_is_to_press_or_choose():
    async with scripted(OPENING + SHOWN) as (url, _), join(url) as bot:
        await after(bot, 1)

        with pytest.raises(ValueError, match=r"no action is named 'dsah'.* dash"):
            bot.press("dsah")
        for wrong in ("Crown", 2, -1):
            with pytest.raises(ValueError, match=r"can be picked: \['Sword 3 gold', ''\]"):
                bot.pick("shop", wrong)
        with pytest.raises(ValueError, match="no dialogue is open"):
            bot.choose()
        with pytest.raises(ValueError, match="'hud' cannot be dismissed"):
            bot.dismiss("hud")


@pytest.mark.parametrize("before", [[], OPENING], ids=["as the answer to a login", "during play"])
async def test_it_follows_a_hand_over_with_its_key_and_the_ticket(before):
    there_script = [encode(Addresses(("ws://c.example",))), *OPENING, *SHOWN]
    async with (
        scripted(there_script) as (there, heard),
        scripted([*before, encode(Transfer(there, TICKET))]) as (here, _),
        join(here, "ada", key=KEY, credential="pass") as bot,
    ):
        await after(bot, 1)

    assert heard[0] == Login("ada", TICKET, KEY, "pass")
    assert (bot.url, bot.addresses, bot.hero.look.name) == (there, ("ws://c.example",), "ada")


async def test_it_gives_up_on_servers_that_hand_it_round_in_a_loop():
    script = []
    async with scripted(script) as (url, heard):
        script.append(encode(Transfer(url, TICKET)))
        with pytest.raises(ConnectionLostError, match="keep handing the hero on"):
            async with join(url):
                pass

    assert len(heard) == MAX_HAND_OVERS + 1


def test_a_hand_over_trusts_the_same_certificates():
    secure = Address("a.example", 443, tls=ssl.create_default_context())

    assert secure.leads_to("wss://b.example").tls is secure.tls
