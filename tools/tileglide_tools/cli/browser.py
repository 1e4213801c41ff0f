"""`play --browser`: the page's link, and a browser opened on it."""

import math
import secrets
import time
import webbrowser
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from urllib.parse import quote, urlencode

from tileglide_protocol.endpoint import LOOPBACK
from tileglide_tools.cli.client_options import PlayerOptions
from tileglide_tools.cli.identity import Identity
from tileglide_tools.cli.terminal import stop_requests

_STOP_POLL_S = 0.1
_REQUEST_TIMEOUT_S = 2


def play_in_browser(
    page_url: str, player: PlayerOptions, identity: Identity, seconds: float | None, *, opens: bool
) -> None:
    """Returns after `seconds`, or on a signal."""
    login, keyring, predict = identity.login, identity.keyring, player.chosen.get("predict")
    fields = {
        "name": player.chosen.get("name") or (keyring.name if keyring else None),
        "credential": login.credential,
        "recover": login.recovery_code,
        "room": login.room,
        "predict": None if predict is None else str(int(predict)),
    }
    link = _link(page_url, fields)
    if keyring:  # A browser that has no key of its own takes the window's, and is the same player.
        link = one_time_redirect(_link(page_url, fields | {"key": keyring.keys[0].hex()}), link)
    with stop_requests() as stop:
        print(f"Playing at {_link(page_url, fields) if opens else link} until Ctrl-C.", flush=True)
        if opens:  # Some browsers return only when they are closed.
            Thread(target=webbrowser.open, args=[link], daemon=True).start()
        until_s = time.monotonic() + (math.inf if seconds is None else seconds)
        while not stop.is_set() and time.monotonic() < until_s:
            time.sleep(_STOP_POLL_S)


def one_time_redirect(secret_link: str, later_link: str) -> str:
    """An address on loopback that leads to the secret link once, and to the other after that.

    Every user of a machine can read a browser's command line, so no key may stand there.
    """
    path, unused = f"/{secrets.token_urlsafe()}", [secret_link]

    class Redirect(BaseHTTPRequestHandler):
        timeout = _REQUEST_TIMEOUT_S

        def do_GET(self) -> None:
            if self.path != path:
                self.send_error(HTTPStatus.NOT_FOUND)
                return
            self.send_response(HTTPStatus.FOUND)
            self.send_header("Location", unused.pop() if unused else later_link)
            self.end_headers()

        def log_message(self, *_: object) -> None:
            pass

    server = HTTPServer((LOOPBACK, 0), Redirect)
    Thread(target=server.serve_forever, name="redirect", daemon=True).start()
    return f"http://{LOOPBACK}:{server.server_port}{path}"


def _link(page_url: str, fields: dict[str, str | None]) -> str:
    given = {name: value for name, value in fields.items() if value}
    return f"{page_url}#{urlencode(given, quote_via=quote)}" if given else page_url
