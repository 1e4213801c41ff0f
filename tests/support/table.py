"""The real window on SDL's dummy driver, with the lab's clock and link behind it."""

import pygame

from tileglide_client.app.window import Window
from tileglide_tools.lab import Simulation


class Table:
    def __init__(self, plan, size, profile=None, zoom=1):
        self.simulation = Simulation(plan, frame_us=25_000)
        self.window = Window(self.simulation.game, self.simulation.assets, size, zoom, profile)
        self.simulation.before_frame.append(self.window.pump)
        self.play(2)

    def play(self, ticks):
        """Returns how many frames were drawn."""
        frames = self.simulation.frames(self.simulation.server.tick + ticks - 1)
        return sum(self.window.show(frame) for frame in frames)

    @property
    def tile(self):
        return self.simulation.player.hero.tile[:2]

    def is_still(self):
        self.play(3)
        before = self.tile
        self.play(6)
        return self.tile == before


def post(kind, **attributes):
    pygame.event.post(pygame.event.Event(kind, **attributes))


def key(kind, scancode, letter="?"):
    post(kind, scancode=scancode, key=ord(letter), mod=0)


def tap(scancode, letter="?"):
    key(pygame.KEYDOWN, scancode, letter)
    key(pygame.KEYUP, scancode, letter)


def type_line(text):
    post(pygame.TEXTINPUT, text=text)
    tap(pygame.KSCAN_RETURN)
