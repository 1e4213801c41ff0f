"""The stone circle sings a few notes, and heroes answer by touching its runes in the same order."""

from tileglide_server.combat import Combat
from tileglide_server.games.village import quest
from tileglide_server.games.village.assets import FIGURES, SOUNDS
from tileglide_server.rules import Entity, Hero, Placement, Timer

_FIRST_SONG_NOTES = 3
# In seconds. A note is long enough to follow by eye, with the sound off.
_NOTE, _LIT, _PATIENCE = 1, 0.75, 12
_WITHIN_CIRCLE, _WITHIN_EARSHOT = 4, 8


class Circle:
    """Friends may share one answer between them."""

    def __init__(self, game: Combat) -> None:
        self.middle = game.world.find("stone circle")
        self._game = game
        self._runes: list[Entity] = []
        self._song: list[Entity] = []
        self._answered: int | None = None  # None unless it is the heroes' turn
        self._is_busy = self._gives_numbers = False
        self._patience: Timer | None = None
        game.world.every(0.5, self._listen)

    def add_rune(self, stone: Placement) -> None:
        """A click on the rune or on its stone touches it."""
        rune = self._game.world.spawn(FIGURES["rune"], stone, kind="rune", flat=False)
        rune.data["sound"] = SOUNDS[f"rune_{stone.properties['note']}"]
        rune.on_use(self._touch, prompt="Touch")
        stone.on_use(lambda _, hero: self._touch(rune, hero), prompt="Touch")
        self._runes.append(rune)

    def _pupils(self, tiles: int) -> list[Hero]:
        heroes = (hero for hero in self._game.world.heroes if quest.needs(hero, "stones"))
        return [hero for hero in heroes if hero.distance(self.middle) <= tiles]

    def _tell(self, text: str) -> None:
        for hero in quest.heroes_near(self._game.world, self.middle, _WITHIN_EARSHOT):
            hero.notify(text)

    def _listen(self) -> None:
        pupils = self._pupils(_WITHIN_CIRCLE)
        if self._is_busy or not pupils:
            return
        world, notes = (
            self._game.world,
            _FIRST_SONG_NOTES + min(len(quest.deeds(h)) for h in pupils),
        )
        if len(self._song) != notes:
            self._song = sorted(self._runes, key=lambda _: world.random.random())[:notes]
        self._is_busy = True
        self._tell("Watch the runes.")
        for number, rune in enumerate(self._song, 1):
            world.after(number * _NOTE, self._light, rune)
            if self._gives_numbers:
                world.after(number * _NOTE, rune.say, str(number))
        world.after(notes * _NOTE + _LIT, self._await_answer)

    def _await_answer(self) -> None:
        self._answered = 0
        self._tell(f"Now touch those {len(self._song)} runes, in the same order.")
        self._wait_for_a_touch()

    def _wait_for_a_touch(self) -> None:
        if self._patience:
            self._patience.cancel()
        self._patience = self._game.world.after(_PATIENCE, self._end_turn)

    def _light(self, rune: Entity) -> None:
        rune.figure = FIGURES["rune_lit"]
        rune.play(rune.data["sound"])
        rune.after(_LIT, setattr, rune, "figure", FIGURES["rune"])

    def _touch(self, rune: Entity, hero: Hero) -> None:
        if self._answered is None:
            if not self._is_busy:
                self._light(rune)
        elif rune is self._song[self._answered]:
            self._light(rune)
            self._answered += 1
            self._wait_for_a_touch()
            if self._answered == len(self._song):
                self._tell("The stones are pleased.")
                quest.credit(self._pupils(_WITHIN_EARSHOT), "stones")
                self._song, self._gives_numbers = [], False
                self._end_turn()
        elif rune not in self._song[: self._answered]:  # a second click on a rune is no mistake
            rune.play(SOUNDS["wrong"])
            self._tell("Not that one. The stones will sing again.")
            self._gives_numbers = True
            self._end_turn()

    def _end_turn(self) -> None:
        if self._patience:
            self._patience.cancel()
        self._answered = None
        self._game.world.after(2, setattr, self, "_is_busy", False)
