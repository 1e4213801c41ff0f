"""What a game or a player asks of the store, to be answered between later ticks."""

from collections import deque
from collections.abc import Callable
from functools import partial
from weakref import WeakKeyDictionary

from tileglide_protocol.messages import RecoveryCode
from tileglide_server.server import ServerCore
from tileglide_server.session import Session
from tileglide_server.store.ledger import Ledger
from tileglide_server.store.records import Job
from tileglide_server.store.secrets import code_digest, new_recovery_code
from tileglide_server.store.store import Store


class Questions:
    """`wake` is called when there is work for the store."""

    def __init__(
        self, store: Store, server: ServerCore, ledger: Ledger, wake: Callable[[], object]
    ) -> None:
        self._store, self._server, self._ledger, self._wake = store, server, ledger, wake
        self._jobs: deque[Job] = deque()
        # A connection gets one code however often it asks. It is empty until it has been saved.
        self._codes: WeakKeyDictionary[Session, str] = WeakKeyDictionary()

    def next_job(self) -> Job | None:
        """The oldest question."""
        return self._jobs.popleft() if self._jobs else None

    def make_recovery_code(self, session: Session) -> None:
        """Sends a player a code, once the store has its digest. A guest gets an empty one."""
        player, codes = session.player, self._codes
        hero = None if player is None or player.is_guest else self._ledger.id_of(player)
        if hero is None or codes.get(session):
            self._server.send(session, RecoveryCode(codes.get(session, "")))
        elif session not in codes:
            code, codes[session] = new_recovery_code(self._server.random_bytes), ""
            self._ledger.next.recovery_codes.append((hero, code_digest(code)))
            self._ledger.after_next(partial(self._send_code, session, code))
            self._wake()

    def find_instance(self, code: str, then: Callable[[bool], object]) -> None:
        """Tells `then` whether another process runs the instance with a code."""
        look = partial(self._store.has_instance_elsewhere, code)
        self._jobs.append(Job(look, then, partial(then, False)))
        self._wake()

    def _send_code(self, session: Session, code: str, is_saved: bool) -> None:
        if is_saved:
            self._codes[session] = code
        else:
            del self._codes[session]
        self._server.send(session, RecoveryCode(code if is_saved else ""))
