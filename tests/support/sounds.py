"""Sound files for tests."""

import io
import wave


def wav(seconds=0.1, rate=22_050, level=0x10):
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((1, 2, rate, 0, "NONE", ""))
        writer.writeframes(bytes([level]) * 2 * round(seconds * rate))
    return file.getvalue()
