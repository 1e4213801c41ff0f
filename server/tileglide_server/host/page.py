"""The browser client's files: read, trimmed and compressed once, and then served from memory."""

import functools
import gzip
import re
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from tileglide_server.host.linker import link_modules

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
# spans lines, so a line that starts like a comment is one, and indentation means nothing.
_COMMENT = re.compile(rb"^[ \t]*(?://[^\n]*|/\*(?:(?!\*/).)*\*/(?=\r?$))", re.MULTILINE | re.DOTALL)
_INDENT = re.compile(rb"^[ \t]+", re.MULTILINE)
_INDEX, _MAIN_MODULE = "web/index.html", "web/app/main.js"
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
        f"web/{path.relative_to(folder).as_posix()}": _trimmed(path)
        for path in folder.rglob("*")
        if path.suffix in _TYPES
    }
    if _MAIN_MODULE in files:
        files[_MAIN_MODULE] = link_modules(files, _MAIN_MODULE)
    return {
        "/" if name == _INDEX else f"/{name}": _page_file(name, content)
        for name, content in files.items()
    }


def _trimmed(path: Path) -> bytes:
    """Without comments and indentation."""
    content = path.read_bytes()
    if path.suffix not in (".js", ".css"):
        return content
    return _INDENT.sub(b"", _COMMENT.sub(b"", content))


def _page_file(name: str, content: bytes) -> PageFile:
    # The tag is weak because it stands for both encodings.
    etag = f'W/"{sha256(content).hexdigest()[:16]}"'
    return PageFile(_TYPES[Path(name).suffix], content, gzip.compress(content, mtime=0), etag)
