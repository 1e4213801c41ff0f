"""Alembic runs this, on the connection and in the transaction that `database.py` gives it."""

from alembic import context

from tileglide_server.store.schema import VERSION_TABLE

context.configure(context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()
