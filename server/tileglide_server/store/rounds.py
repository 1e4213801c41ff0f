"""Keeps a running server and its store in step. It has no clock, thread or event loop.

It gives out one job at a time, in rounds: read the news, write a checkpoint, settle claims to
heroes, answer a question. A job's `work` is one transaction, which may run on any thread. Its
result comes back through `finish`, between ticks. A job that fails is simply given out again.

Only the process whose *turn* it is may write the world's data. A process that is alone keeps the
turn. Otherwise a turn lasts for one checkpoint: catch up, run the game's transactions, write.
"""

import itertools
from collections.abc import Callable, Sequence
from functools import partial

from tileglide_protocol.closing import CloseCode, Farewell
from tileglide_protocol.game_info import ChatLine, ListedPlayer
from tileglide_protocol.messages import RecoveryCode
from tileglide_server.admission import folded
from tileglide_server.bans import Ban, kick_farewell
from tileglide_server.memory_store import MemoryStore, Ranking
from tileglide_server.saved import Texts
from tileglide_server.server import ServerCore
from tileglide_server.session import Session
from tileglide_server.store import leases
from tileglide_server.store.directory import Directory
from tileglide_server.store.errors import LeaseLostError, StoreError, StoreMigratedError, log
from tileglide_server.store.health import Health
from tileglide_server.store.ledger import Ledger
from tileglide_server.store.logins import SHUTTING_DOWN, Logins, Request
from tileglide_server.store.questions import Questions
from tileglide_server.store.rankings import Query, Rankings
from tileglide_server.store.records import Job, Message, News, Outcome, Poll, Topic
from tileglide_server.store.router import Router
from tileglide_server.store.store import Store
from tileglide_server.world.plan import Spot
from tileglide_server.world.player import Player

# With the time that a slow disk takes, a crash loses under 5 s.
CHECKPOINT_US = 3_000_000
RETRY_US = 250_000
# A batch takes the same round trips at any size. This bounds the work of letting its heroes in.
_MOST_CLAIMS = 200
# A transaction or `on_leave` may ask for further transactions. So many rounds of them are run
# before a checkpoint.
_GENERATIONS = 3
_MOST_URLS = 256
_SAVE, _CLAIM = "save", "claim"
_BEING_CHANGED = Farewell(CloseCode.NOT_NOW, "whoever runs the server is changing your hero")


class Rounds(MemoryStore):
    """The server's store, from its making on. `wake` is called when a job may have come due."""

    def __init__(self, store: Store, server: ServerCore, wake: Callable[[], object]) -> None:
        if server.saved_at_start is not store.saved:
            raise ValueError("make the Server with saved=store.saved")
        super().__init__(server)
        self.health = Health(store.database.name)
        self.urls: dict[str, None] = {}
        """Those of processes that have gone are kept: a page keeps the origin that it came from."""
        self.has_stopped = False
        self._store, self._runtime, self._wake = store, server.runtime, wake
        self._world, self._edition = server.runtime.world_document, store.opened.edition
        self._ledger = Ledger(server.runtime)
        self._logins = Logins(server, self._ledger, wake)
        self._questions = Questions(store, server, self._ledger, wake)
        self._rankings = Rankings(store, self._ledger, lambda: self._now_us)
        self._router = Router(server, store.settings.region_capacity)
        self._steps = itertools.cycle([self._poll, self._save, self._claim, self._ask])
        self._has_lease = self._is_alone = self._wants_turn = self._has_news = False
        self._is_stopping = self._is_flushed = self._is_stale = self._must_renew = False
        self._has_had_turn = False  # The first one saves what `on_start` changed.
        self._now_us = self._checkpoint_us = self._heartbeat_us = self._retry_us = 0
        self._asked_turn_us = 0
        self._handled: Sequence[int] = ()
        self._heartbeats_with_same_url = 0
        if store.database.is_shared:
            self._runtime.instances.capacity = store.settings.region_capacity
        server.use_store(self)

    # For whoever runs the jobs

    @property
    def due_us(self) -> float:
        """When to ask for a job again, if none was given and nothing wakes it."""
        if self._now_us < self._retry_us:
            return self._retry_us
        # A checkpoint that waits for its turn is brought on by a poll.
        if self._wants_turn:
            return self._heartbeat_us
        return min(self._heartbeat_us, self._checkpoint_us, self._rankings.due_us)

    def unsaved_us(self, now_us: int) -> int:
        """For how long saving has been failing, or held up by another process's turn."""
        late_us = now_us - self._asked_turn_us - CHECKPOINT_US if self._wants_turn else 0
        return max(self.health.failing_us(now_us), late_us)

    def next_job(self, now_us: int) -> Job | None:
        """The next thing to do, if any. Give it to `finish` or `fail` before asking again."""
        self._now_us = now_us
        if self.health.is_away(now_us):
            self._logins.answer_without_store()
        if self.has_stopped or now_us < self._retry_us:
            return None
        if not self._has_lease:
            return Job(self._store.join, self._joined)
        if self._is_stale:
            return Job(self._store.read_world, self._reset_world)
        if self._must_renew:
            self._must_renew = False
            return Job(self._store.renew, lambda _: None)
        # A step can make work for one that has just had none, so each is asked twice.
        jobs = (step() for step in itertools.islice(self._steps, 8))
        return next(filter(None, jobs), None)

    def finish(self, job: Job, result: object, now_us: int) -> None:
        """Takes what a job's work returned."""
        self._now_us = now_us
        job.then(result)
        self.health.note_success(now_us, job.kind)

    def fail(self, job: Job, error: StoreError | LeaseLostError, now_us: int) -> None:
        """Takes what a job's work raised. Raises it again if trying again is of no use."""
        self._now_us = now_us
        job.failed()
        if isinstance(error, LeaseLostError):
            self.health.note_success(now_us, _SAVE)  # That checkpoint will not be tried again.
            if self._is_stopping:
                raise StoreError("this process had lost its lease")
            self._start_over()
        elif isinstance(error, StoreMigratedError):
            raise error
        else:
            self._retry_us = now_us + RETRY_US
            self.note_trouble(job, str(error), now_us)

    def note_trouble(self, job: Job, why: str, now_us: int) -> None:
        """The store has failed, or a job has been waiting for it too long."""
        self.health.note_failure(why, now_us, job.kind)
        self._router.stay()
        if self.health.is_away(now_us):
            self._logins.answer_without_store()

    def note_news(self) -> None:
        """Another process may have left something in the store."""
        self._has_news = True
        self._wake()

    def drain(self) -> None:
        """Hands every player over to another process."""
        self._store.room, self._logins.is_draining = 0, True
        self._heartbeat_us = 0
        self._wake()

    def stop(self) -> None:
        """Takes every hero out of the game. The jobs that follow save all, and end the lease."""
        self._is_stopping, self._retry_us, self._store.room = True, 0, 0
        if self._is_alone:
            self._run_transactions()
        for player in list(self._server.engine.players):
            self._ledger.release(player, self._server.evict(player).token)
        self._wants_turn = False

    @property
    def is_ready(self) -> bool:
        """Whether it has had its first turn, so that the server can begin."""
        return self._has_had_turn and self._ledger.unsaved is None

    @property
    def is_drained(self) -> bool:
        """Whether no hero is left, and no player is still to be told where to go."""
        ledger = self._ledger
        return not (
            self._server.heroes or ledger.unsaved or ledger.is_awaited or self._logins.is_busy
        )

    # For the server and the rules: see `MemoryStore`

    def admit(self, session: Session) -> None:
        self._logins.admit(session)

    def left(self, player: Player) -> None:
        self._ledger.release(player, None)
        self._wake()

    def make_recovery_code(self, session: Session) -> None:
        if self.health.is_failing:
            self._server.send(session, RecoveryCode(""))
        else:
            self._questions.make_recovery_code(session)

    def set_ban(self, name: str, ban: Ban | None) -> None:
        super().set_ban(name, ban)
        self._ledger.next.bans[folded(name)] = ban
        self._wake()

    @property
    def holds_world(self) -> bool:
        return self._is_alone

    def transact(self) -> None:
        if not self._is_alone:
            self._wake()

    def relay(self, line: ChatLine) -> None:
        if not self._is_alone:
            self._ledger.post([Topic.CHAT, *line])
            self._wake()

    def takes(self, player: Player, to: Spot) -> bool:
        self._wake()
        return self._router.takes(player, to, may_leave=self._may_leave(player))

    def seek(self, player: Player, code: str) -> bool:
        def found(is_elsewhere: bool) -> None:
            if is_elsewhere and self._may_leave(player):
                self._hand_over(player, invitation=code)
            elif player in self._server.engine.players:
                self._runtime.no_such_room(player, code)

        if may_be_elsewhere := not (self._is_alone or self.health.is_failing):
            self._questions.find_instance(code, found)
        return may_be_elsewhere

    def code_opened(self, code: str) -> None:
        self._publish(code, is_open=True)

    def code_closed(self, code: str) -> None:
        self._publish(code, is_open=False)

    def best_heroes(
        self, path: tuple[str, ...], count: int, then: Callable[[Ranking], object], lowest: bool
    ) -> None:
        self._rankings.ask(Query(path, count, lowest), then)
        self._wake()

    # The lease

    def _joined(self, bans: Sequence[Ban]) -> None:
        self._has_lease, self._heartbeat_us = True, 0
        self._take_bans(bans)
        if self._store.database.is_shared:
            self.urls[self._store.url] = None
        for code in self._runtime.instances.by_code:
            self._publish(code, is_open=True)

    def _reset_world(self, world: tuple[int, Texts]) -> None:
        self._edition, self._is_stale = world[0], False
        self._world.reset(world[1])

    def _start_over(self) -> None:
        log.error("this process was given up for dead: it drops its unsaved changes and rejoins")
        self._has_lease = self._wants_turn = False
        self._is_stale, self._handled = True, ()
        self._set_alone(False)
        self._router.leaving.clear()
        for player in list(self._server.engine.players):
            if self._ledger.id_of(player) is not None:
                self._hand_over(player)
        # Whatever asked for these is lost with the lease, so they must not run.
        self._runtime.transactions.waiting.clear()
        self._ledger.forget_changes()

    def _left_store(self, _: object = None) -> None:
        self.has_stopped = True

    # Step 1: the news

    def _poll(self) -> Job | None:
        is_heartbeat = self._now_us >= self._heartbeat_us
        if self._ledger.unsaved or self._is_flushed or not (is_heartbeat or self._has_news):
            return None
        self._has_news = False
        poll = Poll(self._edition, is_heartbeat, self._wants_turn, self._handled)
        return Job(partial(self._store.poll, poll), partial(self._take_news, poll), self.note_news)

    def _take_news(self, poll: Poll, news: News) -> None:
        self._runtime.calls.journal.settle()
        for key in self._world.receive(news.world):
            log.warning(
                "another process changed world.saved[%r] first, so its value replaces this one's; "
                "to make sure of a change, make it in world.transaction",
                key,
            )
        self._edition, self._handled = news.edition, list(news.messages)
        self._set_alone(news.has_turn and news.is_alone)
        if news.bans is not None:
            self._take_bans(news.bans)
        messages = list(itertools.chain.from_iterable(news.messages.values()))
        for message in messages:
            self._obey(message)
        self._server.carry_out_expulsions()
        # An operator's command ends when the next poll has deleted its message.
        self._has_news |= any(each[0] != Topic.CHAT for each in messages)
        if news.directory:
            self._follow(news.directory)
        if news.has_turn and not (self._is_alone and self._has_had_turn):
            self._take_turn()
        if poll.is_heartbeat:
            pause_us = RETRY_US if self._wants_turn else round(leases.RENEWAL_S * 1e6)
            self._heartbeat_us = self._now_us + pause_us
            self._logins.retry()

    def _set_alone(self, is_alone: bool) -> None:
        self._is_alone, self._world.is_shared = is_alone, not is_alone
        self._wants_turn &= not is_alone

    def _take_bans(self, bans: Sequence[Ban]) -> None:
        self._server.bans.replace_all(bans, self._now_us)
        for name, unsaved in self._ledger.next.bans.items():
            self._server.bans.put(name, unsaved, self._now_us)
        self._server.enforce_bans()

    def _obey(self, message: Message) -> None:
        server = self._server
        match message:
            case [Topic.CHAT, sender, text]:
                self._runtime.chat.post(ChatLine(sender, text))
            case [Topic.KICK, name, reason]:
                for session in server.sessions_named(name):
                    server.expel(session, kick_farewell(reason))
            case [Topic.RELEASE, hero] if player := self._ledger.player(hero):
                server.expel(server.session_of(player), _BEING_CHANGED)

    def _follow(self, directory: Directory) -> None:
        self._router.follow(directory)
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

    # Step 2: a checkpoint

    def _save(self) -> Job | None:
        ledger = self._ledger
        if self._is_flushed and ledger.unsaved is None:
            return Job(self._store.leave, self._left_store, self._left_store)  # or it runs out
        if ledger.unsaved is None:
            # A transaction cannot change a hero who has left, so hand-overs wait for the turn too.
            if not self._runtime.transactions.waiting:
                self._let_go()
            self._close_checkpoint_if_due()
        if ledger.unsaved is None:
            return None
        return Job(partial(self._store.save, ledger.unsaved), self._saved, self._save_failed, _SAVE)

    def _close_checkpoint_if_due(self) -> None:
        waiting = self._runtime.transactions.waiting
        is_urgent = self._ledger.is_awaited or self._is_stopping or not self._has_had_turn
        is_due = is_urgent or self._now_us >= self._checkpoint_us
        if self._wants_turn or not (is_due or (waiting and not self._is_alone)):
            return
        if self._is_alone:
            self._run_transactions()
        self._runtime.calls.journal.settle()
        # A hook may have taken from a hero what its transaction is to give to the world. So no
        # checkpoint is made while a transaction waits.
        if self._is_alone or (self._has_had_turn and not (waiting or self._world.has_changes)):
            self._close_checkpoint(ends_turn=False)
        else:
            self._wants_turn = self._has_news = True
            self._asked_turn_us = self._now_us
            self._heartbeat_us = min(self._heartbeat_us, self._now_us + RETRY_US)

    def _take_turn(self) -> None:
        if not (self._has_had_turn or self._is_stopping):
            self._store.room = self._server.max_players
        self._has_had_turn, self._wants_turn = True, False
        self._run_transactions()
        self._runtime.calls.journal.settle()
        self._close_checkpoint(ends_turn=not self._is_alone)

    def _run_transactions(self) -> None:
        with self._world.exclusively():
            self._runtime.transactions.run()
        self._let_go()
        with self._world.exclusively():
            for _ in range(_GENERATIONS):
                self._runtime.transactions.run()

    def _close_checkpoint(self, *, ends_turn: bool) -> None:
        if is_periodic := self._now_us >= self._checkpoint_us:
            self._checkpoint_us = self._now_us + CHECKPOINT_US
        if self._is_stopping:
            self._world.close()
            self._is_flushed = True
        self._ledger.close(self._edition, with_walkers=is_periodic, ends_turn=ends_turn)
        if self._ledger.unsaved:
            self._edition = self._ledger.unsaved.edition

    def _saved(self, _: None) -> None:
        self._ledger.confirm()

    def _save_failed(self) -> None:
        # A checkpoint that is held up must not also cost the lease.
        self._must_renew = self._store.database.is_shared

    def _let_go(self) -> None:
        """Takes the heroes that are leaving out of the game, for the next checkpoint to release."""
        self._server.remove_leavers()
        leaving, self._router.leaving = self._router.leaving, {}
        players, is_draining = self._server.engine.players, self._logins.is_draining
        for player in list(players if is_draining else leaving):
            if player in players and (player.is_leaving or is_draining):
                self._hand_over(player, leaving.get(player) if player.is_leaving else None)

    def _hand_over(
        self, player: Player, bound_for: Spot | None = None, invitation: str = ""
    ) -> None:
        session = self._server.evict(player, is_travelling=True)
        if self._ledger.id_of(player) is None:
            self._server.drop(session, SHUTTING_DOWN)
        else:
            self._ledger.release(player, session.token, bound_for)
            self._logins.send_on(session, invitation)

    def _may_leave(self, player: Player) -> bool:
        is_well = self._has_lease and not self.health.is_failing
        return is_well and self._ledger.id_of(player) is not None

    def _publish(self, code: str, *, is_open: bool) -> None:
        if self._store.database.is_shared:
            self._ledger.next.instances[code] = is_open
            self._wake()

    # Step 3: claims

    def _claim(self) -> Job | None:
        if self._ledger.unsaved or self._is_stopping or not self._has_had_turn:
            return None
        batch, regions = self._logins.next_batch(_MOST_CLAIMS), set(self._router.unowned)
        if not (batch or regions):
            return None
        claim = partial(self._store.claim, [each.claim for each in batch], regions)
        return Job(claim, partial(self._claimed, batch, regions), kind=_CLAIM)

    def _claimed(self, batch: list[Request], regions: set[str], outcomes: list[Outcome]) -> None:
        self._router.unowned -= regions
        self._logins.answer(batch, outcomes)
        if self._logins.has_postponed:
            self._heartbeat_us = min(self._heartbeat_us, self._now_us + RETRY_US)

    # Step 4: the game's questions

    def _ask(self) -> Job | None:
        if self._ledger.unsaved or self._is_stopping:
            return None
        return self._questions.next_job() or self._rankings.next_job()
