"""The browser client's files: read and compressed once, and then served from memory."""

import functools
import gzip
import re
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

# Not `mimetypes`: on Windows it reads the registry, where .js is often text/plain.
_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".svg": "image/svg+xml",
    ".png": "image/png",
    ".webmanifest": "application/manifest+json",
}
# Comments, which hold the types, would be a third of the download. The client has no string that
# spans lines, so a line that starts like a comment is one.
_COMMENT = re.compile(
    rb"^[ \t]*(?://[^\n]*|/\*\*(?:(?!\*/).)*\*/(?=\r?$))", re.MULTILINE | re.DOTALL
)
_IN_A_WHEEL = Path(__file__).parent / "web"
_IN_A_CHECKOUT = Path(__file__).parents[3] / "client" / "web"


class PageFile(NamedTuple):
    """One file, ready to be sent."""

    content_type: str
    content: bytes
    gzipped: bytes
    etag: str


def page_folder() -> Path:
    """Where the browser client is."""
    return _IN_A_WHEEL if _IN_A_WHEEL.is_dir() else _IN_A_CHECKOUT


@functools.cache
def read_page(folder: Path) -> Mapping[str, PageFile]:
    """A folder's web files by their URLs' paths: index.html at `/`, and the rest under `/web/`."""
    files = {
        f"/web/{path.relative_to(folder).as_posix()}": _prepare(path)
        for path in folder.rglob("*")
        if path.suffix in _TYPES
    }
    if "/web/index.html" in files:
        files["/"] = files.pop("/web/index.html")
    return files


def _prepare(path: Path) -> PageFile:
    content = path.read_bytes()
    if path.suffix == ".js":  # line numbers stay as they are, for stack traces
        content = _COMMENT.sub(lambda found: b"\n" * found[0].count(b"\n"), content)
    # The tag is weak because it stands for both encodings.
    etag = f'W/"{sha256(content).hexdigest()[:16]}"'
    return PageFile(_TYPES[path.suffix], content, gzip.compress(content, mtime=0), etag)
