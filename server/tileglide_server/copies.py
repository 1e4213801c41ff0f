# type: ignore
"""TEMPORARY: lets the old server core run the new rules."""


class Copies:
    holds_world = True

    def __init__(self, engine, capacity):
        engine._events.outside = self

    def __getattr__(self, name):
        return lambda *_: None
