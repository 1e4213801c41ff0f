"""A PostgreSQL server of the tests' own, in a temporary folder and on a free loopback port."""

import contextlib
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

HOW_TO_GET_IT = "PostgreSQL is not installed: apt install postgresql, or brew install postgresql"


def programs():
    """The folder that has initdb, or None. Debian keeps it off the PATH."""
    debians = Path("/usr/lib/postgresql").glob("*/bin/initdb") if os.name == "posix" else ()
    found = shutil.which("initdb") or max(debians, default=None)
    return found and Path(found).resolve().parent


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Postgres:
    def __init__(self, folder, settings):
        self.folder, self.port, self._settings = folder, free_port(), settings
        # It refuses to run as root.
        self.user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
        if self.user:
            shutil.chown(folder, self.user)
        self._run("initdb", "--no-sync", "--auth=trust", "--username=test", "--encoding=UTF8")

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -c unix_socket_directories= {self._settings}"
        self._run("pg_ctl", "start", "--wait", "--log", self.folder / "log", "-o", options)

    def stop(self):
        """As a crash does: what was committed is recovered from the log."""
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    @property
    def pid(self):
        return int((self.folder / "data/postmaster.pid").read_text().split()[0])

    def empty_database(self):
        """The URL of its database, emptied. Making another would take far longer."""
        url = f"postgresql://test@127.0.0.1:{self.port}/postgres"
        query(url, "DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        return url

    def _run(self, program, *words):
        command = [programs() / program, "-D", self.folder / "data", *words]
        subprocess.run(
            command, user=self.user, cwd=self.folder, check=True, stdout=subprocess.DEVNULL
        )


@contextlib.contextmanager
def running_postgres(settings="-c fsync=off"):
    with tempfile.TemporaryDirectory(prefix="tileglide-postgres-") as folder:
        server = Postgres(Path(folder), settings)
        server.start()
        try:
            yield server
        finally:
            with contextlib.suppress(subprocess.CalledProcessError):
                server.stop()


@contextlib.contextmanager
def pooled(postgres, pgbouncer):
    """The URL of PgBouncer in transaction mode, which forgets a session after each transaction."""
    port, users, settings = free_port(), postgres.folder / "users", postgres.folder / "pooler.ini"
    users.write_text('"test" ""')
    settings.write_text(
        f"[databases]\npostgres = host=127.0.0.1 port={postgres.port}\n"
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
        f"auth_type = trust\nauth_file = {users}\npool_mode = transaction\n"
        "server_reset_query_always = 1\nlog_connections = 0\nlog_disconnections = 0\n"
    )
    options = {"user": postgres.user, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([pgbouncer, settings], **options) as pooler:
        try:
            assert any("process up" in line for line in pooler.stderr)
            yield f"postgresql://test@127.0.0.1:{port}/postgres"
        finally:
            pooler.kill()


def query(location, statement):
    """Runs one statement on either kind of store, as an operator would."""
    import sqlalchemy as sa

    url = str(location).replace("postgresql:", "postgresql+psycopg:")
    url = url if "://" in url else f"sqlite:///{url}"
    engine = sa.create_engine(url, poolclass=sa.NullPool, isolation_level="AUTOCOMMIT")
    with engine.connect() as connection:
        result = connection.exec_driver_sql(statement)
        return [tuple(row) for row in result] if result.returns_rows else None
