from pathlib import Path

import pytest

from tileglide_server.combat.kinds import KINDS

MANUAL = Path(__file__).parents[3] / "docs" / "combat.md"
CREATURES = {kind.name: kind for kind in KINDS if kind.name != "hero"}


@pytest.mark.parametrize("name", CREATURES)
def test_the_manual_gives_each_creatures_true_figures(name):
    kind, missile = CREATURES[name], CREATURES[name].missile
    blow = f"Blow, {kind.damage} " if kind.damage else ""
    attack = f"{missile.figure.title()}, {missile.damage} " if missile else blow
    speed = kind.speed if kind.roam else 0

    row = f"| {name} | {kind.side.name.lower()} | {speed:g} | {kind.health} | {attack}|"
    assert row in MANUAL.read_text(encoding="utf-8")
