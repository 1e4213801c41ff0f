"""The arena game's two tunes, and its sounds. A tune's last notes ring on into its start."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from art.noise import Floats
from art.sounds import BELL, BRASS, RATE, REED, boom, chimes, hiss, mix, pitch, struck, tone, wav

_Voice = Callable[[float, float], Floats]
# Semitones from middle C, one for each half beat. `HOLD` lets the last note ring.
_Line = Sequence[int | None]
HOLD = None


def _plucked(timbre: Sequence[tuple[float, float]], loudness: float) -> _Voice:
    return lambda seconds, hertz: loudness * struck(tone(seconds, hertz, timbre=timbre))


def _play(line: _Line, voice: _Voice, step: float, ring: float) -> Iterator[tuple[float, Floats]]:
    return ((i * step, voice(ring, pitch(note))) for i, note in enumerate(line) if note is not None)


def _loop(seconds: float, *notes: tuple[float, Floats]) -> Floats:
    count, samples = round(seconds * RATE), mix(*notes)
    return np.asarray(np.pad(samples, (0, -len(samples) % count)).reshape(-1, count).sum(axis=0))


def _battle() -> Floats:
    """Eight bars in D minor, at 150 beats a minute."""
    step, roots = 0.2, (2, 2, -2, 0, 2, 5, 0, -3)
    bass = [root - 12 + up for root in roots for up in (0, 0, 12, 0, 0, 7, 12, 7)]
    tune = [
        *(14, HOLD, 14, 17, 21, HOLD, 19, 17),
        *(14, HOLD, 12, 14, HOLD, HOLD, 9, 12),
        *(14, HOLD, 14, 17, 22, HOLD, 21, 17),
        *(19, HOLD, 16, 12, 16, HOLD, 19, HOLD),
        *(21, HOLD, 21, 19, 17, HOLD, 14, 17),
        *(21, HOLD, 24, 21, 17, HOLD, 21, HOLD),
        *(19, 21, 19, 16, 12, HOLD, 16, 19),
        *(21, HOLD, 16, 13, 9, HOLD, 13, 16),
    ]
    kick, snare = 1.3 * struck(tone(0.16, 130, 50)), 0.6 * struck(hiss(0.12, 900, 4500))
    drums = [(2 * beat * step, snare if beat % 2 else kick) for beat in range(32)]
    drums += [((2 * beat + 1) * step, 0.2 * struck(hiss(0.04, 4000, 7000))) for beat in range(32)]
    return _loop(
        len(bass) * step,
        *_play(bass, _plucked(REED, 0.3), step, 0.24),
        *_play(tune, _plucked(BRASS, 0.5), step, 0.55),
        *drums,
    )


def _lobby() -> Floats:
    """Four slow bars in F major."""
    step, chords = 0.3, ((5, 9, 12), (2, 5, 9), (-2, 2, 5), (0, 4, 7))
    harp = [chord[i % 3] + 12 * (i // 3) for chord in chords for i in (0, 1, 2, 3, 4, 3, 2, 1)]
    bass = [note for chord in chords for i in (0, 2) for note in (chord[i] - 12, *[HOLD] * 3)]
    return _loop(
        len(harp) * step,
        *_play(harp, _plucked(BELL, 0.5), step, 1.1),
        *_play(bass, _plucked(BELL, 0.7), step, 1.6),
    )


def arena_sounds() -> dict[str, bytes]:
    """The music is quieter than what happens over it."""
    sounds = {
        "battle": (_battle(), 0.36),
        "lobby": (_lobby(), 0.22),
        "boom": (boom(), 0.7),
        "fuse": (struck(hiss(0.5, 2500, 6000)), 0.25),
        "count": (chimes((9,), 0, 0.25), 0.35),
        "go": (chimes((21,), 0, 0.7), 0.45),
        "win": (chimes((14, 18, 21, 26), 0.11, 0.8), 0.5),
    }
    return {f"{name}.wav": wav(*sound) for name, sound in sounds.items()}
