"""Two cars at full throttle, and one player's input stops arriving for a while.

Blue's throttle is guessed, then eases off, then is too old to guess from. When the input arrives
at last, one rollback puts Blue where it really was. Run it: python docs/examples/two_cars.py
"""

from dataclasses import dataclass
from typing import NamedTuple

from tileglide_client.prediction import InputDecay, RollbackNode, RollbackSynchronizer

TICK_US = 125_000
ACCELERATION = 40.0  # Metres a second, each second, at full throttle.
DRAG = 2.0  # The share of its speed that a car loses, each second.
DECAY = InputDecay(hold_ticks=1, fade_ticks=4)
OUTAGE = range(5, 12)  # Blue's input for these ticks arrives on the tick after them.


class Motion(NamedTuple):
    metres: float = 0.0
    speed: float = 0.0


@dataclass
class Car:
    sync: RollbackSynchronizer[Motion, float]
    state: Motion
    input: float = 0.0  # The throttle, from 0 to 1.
    note: str = ""

    def rollback_tick(self, delta_us: int, tick: int, is_fresh: bool) -> None:
        if DECAY.is_spent(self.sync.get_input_age()):
            self.note = "too old to guess from"
            self.sync.skip_recording(self)
            return
        self.note = "" if self.sync.has_input() else f"from tick {self.sync.get_input_tick()}"
        seconds = delta_us / 1e6
        speed = self.state.speed + (self.input * ACCELERATION - self.state.speed * DRAG) * seconds
        self.state = Motion(self.state.metres + speed * seconds, speed)


def main() -> None:
    def ease_off(car: RollbackNode[Motion, float], tick: int) -> None:
        car.input *= DECAY.strength(sync.get_input_age())

    sync: RollbackSynchronizer[Motion, float] = RollbackSynchronizer(
        TICK_US, enable_prediction=True, before_tick=ease_off
    )
    red, blue = Car(sync, Motion()), Car(sync, Motion())
    sync.add(red)
    sync.add(blue)

    print("tick  red (m)  blue (m)  blue's throttle")
    under_way = []
    for tick in range(1, OUTAGE.stop + 3):
        sync.submit_input(red, tick, 1.0)
        under_way.append(tick)
        while under_way and tick not in OUTAGE:
            sync.submit_input(blue, under_way.pop(), 1.0)

        before = sync.resimulated_ticks
        sync.advance_to(tick)
        again = sync.resimulated_ticks - before

        note = f"corrected: {again} ticks ran again" if again else blue.note
        row = f"{tick:4} {red.state.metres:8.2f} {blue.state.metres:9.2f}  {blue.input:4.0%} {note}"
        print(row.rstrip())


if __name__ == "__main__":
    main()
