"""The shell that runs a game in real time, over real sockets. Nothing here is public.

`network` and `downloads` run on threads of their own, and `remote` hands what they bring to the
game. `window` shows frames, and `devices` stamps input from the keyboard, `mouse` and `gamepad`.
`account` shows the forms for recovery codes and refusals. `loop` paces it all.
"""

__all__: list[str] = []
