"""Where a server is unless somebody says otherwise, and how an address is written."""

LOOPBACK = "127.0.0.1"
DEFAULT_PORT = 8765


def address_text(host: str, port: int) -> str:
    """An address as it is written in a URL."""
    host = host if host.isprintable() else repr(host)
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
