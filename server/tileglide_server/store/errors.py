"""What can go wrong with a store. Each message is one line that names the cause."""

import logging

log = logging.getLogger("tileglide_server.store")


class StoreError(Exception):
    """The store cannot be used, or not just now."""


class StoreInUseError(StoreError):
    """Another server has this SQLite file."""


class StoreMigratedError(StoreError):
    """A newer version of the game has taken the store over, so trying again is of no use."""


class LeaseLostError(Exception):
    """The other processes gave this one up for dead. Nothing that it holds is its own any more."""
