"""A game's own teleporters, between regions that different processes run. In virtual time."""

import pytest

from tests.server.store.cluster import Cluster
from tests.support.maps import floor, objects, thing, write_map

RULES = """
from tileglide import Rules, placed


class Pads(Rules):
    map = "hall0.tmj"
    more_maps = ["hall1.tmj"]

    @placed("pad")
    def pad(self, pad):
        pad.on_enter(self.send_on)

    def send_on(self, pad, hero):
        hero.saved["pads"] = [*hero.saved.get("pads", []), pad.name]
        hero.teleport(self.world.find("far") if pad.name == "near" else {onward})
"""


@pytest.mark.parametrize(
    ("onward", "ends_on"),
    [
        ('self.world.find("near")', ("hall1", 2, False)),
        ('self.world.open("hall0.tmj").start', ("hall0", 0, True)),
    ],
    ids=["not back to the first process", "but on into a private instance"],
)
def test_a_teleporter_sends_on_a_hero_who_has_just_been_handed_over(
    tmp_path, shared, onward, ends_on
):
    for hall, name in enumerate(["near", "far"]):
        places = objects("Places", thing(0, 0, type="start"), thing(2, 0, type="pad", name=name))
        write_map(tmp_path / f"hall{hall}.tmj", floor(4, 1), places)
    (tmp_path / "rules.py").write_text(RULES.format(onward=onward))

    with Cluster(tmp_path, shared) as cluster:
        first, second = cluster.start(), cluster.start()
        ann, _ = cluster.login(first, "ann"), cluster.login(first, "bob")
        cluster.run(1)
        assert ann.process is first

        ann.hero.teleport(first.world.find("near"))
        cluster.run(3)

        hero = ann.hero
        assert (ann.process, hero.saved["pads"]) == (second, ["near", "far"])
        assert (hero.location.map, hero.tile.x, hero.instance.private) == ends_on
