"""A hero's keys and recovery codes. The store sees only their digests."""

import base64
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence

import sqlalchemy as sa

from tileglide_server.admission import digest
from tileglide_server.store.rows import execute_for_each, insert
from tileglide_server.store.schema import secrets

# Of each kind, for one hero. Beyond it the oldest is forgotten.
MAX_SECRETS = 100
# 80 bits: too many to guess even with a copy of the store, so a fast hash is enough.
_CODE_BYTES = 10
# Crockford's base 32 has no I, L, O or U, and reads the first three as digits.
_TO_CROCKFORD = bytes.maketrans(
    b"ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", b"0123456789ABCDEFGHJKMNPQRSTVWXYZ"
)
_MISREAD = str.maketrans("ILO", "110")

_OF_ONE_KIND = (secrets.c.hero == sa.bindparam("whose"), secrets.c.is_code == sa.bindparam("kind"))
_NEWEST = (
    sa.select(secrets.c.id).where(*_OF_ONE_KIND).order_by(secrets.c.id.desc()).limit(MAX_SECRETS)
)
_FORGET_OLDEST = secrets.delete().where(*_OF_ONE_KIND, secrets.c.id.not_in(_NEWEST.correlate(None)))


def new_recovery_code(random_bytes: Callable[[int], bytes]) -> str:
    """Sixteen characters, in groups of four."""
    letters = base64.b32encode(random_bytes(_CODE_BYTES)).translate(_TO_CROCKFORD).decode()
    return "-".join(letters[at : at + 4] for at in range(0, len(letters), 4))


def code_digest(typed: str) -> bytes:
    """The same however a code is typed: in any case, with any spaces or dashes."""
    letters = unicodedata.normalize("NFKC", typed).upper().translate(_MISREAD)
    return digest(b"recovery " + "".join(filter(str.isalnum, letters)).encode())


def add_secrets(
    connection: sa.Connection, added: Sequence[tuple[int, bytes]], *, is_code: bool
) -> None:
    """Adds a digest to each hero, given by its ID."""
    if added:
        rows = [{"hero": hero, "digest": each, "is_code": is_code} for hero, each in added]
        execute_for_each(connection, insert(connection, secrets).on_conflict_do_nothing(), rows)


def forget_oldest(connection: sa.Connection, heroes: Collection[int], *, is_code: bool) -> None:
    """Keeps each hero within `MAX_SECRETS`."""
    rows = [{"whose": hero, "kind": is_code} for hero in heroes]
    execute_for_each(connection, _FORGET_OLDEST, rows)


def read_keys(connection: sa.Connection, heroes: Collection[int]) -> Mapping[int, set[bytes]]:
    """The digests of the keys and accounts that open each hero."""
    found: dict[int, set[bytes]] = defaultdict(set)
    if heroes:
        query = sa.select(secrets.c.hero, secrets.c.digest).where(secrets.c.hero.in_(heroes))
        for hero, each in connection.execute(query.where(~secrets.c.is_code)):
            found[hero].add(each)
    return found
