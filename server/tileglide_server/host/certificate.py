"""The TLS certificate, which is read again whenever its files are renewed."""

import logging
import ssl
from pathlib import Path

from tileglide_server.host.options import HostError

log = logging.getLogger("tileglide_server.host")


class Certificate:
    """A PEM chain, and its key unless that is in the same file. Raises `HostError`."""

    def __init__(self, chain: Path, key: Path | None) -> None:
        self._chain, self._key = chain, key
        self._files = [chain] if key is None else [chain, key]
        self._stamps = self._read_stamps()
        self._context = self._load()

    def context(self) -> ssl.SSLContext:
        """For the next connection. While a renewal is half written, the old certificate serves."""
        if (stamps := self._read_stamps()) != self._stamps:
            self._stamps = stamps
            try:
                self._context = self._load()
            except HostError as error:
                log.warning("%s; the old certificate stays in use", error)
            else:
                log.info("loaded the renewed certificate %s", self._chain)
        return self._context

    def _read_stamps(self) -> list[tuple[int, ...]]:
        try:
            found = [path.stat() for path in self._files]
        except OSError:
            return []
        return [(each.st_ino, each.st_size, each.st_mtime_ns, each.st_ctime_ns) for each in found]

    def _load(self) -> ssl.SSLContext:
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        try:
            for path in self._files:
                if not path.is_file():
                    raise HostError(f"cannot serve TLS: {str(path)!r} is not a file")
            # Without a password, OpenSSL would stop and ask the terminal for one.
            context.load_cert_chain(self._chain, self._key, password="")
        except ssl.SSLError:
            raise HostError(
                f"cannot serve TLS: {str(self._chain)!r} needs to be a PEM certificate, "
                "with a matching key that has no password"
            ) from None
        except OSError as error:
            raise HostError(f"cannot read the certificate or its key: {error.strerror}") from None
        return context
