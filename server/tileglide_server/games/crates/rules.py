"""Crates: push each crate onto a green plate. The gate is open while its switch is held down."""

from typing import NamedTuple

from tileglide import (
    RPG_MAKER,
    WHOLE_MAP,
    Bar,
    Direction,
    Entity,
    Figure,
    Hero,
    Location,
    Placement,
    Rules,
    Ticks,
    action,
    placed,
)

CRATE = Figure.sheet("crate.png")
STRAIGHT = (Direction.NORTH, Direction.EAST, Direction.SOUTH, Direction.WEST)


class Push(NamedTuple):
    crate: Entity
    crate_was_at: Location
    hero: Hero
    hero_was_at: Location


class Crates(Rules):
    title = "Crates"
    map = "warehouse.tmj"
    hero = (Figure.sheet("blue.png", RPG_MAKER), Figure.sheet("red.png", RPG_MAKER))

    def __init__(self) -> None:
        self.homes: dict[Entity, Placement] = {}
        self.plates: list[Placement] = []
        self.switches: list[Placement] = []
        self.pushes: list[Push] = []

    @placed("crate")
    def crate(self, spot: Placement) -> None:
        crate = self.world.spawn(CRATE, spot, blocks=True).on_push(self.push)
        self.homes[crate] = spot

    def push(self, crate: Entity, hero: Hero, direction: Direction) -> None:
        is_free = not crate.location.neighbour(direction).entities
        push = Push(crate, crate.location, hero, hero.location)
        if direction in STRAIGHT and is_free and crate.step(direction):
            self.pushes.append(push)
            self.count_crates()

    @placed("plate")
    def plate(self, spot: Placement) -> None:
        self.plates.append(spot)

    def on_start(self) -> None:
        self.world.view.camera = WHOLE_MAP
        self.world.hud["Goal"] = "Push every crate onto a green plate."
        self.count_crates()

    def count_crates(self) -> None:
        stowed = sum(crate.location in self.plates for crate in self.homes)
        self.world.hud["Stowed"] = Bar(stowed, len(self.plates))
        self.world.hud["Pushes"] = len(self.pushes)
        if stowed == len(self.plates):
            self.celebrate()

    @placed("switch")
    def switch(self, spot: Placement) -> None:
        self.switches.append(spot)

    @placed("gate")
    def gate(self, gate: Placement) -> None:
        gate.blocked = True
        self.world.every(Ticks(1), self.work_gate, gate)

    def work_gate(self, gate: Placement) -> None:
        if gate.entities:
            return  # it never shuts on anybody
        is_shut = not any(switch.entities for switch in self.switches)
        if is_shut != gate.blocked:
            gate.blocked = is_shut
            gate.paint("walls", "bars" if is_shut else None)

    @action(key="z", label="Undo", repeat=3)
    def undo(self, hero: Hero) -> None:
        if not self.pushes:
            hero.notify("There is no push to undo.")
            return
        push = self.pushes.pop()
        for each in self.world.heroes:
            if each is push.hero or each.location == push.crate_was_at:
                each.teleport(push.hero_was_at)
        push.crate.teleport(push.crate_was_at)
        self.count_crates()

    @action(key="r", label="Start again")
    def restart(self, hero: Hero) -> None:
        for crate, home in self.homes.items():
            crate.teleport(home)
        for each in self.world.heroes:
            each.close_dialogue()
            each.teleport(self.world.start)
        self.pushes.clear()
        self.count_crates()
        self.world.announce(f"{hero.name} started again.")

    def celebrate(self) -> None:
        pushes = len(self.pushes)
        for hero in self.world.heroes:
            hero.saved["best"] = min(pushes, hero.saved.get("best", pushes))
            text = f"All stowed, in {pushes} pushes. Your best is {hero.saved['best']}."
            hero.ask(text, {"Play again": self.restart, "Look around": None})
