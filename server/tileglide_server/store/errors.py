"""What can go wrong with a store. Each message is one line that names the cause."""


class StoreError(Exception):
    """The store cannot be used, or not just now."""


class StoreInUseError(StoreError):
    """Another server has this SQLite file."""


class LeaseLostError(Exception):
    """The other processes gave this one up for dead. Nothing that it holds is its own any more."""
