"""Remakes the manual's pictures: python tools/media.py [NAME...]

Each clip is a real run: a server, the proxy and a client are separate processes, and the client's
recording is then replayed into a GIF. Every command is printed as it starts.
"""

import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

MEDIA = Path(__file__).resolve().parents[1] / "docs" / "media"
# The clock learns a link in its first seconds.
WARM_UP_S = 5


class Reel(NamedTuple):
    net: str
    script: str
    seconds: float
    size: str
    zoom: int  # 0 leaves it to the game's camera
    game: str = "village"
    is_split: bool = True  # interpolation is off on the left


# Scrolling changes every pixel, which a GIF pays dearly for, so the hero mostly stands and shoots.
TO_THE_GATE = "input seq 2:right+down+run:5/8:down+run:1/12:right+down:1/44:throw:80"
INTO_THE_FRAY = "input seq 52:down:6/59:bomb:1/60:right:6/" + "/".join(
    f"{tick}:sword:1" for tick in range(68, 104, 5)
)
CLIPS = {
    "arena": Reel("50-150", INTO_THE_FRAY, 8, "960x540", 0, "arena", is_split=False),
    "headline": Reel("jitter-50", TO_THE_GATE, 5, "960x360", 2),
    **{
        net: Reel(net, TO_THE_GATE, 3, "720x260", 2) for net in ("clean", "jitter-50", "jitter-150")
    },
}


def command(*words: object) -> list[str]:
    print("tileglide", shlex.join(map(str, words)), flush=True)
    return [sys.executable, "-u", "-m", "tileglide_tools", *map(str, words)]


@contextmanager
def listening(*words: object) -> Iterator[str]:
    """Runs a server or a proxy, and yields its HOST:PORT."""
    with subprocess.Popen(
        command(*words), stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as process:
        try:
            assert process.stdout is not None
            match = re.search(rb"[0-9.]+:[0-9]+", process.stdout.readline())
            if match is None:
                sys.exit("it did not start")
            yield match[0].decode()
        finally:
            process.terminate()
            process.communicate()


def make_clip(name: str, clip: Reel) -> None:
    with tempfile.TemporaryDirectory() as folder:
        recording = Path(folder, "run.tgr")
        with (
            listening("serve", clip.game, "--port", 0, "--store", "none", "--seed", 0) as server,
            listening("proxy", "--listen", 0, "--to", server, "--net", clip.net) as proxy,
        ):
            run = "--headless", "--seconds", WARM_UP_S + clip.seconds, "--record", recording
            subprocess.run(command("join", proxy, *run, "--exec", clip.script), check=True)
        video = "--video", MEDIA / f"{name}.gif", "--video-from", WARM_UP_S
        look = ["--fps", 50, "--size", clip.size]
        look += ["--zoom", clip.zoom] if clip.zoom else []
        look += ["--side-by-side"] if clip.is_split else []
        subprocess.run(command("replay", recording, *video, *look), check=True)


def main(names: list[str]) -> None:
    known = [*CLIPS, "plot"]
    if not set(names) <= set(known):
        sys.exit(f"the pictures are {', '.join(known)}")
    MEDIA.mkdir(exist_ok=True)
    for name in names or known:
        if name in CLIPS:
            make_clip(name, CLIPS[name])
        else:
            plot = "--net", "jitter-50,stall=600/25s", "--plot", MEDIA / "plot.png"
            subprocess.run(command("lab", "ring", *plot), check=True)


if __name__ == "__main__":
    main(sys.argv[1:])
