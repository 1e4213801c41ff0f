import os
import re
import shutil

import pytest

from tests.server.store.coins import write_game
from tests.server.store.processes import Serve
from tests.support.postgres import HOW_TO_GET_IT, programs, running_postgres


def _missing(reason):
    (pytest.fail if os.environ.get("CI", "").lower() in ("true", "1") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def postgres():
    if not programs():
        _missing(HOW_TO_GET_IT)
    with running_postgres() as server:
        yield server


@pytest.fixture
def shared(postgres):
    """The URL of an empty PostgreSQL database."""
    return postgres.empty_database()


@pytest.fixture(params=["sqlite", "postgresql"])
def location(request, tmp_path):
    """An empty store of each kind."""
    if request.param == "sqlite":
        return tmp_path / "world.sqlite"
    return request.getfixturevalue("shared")


@pytest.fixture
def nginx():
    return shutil.which("nginx") or _missing("nginx is not installed: apt install nginx-light")


@pytest.fixture
def pgbouncer():
    found = shutil.which("pgbouncer", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    return found or _missing("PgBouncer is not installed: apt install pgbouncer")


@pytest.fixture
def serve(tmp_path):
    """Starts real processes, and kills those that the test leaves."""
    started = []

    async def serve(*words, port=0):
        started.append(Serve(tmp_path / f"serve-{len(started)}.txt", *words, port=port))
        return await started[-1].start()

    yield serve
    for each in started:
        each.kill()
        # A mistake in a game's hook is logged with its traceback, after a line that names it.
        assert not re.search(r"^(?!.*rules\.py:\d+).*\nTraceback", each.log.read_text(), re.M)


@pytest.fixture
def game(tmp_path):
    return write_game(tmp_path / "game")


@pytest.fixture
def file(tmp_path):
    return tmp_path / "world.sqlite"
