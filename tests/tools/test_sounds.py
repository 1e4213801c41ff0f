"""The bundled sounds: that they are what the generator makes, and that none clips or clicks."""

import io
import wave

import numpy as np
import pytest

from art.content import FOLDER
from art.music import arena_sounds
from art.sounds import combat_sounds, village_sounds

MADE = {
    **{FOLDER.parent / "combat" / "wav" / name: data for name, data in combat_sounds().items()},
    **{
        FOLDER.parent / "games" / "village" / "sounds" / name: data
        for name, data in village_sounds().items()
    },
    **{FOLDER.parent / "games/arena/assets" / name: data for name, data in arena_sounds().items()},
}


def samples(data):
    with wave.open(io.BytesIO(data)) as file:
        return np.frombuffer(file.readframes(file.getnframes()), "<i2") / 32768


@pytest.mark.parametrize("path", MADE, ids=lambda path: path.stem)
def test_a_sound_is_the_generators_and_neither_clips_nor_clicks(path):
    sound = samples(path.read_bytes())

    assert np.allclose(sound, samples(MADE[path]), atol=1e-3)
    assert 0.1 < np.abs(sound).max() < 0.75
    assert np.abs([*sound[:2], *sound[-8:]]).max() < 0.005
    assert abs(sound.mean()) < 0.005
