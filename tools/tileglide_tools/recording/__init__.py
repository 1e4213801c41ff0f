"""Recordings: all that went into a client, in the order that it was taken in.

A client's core is a function of its messages, its input and its frame times, so those are enough
to run it again. `entries` defines the format, which docs/recordings.md describes.
"""

from tileglide_tools.recording.entries import LabSettings
from tileglide_tools.recording.reader import Recording, RecordingError
from tileglide_tools.recording.recorder import Recorder
from tileglide_tools.recording.replay import Replay, recorded_hands

__all__ = ["LabSettings", "Recorder", "Recording", "RecordingError", "Replay", "recorded_hands"]
