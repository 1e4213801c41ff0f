import runpy
from pathlib import Path

import pytest

extra_for = runpy.run_path(str(Path(__file__).parents[2] / "tools" / "run.py"))["extra_for"]


@pytest.mark.parametrize(
    ("words", "environment", "extra"),
    [
        (["play", "--net", "latency=40", "--store", "world.sqlite"], "", ""),
        (["serve", "--store", "postgresql:///world"], "", "postgres"),
        (["serve", "--store=postgres://db/world"], "", "postgres"),
        (["admin", "--store", "sslmode=prefer host=db"], "", "postgres"),
        (["play", "--plot", "a.png"], "dbname=world", "media,postgres"),
    ],
)
def test_the_launcher_installs_what_a_command_needs(words, environment, extra, monkeypatch):
    monkeypatch.setenv("TILEGLIDE_STORE", environment)

    assert extra_for(words) == extra
