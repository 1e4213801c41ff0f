"""Why a change to saved data is refused, when the value itself is fine."""


class GoneError(Exception):
    """An entity or a hero was used after it had left the world."""


class RaceError(Exception):
    """A hook changed a key of `world.saved` that another process may have changed meanwhile."""
