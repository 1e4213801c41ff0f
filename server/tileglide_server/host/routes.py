"""What each HTTP request gets. No route changes anything, and none touches the file system."""

import re
from http import HTTPStatus
from urllib.parse import urlsplit

from prometheus_client import CONTENT_TYPE_LATEST
from websockets.datastructures import Headers
from websockets.http11 import Request, Response

from tileglide_protocol.text import plain
from tileglide_server.host import page
from tileglide_server.host.keeper import Keeper
from tileglide_server.host.metrics import Metrics
from tileglide_server.host.options import HostOptions
from tileglide_server.host.origins import may_connect
from tileglide_server.host.siblings import Siblings
from tileglide_server.host.visitors import Networks, Visitor, is_local
from tileglide_server.server import ServerCore

_TEXT = "text/plain; charset=utf-8"
_ASSET = re.compile("/assets/([0-9a-f]{64})")
# An asset's address is its hash, so what is found there never changes.
_FOR_EVER = "public, max-age=31536000, immutable"
_GZIP = re.compile(r"\bgzip\b(?!\s*;\s*q=0(\.0*)?\s*(,|$))", re.IGNORECASE)
_LONGEST_ORIGIN_BYTES = 100
_SOURCE = re.compile(r"[\w.:/*-]+", re.ASCII)  # what a policy can name
# Scripts and styles come from this server's files alone.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; worker-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors {framers}; connect-src 'self'{others}"
)
# A policy has effect only on the page and on its worker, and would weigh on every other file.
_UNDER_POLICY = ("/", "/web/app/socket.js")
# Well beyond a hiccup of the database, and soon enough for a monitor to matter.
_UNHEALTHY_AFTER_S = 30


class Routes:
    """The WebSocket and the page at `/`, then `/web/`, `/assets/`, `/healthz` and `/metrics`."""

    def __init__(
        self,
        server: ServerCore,
        metrics: Metrics,
        options: HostOptions,
        keeper: Keeper,
        siblings: Siblings,
    ) -> None:
        self.is_draining = False
        self._keeper = keeper
        self._siblings = siblings
        self._own_hosts = siblings.own_hosts
        self._metrics_from = Networks(options.metrics_from, "address for /metrics")
        self._framers = " ".join(filter(_SOURCE.fullmatch, options.allowed_origins)) or "'none'"
        self._server = server
        self._metrics = metrics
        self._options = options
        self._page = page.read_page(page.page_folder()) if options.web else {}
        self._prefix = urlsplit(options.public_url or "").path.rstrip("/")

    def answer(self, request: Request, visitor: Visitor) -> Response | None:
        """The response, or None for a request that may become a WebSocket."""
        path, headers = self._own_path(request), request.headers
        wants_websocket = "websocket" in _joined(headers, "Upgrade").lower()
        is_page = path in self._page and not wants_websocket
        origins = headers.get_all("Origin")  # Only browsers send one.
        host = _joined(headers, "Host")
        foreign = [each for each in origins if not self._allows(each, host, visitor)]
        # The page's files are no secret, and only a page that loads can say why it cannot join.
        if foreign and not is_page:
            return refusal(
                HTTPStatus.FORBIDDEN,
                f"pages from {plain(foreign[0], _LONGEST_ORIGIN_BYTES)!r} may not connect; "
                "name that address with --public-url or --origin",
            )
        if request.method not in ("GET", "HEAD"):
            response = refusal(HTTPStatus.METHOD_NOT_ALLOWED, "only GET and HEAD are served")
            response.headers["Allow"] = "GET, HEAD"
        elif is_page:
            response = _page_file(self._page[path], headers)
            if path in _UNDER_POLICY:
                # A page may be handed to a process that had not started when the page was loaded.
                others = " ws: wss:" if self._keeper.urls else ""
                policy = _POLICY.format(framers=self._framers, others=others)
                response.headers["Content-Security-Policy"] = policy
        elif path == "/" or (not path and wants_websocket):
            return None
        else:
            response = self._get(path, visitor)
        response.headers["Vary"] = "Origin, Accept-Encoding" if is_page else "Origin"
        if origins and not foreign:
            response.headers["Access-Control-Allow-Origin"] = origins[0]
        if request.method == "HEAD":
            response.body = b""
        return response

    def _allows(self, origin: str, host: str, visitor: Visitor) -> bool:
        return may_connect(origin, host, self._options) or self._siblings.served(origin, visitor)

    def _own_path(self, request: Request) -> str:
        """A reverse proxy may take the public URL's path off, or leave it on."""
        path = request.path.partition("?")[0]
        is_ours = path in self._page or _ASSET.fullmatch(path)
        if not is_ours and f"{path}/".startswith(f"{self._prefix}/"):
            return path.removeprefix(self._prefix)
        return path

    def _get(self, path: str, visitor: Visitor) -> Response:
        if not path:  # The page's relative links need the slash.
            response = _response(HTTPStatus.TEMPORARY_REDIRECT, _TEXT, b"")
            response.headers["Location"] = f"{self._prefix}/"
            return response
        if path == "/healthz":
            return self._health()
        if path == "/metrics" and self._options.metrics:
            if is_local(visitor, self._own_hosts) or visitor.ip in self._metrics_from:
                return _response(HTTPStatus.OK, CONTENT_TYPE_LATEST, self._metrics.page())
            why = "metrics are for the server's own machine; see --metrics-from"
            return refusal(HTTPStatus.FORBIDDEN, why)
        named = _ASSET.fullmatch(path)
        if named and (asset := self._server.images.get(bytes.fromhex(named[1]))) is not None:
            response = _response(HTTPStatus.OK, "application/octet-stream", asset)
            response.headers["Cache-Control"] = _FOR_EVER
            return response
        return refusal(HTTPStatus.NOT_FOUND, "there is nothing here")

    def _health(self) -> Response:
        if self.is_draining:
            return refusal(HTTPStatus.SERVICE_UNAVAILABLE, "the server is shutting down")
        if (unsaved_s := self._keeper.unsaved_s) >= _UNHEALTHY_AFTER_S:
            why = f"the store has taken no save for {unsaved_s:.0f} s"
            return refusal(HTTPStatus.SERVICE_UNAVAILABLE, why)
        return _response(HTTPStatus.OK, _TEXT, b"ok\n")


def refusal(status: HTTPStatus, reason: str) -> Response:
    """An error, with its reason as plain text."""
    return _response(status, _TEXT, f"{reason}\n".encode())


def _page_file(file: page.PageFile, asked: Headers) -> Response:
    compress = bool(_GZIP.search(_joined(asked, "Accept-Encoding")))
    body = file.gzipped if compress else file.content
    if file.etag.removeprefix("W/") in _joined(asked, "If-None-Match"):
        response = _response(HTTPStatus.NOT_MODIFIED, file.content_type, body)
        response.body = b""
    else:
        response = _response(HTTPStatus.OK, file.content_type, body)
    if compress:
        response.headers["Content-Encoding"] = "gzip"
    response.headers["ETag"] = file.etag
    response.headers["Cache-Control"] = "no-cache"  # kept, but checked: an upgrade shows at once
    return response


def _joined(headers: Headers, name: str) -> str:
    return ", ".join(headers.get_all(name))


def _response(status: HTTPStatus, content_type: str, body: bytes) -> Response:
    headers = {
        "Connection": "close",
        "Content-Length": str(len(body)),
        "Content-Type": content_type,
        "X-Content-Type-Options": "nosniff",
    }
    return Response(status.value, status.phrase, Headers(headers), body)
