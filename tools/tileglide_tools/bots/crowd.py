"""Many bots on one event loop, and a count of how they fare."""

import asyncio
from collections import Counter
from contextlib import AsyncExitStack
from dataclasses import dataclass, field

from tileglide_client.address import Address
from tileglide_client.bot import Bot, ConnectionLostError, RefusedError, join
from tileglide_protocol.closing import CloseCode
from tileglide_protocol.errors import ProtocolError
from tileglide_tools.bots.stroll import Stroll

# A first MAP is the dearest to read. With more at once, bots that are playing would fall behind.
_JOINING_AT_ONCE = 16


@dataclass
class Tally:
    """Totals over all bots."""

    joined: int = 0
    playing: int = 0
    maps: int = 0
    received_bytes: int = 0
    entities_seen: int = 0  # summed over MAPs
    sent_home: int = 0  # by a server that was shutting down
    failures: Counter[str] = field(default_factory=Counter)


class Crowd:
    """`count` bots, of which a share stroll and the rest stand. All check every message."""

    def __init__(
        self, address: Address, count: int, *, walking: float = 1.0, seed: int = 0
    ) -> None:
        self.tally = Tally()
        self.count = count
        self._address = address
        self._walkers = round(count * walking)
        self._seed = seed
        self._door = asyncio.Semaphore(_JOINING_AT_ONCE)

    async def run(self) -> None:
        """Plays until cancelled, or until no bot is left."""
        bots = [asyncio.create_task(self._live(number)) for number in range(self.count)]
        try:
            await asyncio.gather(*bots)
        finally:
            for bot in bots:
                if not bot.cancelling():
                    bot.cancel()
            await asyncio.wait(bots)

    async def _live(self, number: int) -> None:
        tally = self.tally
        try:
            async with AsyncExitStack() as stack:
                async with self._door:
                    joining = join(self._address.url, f"bot {number + 1}", tls=self._address.tls)
                    bot = await stack.enter_async_context(joining)
                stroll = Stroll(self._seed * self.count + number)
                await self._play(bot, stroll if number < self._walkers else None)
        except ProtocolError as error:
            tally.failures[f"read a bad message: {error}"] += 1
        except RefusedError as error:
            tally.failures[f"refused: {error}"] += 1
        except ConnectionError as error:
            if isinstance(error, ConnectionLostError) and error.code == CloseCode.GOING_AWAY:
                tally.sent_home += 1
            else:
                tally.failures[str(error)] += 1

    async def _play(self, bot: Bot, stroll: Stroll | None) -> None:
        tally, counted_bytes = self.tally, 0
        tally.joined += 1
        tally.playing += 1
        try:
            async for replica in bot.ticks():
                tally.maps += 1
                tally.entities_seen += len(replica.entities)
                tally.received_bytes += bot.received_bytes - counted_bytes
                counted_bytes = bot.received_bytes
                if stroll is not None:
                    bot.hold(stroll.keys(bot.hero.tile))
        finally:
            tally.playing -= 1
