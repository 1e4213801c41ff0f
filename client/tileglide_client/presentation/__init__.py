"""What to draw on each frame, with no pygame in it. Nothing here is public.

Once a snapshot, `presentation` turns a commit into glides and tick-stamped changes. Once a frame,
it applies the changes that are due and samples a `Frame`, which is all that a painter gets.
"""

__all__: list[str] = []
