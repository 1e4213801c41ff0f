"""Numbers a game's figures and sounds for the wire, and holds the files that clients fetch."""

import dataclasses
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from tileglide_protocol import limits
from tileglide_protocol.game_info import FULL_VOLUME, SoundCue
from tileglide_protocol.grid import Tile
from tileglide_protocol.manifest import Image, Manifest
from tileglide_server.rules.figures import Figure, as_figure, stock_figures
from tileglide_server.rules.sounds import Sound

# How deep in lists, dicts and dataclasses art is looked for.
_MOST_NESTING = 4


class Catalogue:
    """Each figure and sound gets a number when it is first used, and keeps it."""

    def __init__(self, images: Mapping[bytes, bytes]) -> None:
        self.assets = dict(images)
        """The bytes of each image and sound, by their SHA-256."""
        self.files: set[Path] = set()
        self.figures: list[Figure] = []
        self.sounds: list[Sound] = []
        self._figure_numbers: dict[Figure, int] = {}
        self._numbers_by_id: dict[int, int] = {}
        self._sound_numbers: dict[bytes, int] = {}

    def collect(self, values: Iterable[object]) -> None:
        """Numbers all the art among some values, so that clients have it before it is needed."""
        for art in _art_in(values, _MOST_NESTING):
            if isinstance(art, Figure):
                self.figure_number(art)
            else:
                self.sound_number(art)

    def figure_number(self, figure: Figure | str) -> int:
        """A figure's index in every manifest. All the stock figures are added at once."""
        figure = as_figure(figure)
        # Hashing a figure goes through all its clips, so the usual case is told by identity.
        if (number := self._numbers_by_id.get(id(figure))) is not None:
            return number
        if figure not in self._figure_numbers:
            added = [figure] if figure.file else list(stock_figures().values())
            if len(self.figures) + len(added) > limits.MAX_FIGURES:
                raise ValueError(f"a game may have {limits.MAX_FIGURES} figures")
            for each in added:
                self._figure_numbers[each] = self._numbers_by_id[id(each)] = len(self.figures)
                self.figures.append(each)
            self.assets[figure.sha256] = figure.image
            self.files.update([figure.file] if figure.file else [])
        return self._figure_numbers[figure]

    def sound_number(self, sound: Sound) -> int:
        """A sound's index in `GameInfo.sounds`."""
        if not isinstance(sound, Sound):
            raise TypeError(f"the sound is {sound!r}, not a Sound")
        if sound.sha256 not in self._sound_numbers:
            if len(self.sounds) >= limits.MAX_SOUNDS:
                raise ValueError(f"a game may have {limits.MAX_SOUNDS} sounds")
            self._sound_numbers[sound.sha256] = len(self.sounds)
            self.sounds.append(sound)
            self.assets[sound.sha256] = sound.data
            self.files.add(sound.file)
        return self._sound_numbers[sound.sha256]

    def cue(self, sound: Sound, tile: Tile | None = None) -> SoundCue:
        """The message that makes a client play a sound, perhaps from a tile."""
        return SoundCue(self.sound_number(sound), round(sound.volume * FULL_VOLUME), tile)

    def added_to(self, manifest: Manifest) -> Manifest:
        """A region's manifest, with the figures and their images."""
        hashes = dict.fromkeys(figure.sha256 for figure in self.figures)
        numbers = {digest: number for number, digest in enumerate(hashes, len(manifest.images))}
        arts = (dataclasses.replace(f.art, image=numbers[f.sha256]) for f in self.figures)
        images = (*manifest.images, *map(Image, hashes))
        return dataclasses.replace(manifest, images=images, figures=tuple(arts))


def _art_in(values: Iterable[object], nesting: int) -> Iterator[Figure | Sound]:
    for value in values if nesting else ():
        if isinstance(value, Figure | Sound):
            yield value
        elif isinstance(value, dict):
            yield from _art_in([*value, *value.values()], nesting - 1)
        elif isinstance(value, list | tuple):
            yield from _art_in(value, nesting - 1)
        elif dataclasses.is_dataclass(value) and not isinstance(value, type):
            fields = (getattr(value, each.name, None) for each in dataclasses.fields(value))
            yield from _art_in(fields, nesting - 1)
