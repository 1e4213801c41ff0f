import pytest

from tests.support.maps import write_map
from tileglide_server.maps import MapOptions, load_world


@pytest.fixture(params=["tmx", "tmj"])
def path(request, tmp_path):
    """Where a test's map goes, once in each format."""
    return tmp_path / f"map.{request.param}"


@pytest.fixture
def load(path):
    """Writes a map and reads it back."""

    def write_and_load(*layers, options=None, **fields):
        return load_world(write_map(path, *layers, **fields), options or MapOptions())

    return write_and_load
