"""The tables as they are today. `migrations/` makes them, and a test holds the two equal.

Times are seconds since 1970 by the database's clock, the only one that all processes share.
"""

from sqlalchemy import (
    BigInteger,
    Column,
    Double,
    ForeignKey,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

REVISION = 2
VERSION_TABLE = "tileglide_version"

_ID = BigInteger().with_variant(Integer, "sqlite")
metadata = MetaData()

processes = Table(
    "tileglide_processes",
    metadata,
    # Never used twice. A process that has lost its lease comes back under a new one.
    Column("epoch", _ID, primary_key=True),
    Column("url", Text, nullable=False),
    Column("room", Integer, nullable=False),  # the most players; 0 while it shuts down
    Column("renewed", Double, nullable=False),
    Column("checkpoint", BigInteger, nullable=False),  # the number of the last one written
    sqlite_autoincrement=True,
)

heroes = Table(
    "tileglide_heroes",
    metadata,
    Column("id", _ID, primary_key=True),
    Column("name", Text, nullable=False),
    # A guest has neither of these two, and its row lasts only as long as its visit.
    Column("folded_name", Text, unique=True),
    Column("account", LargeBinary),  # a SHA-256
    Column("token", LargeBinary, unique=True),  # the SHA-256 of its resume token
    Column("owner", _ID, ForeignKey(processes.c.epoch), index=True),
    # Set while nobody plays it but its player is expected: then `owner` is only a reservation.
    Column("expected_until", Double, index=True),
    Column("entrance", Integer, nullable=False),  # how its next process is to let it in
    Column("map", Text, nullable=False),
    Column("x", Integer, nullable=False),
    Column("y", Integer, nullable=False),
    Column("depth", Integer, nullable=False),
    Column("data", Text, nullable=False),
    sqlite_autoincrement=True,
)

# Where each region's first copy runs. Further copies exist only while heroes are in them.
homes = Table(
    "tileglide_homes",
    metadata,
    Column("region", Text, primary_key=True),
    Column("owner", _ID, ForeignKey(processes.c.epoch, ondelete="CASCADE"), nullable=False),
)

# One row.
world = Table(
    "tileglide_world",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("saved_version", Integer, nullable=False),  # the game's own, for heroes too
    Column("data", Text, nullable=False),
    Column("edition", BigInteger, nullable=False),  # counts the changes to `data`
    Column("holder", _ID, ForeignKey(processes.c.epoch, ondelete="SET NULL")),
    Column("game", Text),
)

messages = Table(
    "tileglide_messages",
    metadata,
    Column("id", _ID, primary_key=True),
    Column("recipient", _ID, ForeignKey(processes.c.epoch, ondelete="CASCADE"), nullable=False),
    Column("body", Text, nullable=False),
)
