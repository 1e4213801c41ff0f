"""Every sound, from sine waves and filtered noise. Times are in seconds, and pitches in hertz."""

import io
import wave
from collections.abc import Sequence

import numpy as np

from art.noise import Floats

RATE = 16_000
# A sound that starts or stops away from silence clicks.
_FADE_IN, _FADE_OUT = 0.003, 0.02
# Each partial's pitch, as a multiple of the note's, and its strength.
Timbre = Sequence[tuple[float, float]]
PURE: Timbre = ((1, 1),)
BELL: Timbre = ((1, 1), (2, 0.35), (3.01, 0.15), (4.2, 0.06))
BRASS: Timbre = tuple((n, 1 / n**1.2) for n in range(1, 7))
REED: Timbre = ((1, 0.6), (2, 0.8), (3, 1), (4, 0.5), (5, 0.3))


def _times(seconds: float) -> Floats:
    return np.arange(round(seconds * RATE)) / RATE


def pitch(semitones_from_middle_c: int) -> float:
    """In hertz."""
    return 261.63 * 2 ** (semitones_from_middle_c / 12)


def _faded(samples: Floats) -> Floats:
    times = np.arange(len(samples)) / RATE
    return np.asarray(
        samples * np.minimum(np.minimum(times / _FADE_IN, times[::-1] / _FADE_OUT), 1)
    )


def tone(seconds: float, start: float, end: float = 0, timbre: Timbre = PURE) -> Floats:
    """A note, which slides if it is given an `end`."""
    phase = np.cumsum(np.geomspace(start, end or start, len(_times(seconds)))) * 2 * np.pi / RATE
    return np.asarray(sum(strength * np.sin(multiple * phase) for multiple, strength in timbre))


def hiss(seconds: float, low: float, high: float) -> Floats:
    """Noise within a band."""
    count = len(_times(seconds))
    # The legacy generator's numbers are the same in every version of numpy.
    spectrum = np.fft.rfft(np.random.RandomState(1).standard_normal(count))
    pitches = np.fft.rfftfreq(count, 1 / RATE)
    band = (1 - 1 / (1 + (pitches / low) ** 4)) / (1 + (pitches / high) ** 4)
    noise = np.fft.irfft(spectrum * band, count)
    return np.asarray(noise / np.abs(noise).max())


def struck(samples: Floats) -> Floats:
    """Loud at once, and dying away."""
    return _faded(samples * np.exp(-np.linspace(0, 5, len(samples))))


def swelling(samples: Floats, peak_at: float = 0.5) -> Floats:
    """Growing until a share of its length, and then fading."""
    return _faded(samples * np.interp(np.linspace(0, 1, len(samples)), (0, peak_at, 1), (0, 1, 0)))


def wavering(samples: Floats, hertz: float) -> Floats:
    """With a tremble in its loudness."""
    return samples * (0.6 + 0.4 * np.sin(2 * np.pi * hertz * np.arange(len(samples)) / RATE))


def mix(*parts: Floats | tuple[float, Floats]) -> Floats:
    """Sounds together. One that is paired with a time starts then."""
    timed = [part if isinstance(part, tuple) else (0, part) for part in parts]
    delayed = [np.pad(samples, (round(start * RATE), 0)) for start, samples in timed]
    longest = max(map(len, delayed))
    return np.asarray(sum(np.pad(each, (0, longest - len(each))) for each in delayed))


def chimes(notes: Sequence[int], apart: float, ring: float) -> Floats:
    """Bells, one after another."""
    bells = (struck(tone(ring, pitch(note), timbre=BELL)) for note in notes)
    return mix(*((i * apart, bell) for i, bell in enumerate(bells)))


def boom() -> Floats:
    """Something heavy lands, or bursts."""
    return mix(struck(tone(0.55, 110, 38)), 0.8 * struck(hiss(0.5, 50, 700)))


def wav(samples: Floats, peak: float) -> bytes:
    """A 16-bit mono file, whose loudest sample is that share of full scale."""
    samples = _faded(samples - samples.mean())
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((1, 2, RATE, 0, "NONE", ""))
        writer.writeframes((samples / np.abs(samples).max() * peak * 32767).astype("<i2").tobytes())
    return file.getvalue()


def combat_sounds() -> dict[str, bytes]:
    """The stock combat's. What is heard most often is the quietest."""
    knock = mix(struck(tone(0.12, 150, 80)), 0.6 * struck(hiss(0.06, 300, 1500)))
    creak = swelling(wavering(tone(0.3, 170, 260, REED), 38))
    sounds = {
        "step": (mix(struck(hiss(0.07, 150, 1100)), 0.5 * struck(tone(0.06, 130, 80))), 0.16),
        "stomp": (mix(struck(tone(0.25, 95, 45)), 0.5 * struck(hiss(0.15, 60, 400))), 0.4),
        "swing": (swelling(hiss(0.15, 900, 3200), 0.35), 0.28),
        "shot": (
            mix(struck(tone(0.12, 420, 190, BELL)), swelling(hiss(0.16, 1800, 4500), 0.2)),
            0.3,
        ),
        "spell": (mix(struck(tone(0.35, 900, 240)), swelling(hiss(0.35, 300, 1800), 0.2)), 0.36),
        "hit": (mix(struck(tone(0.13, 240, 85)), 0.9 * struck(hiss(0.08, 500, 2800))), 0.42),
        "fall": (mix(struck(tone(0.45, 330, 75, BRASS)), (0.2, 1.2 * knock)), 0.42),
        "wind_up": (swelling(wavering(tone(0.6, 65, 170, BRASS), 17), 0.85), 0.5),
        "pick_up": (chimes((16, 23), 0.06, 0.22), 0.33),
        "door_open": (mix(knock, (0.04, 0.25 * creak)), 0.36),
        "door_shut": (mix(0.15 * creak[::-1], (0.22, knock)), 0.4),
    }
    return {f"{name}.wav": wav(*sound) for name, sound in sounds.items()}


def _fanfare() -> Floats:
    # Each note's start, length and pitch.
    tune = ((0, 1, 7), (1, 1, 7), (2, 1, 7), (3, 3, 12), (6, 2, 11), (8, 2, 12), (10, 2, 14))
    chord = ((12, 9, note) for note in (0, 7, 12, 16))
    beat = 0.15
    return mix(
        *(
            (start * beat, swelling(tone(length * beat + 0.1, pitch(note), timbre=BRASS), 0.15))
            for start, length, note in (*tune, *chord)
        )
    )


def village_sounds() -> dict[str, bytes]:
    """The village game's own."""
    horn = [
        swelling(tone(t, pitch(note), timbre=BRASS), 0.25) for t, note in ((0.5, -12), (1.2, -5))
    ]
    sounds = {
        "progress": (chimes((19,), 0, 0.35), 0.33),
        "goal": (chimes((12, 16, 19, 24), 0.11, 0.6), 0.5),
        "wrong": (struck(mix(tone(0.45, 140, timbre=REED), tone(0.45, 148, timbre=REED))), 0.36),
        "bleat": (swelling(wavering(tone(0.5, 390, 340, REED), 13), 0.15), 0.3),
        "clank": (mix(struck(tone(0.14, 520, timbre=BELL)), struck(hiss(0.05, 1500, 4000))), 0.33),
        "passage": (swelling(mix(tone(0.7, 180, 900), 0.6 * hiss(0.7, 400, 2500)), 0.6), 0.36),
        "slam": (boom(), 0.7),
        "roar": (swelling(wavering(tone(1, 120, 62, REED) + 2 * hiss(1, 120, 700), 26), 0.2), 0.6),
        "horn": (mix(horn[0], (0.35, horn[1])), 0.6),
        "firework": (
            mix(boom()[:4000] * np.linspace(1, 0, 4000), struck(hiss(0.6, 1500, 5000))),
            0.3,
        ),
        "fanfare": (_fanfare(), 0.65),
        **{f"rune_{i}": (chimes((n,), 0, 0.6), 0.45) for i, n in enumerate((12, 14, 16, 19, 21))},
    }
    return {f"{name}.wav": wav(*sound) for name, sound in sounds.items()}
