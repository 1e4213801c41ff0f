"""Carries messages between each WebSocket and its session, and logs who comes and goes."""

import logging
from functools import partial
from itertools import groupby
from operator import itemgetter

from tileglide_protocol import limits
from tileglide_protocol.closing import CloseCode, Farewell
from tileglide_protocol.text import plain
from tileglide_server.host.clock import now_us
from tileglide_server.host.metrics import Metrics
from tileglide_server.host.peer import Peer
from tileglide_server.host.quotas import Quotas
from tileglide_server.host.siblings import Siblings
from tileglide_server.host.visitors import Visitor, read_ip
from tileglide_server.host.websocket import WebSocket
from tileglide_server.server import ServerCore
from tileglide_server.session import Session, blames_client

log = logging.getLogger("tileglide_server.host")

_OVER_QUOTA = Farewell(CloseCode.FULL, "too many players have come from your address")
_OUT_OF_REACH = Farewell(
    CloseCode.REFUSED,
    "this world has several processes behind a proxy: its operator must give them --public-url",
)


class Dispatcher:
    """Listens to WebSockets for the server, and delivers what the server has to say."""

    def __init__(
        self, server: ServerCore, metrics: Metrics, quotas: Quotas, siblings: Siblings
    ) -> None:
        self._server = server
        self._metrics = metrics
        self._quotas = quotas
        self._siblings = siblings
        self._sessions: dict[Peer, Session] = {}
        self._websockets: dict[Session, WebSocket] = {}
        self._joining: set[Session] = set()  # A store may admit them long after their login.
        self._has_warned_of_proxy = False

    def has_session(self, peer: Peer) -> bool:
        """Whether a connection is an open WebSocket."""
        return peer in self._sessions

    def is_playing(self, peer: Peer) -> bool:
        """Whether a connection has a hero."""
        return peer in self._sessions and self._sessions[peer].player is not None

    def deliver(self) -> None:
        """Sends everything in the server's outbox, with one write for each connection."""
        sent_bytes, joining = 0, self._joining
        for session, items in groupby(self._server.outgoing(), key=itemgetter(0)):
            if (websocket := self._websockets.get(session)) is None:
                continue
            if joining and session in joining and session.player is not None:
                joining.remove(session)
                log.info("%s joined", _who(websocket.peer, session))
            messages: list[bytes] = []
            farewell = None
            for _, item in items:
                if isinstance(item, bytes):
                    messages.append(item)
                else:
                    farewell = item
            sent_bytes += websocket.send(messages)
            if farewell is not None:
                websocket.close(farewell)
        if sent_bytes:
            self._metrics.sent.inc(sent_bytes)

    def close(self, farewell: Farewell) -> None:
        """Ends every WebSocket."""
        for websocket in list(self._websockets.values()):
            websocket.close(farewell)

    def opened(self, websocket: WebSocket) -> None:
        # These refusals come after the upgrade, because a page is never shown why one failed.
        if not self._siblings.are_in_reach_of(visitor := websocket.visitor):
            log.error("%s cannot join: %s", websocket.peer.label, _OUT_OF_REACH.reason)
            websocket.close(_OUT_OF_REACH)
            return
        if not self._quotas.take_place(visitor.ip, now_us()):
            websocket.close(_OVER_QUOTA)
            return
        reach = partial(self._siblings.url_for, visitor)
        session = self._server.connect(now_us(), self._address_of(visitor), reach)
        self._sessions[websocket.peer] = session
        self._websockets[session] = websocket
        self._joining.add(session)

    def received(self, websocket: WebSocket, message: bytes) -> None:
        self._server.receive(self._sessions[websocket.peer], message, now_us())
        self.deliver()

    def ended(self, websocket: WebSocket, farewell: Farewell | None, *, for_good: bool) -> None:
        session = self._sessions.pop(websocket.peer, None)
        if session is None:
            self.turned_away(websocket.peer, farewell.reason if farewell else "it left")
            return
        del self._websockets[session]
        self._joining.discard(session)
        self._quotas.free_place(websocket.visitor.ip)
        who = _who(websocket.peer, session)
        if farewell is None:
            log.info("%s %s", who, "left" if for_good else "was cut off")
        elif farewell.code is CloseCode.MOVED:
            log.info("%s moved to another process", who)
        elif farewell.code not in (CloseCode.GOING_AWAY, CloseCode.RELOADING):
            for_good = blames_client(farewell)
            log.warning("%s was dropped: %s", who, plain(farewell.reason, limits.MAX_TEXT_BYTES))
            self._metrics.drops.labels(farewell.code.name.lower()).inc()
        self._server.disconnect(session, for_good=for_good)

    def turned_away(self, peer: Peer, reason: str) -> None:
        """Notes a connection that was ended before it had a session."""
        log.info("%s was turned away: %s", peer.label, reason)
        self._metrics.drops.labels("handshake").inc()

    def _address_of(self, visitor: Visitor) -> str:
        """Empty behind an untrusted proxy on this machine, or one ban would keep everybody out."""
        ip, is_trusted = visitor.ip, visitor.ip in self._quotas.trusted_proxies
        if not visitor.is_forwarded or is_trusted or not read_ip(ip).is_loopback:
            return ip
        if not self._has_warned_of_proxy:
            self._has_warned_of_proxy = True
            log.warning(
                "players come through a proxy, so no address can be limited or banned: "
                "give --trust-proxy %s",
                read_ip(ip),
            )
        return ""


def _who(peer: Peer, session: Session) -> str:
    return f"{session.name!r} ({peer.label})" if session.name else peer.label
