"""A test can read and work all that a game shows."""

from functools import partial

import pytest

from tileglide_protocol.grid import Bounds, Tile
from tileglide_server.rules import (
    WHOLE_MAP,
    Bar,
    Field,
    Figure,
    Invite,
    Panel,
    Place,
    Row,
    Rules,
)
from tileglide_server.testing import Playtest, ShownIcon

POTION = Figure.stock("potion")


class Shop(Rules):
    map = "field"

    def open(self, hero):
        rows = [
            "Wares",
            Row(POTION, "Potion", "5 gold", on_pick=partial(self.buy, "Potion")),
            Row("Big potion", Bar(1, 4), on_pick=partial(self.buy, "Big potion")),
            Row("Crown", on_pick=partial(self.buy, "Crown"), enabled=False),
            Row("Order", Field(lambda hero, text: self.buy(text, hero), "a ware", max_length=4)),
        ]
        hero.show(Panel("Smith", rows))

    def buy(self, ware, hero):
        hero.inventory[ware] += 1

    def item_actions(self, hero, name):
        return {"Drop": lambda hero: hero.inventory.pop(name)}


@pytest.fixture(params=[None, "50-150"])
def customer(request):
    table = Playtest(Shop)
    ann = table.join("ann", net=request.param)
    table.rules.open(ann.hero)
    table.step_until(lambda: "Smith" in ann.panels)
    return ann


def test_a_panel_reads_as_plain_values(customer):
    smith = customer.panels["Smith"]

    assert smith.rows[1:3] == [(ShownIcon("potion"), "Potion", "5 gold"), ("Big potion", Bar(1, 4))]
    assert smith.choices == ["Potion 5 gold", "Big potion", "Order"]
    assert (smith.lines[0], smith.place, smith.dismissible) == ("Wares", Place.CENTRE, True)


def test_rows_are_picked_fields_are_typed_in_and_panels_are_dismissed(customer):
    customer.pick("Potion")
    customer.pick("Big", panel="Smith")
    customer.enter("Ropes", field="a ware")
    customer.dismiss()

    assert customer.inventory == {"Potion": 1, "Big potion": 1, "Rope": 1}
    assert "Smith" not in customer.panels


def test_a_shop_comes_before_the_bag(customer):
    customer.pick("Potion")
    customer.pick("Potion")
    assert customer.inventory == {"Potion": 2}

    customer.dismiss()
    customer.pick("Potion")
    customer.choose("Drop")
    assert customer.inventory == {}


def test_what_a_player_could_not_do_fails_and_says_what_there_is(customer):
    for deed, why in (
        (lambda: customer.pick("Crown"), "disabled"),
        (lambda: customer.pick("otion"), "several rows"),
        (lambda: customer.pick("Wares"), "no row has 'Wares'.*Big potion"),
        (lambda: customer.pick("Potion", panel="Baker"), "not open.*Smith"),
        (lambda: customer.choose("Yes"), "no dialogue"),
    ):
        with pytest.raises(AssertionError, match=why):
            deed()


def test_a_dialogue_that_cannot_be_dismissed_says_so():
    table = Playtest(Shop)
    ann = table.join("ann")
    ann.hero.ask("Well?", {"Yes": None}, dismissible=False)
    table.step()

    with pytest.raises(AssertionError, match="cannot be dismissed"):
        ann.choose(None)


def test_a_friend_joins_by_the_code_on_a_panel_and_has_the_instances_view():
    table = Playtest(Shop)
    ann, match = table.join("ann"), table.world.open("field")
    match.view.camera, match.view.light, match.view.fade = match.start, 0.3, 2
    ann.hero.show(Panel("Lobby", [Invite(match)]))
    table.step()
    bob = table.join("bob", room=ann.panels["Lobby"].code)

    assert match.heroes == [bob.hero]
    assert (bob.view, ann.view.camera) == ((match.start.tile, 0.3, None, 2), None)


def test_a_camera_reads_as_its_entity_or_its_rectangle():
    table = Playtest("crates")
    ann, bob = table.join("ann"), table.join("bob")
    ann.hero.view.camera, bob.hero.view.camera = bob.hero, WHOLE_MAP
    table.step()

    assert ann.view.camera == bob.hero
    assert isinstance(bob.view.camera, Bounds) and not isinstance(bob.view.camera, Tile)


def test_a_look_reads_by_name():
    table = Playtest(Shop)
    ann, bob = table.join("ann"), table.join("bob")
    bob.hero.layers, bob.hero.tint = [POTION], (255, 0, 0)
    table.step()

    assert ann.figures_of(bob.hero)[1:] == ["potion"]
    assert (ann.look_of(bob.hero).name, ann.look_of(bob.hero).tint[:3]) == ("bob", (255, 0, 0))
