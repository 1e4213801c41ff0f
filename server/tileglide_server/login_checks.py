"""Runs a game's `check_login` on threads of its own, so that no other work can hold a login up."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread
from typing import NamedTuple

from tileglide_server.session import Session

# So many checks run at once for clients that are still waiting.
_MOST_AWAITED = 16
# A check cannot be stopped when its client goes, so those that hang need a limit too.
_MOST_THREADS = 256


class Check(NamedTuple):
    """One call of `check_login`."""

    session: Session
    then: Callable[[], object]
    result: Future[object]


class LoginChecks:
    """With `is_inline` there are no threads, so that a test is repeatable."""

    def __init__(self, check_login: Callable[[str, str], object], *, is_inline: bool) -> None:
        self._check_login, self._is_inline = check_login, is_inline
        self._queued: deque[Check] = deque()
        self._running: list[Check] = []

    def add(self, session: Session, then: Callable[[], object]) -> None:
        """Queues a check. `collect` starts it."""
        self._queued.append(Check(session, then, Future()))

    def collect(self) -> list[Check]:
        """Starts what has room, and gives the finished checks of clients that still wait."""
        if self._queued:
            self._start_queued()
        done = [each for each in self._running if each.result.done()]
        for each in done:
            self._running.remove(each)
        return [each for each in done if each.session.is_waiting]

    def _start_queued(self) -> None:
        self._queued = deque(each for each in self._queued if each.session.is_waiting)
        awaited = sum(each.session.is_waiting and not each.result.done() for each in self._running)
        room = min(_MOST_AWAITED - awaited, _MOST_THREADS - len(self._running))
        for _ in range(min(room, len(self._queued))):
            self._running.append(check := self._queued.popleft())
            if self._is_inline:
                self._run(check)
            else:
                Thread(target=self._run, args=[check], name="tileglide-login", daemon=True).start()

    def _run(self, check: Check) -> None:
        try:
            account = self._check_login(check.session.name, check.session.login.credential)
            if not (account is None or (isinstance(account, str) and account)):
                raise TypeError(f"check_login gave {account!r}, not an account's name or None")
        except Exception as error:
            check.result.set_exception(error)
        else:
            check.result.set_result(account)
