"""What each HTTP request gets. No route changes anything, and none touches the file system."""

from collections.abc import Mapping
from http import HTTPStatus

from prometheus_client import CONTENT_TYPE_LATEST
from websockets.datastructures import Headers
from websockets.http11 import Request, Response

from tileglide_server.host.metrics import Metrics
from tileglide_server.host.options import HostOptions

_TEXT = "text/plain; charset=utf-8"
# An image's address is its hash, so what is found there never changes.
_FOR_EVER = "public, max-age=31536000, immutable"


class Routes:
    """`/`, `/assets/<sha256>`, `/healthz` and `/metrics`."""

    def __init__(
        self, images: Mapping[bytes, bytes], metrics: Metrics, options: HostOptions
    ) -> None:
        self._assets = {f"/assets/{digest.hex()}": image for digest, image in images.items()}
        self._metrics = metrics
        self._options = options

    def answer(self, request: Request) -> Response | None:
        """The response, or None for a request that may become a WebSocket."""
        # Only browsers send an origin. The host has no page of its own, so all are foreign.
        origins = request.headers.get_all("Origin")
        if not all(map(self._options.allows, origins)):
            return refusal(HTTPStatus.FORBIDDEN, "pages from this origin may not connect")
        path = request.path.partition("?")[0]
        if request.method not in ("GET", "HEAD"):
            response = refusal(HTTPStatus.METHOD_NOT_ALLOWED, "only GET and HEAD are served")
            response.headers["Allow"] = "GET, HEAD"
        elif path == "/":
            return None
        else:
            response = self._get(path)
        response.headers["Vary"] = "Origin"
        if origins:
            response.headers["Access-Control-Allow-Origin"] = origins[0]
        if request.method == "HEAD":
            response.body = b""
        return response

    def _get(self, path: str) -> Response:
        if path == "/healthz":
            return _response(HTTPStatus.OK, _TEXT, b"ok\n")
        if path == "/metrics" and self._options.metrics:
            return _response(HTTPStatus.OK, CONTENT_TYPE_LATEST, self._metrics.page())
        if path in self._assets:
            response = _response(HTTPStatus.OK, "application/octet-stream", self._assets[path])
            response.headers["Cache-Control"] = _FOR_EVER
            return response
        return refusal(HTTPStatus.NOT_FOUND, "there is nothing here")


def refusal(status: HTTPStatus, reason: str) -> Response:
    """An error, with its reason as plain text."""
    return _response(status, _TEXT, f"{reason}\n".encode())


def _response(status: HTTPStatus, content_type: str, body: bytes) -> Response:
    headers = {
        "Connection": "close",
        "Content-Length": str(len(body)),
        "Content-Type": content_type,
        "X-Content-Type-Options": "nosniff",
    }
    return Response(status.value, status.phrase, Headers(headers), body)
