"""What each HTTP request gets. No route changes anything, and none touches the file system."""

import re
from http import HTTPStatus
from urllib.parse import urlsplit

from prometheus_client import CONTENT_TYPE_LATEST
from websockets.datastructures import Headers
from websockets.http11 import Request, Response

from tileglide_protocol.endpoint import LOOPBACK
from tileglide_protocol.text import plain
from tileglide_server.host import page
from tileglide_server.host.keeper import Keeper
from tileglide_server.host.listening import reachable_hosts
from tileglide_server.host.metrics import Metrics
from tileglide_server.host.options import HostOptions
from tileglide_server.host.origins import is_of_the_world, may_connect
from tileglide_server.server import ServerCore

_TEXT = "text/plain; charset=utf-8"
_ASSET = re.compile("/assets/([0-9a-f]{64})")
# An asset's address is its hash, so what is found there never changes.
_FOR_EVER = "public, max-age=31536000, immutable"
_GZIP = re.compile(r"\bgzip\b(?!\s*;\s*q=0(\.0*)?\s*(,|$))", re.IGNORECASE)
_LONGEST_ORIGIN_BYTES = 100
# Scripts and styles come from this server's files alone.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; worker-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; connect-src 'self'"
)


class Routes:
    """The WebSocket and the page at `/`, then `/web/`, `/assets/`, `/healthz` and `/metrics`."""

    def __init__(
        self, server: ServerCore, metrics: Metrics, options: HostOptions, keeper: Keeper
    ) -> None:
        self.is_draining = False
        self._keeper = keeper
        self._own_hosts = {"localhost", LOOPBACK, "::1", *reachable_hosts(options.host)}
        self._server = server
        self._metrics = metrics
        self._options = options
        self._page = page.read_page(page.page_folder()) if options.web else {}
        self._prefix = urlsplit(options.public_url or "").path.rstrip("/")

    def answer(self, request: Request) -> Response | None:
        """The response, or None for a request that may become a WebSocket."""
        path, headers = self._own_path(request), request.headers
        is_page = path in self._page and "Upgrade" not in headers
        origins = headers.get_all("Origin")  # Only browsers send one.
        host = _joined(headers, "Host")
        foreign = [each for each in origins if not self._allows(each, host)]
        # The page's files are no secret, and only a page that loads can say why it cannot join.
        if foreign and not is_page:
            return refusal(
                HTTPStatus.FORBIDDEN,
                f"pages from {plain(foreign[0], _LONGEST_ORIGIN_BYTES)!r} may not connect; "
                "name that address with --public-url or --origin",
            )
        method = getattr(request, "method", "GET")  # websockets before 17 parses no other
        if method not in ("GET", "HEAD"):
            response = refusal(HTTPStatus.METHOD_NOT_ALLOWED, "only GET and HEAD are served")
            response.headers["Allow"] = "GET, HEAD"
        elif is_page:
            response = _page_file(self._page[path], headers)
            # A page may be handed to a process that had not started when the page was loaded.
            others = " ws: wss:" if self._keeper.urls else ""
            response.headers["Content-Security-Policy"] = _POLICY + others
        elif path == "/" or (not path and "Upgrade" in headers):
            return None
        else:
            response = self._get(path)
        response.headers["Vary"] = "Origin, Accept-Encoding" if is_page else "Origin"
        if origins and not foreign:
            response.headers["Access-Control-Allow-Origin"] = origins[0]
        if method == "HEAD":
            response.body = b""
        return response

    def _allows(self, origin: str, host: str) -> bool:
        return may_connect(origin, host, self._options) or is_of_the_world(
            origin, self._keeper.urls, self._own_hosts
        )

    def _own_path(self, request: Request) -> str:
        """A reverse proxy may take the public URL's path off, or leave it on."""
        path = request.path.partition("?")[0]
        is_ours = path in self._page or _ASSET.fullmatch(path)
        if not is_ours and f"{path}/".startswith(f"{self._prefix}/"):
            return path.removeprefix(self._prefix)
        return path

    def _get(self, path: str) -> Response:
        if not path:  # The page's relative links need the slash.
            response = _response(HTTPStatus.TEMPORARY_REDIRECT, _TEXT, b"")
            response.headers["Location"] = f"{self._prefix}/"
            return response
        if path == "/healthz":
            if self.is_draining:
                return refusal(HTTPStatus.SERVICE_UNAVAILABLE, "the server is shutting down")
            return _response(HTTPStatus.OK, _TEXT, b"ok\n")
        if path == "/metrics" and self._options.metrics:
            return _response(HTTPStatus.OK, CONTENT_TYPE_LATEST, self._metrics.page())
        named = _ASSET.fullmatch(path)
        if named and (asset := self._server.images.get(bytes.fromhex(named[1]))) is not None:
            response = _response(HTTPStatus.OK, "application/octet-stream", asset)
            response.headers["Cache-Control"] = _FOR_EVER
            return response
        return refusal(HTTPStatus.NOT_FOUND, "there is nothing here")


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
