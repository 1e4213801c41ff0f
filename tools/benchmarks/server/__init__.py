"""The server's speed, bytes and growth, beside Colyseus: python tools/benchmarks/server"""

__all__: list[str] = []
