"""The tables as they are today. `migrations/` brings older stores to the same form.

Times are seconds since 1970 by the database's clock, the only one that all processes share.
Keys, accounts, tokens, recovery codes and addresses are held only as their SHA-256.
"""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
)

REVISION = 3
VERSION_TABLE = "tileglide_version"

_ID = BigInteger().with_variant(Integer, "sqlite")
metadata = MetaData()

processes = Table(
    "tileglide_processes",
    metadata,
    # Never used twice. A process that has lost its lease comes back under a new one.
    Column("epoch", _ID, primary_key=True),
    Column("url", Text, nullable=False),
    Column("room", Integer, nullable=False),  # the most players; 0 while it starts or stops
    Column("renewed", Double, nullable=False),
    Column("checkpoint", BigInteger, nullable=False),  # the number of the last one written
    Column("waiting_since", Double),  # for its turn at the world's data
    sqlite_autoincrement=True,
)

heroes = Table(
    "tileglide_heroes",
    metadata,
    Column("id", _ID, primary_key=True),
    Column("name", Text, nullable=False),
    # A guest has none of these three, and its row lasts only as long as its visit.
    Column("folded_name", Text, unique=True),
    Column("skeleton", Text, unique=True, index=True),  # the same for names that look alike
    Column("account", LargeBinary),  # the key or account that made it, which gives its identity
    Column("token", LargeBinary, unique=True),  # resumes it
    Column("owner", _ID, ForeignKey(processes.c.epoch), index=True),
    # Set while nobody plays it but its player is expected: then `owner` is only a reservation.
    Column("expected_until", Double, index=True),
    Column("entrance", Integer, nullable=False),  # how its next process is to let it in
    Column("invitation", Text),  # the code of the instance that it is on its way to
    Column("locked_until", Double),  # an operator is changing it, so nobody may claim it
    Column("address", LargeBinary),  # of its last login
    Column("founder", LargeBinary, index=True),  # the address that claimed its name
    Column("founded", Double),
    Column("map", Text, nullable=False),
    Column("x", Integer, nullable=False),
    Column("y", Integer, nullable=False),
    Column("depth", Integer, nullable=False),
    sqlite_autoincrement=True,
)

# What opens a hero: a key for each device, the game's account, and recovery codes.
secrets = Table(
    "tileglide_secrets",
    metadata,
    Column("id", _ID, primary_key=True),
    Column("hero", _ID, ForeignKey(heroes.c.id, ondelete="CASCADE"), nullable=False),
    Column("digest", LargeBinary, nullable=False, index=True),
    Column("is_code", Boolean, nullable=False),
    UniqueConstraint("hero", "digest"),
)

# Saved data has a row for each top-level key, in the order of `id`. `key` and `value` are JSON.
# A key can be too long for an index, so it is found by its hash.
hero_data = Table(
    "tileglide_hero_data",
    metadata,
    Column("id", _ID, primary_key=True),
    Column("hero", _ID, ForeignKey(heroes.c.id, ondelete="CASCADE"), nullable=False),
    Column("key_hash", LargeBinary, nullable=False, index=True),
    Column("key", Text, nullable=False),
    Column("value", Text, nullable=False),
    UniqueConstraint("hero", "key_hash"),
)

world_data = Table(
    "tileglide_world_data",
    metadata,
    Column("id", _ID, primary_key=True),
    Column("key_hash", LargeBinary, nullable=False, unique=True),
    Column("key", Text, nullable=False),
    Column("value", Text),  # null tells other processes that the key was deleted
    Column("edition", BigInteger, nullable=False, index=True),  # in which it last changed
)

# One row.
world = Table(
    "tileglide_world",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("saved_version", Integer, nullable=False),  # the game's own, for heroes too
    Column("edition", BigInteger, nullable=False),  # counts the checkpoints that changed its data
    # The process whose turn it is. No other may write the world's data.
    Column("holder", _ID, ForeignKey(processes.c.epoch, ondelete="SET NULL")),
    Column("game", Text),
    Column("game_id", Text),
    Column("fingerprint", Text),
)

# Where each region's first copy runs. Further copies exist only while heroes are in them.
homes = Table(
    "tileglide_homes",
    metadata,
    Column("region", Text, primary_key=True),
    Column("owner", _ID, ForeignKey(processes.c.epoch, ondelete="CASCADE"), nullable=False),
)

# Where each instance with a code runs.
instances = Table(
    "tileglide_instances",
    metadata,
    Column("code", Text, primary_key=True),
    Column("owner", _ID, ForeignKey(processes.c.epoch, ondelete="CASCADE"), nullable=False),
)

bans = Table(
    "tileglide_bans",
    metadata,
    Column("folded_name", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("marks", Text, nullable=False),  # in hexadecimal, with spaces between them
    Column("reason", Text, nullable=False),
    Column("until", Double),
)

messages = Table(
    "tileglide_messages",
    metadata,
    Column("id", _ID, primary_key=True),
    Column("recipient", _ID, ForeignKey(processes.c.epoch, ondelete="CASCADE"), nullable=False),
    Column("body", Text, nullable=False),
    sqlite_autoincrement=True,  # A process names the messages that it has handled by their IDs.
)
