"""The libraries of the `media` extra, which are loaded only when they are used."""

from importlib.util import find_spec

from tileglide_tools.errors import UsageError


def require(module: str, flag: str) -> None:
    """Says how to get a library that is missing."""
    if find_spec(module) is None:
        raise UsageError(f"{flag} needs {module}: install it with pip install 'tileglide[media]'")
