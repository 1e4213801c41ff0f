import sys
from pathlib import Path

import pytest

from tests.support.command import refusal


@pytest.mark.skipif(sys.platform != "linux", reason="it takes /dev/full")
@pytest.mark.parametrize("flag", ["--trace", "--record", "--screenshot", "--plot", "--dump-state"])
def test_a_full_disk_is_reported_with_the_files_name(flag, tmp_path):
    (full := tmp_path / "full.png").symlink_to(Path("/dev/full"))

    message = refusal("lab", "--ticks", 4, "--size", "160x160", flag, full)

    assert message == f"tileglide: {full}: No space left on device\n"
