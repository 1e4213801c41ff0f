"""Connections that wait for a hero: newcomers, and players who are being handed over.

The two are one case. A hand-over releases the hero in a checkpoint and then claims it again on the
player's behalf, and the answer says where to go.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from tileglide_protocol import limits
from tileglide_protocol.bucket import TokenBucket
from tileglide_protocol.closing import CloseCode, Farewell
from tileglide_server.admission import DEFAULT_NAME, Arrival, hero_mark
from tileglide_server.server import TAKEN_OVER, ServerCore
from tileglide_server.session import Session
from tileglide_server.store.ledger import Ledger
from tileglide_server.store.names import marked_as_guest
from tileglide_server.store.places import spot_of
from tileglide_server.store.records import Claim, Denied, Granted, Outcome, Recovered, Redirect
from tileglide_server.store.secrets import code_digest

# Of recovery codes, from one address: so many at once, and then one in each interval.
GUESS_BURST, GUESS_INTERVAL_US = 10, 30_000_000
SHUTTING_DOWN = Farewell(CloseCode.GOING_AWAY, "the server is shutting down")
STORE_AWAY = Farewell(CloseCode.NOT_NOW, "the server cannot reach its saves; your hero is safe")
_REFUSALS = {
    Denied.NAME_TAKEN: Farewell(
        CloseCode.NAME_TAKEN,
        "the name {!r} belongs to another player; choose another, or if it is yours, "
        "enter its recovery code",
    ),
    Denied.NAME_LOOKS_TAKEN: Farewell(
        CloseCode.NAME_TAKEN, "the name {!r} looks too much like one that is taken; choose another"
    ),
    Denied.UNKNOWN_CODE: Farewell(CloseCode.BAD_RECOVERY_CODE, "no hero has that recovery code"),
    Denied.TOO_MANY_NAMES: Farewell(
        CloseCode.REFUSED, "too many new names have come from your address today"
    ),
    Denied.DAMAGED: Farewell(
        CloseCode.REFUSED, "this hero's saved data is damaged; tell whoever runs the server"
    ),
    Denied.NO_ROOM: Farewell(CloseCode.FULL, "the server is full"),
}
_NO_KEY = Farewell(CloseCode.BAD_RECOVERY_CODE, "a recovery code needs a client that has a key")
_TOO_MANY_GUESSES = Farewell(
    CloseCode.BAD_RECOVERY_CODE, "too many recovery codes have been tried; wait a minute"
)


@dataclass(eq=False)
class Request:
    """Once it has been sent it is repeated until it is answered, even if its player has gone."""

    session: Session
    claim: Claim
    was_sent: bool = False


class Logins:
    """`wake` is called when there is work for the store."""

    def __init__(self, server: ServerCore, ledger: Ledger, wake: Callable[[], object]) -> None:
        self.is_draining = False
        self._server, self._ledger, self._wake = server, ledger, wake
        self._new: dict[Request, None] = {}
        self._postponed: list[Request] = []
        self._guesses: dict[bytes | None, TokenBucket] = {}

    @property
    def is_busy(self) -> bool:
        """Whether any request is still to be sent or answered."""
        return bool(self._new)

    @property
    def has_postponed(self) -> bool:
        """Whether any waits for a silent process's lease to end, or for an operator."""
        return bool(self._postponed)

    def admit(self, session: Session) -> None:
        """A token is tried first, so that a hand-over needs no second check."""
        login = session.login
        if login.recovery_code:
            self._server.identify(session, partial(self._ask_by_code, session))
        elif login.token:
            self._ask(session, Claim(login.token, invitation=login.room))
        else:
            self._identify(session)

    def send_on(self, session: Session, invitation: str) -> None:
        """Finds a new process for a player, once its hero's release has been written."""
        claim = Claim(session.token, invitation=invitation, is_leaving=True)
        self._ledger.after_next(lambda _: self._ask(session, claim))

    def retry(self) -> None:
        """Call it on each heartbeat."""
        self._new |= dict.fromkeys(self._postponed)
        self._postponed.clear()
        now_us = self._server.now_us
        self._guesses = {who: it for who, it in self._guesses.items() if not it.is_full(now_us)}

    def next_batch(self, size: int) -> list[Request]:
        """The oldest requests. They stay until they are given to `answer`."""
        batch: list[Request] = []
        for request in list(self._new):
            if not (request.was_sent or request.session.is_waiting):
                del self._new[request]
            elif len(batch) < size:
                request.was_sent = True
                batch.append(request)
        return batch

    def answer(self, batch: Sequence[Request], outcomes: Sequence[Outcome]) -> None:
        """Acts on what the store has decided."""
        for request, outcome in zip(batch, outcomes, strict=True):
            session = request.session
            del self._new[request]
            if isinstance(outcome, Granted):
                self._grant(request, outcome)
            elif not session.is_waiting:
                pass
            elif isinstance(outcome, Redirect):
                session.token = request.claim.token
                self._server.transfer(session, outcome.url)
            elif isinstance(outcome, Recovered):
                session.name = outcome.name
                self._identify(session)  # The game's check has not seen this name yet.
            else:
                self._deny(request, outcome)

    def answer_without_store(self) -> None:
        """Lets guests in, since they want nothing of the store, and tells the others why not."""
        for request in list(self._new):
            session, claim = request.session, request.claim
            if not request.was_sent:
                del self._new[request]
            if session.is_waiting and claim.names and claim.account is None:
                name = marked_as_guest(claim.names[0])
                self._server.enter(session, Arrival(name, room=claim.invitation))
            elif session.is_waiting:
                self._server.drop(session, STORE_AWAY)

    def _ask(self, session: Session, claim: Claim) -> None:
        claim = claim._replace(address=session.origin.mark, is_local=session.origin.is_local)
        self._queue(Request(session, claim))

    def _queue(self, request: Request) -> None:
        self._new[request] = None
        self._wake()

    def _identify(self, session: Session) -> None:
        self._server.identify(session, partial(self._ask_by_name, session))

    def _ask_by_name(self, session: Session) -> None:
        names, account = [session.name], session.account
        if account and session.name == DEFAULT_NAME:  # Nobody chose it, so nobody is refused it.
            names.append(f"{DEFAULT_NAME} {account.hex()[:6]}")
        token = self._server.random_bytes(limits.TOKEN_BYTES)
        self._ask(session, Claim(token, names, account, invitation=session.login.room))

    def _ask_by_code(self, session: Session) -> None:
        fresh = TokenBucket(GUESS_INTERVAL_US, GUESS_BURST)
        if session.account is None:
            self._server.drop(session, _NO_KEY)
        elif not self._guesses.setdefault(session.origin.mark, fresh).take(self._server.now_us):
            self._server.drop(session, _TOO_MANY_GUESSES)
        else:
            code = code_digest(session.login.recovery_code)
            self._ask(session, Claim(b"", account=session.account, recovery_code=code))

    def _grant(self, request: Request, hero: Granted) -> None:
        server, ledger, session = self._server, self._ledger, request.session
        if ledger.is_releasing(hero.id):
            # It left while the store was being asked, so this data is stale.
            ledger.after_next(lambda _: self._queue(request))
            return
        if session.is_waiting:
            session.token = request.claim.token
            session.keys |= hero.keys
            if hero.account:
                session.keys.add(hero_mark(hero.account, hero.name))
        is_wanted = session.is_waiting and not server.turns_away(session)
        if player := ledger.player(hero.id):
            if is_wanted:
                server.resume(session, player, hero.invitation)
        elif is_wanted and (player := server.enter(session, self._arrival(hero))):
            ledger.track(hero, player)
        else:
            ledger.give_back(hero, request.claim.token)

    def _arrival(self, hero: Granted) -> Arrival:
        at, is_guest = spot_of(self._server.engine.plan, hero.place), hero.account is None
        return Arrival(
            hero.name,
            is_guest,
            hero.data,
            at,
            hero.id,
            hero.entrance,
            hero.account,
            hero.invitation,
        )

    def _deny(self, request: Request, why: Denied) -> None:
        server, session, is_leaving = self._server, request.session, request.claim.is_leaving
        if why is Denied.NOT_YET:
            request.was_sent = False  # It has changed nothing, so it may go with its player.
            self._postponed.append(request)
        elif why is Denied.UNKNOWN_TOKEN and is_leaving:
            server.drop(session, TAKEN_OVER)
        elif why is Denied.UNKNOWN_TOKEN:
            self._identify(session)
        elif why is Denied.NO_ROOM and (self.is_draining or is_leaving):
            server.drop(session, SHUTTING_DOWN)
        else:
            code, reason = _REFUSALS[why]
            server.drop(session, Farewell(code, reason.format(session.name)))
