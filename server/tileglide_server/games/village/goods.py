"""The pedlar's shop, and what a hero can do with the things in its bag."""

from collections.abc import Callable
from functools import partial

from tileglide_server.combat import Combat
from tileglide_server.games.village.assets import FIGURES, SOUNDS
from tileglide_server.rules import (
    Direction,
    Entity,
    Figure,
    Hero,
    Panel,
    Placement,
    Row,
    Status,
    Style,
    Text,
)

ICONS: dict[str, Figure] = {
    "Gold": FIGURES["coin"],
    "Potion": Figure.stock("potion"),
    "Quiver": FIGURES["quiver"],
    "Feathered hat": FIGURES["hat"],
    "Wool coat": FIGURES["coat"],
    "Iron key": FIGURES["key"],
    "Ember": FIGURES["ember"],
    "War horn": FIGURES["horn"],
}
ARROWS_IN_A_QUIVER = 25
# Enough for one potion, so that a newcomer has a bag to open and something to buy.
STARTING_GOLD = 4
# Each ware's price in gold, and what the pedlar says of it.
_WARES = {
    "Potion": (4, "Heals 50, and makes you fast"),
    "Quiver": (3, f"{ARROWS_IN_A_QUIVER} arrows"),
    "Feathered hat": (10, "It does nothing, handsomely"),
}
_CLOTHES = {"Wool coat": FIGURES["coat_worn"], "Feathered hat": FIGURES["hat_worn"]}
_POTION_HEALS, _POTION_HASTES_TICKS = 50, 64
_DROPPED_SECONDS = 60


def wears(hero: Hero, name: str) -> bool:
    """A hero wears all the clothes that it owns, unless its player has taken them off."""
    return bool(hero.inventory[name]) and name not in hero.saved.get("taken off", ())


def dress(hero: Hero) -> None:
    """Draws a hero's clothes over its figure."""
    hero.layers = [layer for name, layer in _CLOTHES.items() if wears(hero, name)]


class Goods:
    """The story's own things cannot be dropped, so that nobody is left without a way on."""

    def __init__(self, game: Combat) -> None:
        self._game = game

    def add_pedlar(self, spot: Placement) -> None:
        """Puts the pedlar by the market stall."""
        pedlar = self._game.world.spawn(FIGURES["pedlar"], spot, name=spot.name, flat=False)
        pedlar.facing = Direction.SOUTH
        pedlar.on_use(self._show_shop, prompt="Shop")

    def actions_for(self, hero: Hero, name: str) -> dict[str, Callable[[Hero], object]]:
        """What the bag offers for one kind of thing."""
        actions: dict[str, Callable[[Hero], object]] = {}
        if name == "Potion":
            actions["Drink"] = self._drink
        elif name == "Quiver":
            actions["Take out the arrows"] = self._open_quiver
        elif name in _CLOTHES:
            actions["Take off" if wears(hero, name) else "Wear"] = partial(_change_clothes, name)
        if name in _WARES:
            actions["Drop"] = partial(self._drop, name)
        return actions

    def _show_shop(self, pedlar: Entity, hero: Hero) -> None:
        gold = hero.inventory["Gold"]
        rows = [Row(Text(f"You have {gold} gold. Each foe that you fell is worth one.", Style.DIM))]
        for name, (price, claim) in _WARES.items():
            buy = partial(self._buy, pedlar, name)
            cells = ICONS[name], f"{name}\n{claim}", Text(f"{price} gold", Style.STRONG)
            rows.append(Row(*cells, on_pick=buy, enabled=gold >= price))
        hero.show(Panel("Pedlar", rows, near=pedlar))

    def _buy(self, pedlar: Entity, name: str, hero: Hero) -> None:
        price, _ = _WARES[name]
        if hero.inventory["Gold"] >= price:
            hero.inventory["Gold"] -= price
            hero.inventory[name] += 1
            hero.hear(SOUNDS["pick_up"])
            hero.notify(f"{name}: it is in your bag.")
            dress(hero)
        self._show_shop(pedlar, hero)

    def _drink(self, hero: Hero) -> None:
        if hero.health:
            hero.inventory["Potion"] -= 1
            self._game.heal(hero, _POTION_HEALS)
            self._game.afflict(hero, Status.HASTED, _POTION_HASTES_TICKS)

    def _open_quiver(self, hero: Hero) -> None:
        hero.inventory["Quiver"] -= 1
        self._game.give_arrows(hero, ARROWS_IN_A_QUIVER)

    def _drop(self, name: str, hero: Hero) -> None:
        def pick_up(thing: Entity, finder: Hero) -> None:
            thing.remove()
            finder.inventory[name] += 1
            dress(finder)

        hero.inventory[name] -= 1
        dress(hero)
        thing = self._game.world.spawn(ICONS[name], hero, flat=True).on_touch(pick_up)
        thing.after(_DROPPED_SECONDS, thing.remove)


def _change_clothes(name: str, hero: Hero) -> None:
    hero.saved["taken off"] = sorted({*hero.saved.get("taken off", ())} ^ {name})
    dress(hero)
