"""Connections that wait for a hero: newcomers, and players who are being handed over.

The two are one case. A hand-over releases the hero in a checkpoint and then claims it again on the
player's behalf, and the answer says where to go.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from tileglide_protocol import limits
from tileglide_protocol.closing import CloseCode
from tileglide_server.admission import DEFAULT_NAME, Arrival
from tileglide_server.server import ServerCore
from tileglide_server.session import Farewell, Session
from tileglide_server.store.claims import marked_as_guest
from tileglide_server.store.ledger import Baseline, Ledger
from tileglide_server.store.places import spot_of
from tileglide_server.store.records import Claim, Denied, Granted, Outcome, Redirect, digest
from tileglide_server.world.player import Player

# So that a crowd at the door holds up no checkpoint.
_CLAIMS_AT_A_TIME = 64
_SHUTTING_DOWN = Farewell(CloseCode.GOING_AWAY, "the server is shutting down")


@dataclass(eq=False)
class Request:
    """Once it has been sent it is repeated until it is answered, even if its player has gone."""

    session: Session
    claim: Claim
    was_sent: bool = False


class Logins:
    """It is the server's `Gate`. `wake` is called when there is work for the store."""

    def __init__(
        self, server: ServerCore, ledger: Ledger, wake: Callable[[], object], *, is_shared: bool
    ) -> None:
        self.is_draining = False
        self._server, self._ledger, self._wake, self._is_shared = server, ledger, wake, is_shared
        self._new: dict[Request, None] = {}
        self._postponed: list[Request] = []

    @property
    def has_new(self) -> bool:
        return bool(self._new)

    @property
    def has_postponed(self) -> bool:
        """Whether any waits for a silent process's lease to end."""
        return bool(self._postponed)

    def admit(self, session: Session) -> None:
        """See `Gate`. A token is tried first, so that a hand-over needs no second check."""
        if session.login.token and (self._is_shared or session.login.key):
            self._ask(session, Claim(session.login.token, can_follow=session.can_follow))
        else:
            self._identify(session)

    def left(self, player: Player) -> None:
        """See `Gate`."""
        if self._ledger.has(player):
            self._ledger.release(player, None)
            self._wake()

    def send_on(self, session: Session) -> None:
        """Finds a new process for a player whose hero has just been released."""
        self._ask(session, Claim(session.token, can_follow=session.can_follow, is_leaving=True))

    def retry(self) -> None:
        self._new |= dict.fromkeys(self._postponed)
        self._postponed.clear()

    def next_batch(self) -> list[Request]:
        """The oldest requests. They stay until they are given to `answer`."""
        batch: list[Request] = []
        for request in list(self._new):
            if not (request.was_sent or self._server.is_waiting(request.session)):
                del self._new[request]
            elif len(batch) < _CLAIMS_AT_A_TIME:
                request.was_sent = True
                batch.append(request)
        return batch

    def answer(self, batch: Sequence[Request], outcomes: Sequence[Outcome]) -> None:
        for request, outcome in zip(batch, outcomes, strict=True):
            del self._new[request]
            if isinstance(outcome, Granted):
                self._grant(request, outcome)
            elif not self._server.is_waiting(request.session):
                pass
            elif isinstance(outcome, Redirect):
                self._server.transfer(request.session, outcome.url, request.claim.token)
            else:
                self._deny(request, outcome)

    def admit_guests(self) -> None:
        """While the store is away, those who want nothing of it need not wait."""
        for request in list(self._new):
            session, claim = request.session, request.claim
            if not self._server.is_waiting(session):
                if not request.was_sent:
                    del self._new[request]
            elif claim.names and claim.account is None:
                self._server.enter(session, claim.token, Arrival(marked_as_guest(claim.names[0])))

    def _ask(self, session: Session, claim: Claim) -> None:
        self._new[Request(session, claim)] = None
        self._wake()

    def _identify(self, session: Session) -> None:
        self._server.check_login(session, partial(self._ask_by_name, session))

    def _ask_by_name(self, session: Session, game_account: str | None) -> None:
        names, account = [session.name], None
        if game_account is not None:
            account = digest(b"account " + game_account.encode(errors="backslashreplace"))
        elif session.login.key:
            account = digest(b"key " + session.login.key)
        if account and session.name == DEFAULT_NAME:  # Nobody chose it, so nobody is refused it.
            names.append(f"{DEFAULT_NAME} {account.hex()[:6]}")
        token = self._server.random_bytes(limits.TOKEN_BYTES)
        self._ask(session, Claim(token, names, account, session.can_follow))

    def _grant(self, request: Request, hero: Granted) -> None:
        server, ledger = self._server, self._ledger
        session, token = request.session, request.claim.token
        is_waiting = server.is_waiting(session)
        if hero.id is not None and ledger.is_releasing(hero.id):
            self._new[request] = None  # It left while the store was asked: this data is stale.
        elif hero.id is not None and (player := ledger.player(hero.id)):
            if is_waiting:
                server.resume(session, token, player)
        else:
            data, at = Baseline(hero.data, hero.data), spot_of(server.world.plan, hero.place)
            arrival = Arrival(hero.name, hero.is_guest, hero.data, at, hero.id, hero.entrance)
            player = server.enter(session, token, arrival) if is_waiting else None
            if hero.id is not None and player:
                ledger.track(hero.id, player, data)
            elif hero.id is not None:
                ledger.give_back(hero.id, token, hero.entrance)

    def _deny(self, request: Request, why: Denied) -> None:
        server, session = self._server, request.session
        if why is Denied.NOT_YET:
            self._postponed.append(request)
        elif why is Denied.NAME_TAKEN:
            taken = (
                f"the name {session.name!r} belongs to another player; if it is yours, "
                "join at the address and on the device that you used before"
            )
            server.refuse(session, Farewell(CloseCode.POLICY, taken))
        elif why is Denied.DAMAGED:
            server.refuse(session, Farewell(CloseCode.POLICY, "this hero's saved data is damaged"))
        elif why is Denied.UNKNOWN_TOKEN and not request.claim.is_leaving:
            self._identify(session)
        elif why is Denied.UNKNOWN_TOKEN:
            server.drop(session, Farewell(CloseCode.REPLACED, "the hero was resumed elsewhere"))
        elif self.is_draining or request.claim.is_leaving:
            server.drop(session, _SHUTTING_DOWN)
        else:
            server.refuse(session, Farewell(CloseCode.FULL, "the server is full"))
