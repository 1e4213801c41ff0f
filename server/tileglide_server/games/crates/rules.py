"""Crates: push each crate onto a green plate. The gate is open while its switch is held down."""

from tileglide_server.rules import (
    RPG_MAKER,
    Bar,
    Direction,
    Entity,
    Figure,
    Hero,
    Placement,
    Rules,
    Ticks,
    action,
    placed,
)

CRATE = Figure.sheet("crate.png")
STRAIGHT = (Direction.NORTH, Direction.EAST, Direction.SOUTH, Direction.WEST)


class Crates(Rules):
    title = "Crates"
    map = "warehouse.tmj"
    hero = (Figure.sheet("blue.png", RPG_MAKER), Figure.sheet("red.png", RPG_MAKER))

    def __init__(self) -> None:
        self.homes: dict[Entity, Placement] = {}
        self.plates: list[Placement] = []
        self.switches: list[Placement] = []
        self.pushes = 0

    @placed("crate")
    def crate(self, spot: Placement) -> None:
        crate = self.world.spawn(CRATE, spot, blocks=True).on_push(self.push)
        self.homes[crate] = spot

    def push(self, crate: Entity, hero: Hero, direction: Direction) -> None:
        is_free = not crate.location.neighbour(direction).entities
        if direction in STRAIGHT and is_free and crate.step(direction):
            self.pushes += 1
            self.count_crates()

    @placed("plate")
    def plate(self, spot: Placement) -> None:
        self.plates.append(spot)

    def on_start(self) -> None:
        self.world.hud["Goal"] = "Push every crate onto a green plate."
        self.count_crates()

    def count_crates(self) -> None:
        stowed = sum(crate.location in self.plates for crate in self.homes)
        self.world.hud["Stowed"] = Bar(stowed, len(self.plates))
        self.world.hud["Pushes"] = self.pushes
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

    @action(key="r", label="Start again")
    def restart(self, hero: Hero) -> None:
        for crate, home in self.homes.items():
            crate.teleport(home)
        for each in self.world.heroes:
            each.close_dialogue()
            each.teleport(self.world.start)
        self.pushes = 0
        self.count_crates()
        self.world.announce(f"{hero.name} started again.")

    def celebrate(self) -> None:
        for hero in self.world.heroes:
            hero.saved["best"] = min(self.pushes, hero.saved.get("best", self.pushes))
            text = f"All stowed, in {self.pushes} pushes. Your best is {hero.saved['best']}."
            hero.ask(text, {"Play again": self.restart, "Look around": None})
