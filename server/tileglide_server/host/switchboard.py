"""Joins each WebSocket to its session in the server's core, and logs who comes and goes."""

import logging
from itertools import groupby
from operator import itemgetter

from tileglide_protocol import limits
from tileglide_protocol.closing import CloseCode
from tileglide_protocol.text import plain
from tileglide_server.host.clock import now_us
from tileglide_server.host.metrics import Metrics
from tileglide_server.host.peer import Peer
from tileglide_server.server import Server
from tileglide_server.session import Farewell, Session

log = logging.getLogger("tileglide_server.host")


class Switchboard:
    """Listens to peers for the server, and delivers what the server has to say."""

    def __init__(self, server: Server, metrics: Metrics) -> None:
        self._server = server
        self._metrics = metrics
        self._sessions: dict[Peer, Session] = {}
        self._peers: dict[Session, Peer] = {}

    def is_playing(self, peer: Peer) -> bool:
        """Whether a connection has a hero."""
        return peer in self._sessions and self._sessions[peer].player is not None

    def deliver(self) -> None:
        """Sends everything in the server's outbox, with one write for each connection."""
        sent_bytes = 0
        for session, items in groupby(self._server.outgoing(), key=itemgetter(0)):
            if (peer := self._peers.get(session)) is None:
                continue
            messages: list[bytes] = []
            farewell = None
            for _, item in items:
                if isinstance(item, Farewell):
                    farewell = item
                else:
                    messages.append(item)
            sent_bytes += peer.send(messages)
            if farewell is not None:
                peer.close(farewell)
        if sent_bytes:
            self._metrics.sent.inc(sent_bytes)

    def close(self, farewell: Farewell) -> None:
        """Ends every WebSocket."""
        for peer in list(self._sessions):
            peer.close(farewell)

    def opened(self, peer: Peer) -> None:
        session = self._sessions[peer] = self._server.connect(now_us())
        self._peers[session] = peer

    def received(self, peer: Peer, message: bytes) -> None:
        session = self._sessions[peer]
        was_playing = session.player is not None
        self._server.receive(session, message, now_us())
        if not was_playing and session.player is not None:
            log.info("%s joined", _who(peer, session))
        self.deliver()

    def ended(self, peer: Peer, farewell: Farewell | None, *, for_good: bool) -> None:
        session = self._sessions.pop(peer)
        del self._peers[session]
        who = _who(peer, session)
        if farewell is None:
            log.info("%s %s", who, "left" if for_good else "was cut off")
        elif farewell.code is not CloseCode.GOING_AWAY:
            for_good = farewell.blames_client
            log.warning("%s was dropped: %s", who, plain(farewell.reason, limits.MAX_TEXT_BYTES))
            self._metrics.drops.labels(farewell.code.name.lower()).inc()
        self._server.disconnect(session, for_good=for_good)

    def turned_away(self, peer: Peer, reason: str) -> None:
        log.info("%s was turned away: %s", peer.address, reason)
        self._metrics.drops.labels("handshake").inc()


def _who(peer: Peer, session: Session) -> str:
    return f"{session.name!r} ({peer.address})" if session.name else peer.address
