"""Many bots on one event loop, and a count of how they fare.

Checking a MAP costs several times what it costs a server to send it. A crowd that fell behind would
be dropped, and the server would get the blame. So when the loop lags, some bots go over to
skimming: they still play, but read only each MAP's header.
"""

import asyncio
from collections import Counter
from contextlib import AsyncExitStack, nullcontext
from dataclasses import dataclass, field

from tileglide_client.address import Address
from tileglide_client.bot import Bot, ConnectionLostError, RefusedError, join_with
from tileglide_client.connection import Connection
from tileglide_protocol.closing import CloseCode
from tileglide_protocol.errors import ProtocolError
from tileglide_protocol.limits import DEFAULT_TICK_US
from tileglide_protocol.messages import Login
from tileglide_tools.bots.stroll import Stroll

# A first MAP costs the most to read. With more joining at once, those in play would fall behind.
_JOINING_AT_ONCE, _OF_WHICH_CHECKING = 64, 8
# A loop that wakes half a tick late, twice running, is about to fall behind.
_LAG_S = DEFAULT_TICK_US / 1e6
_SHARE_THAT_GO_ON_CHECKING = 0.7
_SHUTDOWNS = CloseCode.GOING_AWAY, CloseCode.RELOADING


@dataclass
class Tally:
    """Totals over all bots."""

    joined: int = 0
    playing: int = 0
    maps: int = 0
    received_bytes: int = 0
    checked_maps: int = 0
    entities_seen: int = 0  # summed over the checked MAPs
    ended_by_shutdown: int = 0
    failures: Counter[str] = field(default_factory=Counter)


class Crowd:
    """`count` bots, of which a share stroll and the rest stand."""

    def __init__(
        self, address: Address, count: int, *, walking: float = 1.0, seed: int = 0
    ) -> None:
        self.tally = Tally()
        self.count = count
        self._address = address
        self._walkers = round(count * walking)
        self._seed = seed
        self._joins = asyncio.Semaphore(_JOINING_AT_ONCE)
        self._checking_joins = asyncio.Semaphore(_OF_WHICH_CHECKING)
        self._checking: dict[Connection, None] = {}
        self._most_checking = count

    async def run(self) -> None:
        """Plays until cancelled, or until no bot is left."""
        bots = [asyncio.create_task(self._live(number)) for number in range(self.count)]
        tasks = [*bots, asyncio.create_task(self._keep_up())]
        try:
            await asyncio.gather(*bots)
        finally:
            for task in tasks:
                if not task.cancelling():
                    task.cancel()
            await asyncio.wait(tasks)

    def shed_load(self) -> None:
        """Lets some of the bots that check skim instead. One always checks."""
        self._most_checking = max(int(len(self._checking) * _SHARE_THAT_GO_ON_CHECKING), 1)
        while len(self._checking) > self._most_checking:
            self._checking.popitem()[0].skims = True

    async def _keep_up(self) -> None:
        loop, lagged = asyncio.get_running_loop(), False
        while True:
            due_s = loop.time() + _LAG_S
            await asyncio.sleep(_LAG_S)
            lagged_before, lagged = lagged, loop.time() - due_s > _LAG_S / 2
            if lagged and lagged_before:
                self.shed_load()

    async def _live(self, number: int) -> None:
        tally, connection = self.tally, Connection(Login(f"bot {number + 1}"))
        stroll = Stroll(self._seed * self.count + number) if number < self._walkers else None
        try:
            async with AsyncExitStack() as stack:
                async with self._joins:
                    connection.skims = len(self._checking) >= self._most_checking
                    if not connection.skims:
                        self._checking[connection] = None
                        stack.callback(self._checking.pop, connection, None)
                    async with nullcontext() if connection.skims else self._checking_joins:
                        bot = await stack.enter_async_context(join_with(connection, self._address))
                await self._play(bot, connection, stroll)
        except ProtocolError as error:
            tally.failures[f"read a bad message: {error}"] += 1
        except RefusedError as error:
            tally.failures[f"refused: {error}"] += 1
        except ConnectionError as error:
            if isinstance(error, ConnectionLostError) and error.code in _SHUTDOWNS:
                tally.ended_by_shutdown += 1
            else:
                tally.failures[str(error)] += 1

    async def _play(self, bot: Bot, first: Connection, stroll: Stroll | None) -> None:
        tally, counted_bytes = self.tally, 0
        tally.joined += 1
        tally.playing += 1
        try:
            async for replica in bot.ticks():
                connection = bot.connection  # A hand-over replaces it.
                tally.maps += 1
                if not connection.skims:
                    tally.checked_maps += 1
                    tally.entities_seen += len(replica.entities)
                connection.skims = first.skims
                tally.received_bytes += bot.received_bytes - counted_bytes
                counted_bytes = bot.received_bytes
                if stroll is not None and connection.header is not None:
                    bot.hold(stroll.keys(connection.header.player))
        finally:
            tally.playing -= 1
