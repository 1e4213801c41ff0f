"""Keeps a running server and its store in step, beside the ticks and never within one.

It works in rounds: write a checkpoint, settle claims to heroes, read the news. Each of those is one
transaction on the store's thread, and all that touches the game happens on the host's loop, between
ticks. A round that fails is simply made again.
"""

import asyncio
import contextlib
import json
import math
import time
from collections.abc import Callable
from functools import partial
from threading import Event, Thread
from typing import TypeVar

from tileglide_protocol.closing import CloseCode
from tileglide_protocol.extensions import ChatLine, ListedPlayer
from tileglide_protocol.limits import MAX_TEXT_BYTES
from tileglide_server.server import ServerCore
from tileglide_server.session import Farewell
from tileglide_server.store import leases
from tileglide_server.store.directory import Directory
from tileglide_server.store.errors import LeaseLostError, StoreError, StoreMigratedError, log
from tileglide_server.store.ledger import Baseline, Ledger
from tileglide_server.store.logins import Logins
from tileglide_server.store.records import write_data
from tileglide_server.store.router import Router
from tileglide_server.store.store import Store
from tileglide_server.store.thread import StoreThread
from tileglide_server.world.plan import Spot
from tileglide_server.world.player import Player

_Result = TypeVar("_Result")

# With the time that a slow disk takes, a crash loses under 5 s.
CHECKPOINT_S = 3.0
RETRY_S = 0.25
# A transaction that takes this long counts as a failure, though it is still waited for.
_SLOW_S = 2.0
# For handing players over, and again for the last checkpoint.
CLOSING_S = 10.0
_REMINDER_S = 60.0
_MOST_URLS = 256


class StoreKeeper:
    """Give it to the server's `Host`. The server must have been made with `saved=store.saved`."""

    def __init__(self, store: Store, server: ServerCore) -> None:
        if server.runtime.world.saved._values is not store.saved:
            raise ValueError("make the Server with saved=store.saved")
        self.urls: dict[str, None] = {}
        """Those of processes that have gone are kept: a page keeps the origin that it came from."""
        self._store, self._server = store, server
        self._is_shared = store.database.is_shared
        self._work = asyncio.Event()
        self._idle = asyncio.Event()
        self._ledger = Ledger(server.world.plan, Baseline(store.saved, store.saved_at_opening))
        self._logins = Logins(server, self._ledger, self._work.set, is_shared=self._is_shared)
        self._router = Router(server, self._may_leave, self._work.set)
        self._has_lease = self._has_news = False
        self._checkpoint_due = self._heartbeat_due = 0.0
        self._failing_since: float | None = None
        self._reminder_due = 0.0
        self._heartbeats_with_same_url = 0
        self._stop_listening = Event()
        self._thread: StoreThread
        self._deliver: Callable[[], None]

    async def start(self, url: str, deliver: Callable[[], None]) -> None:
        """See `host.Keeper`. Raises StoreError."""
        server, store = self._server, self._store
        if self._is_shared and len(url.encode()) > MAX_TEXT_BYTES:
            raise StoreError(f"the public URL of a process may have {MAX_TEXT_BYTES} bytes")
        self._thread, self._deliver = StoreThread(), deliver
        store.url, store.room = url, server.max_players
        try:
            self._ledger.world.merge(await self._thread.run(store.join))
        except StoreError as error:
            self._thread.stop()
            raise StoreError(f"cannot use the store {store.database.name}: {error}") from None
        log.info("saving to %s (heroes so far: %d)", store.database.name, store.heroes_at_opening)
        self._has_lease, server.gate = True, self._logins
        if self._is_shared:
            self.urls[url] = None
            server.copies.capacity = store.settings.region_capacity
            server.world.route = self._router.route
            server.world.chat.relay = self._relay
            server.runtime.transactions.take_over(self._note_news)
            wake = partial(_call_from_thread, asyncio.get_running_loop(), self._note_news)
            listen = partial(store.database.listen, wake, self._stop_listening)
            Thread(target=listen, name="tileglide-listener", daemon=True).start()

    async def run(self) -> None:
        """See `host.Keeper`."""
        while True:
            self._work.clear()
            try:
                await self._round()
            except LeaseLostError:
                self._start_over()
            except StoreMigratedError:
                raise
            except StoreError as error:
                self._note_failure(str(error))
                await asyncio.sleep(RETRY_S)
            else:
                await self._rest()

    async def drain(self) -> None:
        """Hands every player over to another process, if there is one."""
        if self._is_shared:
            self._store.room, self._logins.is_draining = 0, True
            self._checkpoint_due = self._heartbeat_due = 0.0
            self._idle.clear()
            self._work.set()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._idle.wait(), CLOSING_S)

    async def close(self) -> None:
        """Writes the last checkpoint. Raises StoreError if the store will not take it."""
        self._stop_listening.set()
        self._server.gate = None
        for player in list(self._server.world.players):
            self._ledger.release(player, self._server.evict(player).token)
        why = "it does not answer"
        try:
            async with asyncio.timeout(CLOSING_S):
                while self._has_lease:
                    try:
                        await self._finish()
                    except StoreError as error:
                        why = str(error)
                        await asyncio.sleep(RETRY_S)
        except (TimeoutError, LeaseLostError) as error:
            why = "this process had lost its lease" if isinstance(error, LeaseLostError) else why
            name = self._store.database.name
            raise StoreError(f"the last changes could not be saved to {name}: {why}") from None
        finally:
            self._thread.stop()

    async def _finish(self) -> None:
        ledger, store = self._ledger, self._store
        for _ in range(2):  # one that was under way, and the last
            if ledger.unsaved is None:
                ledger.close_checkpoint(with_walkers=True, is_last=True)
            if ledger.unsaved is not None:
                await self._thread.run(partial(store.save, ledger.unsaved))
                ledger.confirm()
        store.database.check_exists()
        self._has_lease = False
        with contextlib.suppress(StoreError, LeaseLostError):  # It would end by itself.
            await self._thread.run(store.leave)

    async def _round(self) -> None:
        if not self._has_lease:
            self._ledger.world.reset(await self._transact(self._store.join))
            self._has_lease = True
        await self._save()
        await self._settle_claims()
        if self._is_shared and (self._has_news or time.monotonic() >= self._heartbeat_due):
            await self._read_news()

    async def _rest(self) -> None:
        ledger, logins = self._ledger, self._logins
        if ledger.is_urgent or logins.has_new or self._has_news:
            return
        if logins.is_draining and not self._server.heroes:
            self._idle.set()
        due = min(self._checkpoint_due, self._heartbeat_due if self._is_shared else math.inf)
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(due - time.monotonic()):
                await self._work.wait()

    async def _save(self) -> None:
        ledger = self._ledger
        if ledger.unsaved is not None:
            await self._write()
        self._let_go()
        if (is_due := time.monotonic() >= self._checkpoint_due) or ledger.is_urgent:
            if is_due:
                self._checkpoint_due = time.monotonic() + CHECKPOINT_S
            ledger.close_checkpoint(with_walkers=is_due)
            if ledger.unsaved is not None:
                await self._write()

    async def _write(self) -> None:
        assert self._ledger.unsaved is not None
        try:
            await self._transact(partial(self._store.save, self._ledger.unsaved))
        except StoreError:
            if self._is_shared:  # A checkpoint that is held up must not also cost the lease.
                with contextlib.suppress(StoreError):
                    await self._thread.run(self._store.renew)
            raise
        self._ledger.confirm()

    def _let_go(self) -> None:
        """Takes the heroes that are leaving out of the game, for the next checkpoint to release."""
        leaving, self._router.leaving = self._router.leaving, {}
        players = self._server.world.players
        for player in list(players if self._logins.is_draining else leaving):
            if player in players and (player.is_leaving or self._logins.is_draining):
                self._hand_over(player, leaving.get(player) if player.is_leaving else None)

    def _hand_over(self, player: Player, bound_for: Spot | None = None) -> None:
        session = self._server.evict(player, is_travelling=True)
        if self._ledger.has(player):
            self._ledger.release(player, session.token, bound_for)
            self._logins.send_on(session)
        else:
            self._server.drop(session, Farewell(CloseCode.GOING_AWAY, "the server is restarting"))

    async def _settle_claims(self) -> None:
        batch, regions = self._logins.next_batch(), set(self._router.unowned)
        if batch or regions:
            claims = [each.claim for each in batch]
            outcomes = await self._transact(partial(self._store.claim, claims, regions))
            self._router.unowned -= regions
            self._logins.answer(batch, outcomes)
            self._deliver()

    async def _read_news(self) -> None:
        transactions, now = self._server.runtime.transactions, time.monotonic()
        heartbeat, self._has_news = now >= self._heartbeat_due, False
        poll = partial(
            self._store.poll, heartbeat=heartbeat, wants_world=bool(transactions.waiting)
        )
        news = await self._transact(poll)
        for message in news.messages:
            self._server.world.chat.post(ChatLine(*json.loads(message)))
        if news.world is not None:
            self._ledger.world.merge(news.world)
        if news.holds_world:
            self._ledger.holds_world = True
            transactions.run()
        if news.directory:
            self._heartbeat_due = now + (
                RETRY_S if self._logins.has_postponed else leases.RENEWAL_S
            )
            self._follow(news.directory)

    def _follow(self, directory: Directory) -> None:
        self._router.follow(directory)
        self._logins.retry()
        self._server.listed_elsewhere = [ListedPlayer(*each) for each in directory.players]
        self._server.offer_addresses(directory.other_urls)
        urls = [each.url for each in directory.processes.values()]
        self.urls = dict.fromkeys([*urls, *self.urls][:_MOST_URLS])
        has_same_url = urls.count(self._store.url) > 1
        self._heartbeats_with_same_url = self._heartbeats_with_same_url + 1 if has_same_url else 0
        if self._heartbeats_with_same_url == 6 * leases.LEASE_S / leases.RENEWAL_S:
            log.warning(
                "another process is also at %s: each needs its own --public-url", self._store.url
            )

    async def _transact(self, job: Callable[[], _Result]) -> _Result:
        future, began = self._thread.run(job), time.monotonic()
        try:
            while not (await asyncio.wait([future], timeout=RETRY_S))[0]:
                if self._failing_since is not None or time.monotonic() - began > _SLOW_S:
                    self._note_failure("it does not answer")
        finally:
            future.cancel()
        result = future.result()
        if self._failing_since is not None:
            away_s, self._failing_since = time.monotonic() - self._failing_since, None
            log.warning("the store works again after %.0f s, and saving has resumed", away_s)
        return result

    def _note_failure(self, why: str) -> None:
        now = time.monotonic()
        if self._failing_since is None:
            self._failing_since = self._reminder_due = now
        if now >= self._reminder_due:
            self._reminder_due = now + _REMINDER_S
            name = self._store.database.name
            log.error("cannot save to the store %s: %s; play goes on, unsaved", name, why)
        self._router.stay()
        self._logins.admit_guests()
        self._deliver()

    def _start_over(self) -> None:
        log.error("this process was given up for dead: it drops its unsaved changes and rejoins")
        self._has_lease, self._heartbeat_due = False, 0.0
        self._router.leaving.clear()
        self._server.runtime.transactions.waiting.clear()
        for player in list(self._server.world.players):
            if self._ledger.has(player):
                self._hand_over(player)
        self._ledger.forget_changes()

    def _may_leave(self, player: Player) -> bool:
        is_well = self._has_lease and self._failing_since is None
        return is_well and self._ledger.has(player) and self._server.session_of(player).can_follow

    def _relay(self, line: ChatLine) -> None:
        self._ledger.messages.append(write_data(line))
        self._work.set()

    def _note_news(self) -> None:
        self._has_news = True
        self._work.set()


def _call_from_thread(loop: asyncio.AbstractEventLoop, callback: Callable[[], None]) -> None:
    with contextlib.suppress(RuntimeError):  # The loop has closed.
        loop.call_soon_threadsafe(callback)
