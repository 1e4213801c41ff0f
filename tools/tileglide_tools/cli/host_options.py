"""The options of the commands that open a port, and how they announce it."""

import contextlib
import secrets
from typing import Annotated
from urllib.parse import urlsplit

import typer

from tileglide_server.host.options import ANY_ORIGIN
from tileglide_tools.errors import UsageError
from tileglide_tools.link.conditions import quoted

GameArgument = Annotated[
    str,
    typer.Argument(
        metavar="[GAME|MAP]", help="A game's folder, a Tiled map, or the name of a bundled one."
    ),
]
HostOption = Annotated[
    str, typer.Option(metavar="ADDRESS", help="The address to listen on; 0.0.0.0 is all.")
]
PortOption = Annotated[int, typer.Option(metavar="P", min=0, max=65535, help="0 picks one.")]


def hosting(*names: str, metavar: str | None = None, help: str) -> object:
    """An option in the help's panel for operators."""
    return typer.Option(*names, metavar=metavar, help=help, rich_help_panel="Hosting")


def checked_origin(origin: str) -> str:
    """Raises UsageError."""
    with contextlib.suppress(ValueError):
        url = urlsplit(origin)
        if origin == ANY_ORIGIN or (url.scheme and url.netloc and url.path in ("", "/")):
            return origin
    raise UsageError(f"bad --origin {quoted(origin)}: expected one such as https://example.com")


def fresh_seed() -> int:
    """A seed that no player can guess, so that a restart does not repeat the same loot."""
    return secrets.randbits(63)


def invitation(page_urls: list[str]) -> str:
    """The line that tells people where to play."""
    return f"to play in a browser, open {' or '.join(page_urls)}"
