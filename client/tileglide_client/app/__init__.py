"""The shell that runs a game in real time, over real sockets. Nothing here is public.

`network` and `downloads` run on threads of their own, and `remote` hands what they bring to the
game. `window`, with `gamepad` and `console`, stamps input and shows frames. `loop`
paces it all. Only the window needs pygame.
"""

__all__: list[str] = []
