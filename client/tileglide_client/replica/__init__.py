"""The client's copy of what the server has disclosed: integer tiles, as of the newest whole MAP.

`staging` joins a MAP's parts, `entities` and `sight` work out what it would change, and `replica`
checks the whole and only then commits it.
"""

from tileglide_client.replica.entities import Entity
from tileglide_client.replica.replica import Replica
from tileglide_protocol.look import Look

__all__ = ["Entity", "Look", "Replica"]
