"""What a host needs of whoever saves its world, and shares it with other processes."""

import asyncio
from collections.abc import Callable, Collection
from typing import Protocol


class Keeper(Protocol):
    """A host calls the four methods once each, in this order, on its own loop."""

    @property
    def urls(self) -> Collection[str]:
        """The public URLs of the world's processes, or none if no other process can join it."""

    @property
    def unsaved_s(self) -> float:
        """For how long saving has been failing, or 0 while all is well."""

    async def start(self, url: str, deliver: Callable[[], None]) -> None:
        """The host listens at this public ws:// or wss:// URL, but does not tick or accept yet.

        `deliver` sends what the server has to say, for a keeper that acts between ticks.
        """

    async def run(self) -> None:
        """Works beside the ticks until it is cancelled. If it returns, the host closes."""

    async def drain(self) -> None:
        """The host is about to close. It still ticks, and `run` still runs."""

    async def close(self) -> None:
        """Every connection has ended. This is also called after a failure, with no `drain`."""


class NoKeeper:
    """For a world that is forgotten when its host closes."""

    urls: Collection[str] = ()
    unsaved_s = 0.0

    async def start(self, url: str, deliver: Callable[[], None]) -> None:
        pass

    async def run(self) -> None:
        await asyncio.Future()

    async def drain(self) -> None:
        pass

    async def close(self) -> None:
        pass
