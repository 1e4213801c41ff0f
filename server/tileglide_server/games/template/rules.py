"""A small game: find the key, open the vault, and gather the coins.

    tileglide play . --watch     play it; each save of the rules, the map or a sheet shows at once
    pytest                       run test_rules.py

Open map.tmj in Tiled to move things about. An object's class picks the @placed method below.
"""

from tileglide import (
    RPG_MAKER,
    WHOLE_MAP,
    Direction,
    Entity,
    Figure,
    Frames,
    Hero,
    Placement,
    Rules,
    SheetLayout,
    action,
    placed,
)

COIN = Figure.sheet("coin.png", SheetLayout(columns=4, idle=Frames([0, 1, 2, 3])))
KEY = Figure.sheet("key.png")
KEEPER = Figure.sheet("keeper.png", RPG_MAKER)


class Vault(Rules):
    map = "map.tmj"
    hero = Figure.sheet("hero.png", RPG_MAKER)
    icons = {"Key": KEY, "Gold": COIN}

    # What happens to the world and its players. There are also on_leave and on_chat.

    def on_start(self) -> None:
        self.world.view.camera = WHOLE_MAP  # leave this out, and the camera follows the hero

    def on_join(self, hero: Hero) -> None:
        hero.hud["Goal"] = "Gather the gold. The keeper may help."

    # Your own keys.

    @action(key="e", label="Wave")
    def wave(self, hero: Hero) -> None:
        hero.say("Hello!")

    # What the map's objects mean.

    @placed("coin")
    def coin(self, spot: Placement) -> None:
        self.world.spawn(COIN, spot).on_touch(self.take_coin)

    def take_coin(self, coin: Entity, hero: Hero) -> None:
        coin.remove()
        hero.inventory["Gold"] += 1  # an inventory is shown, and saved
        if not self.world.entities("coin"):
            self.world.announce(f"{hero.name} found the last coin!")

    @placed("key")
    def key(self, spot: Placement) -> None:
        self.world.spawn(KEY, spot).on_touch(self.take_key)

    def take_key(self, key: Entity, hero: Hero) -> None:
        key.remove()
        hero.inventory["Key"] += 1

    @placed("vault door")
    def vault_door(self, door: Placement) -> None:
        door.blocked = True
        door.on_push(self.unlock)

    def unlock(self, door: Placement, hero: Hero, direction: Direction) -> None:
        if direction is Direction.EAST:  # from the inside it needs no key
            if not hero.inventory["Key"]:
                hero.notify("It is locked.")
                return
            hero.inventory["Key"] -= 1
        door.blocked = False
        door.paint("walls", None)  # rub the door off that tile layer

    @placed("keeper")
    def keeper(self, spot: Placement) -> None:
        keeper = self.world.spawn(KEEPER, spot, name="Keeper", speed=0.25)
        keeper.wander(radius=1, rest=4)
        keeper.on_use(self.talk, prompt="Talk")  # Space beside it, or a click

    def talk(self, keeper: Entity, hero: Hero) -> None:
        def hint(hero: Hero) -> None:
            keeper.say("Try the south-east corner.")

        choices = {"Where is the key?": hint, "Goodbye.": None}
        hero.ask("The vault is locked, and I dropped the key.", choices, speaker=keeper)
