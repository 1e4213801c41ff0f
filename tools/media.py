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
    zoom: int


# Scrolling changes every pixel, which a GIF pays dearly for, so the hero mostly stands and shoots.
TO_THE_GATE = "input seq 2:right+down+run:5/8:down+run:1/12:right+down:1/44:throw:80"
CLIPS = {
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
            listening("serve", "--port", 0, "--store", "none") as server,
            listening("proxy", "--listen", 0, "--to", server, "--net", clip.net) as proxy,
        ):
            run = "--headless", "--seconds", WARM_UP_S + clip.seconds, "--record", recording
            subprocess.run(command("join", proxy, *run, "--exec", clip.script), check=True)
        video = "--video", MEDIA / f"{name}.gif", "--side-by-side", "--video-from", WARM_UP_S
        look = "--fps", 50, "--size", clip.size, "--zoom", clip.zoom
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
