import subprocess
import sys
from importlib import import_module

import pytest

import tileglide


@pytest.mark.parametrize("module", tileglide._MODULES)
def test_each_public_name_is_the_real_modules_own(module):
    real = import_module(module)

    assert [n for n in real.__all__ if getattr(tileglide, n) is not getattr(real, n)] == []
    assert set(real.__all__) <= set(tileglide.__all__)


def test_glider_loads_no_server_and_no_pygame():
    program = "import sys; from tileglide import Glider; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()

    assert "tileglide_client.motion.glider" in loaded
    assert not {"tileglide_server", "pygame", "websockets"} & set(loaded)


def test_a_misspelt_name_is_an_import_error():
    with pytest.raises(ImportError, match="Rulez"):
        from tileglide import Rulez  # noqa: F401
